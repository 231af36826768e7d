//! Poses over time: their differences, their velocities, and the poses between them.
//!
//! Angles use `libm`, so that they have the same bits on every platform.

use ik_core::Transform;
use ik_core::glam::{Quat, Vec3};
use rapier3d::prelude::Pose;

/// The velocity of a body's centre of mass, and its angular velocity, in world space.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Velocity {
    pub linear: Vec3,
    pub angular: Vec3,
}

impl Velocity {
    /// What takes a body whose centre of mass is at `center` from one pose to another in `seconds`.
    pub fn between(from: Pose, to: Pose, center: Vec3, seconds: f32) -> Self {
        let rate = if seconds > 0.0 { seconds.recip() } else { 0.0 };
        Self {
            linear: (to * center - from * center) * rate,
            angular: turn_between(from.rotation, to.rotation) * rate,
        }
    }
}

/// The shortest rotation from one orientation to another, as a world axis times radians.
pub(super) fn turn_between(from: Quat, to: Quat) -> Vec3 {
    let turn = to * from.inverse();
    let sine = turn.xyz().length();
    // The angle over its half's sine tends to 2.
    let factor = if sine > 1e-4 { 2.0 * libm::atan2f(sine, turn.w.abs()) / sine } else { 2.0 };
    turn.xyz() * factor.copysign(turn.w)
}

/// The pose at a fraction of the way between two that are close.
pub(super) fn between(from: Pose, to: Pose, fraction: f32) -> Pose {
    if fraction >= 1.0 || from == to {
        return to;
    }
    let translation = from.translation.lerp(to.translation, fraction);
    Pose::from_parts(translation, from.rotation.lerp(to.rotation, fraction))
}

pub(super) fn pose_of(transform: Transform) -> Pose {
    Pose::from_parts(transform.translation, transform.rotation)
}

pub(super) fn transform_of(pose: Pose) -> Transform {
    Transform::at(pose.translation).with_rotation(pose.rotation)
}

/// A pose in the last two frames, or at the last two steps.
#[derive(Clone, Copy, Debug)]
pub(super) struct History {
    pub before: Pose,
    pub now: Pose,
}

impl History {
    pub fn still(pose: Pose) -> Self {
        Self { before: pose, now: pose }
    }

    pub fn push(&mut self, pose: Pose) {
        self.before = std::mem::replace(&mut self.now, pose);
    }

    pub fn at(&self, fraction: f32) -> Pose {
        between(self.before, self.now, fraction)
    }

    pub fn velocity(&self, center: Vec3, seconds: f32) -> Velocity {
        Velocity::between(self.before, self.now, center, seconds)
    }
}
