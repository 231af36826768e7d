//! The shapes of colliders, as they are written.

use std::fmt;

use glam::{Vec2, Vec3};
use ik_core::settings;
use serde::de::{self, Deserializer, SeqAccess, Visitor};
use serde::ser::SerializeTuple;
use serde::{Deserialize, Serialize, Serializer};

use crate::diagnostics::Cause;

/// In metres. Far beyond this, the squares and cross products of ray tests overflow.
const MAX_LENGTH: f32 = 1e6;
const MAX_STEPS: u32 = 10_000;

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub(crate) enum Shape {
    Box(Cuboid),
    Ball(Ball),
    Capsule(Capsule),
    Terrain(Terrain),
    Stairs(Stairs),
    Mesh(Mesh),
}

settings! {
    /// A centred box.
    #[derive(Deserialize, Serialize)]
    #[serde(default, deny_unknown_fields)]
    pub(crate) struct Cuboid {
        /// Its sides, in metres.
        size: PerAxis<3> = PerAxis([1.0; 3]),
    }
}

settings! {
    /// A centred ball.
    #[derive(Deserialize, Serialize)]
    #[serde(default, deny_unknown_fields)]
    pub(crate) struct Ball {
        /// In metres.
        radius: f32 = 0.5,
    }
}

settings! {
    /// A centred capsule along Y.
    #[derive(Deserialize, Serialize)]
    #[serde(default, deny_unknown_fields)]
    pub(crate) struct Capsule {
        /// In metres.
        radius: f32 = 0.3,
        /// In metres, with both caps.
        height: f32 = 1.8,
    }
}

settings! {
    /// Centred hills.
    #[derive(Deserialize, Serialize)]
    #[serde(default, deny_unknown_fields)]
    pub(crate) struct Terrain {
        /// Its sides along X and Z, in metres.
        size: PerAxis<2> = PerAxis([100.0; 2]),
        /// The height of the highest hills, in metres.
        height: f32 = 2.0,
        /// Chooses the hills.
        seed: u64 = 0,
        /// The distance from a top to a valley, in metres.
        hill_size: f32 = 16.0,
    }
}

settings! {
    /// Solid stairs, rising along +Z from the middle of the first step's foot.
    #[derive(Deserialize, Serialize)]
    #[serde(default, deny_unknown_fields)]
    pub(crate) struct Stairs {
        /// How many steps there are.
        steps: u32 = 10,
        /// The height of a step, in metres.
        rise: f32 = 0.17,
        /// The depth of a step, in metres.
        run: f32 = 0.3,
        /// In metres.
        width: f32 = 2.0,
    }
}

settings! {
    /// The triangles of a model at rest.
    #[derive(Deserialize, Serialize)]
    #[serde(default, deny_unknown_fields)]
    pub(crate) struct Mesh {
        /// The model's file, relative to this one.
        model: String = String::new(),
    }
}

impl Default for Shape {
    fn default() -> Self {
        Self::Box(Cuboid::default())
    }
}

impl Shape {
    /// Lists the values that are out of range.
    pub fn validate(&self) -> Vec<Cause> {
        let rule = |field, holds: bool, allowed: &str| {
            (!holds).then(|| Cause::out_of_range(field, allowed))
        };
        let lengths = |field, lengths: &[f32]| {
            let holds = lengths.iter().all(|&length| length > 0.0 && length <= MAX_LENGTH);
            rule(field, holds, &format!("above 0 and at most {MAX_LENGTH} m"))
        };
        let errors = match *self {
            Self::Box(Cuboid { size }) => vec![lengths("size", &size.0)],
            Self::Ball(Ball { radius }) => vec![lengths("radius", &[radius])],
            Self::Capsule(Capsule { radius, height }) => vec![
                lengths("radius", &[radius]),
                lengths("height", &[height]).or_else(|| {
                    rule(
                        "height",
                        height >= 2.0 * radius,
                        "at least twice `radius`, since it includes both caps",
                    )
                }),
            ],
            Self::Terrain(Terrain { size, height, hill_size, .. }) => vec![
                lengths("size", &size.0),
                rule(
                    "height",
                    (0.0..=MAX_LENGTH).contains(&height),
                    &format!("from 0 to {MAX_LENGTH} m"),
                ),
                lengths("hill_size", &[hill_size]),
            ],
            Self::Stairs(Stairs { steps, rise, run, width }) => vec![
                rule("steps", (1..=MAX_STEPS).contains(&steps), &format!("from 1 to {MAX_STEPS}")),
                lengths("rise", &[rise]),
                lengths("run", &[run]),
                lengths("width", &[width]),
            ],
            Self::Mesh(Mesh { ref model }) => {
                vec![rule("model", !model.is_empty(), "the path of a model")]
            }
        };
        errors.into_iter().flatten().collect()
    }
}

/// A number for each axis, written as a tuple, or as one number for them all.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct PerAxis<const AXES: usize>(pub [f32; AXES]);

impl From<PerAxis<2>> for Vec2 {
    fn from(numbers: PerAxis<2>) -> Self {
        numbers.0.into()
    }
}

impl From<PerAxis<3>> for Vec3 {
    fn from(numbers: PerAxis<3>) -> Self {
        numbers.0.into()
    }
}

impl<'de, const AXES: usize> Deserialize<'de> for PerAxis<AXES> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_any(PerAxisVisitor)
    }
}

impl<const AXES: usize> Serialize for PerAxis<AXES> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        if self.0.iter().all(|&number| number == self.0[0]) {
            return self.0[0].serialize(to);
        }
        let mut tuple = to.serialize_tuple(AXES)?;
        self.0.iter().try_for_each(|number| tuple.serialize_element(number))?;
        tuple.end()
    }
}

struct PerAxisVisitor<const AXES: usize>;

impl<'de, const AXES: usize> Visitor<'de> for PerAxisVisitor<AXES> {
    type Value = PerAxis<AXES>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "one number, or {AXES} in brackets")
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<Self::Value, E> {
        Ok(PerAxis([number as f32; AXES]))
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<Self::Value, E> {
        self.visit_f64(number as f64)
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<Self::Value, E> {
        self.visit_f64(number as f64)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Self::Value, A::Error> {
        let numbers = Vec::deserialize(de::value::SeqAccessDeserializer::new(items))?;
        let wrong_length = |numbers: Vec<f32>| de::Error::invalid_length(numbers.len(), &self);
        numbers.try_into().map(PerAxis).map_err(wrong_length)
    }
}
