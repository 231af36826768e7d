//! The widget for each type of field that has no parts.

use egui::text::{CCursor, CCursorRange};
use egui::text_edit::TextEditState;
use egui::{
    Align, ComboBox, DragValue, Layout, Rect, Response, Slider, SliderClamping, TextEdit, Ui, vec2,
};
use glam::Vec3;
use ik_core::{FieldInfo, Schema, Value};

use crate::record::rounded;
use crate::ui::names::{Names, choose};
use crate::ui::theme;

const NUMBER_WIDTH: f32 = 84.0;
const HEIGHT: f32 = 20.0;
/// The types that a key of a track can have.
const ANY: [(&str, Schema); 5] = [
    ("number", Schema::Number),
    ("vector", Schema::Vector),
    ("switch", Schema::Bool),
    ("name", Schema::Text),
    ("none", Schema::Opaque),
];

pub struct Hints<'a> {
    pub field: &'a FieldInfo,
    pub names: &'a Names<'a>,
    pub takes_focus: bool,
}

/// Returns the new value, if the user has changed it.
pub fn widget(ui: &mut Ui, schema: &Schema, value: &Value, hints: &Hints) -> Option<Value> {
    let unit = hints.field.unit();
    let (new, response) = match (schema, value) {
        (Schema::Any, _) => return any(ui, value, hints),
        (Schema::Bool, &Value::Bool(mut flag)) => {
            let response = ui.checkbox(&mut flag, "");
            (response.changed().then_some(flag.into()), response)
        }
        (Schema::Number, &Value::Number(number)) => scalar(ui, number, hints.field),
        (Schema::Integer, &Value::Number(number)) => {
            let mut whole = number as u64;
            let drag = DragValue::new(&mut whole).speed(0.1).update_while_editing(false);
            let response = ui.add_sized([NUMBER_WIDTH, HEIGHT], drag);
            (response.changed().then_some(Value::Integer(whole)), response)
        }
        (Schema::Vector | Schema::Rotation, &Value::Vector(vector)) => {
            let is_rotation = matches!(schema, Schema::Rotation);
            // Angles come from a quaternion, and would bring its rounding into the file.
            let shown = if is_rotation { vector.map(|it| rounded(it, 3)) } else { vector };
            let mut numbers = shown.to_array();
            let response = axes(ui, &mut numbers, if is_rotation { Some("°") } else { unit })?;
            (response.changed().then(|| Vec3::from(numbers).into()), response)
        }
        (Schema::Axes(_), Value::List(items)) => {
            let number =
                |item: &Value| if let &Value::Number(number) = item { number } else { 0.0 };
            let mut numbers = Vec::from_iter(items.iter().map(number));
            let response = axes(ui, &mut numbers, unit)?;
            (
                response
                    .changed()
                    .then(|| Value::List(numbers.into_iter().map(Value::from).collect())),
                response,
            )
        }
        (Schema::Variants(names), Value::Text(name)) => {
            return variants(ui, names, name, ui.available_width()).map(Value::from);
        }
        (Schema::Name, Value::Text(text)) if hints.field.name == "name" => {
            free_text(ui, text, hints.field)
        }
        (Schema::Text, Value::Text(text)) => free_text(ui, text, hints.field),
        (Schema::Name | Schema::Target | Schema::Clip, Value::Text(name)) => {
            let label = if name.is_empty() { "—".into() } else { theme::shown_name(name) };
            let (chosen, response) =
                choose(ui, &label, ui.available_width(), || hints.names.of(schema), true);
            (chosen.map(|name| name.as_str().into()), response)
        }
        _ => (None, ui.weak(value.to_string())),
    };
    if hints.takes_focus {
        focus_with_text_selected(&response);
    }
    new.filter(|new| new != value)
}

/// Gives a widget the keyboard, so that typing replaces what it holds.
fn focus_with_text_selected(response: &Response) {
    response.request_focus();
    let mut state = TextEditState::default();
    state.cursor.set_char_range(Some(CCursorRange::two(CCursor::new(0), CCursor::new(usize::MAX))));
    state.store(&response.ctx, response.id);
}

pub fn variants(
    ui: &mut Ui,
    names: &[&'static str],
    current: &str,
    width: f32,
) -> Option<&'static str> {
    let list = ComboBox::from_id_salt("variant").selected_text(current).width(width);
    let shown = list.show_ui(ui, |ui| {
        let clicked =
            names.iter().filter(|&&name| ui.selectable_label(name == current, name).clicked());
        clicked.copied().last()
    });
    shown.inner.flatten().filter(|&name| name != current)
}

