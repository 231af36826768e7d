//! The components of the selection.

use egui::collapsing_header::CollapsingState;
use egui::{
    Align, Button, Frame, Key, Layout, Modifiers, Panel, RichText, ScrollArea, TextEdit, Ui,
};
use ik_core::Schema;
use ik_scene::edit::{ComponentSource, ComponentView, Edit, TRANSFORM, component_kinds};

use super::fields::{Form, plain_doc};
use super::names::{Choice, Names, choose};
use super::theme;
use crate::record::set;
use crate::session::Session;

#[derive(Default)]
pub struct Inspector {
    filter: String,
    /// The name and the doc of the field that was last under the pointer.
    help: Option<(String, String)>,
}

impl Inspector {
    pub fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        Panel::bottom("help").exact_size(84.0).frame(Frame::NONE).show(ui, |ui| self.show_help(ui));
        ui.add_space(6.0);
        let Some(index) = session.selection().map(|selection| selection.item) else {
            ui.weak("Select an entity or a bone, in the tree or in the view.");
            return;
        };
        let item = &session.editor.items()[index];
        let components = session.editor.components(index);
        let mut edits = Vec::new();
        ui.horizontal(|ui| {
            ui.label(RichText::new(theme::shown_name(&item.name)).heading().color(theme::BRIGHT));
            ui.weak(if item.node.is_some() { "bone" } else { "entity" });
            if item.copies > 1 {
                ui.weak(format!("in all {} copies", item.copies));
            }
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                edits.extend(add_menu(ui, &components))
            });
        });
        let filter = TextEdit::singleline(&mut self.filter).hint_text("Filter fields (Ctrl+E)");
        let filter = ui.add(filter.desired_width(f32::INFINITY));
        if ui.input_mut(|input| input.consume_key(Modifiers::COMMAND, Key::E)) {
            self.filter.clear();
            filter.request_focus();
        }
        let takes_focus = filter.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));

        let names = Names { session, item: index };
        let mut form = Form {
            names: &names,
            filter: &self.filter,
            takes_focus,
            changes: Vec::new(),
            help: &mut self.help,
        };
        ScrollArea::vertical().id_salt(index).auto_shrink(false).show(ui, |ui| {
            for view in &components {
                ui.push_id(view.name, |ui| edits.extend(component(ui, view, &mut form)));
            }
            if components.is_empty() {
                ui.weak("No components yet.");
            }
        });
        edits.into_iter().for_each(|edit| session.edit(index, edit));
    }

    fn show_help(&self, ui: &mut Ui) {
        ui.add_space(6.0);
        match &self.help {
            Some((name, doc)) => {
                ui.label(RichText::new(name).color(theme::ACCENT));
                ScrollArea::vertical().show(ui, |ui| ui.label(doc));
            }
            None => _ = ui.weak("Point at a field to read what it does."),
        }
    }
}

fn add_menu(ui: &mut Ui, present: &[ComponentView]) -> Option<Edit> {
    let absent = || {
        component_kinds().into_iter().filter(|(name, _)| present.iter().all(|it| it.name != *name))
    };
    let choices = || {
        let mut choices = Vec::from_iter(
            absent().map(|(name, schema)| Choice { name: name.into(), about: summary(&schema) }),
        );
        choices.sort_by(|a, b| a.name.cmp(&b.name));
        choices
    };
    let (chosen, _) = choose(ui, "Add component", 130.0, choices, false);
    let chosen = chosen?;
    absent().find(|(name, _)| *name == chosen).map(|(name, _)| Edit::Add(name))
}

/// The first sentence of a component's doc.
fn summary(schema: &Schema) -> String {
    let Schema::Struct { doc, .. } = schema else { return String::new() };
    plain_doc(doc.split_inclusive(". ").next().unwrap_or_default())
}

fn component(ui: &mut Ui, view: &ComponentView, form: &mut Form) -> Vec<Edit> {
    if !form.shows_any(&view.schema) {
        return Vec::new();
    }
    let mut edits = Vec::new();
    Frame::new().fill(theme::CARD).corner_radius(5).inner_margin(6).show(ui, |ui| {
        ui.set_width(ui.available_width());
        let mut state =
            CollapsingState::load_with_default_open(ui.ctx(), ui.scope_id().with("open"), true);
        state.set_open(state.is_open() || !form.filter.is_empty());
        let header = state.show_header(ui, |ui| {
            if ui.label(RichText::new(view.name).color(theme::BRIGHT).size(14.0)).hovered() {
                *form.help = Some((view.name.into(), summary(&view.schema)));
            }
            match &view.source {
                ComponentSource::Scene => {}
                ComponentSource::Profile(file) => {
                    _ = ui.weak(format!("in {}", theme::file_name(file)))
                }
                ComponentSource::Model => _ = ui.weak("from the model"),
            }
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                let is_removable = view.name != TRANSFORM && view.source != ComponentSource::Model;
                if is_removable
                    && ui.add(Button::new("🗑").frame(false)).on_hover_text("Remove").clicked()
                {
                    edits.push(Edit::Remove(view.name));
                }
            });
        });
        header.body_unindented(|ui| form.component(ui, &view.schema, &view.value));
    });
    form.changes.drain(..).map(|(path, value)| set(view.name, &path, value)).chain(edits).collect()
}
