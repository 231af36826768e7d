//! Parses RON whose type is not known in advance: a track's key, or the value of an override.

use ik_core::{Name, Value};

use super::ron_text::dialect;
use super::spans::{Row, Span};

/// From here on, an `f32` cannot hold every whole number.
const EXACT_INTEGER_LIMIT: u64 = 1 << f32::MANTISSA_DIGITS;

/// Parses an override's value. Text may leave out its quotes, and a vector its brackets.
///
/// Anything that is not RON is taken as text, unless it starts with a quote: that gives `None`.
pub(crate) fn parse_value(text: &str) -> Option<Value> {
    let whole = |text: &str| value_of(&Span::of(text).filter(|span| span.text == text)?);
    let bare_vector = || dialect().from_str(&format!("({text})")).map(Value::Vector).ok();
    let bare_text = || (!text.starts_with('"')).then(|| text.into());
    whole(text).or_else(bare_vector).or_else(bare_text)
}

/// Parses a boolean, a number, a vector, a string, `None` or a variant's name.
pub(super) fn parse_simple_value(text: &str) -> Option<Value> {
    let ron = dialect();
    let is_word = text.chars().all(|character| character.is_ascii_alphanumeric());
    let value = (ron.from_str(text).map(Value::Bool))
        .or_else(|_| ron.from_str(text).map(Value::Number))
        .or_else(|_| ron.from_str(text).map(Value::Vector))
        .or_else(|_| ron.from_str(text).map(Value::Text));
    match value {
        Ok(value) => Some(value),
        Err(_) if text == "None" => Some(Value::Nil),
        Err(_) => is_word.then(|| text.into()),
    }
}

/// Structs and maps become records. A variant's name, as in `Sine(start: 0.1)`, becomes the
/// record's `kind`, which is how field paths spell it.
pub(super) fn value_of(span: &Span) -> Option<Value> {
    if let Some(row) = span.within_some() {
        return value_of(&row.value);
    }
    if let Ok(integer @ EXACT_INTEGER_LIMIT..) = dialect().from_str(span.text) {
        return Some(Value::Integer(integer));
    }
    let simple = parse_simple_value(span.text);
    let (Some(brackets), None) = (&span.brackets, &simple) else { return simple };
    let rows = &brackets.rows;
    let has_keys = rows.iter().all(|row| !row.label.is_empty());
    if brackets.close == ']' || !has_keys {
        let item = |row: &Row| value_of(&row.value).filter(|_| row.label.is_empty());
        return rows.iter().map(item).collect::<Option<_>>().map(Value::List);
    }
    let variant = brackets.open.trim_end_matches(['(', '{']).trim();
    let kind = (!variant.is_empty()).then(|| Some(("kind".into(), variant.into())));
    let fields = rows.iter().map(|row| {
        let key: Name = dialect().from_str(row.key()).unwrap_or_else(|_| row.key().into());
        Some((key, value_of(&row.value)?))
    });
    kind.into_iter().chain(fields).collect::<Option<_>>().map(Value::Record)
}
