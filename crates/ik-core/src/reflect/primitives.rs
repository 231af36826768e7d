//! `FieldType` for primitive values: booleans, numbers, vectors, rotations and names.

use glam::{Quat, Vec3};

use super::{FieldError, FieldProblem, FieldTree, FieldType, Path, Schema, Value};
use crate::math::{euler_degrees, to_euler_degrees};
use crate::query::{Name, Target};

impl FieldType for bool {
    fn field_schema() -> Schema {
        Schema::Bool
    }

    fn to_value(&self) -> Value {
        Value::Bool(*self)
    }

    fn from_value(value: &Value) -> Result<Self, FieldError> {
        match *value {
            Value::Bool(flag) => Ok(flag),
            _ => Err(FieldError::wrong_type("true or false", value)),
        }
    }
}

impl FieldType for f32 {
    fn field_schema() -> Schema {
        Schema::Number
    }

    fn to_value(&self) -> Value {
        Value::Number(*self)
    }

    fn from_value(value: &Value) -> Result<Self, FieldError> {
        match *value {
            Value::Number(number) if number.is_finite() => Ok(number),
            Value::Number(_) => Err(FieldProblem::NotFinite.into()),
            Value::Integer(integer) => Ok(integer as Self),
            _ => Err(FieldError::wrong_type("a number", value)),
        }
    }
}

impl FieldType for u32 {
    fn field_schema() -> Schema {
        Schema::Integer
    }

    fn to_value(&self) -> Value {
        Value::Number(*self as f32)
    }

    fn to_tree(&mut self) -> FieldTree<'_> {
        FieldTree::Value(Value::Integer((*self).into()))
    }

    fn from_value(value: &Value) -> Result<Self, FieldError> {
        let whole = match *value {
            Value::Number(number) => Some(number as Self).filter(|&whole| whole as f32 == number),
            Value::Integer(integer) => integer.try_into().ok(),
            _ => None,
        };
        whole.ok_or_else(|| FieldError::wrong_type("a whole number, 0 or more", value))
    }
}

impl FieldType for Vec3 {
    fn field_schema() -> Schema {
        Schema::Vector
    }

    fn to_value(&self) -> Value {
        Value::Vector(*self)
    }

    fn from_value(value: &Value) -> Result<Self, FieldError> {
        match *value {
            Value::Vector(vector) if vector.is_finite() => Ok(vector),
            Value::Vector(_) => Err(FieldProblem::NotFinite.into()),
            _ => Err(FieldError::wrong_type("a vector", value)),
        }
    }

    fn get_part(&self, part: &str, rest: Path) -> Result<Value, FieldError> {
        self[axis(part)?].get_at(rest)
    }

    fn set_part(&mut self, part: &str, rest: Path, value: &Value) -> Result<(), FieldError> {
        self[axis(part)?].set_at(rest, value)
    }
}

fn axis(part: &str) -> Result<usize, FieldError> {
    const AXES: &[&str] = &["x", "y", "z"];
    AXES.iter().position(|&axis| axis == part).ok_or_else(|| FieldError::no_such_field(AXES))
}

impl FieldType for Quat {
    fn field_schema() -> Schema {
        Schema::Rotation
    }

    fn to_value(&self) -> Value {
        Value::Vector(to_euler_degrees(*self))
    }

    fn to_tree(&mut self) -> FieldTree<'_> {
        FieldTree::Rotation(*self)
    }

    fn from_value(value: &Value) -> Result<Self, FieldError> {
        Vec3::from_value(value).map(euler_degrees)
    }

    fn get_part(&self, part: &str, rest: Path) -> Result<Value, FieldError> {
        to_euler_degrees(*self).get_part(part, rest)
    }

    fn set_part(&mut self, part: &str, rest: Path, value: &Value) -> Result<(), FieldError> {
        let mut angles = to_euler_degrees(*self);
        angles.set_part(part, rest, value)?;
        *self = euler_degrees(angles);
        Ok(())
    }
}

impl FieldType for Name {
    fn field_schema() -> Schema {
        Schema::Name
    }

    fn to_value(&self) -> Value {
        Value::Text(self.clone())
    }

    fn from_value(value: &Value) -> Result<Self, FieldError> {
        match value {
            Value::Text(name) => Ok(name.clone()),
            _ => Err(FieldError::wrong_type("a name", value)),
        }
    }
}

impl FieldType for Target {
    fn field_schema() -> Schema {
        Schema::Target
    }

    fn to_value(&self) -> Value {
        match self {
            Self::None => "".into(),
            Self::Name(name) => name.to_value(),
            Self::Entity(_) | Self::Bone(..) => Value::Target(self.clone()),
        }
    }

    fn to_tree(&mut self) -> FieldTree<'_> {
        FieldTree::Target(self)
    }

    fn from_value(value: &Value) -> Result<Self, FieldError> {
        match value {
            Value::Nil => Ok(Self::None),
            Value::Target(target) => Ok(target.clone()),
            _ => Name::from_value(value).map(Self::from),
        }
    }
}

impl FieldType for u64 {
    fn field_schema() -> Schema {
        Schema::Integer
    }

    fn to_value(&self) -> Value {
        Value::Number(*self as f32)
    }

    fn to_tree(&mut self) -> FieldTree<'_> {
        FieldTree::Value(Value::Integer(*self))
    }

    fn from_value(value: &Value) -> Result<Self, FieldError> {
        match *value {
            Value::Integer(integer) => Ok(integer),
            _ => u32::from_value(value).map(Self::from),
        }
    }
}

/// For times. It has an `f32`'s digits, widened through their decimal form so that 0.1 stays 0.1.
impl FieldType for f64 {
    fn field_schema() -> Schema {
        Schema::Number
    }

    fn to_value(&self) -> Value {
        Value::Number(*self as f32)
    }

    fn from_value(value: &Value) -> Result<Self, FieldError> {
        f32::from_value(value).map(|number| number.to_string().parse().unwrap_or(number.into()))
    }
}

impl FieldType for String {
    fn field_schema() -> Schema {
        Schema::Text
    }

    fn to_value(&self) -> Value {
        self.as_str().into()
    }

    fn from_value(value: &Value) -> Result<Self, FieldError> {
        match value {
            Value::Text(text) => Ok(text.as_str().into()),
            _ => Err(FieldError::wrong_type("text", value)),
        }
    }
}

/// A field that holds a value of any type, such as a key of a track.
impl FieldType for Value {
    fn field_schema() -> Schema {
        Schema::Any
    }

    fn to_value(&self) -> Value {
        self.clone()
    }

    fn from_value(value: &Value) -> Result<Self, FieldError> {
        match value {
            Self::Number(_) | Self::Integer(_) => f32::from_value(value).map(Self::Number),
            Self::Vector(_) => Vec3::from_value(value).map(Self::Vector),
            _ => Ok(value.clone()),
        }
    }

    fn set_part(&mut self, part: &str, rest: Path, value: &Value) -> Result<(), FieldError> {
        match self {
            Self::Vector(vector) => vector.set_part(part, rest, value),
            _ => Err(FieldError::no_such_field(&[])),
        }
    }
}
