//! [`Soft`] as a field: `"Off"`, or a record of the curve's `kind` and its numbers.

use super::Soft;
use crate::query::Name;
use crate::reflect::{FieldError, FieldInfo, FieldProblem, FieldType, Path, Schema, Value};

const KINDS: &[&str] = &["Off", "Exponential", "Sine"];

impl FieldType for Soft {
    fn field_schema() -> Schema {
        let start = (
            "start",
            "The fraction of full reach at which softening begins, from 0 to 1.",
            Schema::Number,
        );
        let end = (
            "end",
            "The target's distance at which the limb is straight, as a fraction of full reach.",
            Schema::Optional(f32::field_schema),
        );
        let exponential = FieldInfo::all(Some(&Self::EXPONENTIAL), vec![start.clone()]);
        let sine = FieldInfo::all(Some(&Self::SINE), vec![start, end]);
        Schema::Choice(KINDS.iter().copied().zip([Vec::new(), exponential, sine]).collect())
    }

    fn to_value(&self) -> Value {
        let kind = Value::Text(kind(self));
        match *self {
            Self::Off => kind,
            Self::Exponential { start } => Value::record([("kind", kind), ("start", start.into())]),
            Self::Sine { start, end } => {
                Value::record([("kind", kind), ("start", start.into()), ("end", end.to_value())])
            }
        }
    }

    fn from_value(value: &Value) -> Result<Self, FieldError> {
        let Value::Record(fields) = value else { return with_defaults(&Name::from_value(value)?) };
        // Apply `kind` first, wherever it is written: it decides which other fields exist.
        let kind = fields.iter().filter(|(name, _)| name == "kind");
        Self::Off.with_parts(kind.chain(fields.iter().filter(|(name, _)| name != "kind")))
    }

    fn get_part(&self, part: &str, rest: Path) -> Result<Value, FieldError> {
        match (self, part) {
            (_, "kind") => kind(self).get_at(rest),
            (Self::Exponential { start } | Self::Sine { start, .. }, "start") => start.get_at(rest),
            (Self::Sine { end, .. }, "end") => end.get_at(rest),
            _ => Err(no_such_part(self)),
        }
    }

    fn set_part(&mut self, part: &str, rest: Path, value: &Value) -> Result<(), FieldError> {
        match (&mut *self, part) {
            (_, "kind") => {
                let mut new_kind = kind(self);
                new_kind.set_at(rest, value)?;
                if new_kind != kind(self) {
                    *self = with_defaults(&new_kind)?;
                }
                Ok(())
            }
            (Self::Exponential { start } | Self::Sine { start, .. }, "start") => {
                start.set_at(rest, value)
            }
            (Self::Sine { end, .. }, "end") => end.set_at(rest, value),
            _ => Err(no_such_part(self)),
        }
    }
}

fn kind(soft: &Soft) -> Name {
    match soft {
        Soft::Off => "Off".into(),
        Soft::Exponential { .. } => "Exponential".into(),
        Soft::Sine { .. } => "Sine".into(),
    }
}

fn with_defaults(kind: &Name) -> Result<Soft, FieldError> {
    match kind.as_str() {
        "Off" => Ok(Soft::Off),
        "Exponential" => Ok(Soft::EXPONENTIAL),
        "Sine" => Ok(Soft::SINE),
        _ => Err(FieldError::no_such_variant(kind, KINDS)),
    }
}

fn no_such_part(soft: &Soft) -> FieldError {
    match soft {
        Soft::Off => FieldProblem::Unset.into(),
        Soft::Exponential { .. } => FieldError::no_such_field(&["kind", "start"]),
        Soft::Sine { .. } => FieldError::no_such_field(&["kind", "start", "end"]),
    }
}
