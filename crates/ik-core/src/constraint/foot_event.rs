//! Feet that meet and leave the ground, for sounds, dust and prints.

use glam::Vec3;

use crate::query::BodyId;

/// A foot has met the ground, or left it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct FootEvent {
    /// Which of the two.
    pub kind: FootEventKind,
    /// The leg's index among those of its constraint.
    pub leg: usize,
    /// On the ground, in world space.
    pub position: Vec3,
    /// The ground's, of unit length.
    pub normal: Vec3,
    /// The rigid body that the ground belongs to, if any.
    pub body: Option<BodyId>,
}

/// What a [`FootEvent`] tells of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FootEventKind {
    /// A footfall.
    Plant,
    /// The foot has left the ground.
    Lift,
}
