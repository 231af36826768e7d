//! Diagnostics, the time of each stage, and plots of the report's measures.

use std::time::Duration;

use egui::{ComboBox, Grid, Label, ProgressBar, RichText, ScrollArea, Ui};
use egui_plot::{Corner, Legend, Line, Plot, VLine};
use ik_scene::{Measure, Problem, Unit};

use super::theme;
use crate::session::{FPS, Session};

/// A plot spans this many seconds.
const PLOT_SPAN: f64 = 6.0;
/// The share that a new frame has in the mean of a timing.
const TIMING_GAIN: f64 = 0.05;
const MAX_PROBLEMS_SHOWN: usize = 100;

#[derive(Clone, Copy, Default, PartialEq)]
enum Tab {
    #[default]
    Diagnostics,
    Timings,
    Measures,
}

#[derive(Default)]
pub struct Console {
    tab: Tab,
    measure: Option<Measure>,
    /// The running mean of each stage's time, in microseconds.
    timings: Vec<(&'static str, f64)>,
}

impl Console {
    pub fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        let scene = &session.playback.scene;
        let problems =
            Vec::from_iter(session.errors().chain(scene.script_errors()).chain(scene.warnings()));
        let texture_warnings = session.drawables.warnings();
        ui.add_space(4.0);
        ui.horizontal(|ui| {
            let title = match problems.len() + texture_warnings.len() {
                0 => RichText::new("Diagnostics"),
                count => RichText::new(format!("Diagnostics ({count})")).color(theme::WARNING),
            };
            ui.selectable_value(&mut self.tab, Tab::Diagnostics, title);
            ui.selectable_value(&mut self.tab, Tab::Timings, "Timings");
            ui.selectable_value(&mut self.tab, Tab::Measures, "Measures");
            if self.tab == Tab::Measures {
                self.choose_measure(ui, session);
            }
        });
        let area = ScrollArea::both().auto_shrink(false);
        match self.tab {
            Tab::Diagnostics => {
                _ = area.show(ui, |ui| diagnostics(ui, &problems, &texture_warnings, session))
            }
            Tab::Timings => _ = area.show(ui, |ui| self.timings(ui, session)),
            Tab::Measures => self.plot(ui, session),
        }
        let mut extras = session.extras();
        extras.measures = self.tab == Tab::Measures;
        session.set_extras(extras);
    }

    fn timings(&mut self, ui: &mut Ui, session: &Session) {
        let scene = &session.playback.scene;
        let microseconds = |time: Duration| time.as_secs_f64() * 1e6;
        let latest = scene.runtime().timings().stages().chain([("update", scene.update_time())]);
        let mut means = self.timings.iter().map(|&(_, mean)| mean);
        let blend = |(stage, time)| {
            let mean = means.next().unwrap_or(microseconds(time));
            (stage, mean + TIMING_GAIN * (microseconds(time) - mean))
        };
        self.timings = latest.map(blend).collect();
        let longest = self.timings.iter().map(|&(_, mean)| mean).fold(1e-3, f64::max);
        let stats = scene.runtime().stats();
        ui.weak(format!(
            "Characters: {}. Joints: {}. Stages add up all threads; the update is the time that passed.", stats.characters, stats.joints));
        let (first, second) = self.timings.split_at(self.timings.len().div_ceil(2));
        Grid::new("timings").show(ui, |ui| {
            for (row, left) in first.iter().enumerate() {
                for &(stage, mean) in [left].into_iter().chain(second.get(row)) {
                    ui.label(stage);
                    ui.add(
                        ProgressBar::new((mean / longest) as f32)
                            .desired_width(150.0)
                            .desired_height(9.0),
                    );
                    ui.monospace(format!("{mean:8.1} µs   "));
                }
                ui.end_row();
            }
        });
    }

    fn choose_measure(&mut self, ui: &mut Ui, session: &Session) {
        let Some(plots) = &session.playback.plots else { return };
        if !plots.curves.is_empty() {
            self.measure = self.measure.filter(|it| plots.curves.contains_key(it)).or(plots
                .curves
                .keys()
                .next()
                .copied());
        }
        let title = |measure: Measure| format!("{} ({})", measure.name(), scaled(measure.unit()).1);
        ComboBox::from_id_salt("measure")
            .width(190.0)
            .selected_text(self.measure.map(title).unwrap_or_default())
            .show_ui(ui, |ui| {
                plots.curves.keys().for_each(|&it| {
                    _ = ui.selectable_value(&mut self.measure, Some(it), title(it))
                });
            });
    }

    fn plot(&self, ui: &mut Ui, session: &Session) {
        let plots = session.playback.plots.as_ref().zip(self.measure);
        let curves = plots.and_then(|(plots, measure)| plots.curves.get(&measure));
        let (scale, _) = self.measure.map_or((1.0, ""), |measure| scaled(measure.unit()));
        let now = session.cursor() as f64 / FPS;
        let start = (now - 0.8 * PLOT_SPAN).max(0.0);
        let span = start..=start + PLOT_SPAN;
        let plot = Plot::new("measures").legend(Legend::default().position(Corner::LeftTop));
        let plot =
            plot.allow_drag(false).allow_zoom(false).allow_scroll(false).allow_boxed_zoom(false);
        let plot =
            plot.include_y(0.0).include_y(1.0).include_x(*span.start()).include_x(*span.end());
        plot.y_axis_min_width(28.0).show(ui, |plot| {
            for (subject, samples) in curves.into_iter().flatten() {
                let shown = samples.iter().filter(|[time, _]| span.contains(time));
                plot.line(Line::new(
                    subject,
                    Vec::from_iter(shown.map(|&[time, value]| [time, value * scale])),
                ));
            }
            plot.vline(VLine::new("", now).color(theme::BRIGHT.gamma_multiply(0.4)));
        });
    }
}

/// The factor that a plot shows a unit's values with, and the symbol of the result.
fn scaled(unit: Unit) -> (f64, &'static str) {
    match unit {
        Unit::Metres => (1000.0, "mm"),
        Unit::Degrees => (1.0, "°"),
        Unit::Seconds => (1.0, "s"),
        Unit::DegreesPerSecond => (1.0, "°/s"),
        _ => (1.0, ""),
    }
}

fn diagnostics(ui: &mut Ui, problems: &[&Problem], texture_warnings: &[String], session: &Session) {
    let mut line = |text: &str, color| {
        ui.add(Label::new(RichText::new(text).monospace().color(color)).selectable(true).extend())
    };
    for problem in problems.iter().take(MAX_PROBLEMS_SHOWN) {
        line(
            &problem.report(false),
            if problem.is_error() { theme::ERROR } else { theme::WARNING },
        );
    }
    texture_warnings.iter().for_each(|warning| _ = line(warning, theme::WARNING));
    session.playback.printed.iter().for_each(|printed| _ = line(printed, theme::BRIGHT));
    if problems.is_empty() && texture_warnings.is_empty() && session.playback.printed.is_empty() {
        ui.weak("No problems.");
    }
}
