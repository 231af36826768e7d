//! Reads the fields of a [`Value`] that is a record.

use glam::Vec3;
use ik_core::Value;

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
