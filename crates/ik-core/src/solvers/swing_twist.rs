//! The rotations that a limit allows, ready to be clamped to.

use crate::math::{DEGREE, Lane, Quat, Vec3, lanewise, select, sin_cos};
use crate::reflect::record_lanewise;

lanewise! {
    pub(crate) struct SwingTwistRange<F> {
        rest: Quat<F>,
        /// Of unit length, in the bone's own space.
        axis: Vec3<F>,
        /// The twist half-way between its limits. From there, a twist is clamped as a swing is.
        middle: Quat<F>,
        swing: Cap<F>,
        twist: Cap<F>,
    }
}

lanewise! {
    /// A greatest angle, with the sine and cosine of its half.
    struct Cap<F> {
        degrees: F,
        sin: F,
        cos: F,
    }
}

record_lanewise!(SwingTwistRange);

impl<F: Lane> Cap<F> {
    #[inline(always)]
    fn new(degrees: F) -> Self {
        let degrees = degrees.clamp_to(0.0, 180.0);
        let (sin, cos) = sin_cos(degrees * (DEGREE * 0.5));
        Self { degrees, sin, cos }
    }

    /// A turn cut down to this angle, and where that changed it.
    #[inline(always)]
    fn cut(self, turn: Quat<F>) -> (Quat<F>, F::Mask) {
        let turn = turn.times(turn.w.sign());
        // The sine of the difference of the half angles, which is precise for any limit.
        let is_over = (turn.v.length() * self.cos - turn.w * self.sin).over(0.0)
            & self.degrees.under(180.0)
            & !turn.v.is_zero();
        let most = Quat { v: turn.v.normalize_or(turn.v) * self.sin, w: self.cos };
        (select::<F, _>(is_over, most, turn), is_over)
    }
}

impl<F: Lane> SwingTwistRange<F> {
    /// Angles are in degrees.
    #[inline(always)]
    pub fn new(rest: Quat<F>, axis: Vec3<F>, swing: F, [min, max]: [F; 2]) -> Self {
        let (min, max) = (min.clamp_to(-360.0, 360.0), max.clamp_to(-360.0, 360.0));
        let middle = Quat::from_axis_angle(axis, (min + max) * (DEGREE * 0.5));
        let twist = Cap::new(((max - min) * 0.5).magnitude());
        Self { rest, axis, middle, swing: Cap::new(swing), twist }
    }

    /// The nearest allowed local rotation, and where the swing and the twist were too large.
    #[inline(always)]
    pub fn clamp(&self, rotation: Quat<F>) -> (Quat<F>, [F::Mask; 2]) {
        let turn = self.rest.inverse() * rotation;
        // Swung right round, a bone has no twist to speak of.
        let twist = Quat { v: self.axis * turn.v.dot(self.axis), w: turn.w };
        let twist = select::<F, _>(
            twist.dot(twist).under(1e-10),
            Quat::identity(turn.w),
            twist.normalize(),
        );
        let (swing, over_swung) = self.swing.cut(turn * twist.inverse());
        let (from_middle, over_twisted) = self.twist.cut(self.middle.inverse() * twist);
        ((self.rest * swing * self.middle * from_middle).normalize(), [over_swung, over_twisted])
    }
}

impl SwingTwistRange<f32> {
    /// The axis in the parent's space, if the bone turns about no other.
    pub fn hinge(&self) -> Option<Vec3> {
        (self.swing.degrees == 0.0).then(|| self.rest * self.axis)
    }

    /// The rotation that is farthest from every limit.
    pub fn centre(&self) -> Quat {
        self.rest * self.middle
    }

    /// The allowed rotation that these shares, from −1 to 1, pick: two of the swing, one of the twist.
    pub fn pick(&self, [side, front, twist]: [f32; 3]) -> Quat {
        let across = self.axis.any_perpendicular();
        let swing =
            (across * side + self.axis.cross(across) * front) * (self.swing.degrees * DEGREE * 0.7);
        let twist = Quat::from_axis_angle(self.axis, twist * self.twist.degrees * DEGREE);
        self.rest * Quat::from_scaled_axis(swing) * self.middle * twist
    }
}
