//! Footstep events, for sounds, dust and footprints.

use glam::Vec3;

use crate::query::BodyId;

/// A foot has touched down or lifted off.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct FootEvent {
    /// Whether the foot touched down or lifted off.
    pub kind: FootEventKind,
    /// The leg's index among those of its constraint.
    pub leg: usize,
    /// The contact point on the ground, in world space.
    pub position: Vec3,
    /// The ground's unit normal.
    pub normal: Vec3,
    /// The rigid body that the ground belongs to, if any.
    pub body: Option<BodyId>,
}

/// The kind of a [`FootEvent`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FootEventKind {
    /// The foot has touched the ground.
    Plant,
    /// The foot has left the ground.
    Lift,
}
