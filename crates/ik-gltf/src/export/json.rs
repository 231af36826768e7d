//! Reads and edits JSON of any shape without panicking.

use serde_json::Value;

/// A whole number, which some exporters write as `3.0`.
pub(super) fn integer(value: &Value) -> Option<usize> {
    let number = value.as_f64()?;
    (number >= 0.0 && number.fract() == 0.0).then_some(number as usize)
}

/// The items of an array; none for anything else.
pub(super) fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub(super) fn items_mut<'a>(object: &'a mut Value, key: &str) -> &'a mut [Value] {
    object.get_mut(key).and_then(Value::as_array_mut).map_or(&mut [], Vec::as_mut_slice)
}

pub(super) fn set(object: &mut Value, key: &str, value: impl Into<Value>) {
    if let Some(object) = object.as_object_mut() {
        object.insert(key.into(), value.into());
    }
}

pub(super) fn remove(object: &mut Value, key: &str) -> Value {
    object.as_object_mut().and_then(|object| object.remove(key)).unwrap_or_default()
}

/// Appends to an array, creating it if needed, and returns the item's index.
pub(super) fn push(object: &mut Value, key: &str, item: impl Into<Value>) -> usize {
    if let Some(Value::Array(items)) = object.get_mut(key) {
        items.push(item.into());
        items.len() - 1
    } else {
        set(object, key, vec![item.into()]);
        0
    }
}
