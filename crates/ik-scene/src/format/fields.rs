//! Sets fields by path in the types that only scenes have, as [`ik_core::Fields`] does in the
//! runtime's components.

use glam::Vec3;
use ik_core::{ClipRef, FieldError, FieldProblem, Name, Value};

use super::EntityTransform;
use super::scene_components::{
    ClipCue, Collider, Event, Events, Key, Keyframes, Motion, Script, Timeline,
};
use super::shape::{Ball, Capsule, Cuboid, Mesh, PerAxis, Shape, Stairs, Terrain};
use super::tracks::{Ease, Track, TrackKey, Tracks};
use crate::diagnostics::{Cause, Noun};

const AXES: &[&str] = &["x", "y", "z"];

/// Sets the field at a dotted path. On an error, `root` may be partly changed.
pub(crate) fn set_field(root: &mut dyn Field, path: &str, value: &Value) -> Result<(), Cause> {
    let mut field = root;
    let mut name = "";
    for part in path.split('.') {
        field = field.part(name, part)?;
        name = part;
    }
    field.assign(name, value)
}

/// Rewords an error from a runtime component to match the errors for scene files.
pub(super) fn explain(error: FieldError) -> Cause {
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

/// A value that a path can lead to. Each method takes the field's own name, for error messages.
pub(crate) trait Field {
    /// Replaces the whole value. Fields that a record leaves out take their defaults.
    fn assign(&mut self, name: &str, value: &Value) -> Result<(), Cause>;

    /// The struct field, list item or axis that `part` names.
    fn part(&mut self, name: &str, part: &str) -> Result<&mut dyn Field, Cause> {
        Err(no_part(name, part))
    }
}

fn from_value<T: Field + Default>(name: &str, value: &Value) -> Result<T, Cause> {
    let mut new = T::default();
    new.assign(name, value).map(|()| new)
}

/// Implements [`Field`] for types without parts, from a description and the values they accept.
macro_rules! leaves {
    ($($type:ty, $expected:literal: { $($pattern:pat $(if $guard:expr)? => $new:expr),+ })+) => {$(
        impl Field for $type {
            fn assign(&mut self, name: &str, value: &Value) -> Result<(), Cause> {
                *self = match value {
                    Value::Number(number) if !number.is_finite() => {
                        return Err(Cause::NotFinite { field: name.into() });
                    }
                    $($pattern $(if $guard)? => $new,)+
                    _ => return Err(wrong_type(name, $expected, value)),
                };
                Ok(())
            }
        }
    )+};
}

leaves! {
    bool, "true or false": { &Value::Bool(flag) => flag }
    f32, "a number": { &Value::Number(number) => number, &Value::Integer(integer) => integer as f32 }
    // Widened through its decimal form, so that `0.1` is the same time as in a file.
    f64, "a number": {
        &Value::Number(number) => number.to_string().parse().unwrap_or(number.into()),
        &Value::Integer(integer) => integer as f64
    }
    u32, "a whole number, 0 or more": {
        &Value::Number(number) if is_count(number) => number as u32,
        &Value::Integer(integer) if integer <= u32::MAX.into() => integer as u32
    }
    u64, "a whole number, 0 or more": {
        &Value::Number(number) if is_count(number) => number as u64,
        &Value::Integer(integer) => integer
    }
    String, "text": { Value::Text(text) => text.as_str().into() }
    Name, "a name": { Value::Text(text) => text.clone() }
    ClipRef, "a name": { Value::Text(text) => text.as_str().into(), Value::Nil => ClipRef::None }
    Ease, "`Linear`, `Smooth` or `Step`": {
        Value::Text(text) if text == "Linear" => Ease::Linear,
        Value::Text(text) if text == "Smooth" => Ease::Smooth,
        Value::Text(text) if text == "Step" => Ease::Step
    }
}

fn is_count(number: f32) -> bool {
    number.fract() == 0.0 && (0.0..u32::MAX as f32).contains(&number)
}

/// Implements [`Field`] for structs, from the names of their fields.
macro_rules! structs {
    ($($type:ident { $($field:ident),+ })+) => {$(
        impl Field for $type {
            fn assign(&mut self, name: &str, value: &Value) -> Result<(), Cause> {
                let Value::Record(fields) = value else {
                    return Err(wrong_type(name, "fields in round brackets", value));
                };
                *self = Self::default();
                fields.iter().try_for_each(|(key, value)| self.part(name, key)?.assign(key, value))
            }

            fn part(&mut self, _: &str, part: &str) -> Result<&mut dyn Field, Cause> {
                // No `..`, so that a field missing from the list does not compile.
                let Self { $($field),+ } = self;
                match part {
                    $(stringify!($field) => Ok($field),)+
                    _ => Err(Cause::unknown(Noun::Field, part, [$(stringify!($field)),+])),
                }
            }
        }
    )+};
}

structs! {
    EntityTransform { position, rotation, scale }
    Motion { velocity, spin, follow_ground }
    Keyframes { keys, looping }
    Key { time, position, rotation }
    Collider { shape, sensor }
    Cuboid { size }
    Ball { radius }
    Capsule { radius, height }
    Terrain { size, height, seed, hill_size }
    Stairs { steps, rise, run, width }
    Mesh { model }
    Timeline { list }
    ClipCue { time, clip, fade }
    Script { path, source }
    Events { list }
    Event { time, name }
    Tracks { list }
    Track { bone, path, keys, looping, ease }
    TrackKey { time, value }
}

/// A track key's value, whose type is checked when the track is first played.
impl Field for Value {
    fn assign(&mut self, _: &str, value: &Value) -> Result<(), Cause> {
        *self = match *value {
            Self::Integer(integer) => Self::Number(integer as f32),
            _ => value.clone(),
        };
        Ok(())
    }

    fn part(&mut self, name: &str, part: &str) -> Result<&mut dyn Field, Cause> {
        match self {
            Self::Vector(vector) => vector.part(name, part),
            _ => Err(no_part(name, part)),
        }
    }
}

impl Field for Vec3 {
    fn assign(&mut self, name: &str, value: &Value) -> Result<(), Cause> {
        match *value {
            Value::Vector(vector) if vector.is_finite() => *self = vector,
            Value::Vector(_) => return Err(Cause::NotFinite { field: name.into() }),
            _ => return Err(wrong_type(name, "a vector", value)),
        }
        Ok(())
    }

    fn part(&mut self, name: &str, part: &str) -> Result<&mut dyn Field, Cause> {
        Ok(&mut self[axis(name, part, 3)?])
    }
}

impl<const COUNT: usize> Field for PerAxis<COUNT> {
    fn assign(&mut self, name: &str, value: &Value) -> Result<(), Cause> {
        let numbers = match value {
            Value::Number(_) | Value::Integer(_) => vec![value.clone(); COUNT],
            Value::Vector(vector) if COUNT == 3 => vector.to_array().map(Value::Number).into(),
            Value::List(numbers) if numbers.len() == COUNT => numbers.clone(),
            _ => {
                return Err(wrong_type(
                    name,
                    &format!("one number, or {COUNT} in brackets"),
                    value,
                ));
            }
        };
        self.0.iter_mut().zip(&numbers).try_for_each(|(axis, number)| axis.assign(name, number))
    }

    fn part(&mut self, name: &str, part: &str) -> Result<&mut dyn Field, Cause> {
        Ok(&mut self.0[axis(name, part, COUNT)?])
    }
}

/// The index of the axis `part`, among the first `count`.
fn axis(name: &str, part: &str, count: usize) -> Result<usize, Cause> {
    AXES[..count].iter().position(|&axis| axis == part).ok_or_else(|| no_part(name, part))
}

impl<T: Field + Default> Field for Option<T> {
    fn assign(&mut self, name: &str, value: &Value) -> Result<(), Cause> {
        *self = (*value != Value::Nil).then(|| from_value(name, value)).transpose()?;
        Ok(())
    }

    fn part(&mut self, name: &str, part: &str) -> Result<&mut dyn Field, Cause> {
        self.as_mut().ok_or_else(|| no_part(name, part))?.part(name, part)
    }
}

impl<T: Field + Default> Field for Vec<T> {
    fn assign(&mut self, name: &str, value: &Value) -> Result<(), Cause> {
        let Value::List(items) = value else { return Err(wrong_type(name, "a list", value)) };
        *self = items.iter().map(|item| from_value(name, item)).collect::<Result<_, _>>()?;
        Ok(())
    }

    fn part(&mut self, name: &str, part: &str) -> Result<&mut dyn Field, Cause> {
        let item = part.parse().ok().and_then(|index: usize| self.get_mut(index));
        Ok(item.ok_or_else(|| no_part(name, part))?)
    }
}

impl Shape {
    const KINDS: [&str; 6] = ["Box", "Ball", "Capsule", "Terrain", "Stairs", "Mesh"];

    fn dimensions(&mut self) -> &mut dyn Field {
        match self {
            Self::Box(shape) => shape,
            Self::Ball(shape) => shape,
            Self::Capsule(shape) => shape,
            Self::Terrain(shape) => shape,
            Self::Stairs(shape) => shape,
            Self::Mesh(shape) => shape,
        }
    }
}

impl Field for Shape {
    fn assign(&mut self, name: &str, value: &Value) -> Result<(), Cause> {
        let (kind, fields) = match value {
            Value::Record(fields) if let [(_, Value::Text(kind)), rest @ ..] = &fields[..] => {
                (kind, rest)
            }
            _ => return Err(wrong_type(name, "a shape such as `Ball(radius: 1)`", value)),
        };
        *self = match kind.as_str() {
            "Box" => Self::Box(Cuboid::default()),
            "Ball" => Self::Ball(Ball::default()),
            "Capsule" => Self::Capsule(Capsule::default()),
            "Terrain" => Self::Terrain(Terrain::default()),
            "Stairs" => Self::Stairs(Stairs::default()),
            "Mesh" => Self::Mesh(Mesh::default()),
            _ => return Err(Cause::unknown(Noun::Shape, kind, Self::KINDS)),
        };
        self.dimensions().assign(name, &Value::Record(fields.into()))
    }

    fn part(&mut self, name: &str, part: &str) -> Result<&mut dyn Field, Cause> {
        self.dimensions().part(name, part)
    }
}
