//! Components that work only in a scene, where they stand in for a game's own code.

use glam::Vec3;
use ik_core::{ClipRef, Name, Transition};
use serde::{Deserialize, Serialize};

use super::Shape;

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Motion {
    pub velocity: Vec3,
    /// Angular velocity: the axis, scaled by degrees per second.
    pub spin: Vec3,
    pub follow_ground: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Keyframes {
    pub keys: Vec<Key>,
    pub looping: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Key {
    /// Seconds, as an `f64` like the clock, so that a key at a frame's time falls on that frame.
    pub time: f64,
    pub position: Option<Vec3>,
    /// Euler degrees.
    pub rotation: Option<Vec3>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Collider {
    pub shape: Shape,
    pub sensor: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Timeline {
    pub list: Vec<ClipCue>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ClipCue {
    pub time: f64,
    pub clip: ClipRef,
    /// Cross-fade duration, in seconds.
    pub fade: f32,
    pub inertial: bool,
    pub once: bool,
    pub speed: Option<f32>,
    pub looping: Option<bool>,
}

impl ClipCue {
    pub fn transition(&self) -> Transition {
        let transition = Transition::new().fade(self.fade).inertial(self.inertial).once(self.once);
        transition.speed(self.speed).looping(self.looping)
    }
}

/// Exactly one of the two fields must be set.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Script {
    pub path: Option<String>,
    pub source: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Events {
    pub list: Vec<Event>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Event {
    pub time: f64,
    pub name: Name,
}
