//! A form for any component, made from its schema alone.

mod widgets;

use egui::{Align, Button, Label, Layout, RichText, Ui, collapsing_header, vec2};
use ik_core::{FieldInfo, Schema, Value};

use self::widgets::{Hints, variants, widget};
use super::names::{Names, choose};
use super::theme;
use crate::record;

/// The width of the labels of a component's own fields.
const LABEL_WIDTH: f32 = 138.0;
const INDENT: f32 = 10.0;
/// The room at the end of a row, for the button that resets or removes it.
const BUTTON_WIDTH: f32 = 20.0;

pub struct Form<'a> {
    pub names: &'a Names<'a>,
    /// Only the fields whose names contain this are shown.
    pub filter: &'a str,
    /// Whether the next widget gets the keyboard.
    pub takes_focus: bool,
    /// The paths that the user has set, with their values.
    pub changes: Vec<(String, Value)>,
    pub help: &'a mut Option<(String, String)>,
}

/// One value in the form.
#[derive(Clone, Copy)]
struct Row<'a> {
    label: &'a str,
    path: &'a str,
    depth: usize,
    schema: &'a Schema,
    value: &'a Value,
    /// The field that it is, or is an item of.
    field: &'a FieldInfo,
    is_item: bool,
}

impl Form<'_> {
    /// Whether the filter leaves anything of a component.
    pub fn shows_any(&self, schema: &Schema) -> bool {
        self.filter.is_empty()
            || schema.clone().into_fields().iter().any(|it| theme::matches(it.name, self.filter))
    }

    pub fn component(&mut self, ui: &mut Ui, schema: &Schema, value: &Value) {
        let mut fields = schema.clone().into_fields();
        fields.retain(|field| theme::matches(field.name, self.filter));
        self.fields(ui, "", 0, &fields, value);
    }

    /// `prefix` is empty or ends in a dot.
    fn fields(
        &mut self,
        ui: &mut Ui,
        prefix: &str,
        depth: usize,
        fields: &[FieldInfo],
        record: &Value,
    ) {
        for field in fields {
            let is_code =
                matches!(field.schema, Schema::List(item) if matches!(item(), Schema::Opaque));
            let Some(value) = record::field(record, field.name).filter(|_| !is_code) else {
                continue;
            };
            let path = &[prefix, field.name].concat();
            self.row(
                ui,
                Row {
                    label: field.name,
                    path,
                    depth,
                    schema: &field.schema,
                    value,
                    field,
                    is_item: false,
                },
            );
        }
    }

    /// Shows a value, and its parts if it is open. Returns whether an item's removal was asked for.
    fn row(&mut self, ui: &mut Ui, row: Row) -> bool {
        let schema = match row.schema {
            Schema::Optional(inner) => &inner(),
            schema => schema,
        };
        let has_parts = match (schema, row.value) {
            (_, Value::Nil) => false,
            (Schema::List(_), Value::List(items)) => !items.is_empty(),
            (Schema::Map(_) | Schema::Struct { .. }, Value::Record(fields)) => !fields.is_empty(),
            _ => false,
        };
        let id = ui.scope_id().with(row.path);
        let mut is_open = ui.data(|data| data.get_temp(id)).unwrap_or(false);
        let line = ui.push_id(row.path, |ui| {
            ui.horizontal(|ui| {
                is_open ^= label(ui, &row, has_parts.then_some(is_open));
                let size =
                    vec2(ui.available_width() - BUTTON_WIDTH - ui.spacing().item_spacing.x, 20.0);
                ui.allocate_ui_with_layout(size, Layout::left_to_right(Align::Center), |ui| {
                    ui.set_min_size(size);
                    is_open |= self.editor(ui, &row, schema);
                });
                self.end_button(ui, &row)
            })
        });
        ui.data_mut(|data| data.insert_temp(id, is_open));
        if line.response.contains_pointer() {
            *self.help = Some((row.field.name.into(), help(row.field)));
        }
        if (has_parts && is_open) || matches!(schema, Schema::Choice(_)) {
            self.parts(ui, Row { schema, ..row });
        }
        line.inner.inner
    }

    /// The widgets on a value's own line. Returns whether a part was added.
    fn editor(&mut self, ui: &mut Ui, row: &Row, schema: &Schema) -> bool {
        let mut set = |value| self.changes.push((row.path.into(), value));
        if let Schema::Optional(_) = row.schema {
            let mut is_set = *row.value != Value::Nil;
            if ui.checkbox(&mut is_set, "").on_hover_text("Whether it is set").changed() {
                set(if is_set { schema.initial_value() } else { Value::Nil });
                return is_set;
            } else if !is_set {
                ui.weak("unset");
                return false;
            }
        }
        match (schema, row.value) {
            (Schema::List(item), Value::List(items)) => {
                let is_added = ui.small_button("+").on_hover_text("Add an item").clicked();
                ui.weak(summary(row.value));
                let new = || items.last().cloned().unwrap_or_else(|| item().initial_value());
                is_added.then(|| set(Value::List([&items[..], &[new()]].concat()))).is_some()
            }
            (Schema::Map(entry), _) => {
                let (bone, _) =
                    choose(ui, "Add a bone", 110.0, || self.names.of(&Schema::Name), false);
                let change =
                    bone.map(|bone| (format!("{}.{bone}", row.path), entry().initial_value()));
                change.map(|change| self.changes.push(change)).is_some()
            }
            (Schema::Choice(kinds), value) => {
                let names = Vec::from_iter(kinds.iter().map(|&(name, _)| name));
                let chosen = variants(ui, &names, kind_of(value), ui.available_width());
                chosen.map(|kind| set(Value::Record(vec![("kind".into(), kind.into())]))).is_some()
            }
            (Schema::Struct { .. }, value) => {
                ui.add(Label::new(RichText::new(summary(value)).weak()).truncate());
                false
            }
            _ => {
                let hints = Hints {
                    field: row.field,
                    names: self.names,
                    takes_focus: std::mem::take(&mut self.takes_focus),
                };
                if hints.takes_focus {
                    *self.help = Some((row.field.name.into(), help(row.field)));
                }
                self.changes
                    .extend(widget(ui, schema, row.value, &hints).map(|it| (row.path.into(), it)));
                false
            }
        }
    }

    fn end_button(&mut self, ui: &mut Ui, row: &Row) -> bool {
        let mut button =
            |icon, about| ui.add(Button::new(icon).frame(false)).on_hover_text(about).clicked();
        if row.is_item {
            return button("✖", "Remove this item");
        }
        if *row.value != row.field.default && button("⟲", "Reset to the default") {
            self.changes.push((row.path.into(), row.field.default.clone()));
        }
        false
    }

    fn parts(&mut self, ui: &mut Ui, row: Row) {
        let (prefix, depth) = (&format!("{}.", row.path), row.depth + 1);
        let mut item = |form: &mut Self, label: &str, schema: &Schema, value| {
            let path = &[prefix, label].concat();
            form.row(ui, Row { label, path, depth, schema, value, is_item: true, ..row })
        };
        match (row.schema, row.value) {
            (Schema::List(schema), Value::List(items)) => {
                let schema = schema();
                let kept = items
                    .iter()
                    .enumerate()
                    .filter(|&(at, it)| !item(self, &at.to_string(), &schema, it));
                let kept = Vec::from_iter(kept.map(|(_, it)| it.clone()));
                if kept.len() < items.len() {
                    self.changes.push((row.path.into(), Value::List(kept)));
                }
            }
            (Schema::Map(schema), Value::Record(entries)) => {
                for (bone, value) in entries {
                    if item(self, bone, &schema(), value) {
                        self.changes.push(([prefix, bone.as_str()].concat(), Value::Nil));
                    }
                }
            }
            (Schema::Struct { fields, .. }, value) => self.fields(ui, prefix, depth, fields, value),
            (Schema::Choice(kinds), value) => {
                let chosen = kinds.iter().filter(|(name, _)| *name == kind_of(value));
                chosen.for_each(|(_, fields)| self.fields(ui, prefix, depth, fields, value));
            }
            _ => {}
        }
    }
}

