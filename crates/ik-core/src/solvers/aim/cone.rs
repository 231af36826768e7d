//! Moves an aim within its cone, at a bounded speed.

use std::f32::consts::{FRAC_PI_2, PI, SQRT_2};

use crate::math::{Lane, Quat, Vec3, atan2, select, sin_cos};

/// Tries at a stride that is short enough. Each may cut it to a hundredth.
const SLOWING_ROUNDS: usize = 6;

/// The directions that the aim may take, in world axes.
pub(crate) struct Cone<F> {
    /// The animated aim.
    pub axis: Vec3<F>,
    /// Where to turn for a target right behind: about the bone's up axis.
    pub sideways: Vec3<F>,
    pub angle: F,
}

impl<F: Lane> Cone<F> {
    #[inline(always)]
    pub fn clamp(&self, aim: Vec3<F>) -> Vec3<F> {
        self.axis.rotate_toward(aim, self.angle, self.sideways).0
    }

    /// As `turn`, but slower in the lanes of `rolls` where the bone would roll by more than `step`
    /// as well. The shortest arc from the axis does that to an aim that passes near the back.
    #[inline(always)]
    pub fn turn_without_whirling(
        &self,
        from: Vec3<F>,
        to: Vec3<F>,
        step: F,
        rolls: F::Mask,
    ) -> Vec3<F> {
        let (up, most) = (self.axis.cross(self.sideways), step * SQRT_2);
        let (mut aim, mut stride, mut whirls) = (to, step, step.mask(|_| true));
        for _ in 0..SLOWING_ROUNDS {
            aim = select::<F, _>(whirls, self.turn(from, to, stride), aim);
            whirls = whirls & rolls & self.angle.over(FRAC_PI_2);
            if !F::any(whirls) {
                break;
            }
            let change = Quat::from_rotation_arc(self.axis, from, up).inverse()
                * Quat::from_rotation_arc(self.axis, aim, up);
            let turned = atan2(change.v.length(), change.w.magnitude()) * 2.0;
            whirls = whirls & most.less_than(turned);
            // A little short, since the roll is not in proportion to the stride.
            stride = (aim - from).length() * (most / turned * 0.9);
        }
        aim
    }

    /// Turns `from` toward `to` by at most `step` radians, without leaving the cone.
    #[inline(always)]
    fn turn(&self, from: Vec3<F>, to: Vec3<F>, step: F) -> Vec3<F> {
        // In a cone wider than a hemisphere the short way may lead through the gap behind. Where
        // it would cut deep into that, go round by the front; a graze just slides along the edge.
        let (behind, normal) = (-self.axis, from.cross(to));
        let passes_behind =
            from.cross(behind).dot(normal).over(0.0) & behind.cross(to).dot(normal).over(0.0);
        let half_gap = sin_cos((-self.angle + PI) * 0.5).0;
        let cuts_deep = behind.dot(normal).magnitude().less_than(half_gap * normal.length());
        let has_gap = self.angle.over(FRAC_PI_2) & self.angle.under(PI);
        let is_far = step.less_than(atan2(normal.length(), from.dot(to)));
        let blocked = has_gap & passes_behind & cuts_deep & is_far;
        let inward = from.perpendicular_toward(self.axis, from.perpendicular_near(self.sideways));
        let turned = from.rotate_toward(select::<F, _>(blocked, self.axis, to), step, inward).0;
        let (inside, left) = self.axis.rotate_toward(turned.normalize(), self.angle, self.sideways);
        if !F::any(has_gap & left) {
            return inside;
        }
        select::<F, _>(has_gap & left, self.slide(from, inside, step), inside)
    }

    /// The point of the edge that is nearest to `edge`, and within `step` radians of `from`.
    /// Pushing an aim out of the gap behind lengthens its step, which this takes back.
    #[inline(always)]
    fn slide(&self, from: Vec3<F>, edge: Vec3<F>, step: F) -> Vec3<F> {
        let edge_side = self.axis.perpendicular_toward(edge, self.sideways);
        let from_side = self.axis.perpendicular_toward(from, edge_side);
        let (radius, height) = (edge.dot(edge_side), self.axis * self.axis.dot(edge));
        // chord² = (the chord straight out to the edge)² + both radii · (the chord around)²
        let chord = sin_cos(step.clamp_to(0.0, PI) * 0.5).0 * 2.0;
        let spare =
            (chord * chord - (height + from_side * radius - from).length_squared()).non_negative();
        let rest = (radius * from.dot(from_side) * 4.0 - spare).non_negative();
        let around = atan2(spare.sqrt(), rest.sqrt()) * 2.0;
        height + from_side.rotate_toward(edge_side, around, self.axis.cross(from_side)).0 * radius
    }
}