/// A number, with a slider if its doc gives a range.
fn scalar(ui: &mut Ui, mut number: f32, field: &FieldInfo) -> (Option<Value>, Response) {
    let before = number;
    let response = ui.add_sized([NUMBER_WIDTH, HEIGHT], drag(&mut number, field.unit(), true));
    if let Some(range) = field.range() {
        ui.spacing_mut().slider_width = ui.available_width() - 2.0;
        ui.add(Slider::new(&mut number, range).show_value(false).clamping(SliderClamping::Edits));
    }
    ((number != before).then_some(number.into()), response)
}

/// A number for each axis, and then the unit. The response is the first one's, changed if any is.
fn axes(ui: &mut Ui, numbers: &mut [f32], unit: Option<&str>) -> Option<Response> {
    const GAP: f32 = 3.0;
    const UNIT_WIDTH: f32 = 26.0;
    ui.spacing_mut().item_spacing.x = GAP;
    ui.spacing_mut().button_padding = vec2(2.0, 2.0);
    let width = (ui.available_width() - UNIT_WIDTH) / numbers.len() as f32 - GAP;
    ui.spacing_mut().interact_size.x = width;
    let colors =
        if numbers.len() == 2 { vec![theme::AXES[0], theme::AXES[2]] } else { theme::AXES.into() };
    let responses = numbers.iter_mut().zip(colors).map(|(number, color)| {
        let response = ui.add_sized([width, HEIGHT], drag(number, unit, false));
        let stripe =
            Rect::from_min_size(response.rect.min + vec2(0.0, 4.0), vec2(2.0, HEIGHT - 8.0));
        ui.painter().rect_filled(stripe, 1.0, color);
        response
    });
    let response = responses.reduce(|first, other| first | other);
    ui.weak(unit.unwrap_or_default());
    response
}

fn drag<'a>(number: &'a mut f32, unit: Option<&str>, shows_unit: bool) -> DragValue<'a> {
    let base = if unit.is_some_and(|unit| unit.starts_with('°')) { 0.5 } else { 0.005 };
    let speed = (number.abs() * 0.005).max(base);
    let suffix = match unit.filter(|_| shows_unit) {
        Some(unit) if !unit.starts_with('°') => format!(" {unit}"),
        unit => unit.unwrap_or_default().into(),
    };
    let format = |number: f64, _| {
        let number = number as f32;
        let short = rounded(number, 4);
        if short == 0.0 { number + 0.0 } else { short }.to_string()
    };
    DragValue::new(number)
        .speed(speed)
        .suffix(suffix)
        .custom_formatter(format)
        .update_while_editing(false)
}

/// Text that takes effect when its box loses the keyboard.
fn free_text(ui: &mut Ui, text: &str, field: &FieldInfo) -> (Option<Value>, Response) {
    let id = ui.scope_id().with("typed");
    let mut typed = ui.data(|data| data.get_temp(id)).unwrap_or_else(|| text.to_owned());
    let is_code = field.name == "source" || text.contains('\n');
    let edit = if is_code {
        TextEdit::multiline(&mut typed).code_editor()
    } else {
        TextEdit::singleline(&mut typed)
    };
    let response = ui
        .with_layout(Layout::top_down(Align::Min), |ui| {
            ui.add(edit.desired_width(ui.available_width()))
        })
        .inner;
    match response.has_focus() {
        true => ui.data_mut(|data| _ = data.insert_temp(id, typed.clone())),
        false => ui.data_mut(|data| data.remove::<String>(id)),
    }
    (response.lost_focus().then(|| typed.as_str().into()), response)
}

/// A choice of type, and then the widget for it.
fn any(ui: &mut Ui, value: &Value, hints: &Hints) -> Option<Value> {
    let (name, schema) = &ANY[match value {
        Value::Number(_) => 0,
        Value::Vector(_) => 1,
        Value::Bool(_) => 2,
        Value::Text(_) => 3,
        _ => 4,
    }];
    let chosen = ui.menu_button("…", |ui| {
        ANY.into_iter()
            .filter(|(other, _)| ui.selectable_label(other == name, *other).clicked())
            .last()
    });
    match chosen.inner.flatten() {
        Some((_, schema)) => Some(schema.initial_value()),
        None => widget(ui, schema, value, hints),
    }
}