/// Shows a row's name, after an arrow if it can be opened. Returns whether that was clicked.
fn label(ui: &mut Ui, row: &Row, is_open: Option<bool>) -> bool {
    let size = vec2(LABEL_WIDTH, 20.0);
    let cell = ui.allocate_ui_with_layout(size, Layout::left_to_right(Align::Center), |ui| {
        ui.set_min_size(size);
        ui.add_space(row.depth as f32 * INDENT);
        ui.spacing_mut().item_spacing.x = 2.0;
        if let Some(is_open) = is_open {
            let (_, arrow) = ui.allocate_exact_size(vec2(11.0, 11.0), egui::Sense::hover());
            collapsing_header::paint_default_icon(ui, f32::from(is_open), &arrow);
        }
        let is_edited = !row.is_item && *row.value != row.field.default;
        let color = if is_edited { theme::BRIGHT } else { ui.visuals().text_color() };
        ui.add(Label::new(RichText::new(theme::shown_name(row.label)).color(color)).truncate());
    });
    is_open.is_some() && cell.response.interact(egui::Sense::CLICK).clicked()
}

/// The kind of a choice. One with no fields may be just its name.
fn kind_of(choice: &Value) -> &str {
    match record::field(choice, "kind").unwrap_or(choice) {
        Value::Text(kind) => kind,
        _ => "",
    }
}

/// What a closed list or struct shows of its content.
fn summary(value: &Value) -> String {
    match value {
        Value::List(items) if items.len() == 1 => "1 item".into(),
        Value::List(items) => format!("{} items", items.len()),
        Value::Record(fields) => match fields.first() {
            Some((name, first @ (Value::Text(_) | Value::Number(_)))) => format!("{name}: {first}"),
            _ => String::new(),
        },
        _ => String::new(),
    }
}

/// A field's doc. One that only points to its type has that type's.
fn help(field: &FieldInfo) -> String {
    match &field.schema {
        Schema::Struct { doc, .. } if field.doc.starts_with("See ") => plain_doc(doc),
        _ => plain_doc(field.doc),
    }
}

/// A doc comment without Markdown's code marks and link targets.
pub fn plain_doc(doc: &str) -> String {
    let mut pieces = doc.split("](");
    let first = pieces.next().unwrap_or_default();
    let after_links = pieces.map(|piece| piece.split_once(')').map_or(piece, |(_, rest)| rest));
    [first].into_iter().chain(after_links).collect::<String>().replace(['`', '[', ']'], "")
}
