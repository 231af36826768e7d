//! What a ragdoll reports to its game.

use glam::Vec3;

use crate::reflect::{named_variants, record_variants, serde_settings};

/// What a [`Ragdoll`](super::Ragdoll) is doing, on its way to its `mode`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize, serde::Serialize))]
#[non_exhaustive]
pub enum RagdollState {
    /// Its parts follow the animation exactly.
    #[default]
    Animated,
    /// Its parts are simulated, and muscles follow the animation.
    Powered,
    /// It falls, or lies.
    Limp,
    /// It blends from where it lay into the animation.
    GettingUp,
}
named_variants!(RagdollState: Animated, Powered, Limp, GettingUp);
record_variants!(RagdollState: Animated, Powered, Limp, GettingUp);

serde_settings! {
    /// What a [`Ragdoll`](super::Ragdoll) did in the latest frame. It is an output: a write changes
    /// nothing.
    pub struct RagdollStatus {
        /// What it is doing.
        state: RagdollState = RagdollState::Animated,
        /// Whether it is limp and its parts sleep.
        resting: bool = false,
        /// Whether its chest faces up. This and the next two are as of its latest limp frame.
        face_up: bool = false,
        /// Where its root belongs, in world space: on the ground under its hips.
        position: Vec3 = Vec3::ZERO,
        /// The level direction that it faces once it has risen the shortest way.
        heading: Vec3 = Vec3::Z,
        /// Whether it was knocked down in this frame.
        fell: bool = false,
        /// Whether it came to rest in this frame.
        settled: bool = false,
        /// Whether it began to get up in this frame.
        rose: bool = false,
        /// Whether it finished getting up in this frame.
        stood: bool = false,
    }
}

impl RagdollStatus {
    /// Whether it is limp or getting up, so that nothing should walk its root away.
    pub fn is_down(&self) -> bool {
        matches!(self.state, RagdollState::Limp | RagdollState::GettingUp)
    }
}
