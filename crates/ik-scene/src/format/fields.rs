//! Field paths for the types that only scenes have, which overrides set.

use glam::Vec3;
use ik_core::macro_support::{FieldType, Path};
use ik_core::{FieldError, FieldProblem, Fields, Schema, Value};

use super::shape::{Ball, Capsule, Cuboid, Mesh, PerAxis, Shape, Stairs, Terrain};
use crate::diagnostics::{Cause, Noun};

const AXES: &[&str] = &["x", "y", "z"];

/// Rewords an error to match the errors for scene files.
pub(crate) fn explain(error: FieldError) -> Cause {
    let mut parts = error.path.rsplit('.');
    let part = parts.next().unwrap_or_default();
    let parent = parts.next().unwrap_or_default();
    match &error.problem {
        FieldProblem::NoSuchField { known, .. } if known.is_empty() || *known == AXES => {
            no_part(parent, part)
        }
        FieldProblem::NoSuchField { known, .. } => {
            Cause::unknown(Noun::Field, part, known.iter().copied())
        }
        FieldProblem::NoSuchVariant { given, known, .. } => {
            Cause::unknown(Noun::Variant, given, known.iter().copied())
        }
        FieldProblem::WrongType { expected, given, .. } => {
            // An item of a list is called by the list's name.
            let is_index = part.parse::<usize>().is_ok();
            wrong_type(if is_index { parent } else { part }, expected, given)
        }
        FieldProblem::NotFinite => Cause::NotFinite { field: part.into() },
        _ => Cause::Syntax { message: error.to_string(), help: None },
    }
}

fn no_part(name: &str, part: &str) -> Cause {
    Cause::Syntax { message: format!("`{name}` has no part `{part}`"), help: None }
}

fn wrong_type(name: &str, expected: &str, given: &Value) -> Cause {
    Cause::Syntax { message: format!("expected {expected} for `{name}`, not {given}"), help: None }
}

impl<const COUNT: usize> FieldType for PerAxis<COUNT> {
    fn field_schema() -> Schema {
        Schema::Axes(COUNT)
    }

    fn to_value(&self) -> Value {
        self.0.to_vec().to_value()
    }

    fn from_value(value: &Value) -> Result<Self, FieldError> {
        let numbers = match value {
            Value::Vector(_) => Vec3::from_value(value)?.to_array().into(),
            Value::List(_) => Vec::from_value(value)?,
            Value::Number(_) | Value::Integer(_) => vec![f32::from_value(value)?; COUNT],
            _ => Vec::new(),
        };
        let expected = ["one number, or 2 in brackets", "one number, or 3 in brackets"][COUNT - 2];
        numbers.try_into().map(Self).map_err(|_| FieldError::wrong_type(expected, value))
    }

    fn set_part(&mut self, part: &str, rest: Path, value: &Value) -> Result<(), FieldError> {
        let axis = AXES[..COUNT].iter().position(|&axis| axis == part);
        self.0[axis.ok_or(FieldError::no_such_field(AXES))?].set_at(rest, value)
    }
}

/// A whole shape is set from a record of its `kind` and its dimensions, as in `Ball(radius: 1)`.
macro_rules! shapes {
    ($($kind:ident: $dimensions:ident),+) => {
        impl FieldType for Shape {
            fn field_schema() -> Schema {
                Schema::Choice(vec![$((stringify!($kind), $dimensions::schema().into_fields())),+])
            }

            fn to_value(&self) -> Value {
                let (kind, mut value) =
                    match self { $(Self::$kind(it) => (stringify!($kind), it.to_value()),)+ };
                if let Value::Record(fields) = &mut value {
                    fields.insert(0, ("kind".into(), kind.into()));
                }
                value
            }

            fn from_value(value: &Value) -> Result<Self, FieldError> {
                let not_a_shape = || FieldError::wrong_type("a shape such as `Ball(radius: 1)`", value);
                let Value::Record(fields) = value else { return Err(not_a_shape()) };
                let [(_, Value::Text(kind)), dimensions @ ..] = &fields[..] else {
                    return Err(not_a_shape());
                };
                let dimensions = Value::Record(dimensions.into());
                match kind.as_str() {
                    $(stringify!($kind) => FieldType::from_value(&dimensions).map(Self::$kind),)+
                    _ => Err(FieldError::no_such_variant(kind, &[$(stringify!($kind)),+])),
                }
            }

            fn set_part(&mut self, part: &str, rest: Path, value: &Value) -> Result<(), FieldError> {
                match self { $(Self::$kind(dimensions) => dimensions.set_part(part, rest, value),)+ }
            }
        }
    };
}
shapes!(Box: Cuboid, Ball: Ball, Capsule: Capsule, Terrain: Terrain, Stairs: Stairs, Mesh: Mesh);
