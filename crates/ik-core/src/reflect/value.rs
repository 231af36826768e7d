//! The dynamically typed value of a field.

use std::fmt;

use glam::Vec3;

use super::FieldError;
use crate::query::{Name, Target};

/// The content of a field of any type.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// An optional field that is not set.
    #[default]
    Nil,
    /// A boolean.
    Bool(bool),
    /// A number, in the field's own unit.
    Number(f32),
    /// A whole number that an `f32` might round, such as a seed. Any number field accepts it, but
    /// [`Fields::get`](crate::Fields::get) always gives a `Number`.
    Integer(u64),
    /// A position or a direction, or a rotation as an Euler triple in degrees.
    Vector(Vec3),
    /// The name of a bone, a target or a clip, or of an enum's variant.
    Text(Name),
    /// A list. In a path its items are `0`, `1` and so on.
    List(Vec<Value>),
    /// A struct's fields by name. When it is written, those left out take their defaults.
    Record(Vec<(Name, Value)>),
    /// A target that was given as an entity, and so has no name.
    Target(Target),
}

impl Value {
    #[doc(hidden)]
    pub fn record<const N: usize>(fields: [(&str, Self); N]) -> Self {
        Self::Record(fields.map(|(name, value)| (name.into(), value)).into())
    }

    /// The fields of the struct called `name`. Text such as `Hinge(min: 0)` is read with a first
    /// field `kind` that holds the struct's name, which is left out.
    #[doc(hidden)]
    pub fn fields_of(&self, name: &str) -> Result<&[(Name, Self)], FieldError> {
        match self.fields()? {
            [(key, Self::Text(kind)), fields @ ..] if key == "kind" && kind == name => Ok(fields),
            fields => Ok(fields),
        }
    }

    pub(crate) fn fields(&self) -> Result<&[(Name, Self)], FieldError> {
        match self {
            Self::Record(fields) => Ok(fields),
            // A script's empty table is both an empty list and an empty record.
            Self::List(items) if items.is_empty() => Ok(&[]),
            _ => Err(FieldError::wrong_type("a record", self)),
        }
    }
}

impl From<bool> for Value {
    fn from(flag: bool) -> Self {
        Self::Bool(flag)
    }
}

impl From<f32> for Value {
    fn from(number: f32) -> Self {
        Self::Number(number)
    }
}

impl From<Vec3> for Value {
    fn from(vector: Vec3) -> Self {
        Self::Vector(vector)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

/// A short form for messages, which omits the contents of lists and records.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Nil => f.write_str("nil"),
            Self::Bool(flag) => flag.fmt(f),
            Self::Number(number) => number.fmt(f),
            Self::Integer(integer) => integer.fmt(f),
            Self::Vector(Vec3 { x, y, z }) => write!(f, "({x}, {y}, {z})"),
            Self::Text(text) => write!(f, "{text:?}"),
            Self::List(items) => write!(f, "a list of {}", items.len()),
            Self::Record(_) => f.write_str("a record"),
            Self::Target(_) => f.write_str("an entity"),
        }
    }
}
