//! Cone limit: moves an aim direction within a cone, at a limited angular speed.

use std::f32::consts::{FRAC_PI_2, PI, SQRT_2};

use crate::math::{Lane, Quat, Vec3, atan2, select, sin_cos};

/// Attempts to find a step that is short enough. Each may cut the step to a hundredth.
const ROLL_LIMIT_ITERATIONS: usize = 6;

/// The directions that the aim may take, in world axes.
pub(super) struct Cone<F> {
    /// The animated aim direction.
    pub axis: Vec3<F>,
    /// The direction to rotate in for a target directly behind, chosen so that the bone rotates
    /// about its up axis.
    pub sideways: Vec3<F>,
    /// The half angle, in radians.
    pub angle: F,
}

impl<F: Lane> Cone<F> {
    #[inline(always)]
    pub fn clamp(&self, aim: Vec3<F>) -> Vec3<F> {
        let (clamped, _) = self.axis.rotate_toward(aim, self.angle, self.sideways);
        clamped
    }

    /// Like `rotate_within`, but slower in the lanes of `rolls` where the bone would also roll by
    /// more than `step`. The shortest arc from the axis rolls quickly when the aim passes near the
    /// back.
    #[inline(always)]
    pub fn rotate_limiting_roll(
        &self,
        from: Vec3<F>,
        to: Vec3<F>,
        step: F,
        rolls: F::Mask,
    ) -> Vec3<F> {
        let up = self.axis.cross(self.sideways);
        let max_rotation = step * SQRT_2;
        let mut aim = to;
        let mut trial_step = step;
        let mut rolls_too_fast = step.mask(|_| true);
        for _ in 0..ROLL_LIMIT_ITERATIONS {
            aim = select::<F, _>(rolls_too_fast, self.rotate_within(from, to, trial_step), aim);
            rolls_too_fast = rolls_too_fast & rolls & self.angle.over(FRAC_PI_2);
            if !F::any(rolls_too_fast) {
                break;
            }
            let change = Quat::from_rotation_arc(self.axis, from, up).inverse()
                * Quat::from_rotation_arc(self.axis, aim, up);
            let change_angle = atan2(change.v.length(), change.w.magnitude()) * 2.0;
            rolls_too_fast = rolls_too_fast & max_rotation.less_than(change_angle);
            // Aim a little short, since the roll is not proportional to the step.
            trial_step = (aim - from).length() * (max_rotation / change_angle * 0.9);
        }
        aim
    }

    /// Rotates `from` toward `to` by at most `step` radians, without leaving the cone.
    #[inline(always)]
    fn rotate_within(&self, from: Vec3<F>, to: Vec3<F>, step: F) -> Vec3<F> {
        // In a cone wider than a hemisphere, the shortest arc may cross the excluded gap behind. If
        // it would cut deep into the gap, go round by the front; a graze slides along the edge.
        let behind = -self.axis;
        let normal = from.cross(to);
        let passes_behind =
            from.cross(behind).dot(normal).over(0.0) & behind.cross(to).dot(normal).over(0.0);
        let (half_gap, _) = sin_cos((-self.angle + PI) * 0.5);
        let cuts_deep = behind.dot(normal).magnitude().less_than(half_gap * normal.length());
        let has_gap = self.angle.over(FRAC_PI_2) & self.angle.under(PI);
        let is_far = step.less_than(atan2(normal.length(), from.dot(to)));
        let blocked = has_gap & passes_behind & cuts_deep & is_far;
        let inward = from.perpendicular_toward(self.axis, from.perpendicular_near(self.sideways));
        let (rotated, _) = from.rotate_toward(select::<F, _>(blocked, self.axis, to), step, inward);
        let (inside, was_outside) =
            self.axis.rotate_toward(rotated.normalize(), self.angle, self.sideways);
        if !F::any(has_gap & was_outside) {
            return inside;
        }
        select::<F, _>(has_gap & was_outside, self.slide_along_edge(from, inside, step), inside)
    }

    /// The point on the cone's edge that is nearest to `edge` and within `step` radians of `from`.
    /// Pushing an aim out of the gap behind lengthens its step, and this shortens it again.
    #[inline(always)]
    fn slide_along_edge(&self, from: Vec3<F>, edge: Vec3<F>, step: F) -> Vec3<F> {
        let edge_side = self.axis.perpendicular_toward(edge, self.sideways);
        let from_side = self.axis.perpendicular_toward(from, edge_side);
        let radius = edge.dot(edge_side);
        let height = self.axis * self.axis.dot(edge);
        // chord² = (the chord straight out to the edge)² + both radii · (the chord around)²
        let (half_chord, _) = sin_cos(step.clamp_to(0.0, PI) * 0.5);
        let chord = half_chord * 2.0;
        let spare =
            (chord * chord - (height + from_side * radius - from).length_squared()).non_negative();
        let rest = (radius * from.dot(from_side) * 4.0 - spare).non_negative();
        let around = atan2(spare.sqrt(), rest.sqrt()) * 2.0;
        let (side, _) = from_side.rotate_toward(edge_side, around, self.axis.cross(from_side));
        height + side * radius
    }
}
