//! Colours and spacing.

use std::path::Path;

use egui::{Color32, Context, CornerRadius, Stroke, SurrenderFocusOn, Theme, vec2};
use ik_core::Gizmo;
use ik_scene::printable;

pub const ACCENT: Color32 = Color32::from_rgb(96, 170, 255);
pub const BRIGHT: Color32 = Color32::from_rgb(240, 243, 248);
pub const DARK: Color32 = Color32::from_rgb(16, 20, 28);
pub const CARD: Color32 = Color32::from_rgb(36, 41, 52);
pub const ERROR: Color32 = Color32::from_rgb(255, 120, 120);
pub const WARNING: Color32 = Color32::from_rgb(240, 195, 90);
/// X, Y and Z.
pub const AXES: [Color32; 3] = [
    Color32::from_rgb(240, 90, 90),
    Color32::from_rgb(120, 215, 90),
    Color32::from_rgb(80, 150, 255),
];

pub fn apply(context: &Context) {
    context.set_theme(Theme::Dark);
    // What is typed into a field takes effect before the click that leaves it.
    context.options_mut(|it| it.input_options.surrender_focus_on = SurrenderFocusOn::Presses);
    context.global_style_mut(|style| {
        style.spacing.item_spacing = vec2(6.0, 5.0);
        style.spacing.button_padding = vec2(7.0, 3.0);
        style.interaction.selectable_labels = false;
        style.interaction.tooltip_delay = 0.3;
        let visuals = &mut style.visuals;
        visuals.panel_fill = Color32::from_rgb(27, 31, 40);
        visuals.window_fill = Color32::from_rgb(33, 38, 48);
        visuals.extreme_bg_color = DARK;
        visuals.selection.bg_fill = Color32::from_rgb(40, 88, 150);
        visuals.selection.stroke = Stroke::new(1.0, BRIGHT);
        visuals.slider_trailing_fill = true;
        let widgets = &mut visuals.widgets;
        widgets.noninteractive.fg_stroke.color = Color32::from_rgb(172, 181, 196);
        widgets.noninteractive.bg_stroke.color = Color32::from_rgb(50, 57, 71);
        widgets.inactive.fg_stroke.color = Color32::from_rgb(208, 215, 226);
        let states =
            [&mut widgets.inactive, &mut widgets.hovered, &mut widgets.active, &mut widgets.open];
        for (state, lift) in states.into_iter().zip([0, 18, 30, 18]) {
            state.bg_fill = Color32::from_rgb(52 + lift, 59 + lift, 74 + lift);
            state.weak_bg_fill = state.bg_fill;
            state.corner_radius = CornerRadius::same(4);
        }
    });
}

pub fn color_of(gizmo: Gizmo) -> Color32 {
    let [red, green, blue] = gizmo.color();
    Color32::from_rgb(red, green, blue)
}

pub fn file_name(path: &Path) -> String {
    printable(&path.file_name().unwrap_or(path.as_os_str()).to_string_lossy())
}

/// A name from a file, as a list shows it.
pub fn shown_name(name: &str) -> String {
    if name.is_empty() { "(unnamed)".into() } else { printable(name) }
}

/// Whether a name contains what was typed into a search, whatever its letter case.
pub fn matches(name: &str, search: &str) -> bool {
    name.to_lowercase().contains(&search.trim().to_lowercase())
}
