//! The components that a scene can name.

use glam::Vec3;
use ik_core::{AnimationPlayer, FootIk, LookAt, TwoBoneIk};
use serde::Deserialize;

use super::Shape;
use crate::Cause;

#[derive(Clone, Debug, Deserialize)]
pub(crate) enum Component {
    AnimationPlayer(AnimationPlayer),
    TwoBoneIk(TwoBoneIk),
    LookAt(LookAt),
    FootIk(FootIk),
    CharacterRoot(),
    Motion(Motion),
    Keyframes(Keyframes),
    Collider(Collider),
}

impl Component {
    /// As it is written.
    pub fn name(&self) -> &'static str {
        match self {
            Self::AnimationPlayer(_) => "AnimationPlayer",
            Self::TwoBoneIk(_) => "TwoBoneIk",
            Self::LookAt(_) => "LookAt",
            Self::FootIk(_) => "FootIk",
            Self::CharacterRoot() => "CharacterRoot",
            Self::Motion(_) => "Motion",
            Self::Keyframes(_) => "Keyframes",
            Self::Collider(_) => "Collider",
        }
    }

    /// The values that are out of range. Constraints are judged by the runtime instead.
    pub fn faults(&self) -> Vec<Cause> {
        match self {
            Self::Collider(collider) => collider.shape.faults(),
            Self::Keyframes(Keyframes { keys, .. }) if !keys.is_sorted_by_key(|key| key.time) => {
                vec![Cause::out_of_range("keys", "in the order of their times")]
            }
            _ => Vec::new(),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Motion {
    pub velocity: Vec3,
    /// An axis, scaled to degrees a second.
    pub spin: Vec3,
    pub follow_ground: bool,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Keyframes {
    pub keys: Vec<Key>,
    pub looping: bool,
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Key {
    /// As precise as the clock, so that a key at a frame's time falls on that frame.
    pub time: f64,
    pub position: Option<Vec3>,
    /// Euler degrees.
    pub rotation: Option<Vec3>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Collider {
    pub shape: Shape,
    pub sensor: bool,
}
