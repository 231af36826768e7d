//! How names, targets and rotations are written in scene files.

use glam::{Quat, Vec3};
use serde::{Deserialize, Deserializer, Serialize, Serializer, ser};

use crate::math::{euler_degrees, to_euler_degrees};
use crate::query::{Name, Target};

macro_rules! read_from_text {
    ($($type:ty),+) => {$(
        impl<'de> Deserialize<'de> for $type {
            fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                Ok(String::deserialize(from)?.as_str().into())
            }
        }
    )+};
}
read_from_text!(Name, Target);

impl Serialize for Name {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_str(self)
    }
}

impl Serialize for Target {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::None => to.serialize_str(""),
            Self::Name(name) => name.serialize(to),
            Self::Entity(_) | Self::Bone(..) => Err(ser::Error::custom(
                "a target given as an entity cannot be saved; give its name",
            )),
        }
    }
}

/// A rotation as an Euler triple in degrees.
pub(crate) mod euler {
    use super::*;

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Quat, D::Error> {
        Vec3::deserialize(from).map(euler_degrees)
    }

    pub fn serialize<S: Serializer>(rotation: &Quat, to: S) -> Result<S::Ok, S::Error> {
        to_euler_degrees(*rotation).serialize(to)
    }
}

/// [`euler`] for an optional rotation.
pub(crate) mod optional_euler {
    use super::*;

    #[derive(Deserialize, Serialize)]
    #[serde(transparent)]
    struct Euler(#[serde(with = "euler")] Quat);

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Quat>, D::Error> {
        Ok(Option::deserialize(from)?.map(|Euler(rotation)| rotation))
    }

    pub fn serialize<S: Serializer>(rotation: &Option<Quat>, to: S) -> Result<S::Ok, S::Error> {
        rotation.map(Euler).serialize(to)
    }
}
