//! How the root moves over whatever it stands on.

use crate::constraint::ScalarView;
use crate::constraints::common::Anchor;
use crate::math::{Affine, Quat, Vec3, one_minus_exp};
use crate::query::BodyId;
use crate::reflect::record;

/// Per second. It evens out a mover's stutter, and still answers within a few frames.
const SMOOTHING: f32 = 20.0;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Travel {
    /// The root in the last frame; the normal is its heading.
    mark: Anchor,
    /// The root's own axis that was level when it started.
    front: Vec3,
    /// Level, in metres a second; and about +Y, in radians a second.
    velocity: Vec3,
    spin: f32,
    is_known: bool,
}

record!(Travel { mark, front, velocity, spin, is_known });

impl Travel {
    pub fn still(root: &Affine) -> Self {
        let front = root.axes.inverse_transform_vector(Vec3::UP.any_perpendicular());
        Self { front, ..Self::default() }
    }

    /// Returns how far the root has gone since it was marked.
    pub fn watch(&mut self, root: &Affine, view: &ScalarView) -> Vec3 {
        self.mark.ride(view);
        let moved = root.position - self.mark.point;
        if view.dt > 0.0 {
            let [was, now] = [self.mark.normal, root.axes * self.front]
                .map(|way| Vec3::UP.perpendicular_toward(way, Vec3::default()));
            let turned = if was.is_zero() || now.is_zero() {
                0.0
            } else {
                Quat::twist(was, now, Vec3::UP).angle_about(Vec3::UP)
            };
            let share = if self.is_known { one_minus_exp(SMOOTHING * view.dt) } else { 1.0 };
            // Rounding over a frame of next to no length is no speed.
            let rate = view.dt.max(1e-4).recip();
            self.velocity = self.velocity.lerp(moved.horizontal() * rate, share);
            (self.spin, self.is_known) = (self.spin + (turned * rate - self.spin) * share, true);
        }
        moved
    }

    /// Notes where the root is on `support`, so that a ride on that counts as standing still.
    pub fn mark(&mut self, root: &Affine, support: Option<BodyId>, view: &ScalarView) {
        self.mark = Anchor::new(root.position, (root.axes * self.front).normalize(), support, view);
    }

    /// Of a point that the root carries.
    pub fn velocity_at(&self, root: &Affine, point: Vec3) -> Vec3 {
        self.velocity + Vec3::UP.cross(point - root.position) * self.spin
    }

    /// How far that point goes in `seconds`, along its arc.
    pub fn way_of(&self, root: &Affine, point: Vec3, seconds: f32) -> Vec3 {
        // Past a quarter turn it is a guess, and would lead a foot across the others.
        let half = (self.spin * seconds).clamp(-1.5, 1.5) * 0.5;
        Quat::from_axis_angle(Vec3::UP, half)
            * self.velocity_at(root, point)
            * (seconds * (1.0 - half * half / 6.0))
    }
}
