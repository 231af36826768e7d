//! The bar of commands, and the time bar.

use egui::{Align, Button, ComboBox, Layout, RichText, Slider, Ui};
use ik_core::Mover;

use super::overlay::Layers;
use super::theme;
use crate::session::{FPS, Mode, Next, Session};

const SPEEDS: [f64; 6] = [0.05, 0.1, 0.25, 0.5, 1.0, 2.0];
/// The time bar spans at least this many frames.
const MIN_SPAN: u64 = 600;

pub fn show(ui: &mut Ui, session: &mut Session, layers: &mut Layers) {
    ui.add_space(3.0);
    ui.horizontal(|ui| {
        let editor = &session.editor;
        let can_save = editor.has_unsaved_edits() || editor.is_untitled();
        let (can_undo, can_redo) = (editor.can_undo(), editor.can_redo());
        if command(
            ui,
            can_save,
            "Save",
            "Writes the edits into the scene and its profiles (Ctrl+S)",
        ) {
            session.save(Next::Stay);
        }
        if command(ui, true, "Save as…", "Ctrl+Shift+S") {
            session.save_as(Next::Stay);
        }
        if command(ui, can_undo, "Undo", "Ctrl+Z") {
            session.undo();
        }
        if command(ui, can_redo, "Redo", "Ctrl+Shift+Z") {
            session.redo();
        }
        ui.separator();
        view_options(ui, session, layers);
        if !session.has::<Mover>() && session.focus().is_some() {
            ui.separator();
            let about =
                "Gives the character a Mover and a Locomotion, to drive it by keyboard or gamepad";
            if command(ui, session.mode() == Mode::Editing, "Make playable", about) {
                session.make_playable();
            }
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            if let Some(notice) = &session.notice {
                ui.add(egui::Label::new(RichText::new(notice).color(theme::WARNING)).truncate());
            }
        });
    });
    ui.add_space(1.0);
}

fn view_options(ui: &mut Ui, session: &mut Session, layers: &mut Layers) {
    ui.toggle_value(&mut layers.gizmos, "Gizmos")
        .on_hover_text("Targets, poles, rays, limits and colliders");
    ui.toggle_value(&mut layers.bones, "Bones").on_hover_text("The skeleton, over the mesh");
    let mut extras = session.extras();
    ui.toggle_value(&mut extras.compares, "Compare")
        .on_hover_text("The pose without constraints, alongside");
    session.set_extras(extras);
    ui.toggle_value(&mut session.camera.is_following, "Follow")
        .on_hover_text("The camera moves with the character");
    if command(ui, true, "Frame", "Fits the selection into the view (F)") {
        session.frame_selection();
    }
}

pub fn time_bar(ui: &mut Ui, session: &mut Session) {
    ui.add_space(4.0);
    ui.horizontal(|ui| {
        let (mode, mut frame) = (session.mode(), session.cursor());
        let label = if mode == Mode::Playing { "⏸ Pause" } else { "▶ Play" };
        let play = Button::new(label).selected(mode == Mode::Playing).min_size([72.0, 0.0].into());
        if ui.add(play).on_hover_text("P").clicked() {
            session.play_or_pause();
        }
        if command(ui, mode != Mode::Editing, "⏹ Stop", "Back to editing (Esc)") {
            session.stop();
        }
        if command(ui, frame > 0, "⏮", "One frame back (,)") {
            session.seek(frame - 1);
        }
        if command(ui, true, "⏭", "One frame on (.)") {
            session.seek(frame + 1);
        }
        ComboBox::from_id_salt("speed")
            .width(56.0)
            .selected_text(format!("{}×", session.speed))
            .show_ui(ui, |ui| {
                SPEEDS.into_iter().for_each(|it| {
                    _ = ui.selectable_value(&mut session.speed, it, format!("{it}×"))
                });
            });
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let time = format!("{:6.2} s", frame as f64 / FPS);
            ui.label(RichText::new(time).monospace()).on_hover_text(format!("Frame {frame}"));
            ui.spacing_mut().slider_width = ui.available_width() - 8.0;
            let span = session.playback.end().max(frame).max(MIN_SPAN);
            if ui
                .add(Slider::new(&mut frame, 0..=span).show_value(false).smart_aim(false))
                .changed()
            {
                session.seek(frame);
            }
        });
    });
    ui.add_space(2.0);
}

fn command(ui: &mut Ui, is_enabled: bool, label: &str, about: &str) -> bool {
    ui.add_enabled(is_enabled, Button::new(label)).on_hover_text(about).clicked()
}
