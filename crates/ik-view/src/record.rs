//! Reads the fields of a component's [`Value`], and makes the edits that set them.

use glam::Vec3;
use ik_core::Value;
use ik_scene::edit::Edit;

pub fn field<'a>(record: &'a Value, name: &str) -> Option<&'a Value> {
    let Value::Record(fields) = record else { return None };
    fields.iter().find(|(key, _)| key == name).map(|(_, value)| value)
}

/// A field's text, unless it is empty.
pub fn text<'a>(record: &'a Value, name: &str) -> Option<&'a str> {
    match field(record, name)? {
        Value::Text(text) if !text.is_empty() => Some(text),
        _ => None,
    }
}

pub fn vector(record: &Value, name: &str) -> Option<Vec3> {
    if let &Value::Vector(vector) = field(record, name)? { Some(vector) } else { None }
}

pub fn set(component: &'static str, path: &str, value: impl Into<Value>) -> Edit {
    Edit::Set { component, path: path.into(), value: value.into() }
}

/// Rounds to a number of decimals, so that a file gets short numbers. Adding zero turns -0 into 0.
pub fn rounded(number: f32, decimals: u32) -> f32 {
    let scale = 10_u32.pow(decimals) as f32;
    (number * scale).round() / scale + 0.0
}
