//! What a caller asks of the body, in the space of the root joint's parent.

use crate::math::{Mat3, Vec3};

/// What holds a joint while its effector has no weight.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Hold {
    Nothing,
    /// It leans toward its animated orientation, as a free arm hangs.
    Hang,
    /// It prefers its animated orientation, as a head or a lifted foot does.
    Level,
    /// It stays where it is, as a foot on the ground does.
    Pin,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum EndRotation {
    Free,
    /// It keeps its animated orientation.
    Keep,
    /// It takes these axes.
    Match(Mat3),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Pole {
    Point(Vec3),
    /// In the space of the upper joint's parent.
    Direction(Vec3),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct PoleRequest {
    pub upper: usize,
    pub mid: usize,
    pub pole: Pole,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct EffectorRequest {
    pub joint: usize,
    pub position: Vec3,
    pub rotation: EndRotation,
    pub pole: Option<PoleRequest>,
    /// Both from 0 to 1.
    pub weight: f32,
    pub pull: f32,
    pub hold: Hold,
    /// Whether it wins against the others, as a head does against hands.
    pub has_priority: bool,
    /// A joint that carries the target along.
    pub carrier: Option<usize>,
}

impl EffectorRequest {
    /// One with no target, which only holds its joint.
    pub fn holding(joint: usize, hold: Hold) -> Self {
        Self {
            joint,
            position: Vec3::ZERO,
            rotation: EndRotation::Free,
            pole: None,
            weight: 0.0,
            pull: 1.0,
            hold,
            has_priority: false,
            carrier: None,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct BalanceRequest {
    /// The top of the trunk, and a joint near its middle.
    pub top: usize,
    pub middle: usize,
    /// Unit vectors.
    pub up: Vec3,
    pub forward: Vec3,
}
