//! Estimates the root's velocity and yaw rate, relative to whatever it stands on.

use super::{Anchor, MIN_DT};
use crate::math::{Affine, Lane, Quat, Vec3, one_minus_exp, rough_atan2};
use crate::query::{BodyId, Ground};
use crate::reflect::record;

/// Smoothing rate of the estimates, per second. It evens out a character controller's jitter, yet
/// responds within a few frames.
const SMOOTHING: f32 = 20.0;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct RootTracker {
    /// The root's position in the last frame. The anchor's normal holds the root's heading.
    last_root: Anchor,
    /// A direction in the root's space that was horizontal at the start.
    front: Vec3,
    /// Horizontal velocity, in metres per second.
    pub velocity: Vec3,
    /// Angular speed about +Y, in radians per second.
    pub yaw_rate: f32,
    has_velocity: bool,
}

record!(RootTracker { last_root, front, velocity, yaw_rate, has_velocity });

impl RootTracker {
    /// About how many seconds its estimates lag by.
    pub const LAG: f32 = 0.85 / SMOOTHING;

    pub fn stationary(root: &Affine) -> Self {
        let front = root.axes.inverse_transform_vector(Vec3::UP.any_perpendicular());
        Self { front, ..Self::default() }
    }

    /// Updates the estimates. Returns the root's displacement since `set_anchor`, and its rotation
    /// about +Y in radians.
    #[inline]
    pub fn update(&mut self, root: &Affine, ground: &dyn Ground, dt: f32) -> (Vec3, f32) {
        self.last_root.follow_body(ground);
        let root_delta = root.position - self.last_root.point;
        let (previous, current) = (self.last_root.normal.horizontal(), root.axes * self.front);
        let yaw_delta = rough_atan2(previous.cross(current).y, previous.dot(current));
        if dt > 0.0 {
            let blend = if self.has_velocity { one_minus_exp(SMOOTHING * dt) } else { 1.0 };
            let rate = dt.max(MIN_DT).recip();
            self.velocity = self.velocity.lerp(root_delta.horizontal() * rate, blend);
            self.yaw_rate += (yaw_delta * rate - self.yaw_rate) * blend;
            self.has_velocity = true;
        }
        (root_delta, yaw_delta)
    }

    /// Anchors the root's position to `support`, so that riding a moving platform counts as
    /// standing still.
    #[inline]
    pub fn set_anchor(&mut self, root: &Affine, support: Option<BodyId>, ground: &dyn Ground) {
        self.last_root =
            Anchor::new(root.position, (root.axes * self.front).normalize(), support, ground);
    }

    /// The velocity of a point that moves rigidly with the root.
    pub fn velocity_at(&self, root: &Affine, point: Vec3) -> Vec3 {
        self.velocity + Vec3::UP.cross(point - root.position) * self.yaw_rate
    }

    /// How far such a point moves in `seconds`, along its circular arc.
    pub fn predict_displacement(&self, root: &Affine, point: Vec3, seconds: f32) -> Vec3 {
        // Beyond a quarter turn the prediction is unreliable, and would lead a foot across the
        // others.
        let half_angle = (self.yaw_rate * seconds).clamp(-1.5, 1.5) * 0.5;
        // The chord of the arc: 1 − x²/6 approximates sin(x) / x.
        Quat::from_axis_angle(Vec3::UP, half_angle)
            * self.velocity_at(root, point)
            * (seconds * (1.0 - half_angle * half_angle / 6.0))
    }
}

/// Whether a root's `step` is over `limit` metres both from standing still and from the step that
/// its last velocity gives, so that no steady speed is a teleport.
#[inline(always)]
pub(crate) fn is_teleport<F: Lane>(step: Vec3<F>, expected: Vec3<F>, limit: F) -> F::Mask {
    step.length_squared().at_most((step - expected).length_squared()).sqrt().over(limit)
}
