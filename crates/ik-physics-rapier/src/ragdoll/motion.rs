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

/// The shortest rotation from one orientation to another, as a world axis times radians.
pub(super) fn turn_between(from: Quat, to: Quat) -> Vec3 {
    let turn = to * from.inverse();
    let sine = turn.xyz().length();
    // The angle over its half's sine tends to 2.
    let factor = if sine > 1e-4 { 2.0 * libm::atan2f(sine, turn.w.abs()) / sine } else { 2.0 };
    turn.xyz() * factor.copysign(turn.w)
}

pub(super) fn pose_of(transform: Transform) -> Pose {
    Pose::from_parts(transform.translation, transform.rotation)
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

    /// The pose at a fraction of the way from `before` to `now`, which are close.
    pub fn at(&self, fraction: f32) -> Pose {
        let Self { before, now } = *self;
        if fraction >= 1.0 || before == now {
            return now;
        }
        let translation = before.translation.lerp(now.translation, fraction);
        Pose::from_parts(translation, before.rotation.lerp(now.rotation, fraction))
    }

    /// What takes a body whose centre of mass is at `center` from `before` to `now` in `seconds`.
    pub fn velocity(&self, center: Vec3, seconds: f32) -> Velocity {
        let Self { before, now } = *self;
        let rate = if seconds > 0.0 { seconds.recip() } else { 0.0 };
        Velocity {
            linear: (now * center - before * center) * rate,
            angular: turn_between(before.rotation, now.rotation) * rate,
        }
    }
}
