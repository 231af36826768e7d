//! The rotations that a limit allows, ready to be clamped to.

use crate::math::{DEGREE, Lane, Rot, Turn, V3, lanewise, select, sin_cos};

lanewise! {
    pub(super) struct Range<F> {
        rest: Rot<F>,
        /// Of unit length, in the bone's own space.
        axis: V3<F>,
        /// The twist half-way between its limits. From there, a twist is clamped as a swing is.
        middle: Rot<F>,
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

impl<F: Lane> Cap<F> {
    #[inline(always)]
    fn new(degrees: F) -> Self {
        let degrees = degrees.within(0.0, 180.0);
        let (sin, cos) = sin_cos(degrees * (DEGREE * 0.5));
        Self { degrees, sin, cos }
    }

    /// A turn cut down to this angle, and where that changed it.
    #[inline(always)]
    fn cut(self, turn: Rot<F>) -> (Rot<F>, F::Mask) {
        let turn = turn.times(turn.w.sign());
        // The sine of the difference of the half angles, which is precise for any limit.
        let is_over = (turn.v.length() * self.cos - turn.w * self.sin).over(0.0)
            & self.degrees.under(180.0)
            & !turn.v.is_zero();
        let most = Rot { v: turn.v.direction_or(turn.v) * self.sin, w: self.cos };
        (select::<F, _>(is_over, most, turn), is_over)
    }
}

impl<F: Lane> Range<F> {
    /// Angles are in degrees.
    #[inline(always)]
    pub fn new(rest: Rot<F>, axis: V3<F>, swing: F, [min, max]: [F; 2]) -> Self {
        let (min, max) = (min.within(-360.0, 360.0), max.within(-360.0, 360.0));
        let middle = Rot::about(axis, (min + max) * (DEGREE * 0.5));
        let twist = Cap::new(((max - min) * 0.5).magnitude());
        Self { rest, axis, middle, swing: Cap::new(swing), twist }
    }

    /// The nearest allowed local rotation, and where the swing and the twist were too large.
    #[inline(always)]
    pub fn clamp(&self, rotation: Rot<F>) -> (Rot<F>, [F::Mask; 2]) {
        let turn = self.rest.inverse() * rotation;
        // Swung right round, a bone has no twist to speak of.
        let twist = Rot { v: self.axis * turn.v.dot(self.axis), w: turn.w };
        let twist =
            select::<F, _>(twist.dot(twist).under(1e-10), Rot::identity(turn.w), twist.normalize());
        let (swing, over_swung) = self.swing.cut(turn * twist.inverse());
        let (from_middle, over_twisted) = self.twist.cut(self.middle.inverse() * twist);
        ((self.rest * swing * self.middle * from_middle).normalize(), [over_swung, over_twisted])
    }
}

impl Range<f32> {
    /// The axis in the parent's space, if the bone turns about no other.
    pub fn hinge(&self) -> Option<V3<f32>> {
        (self.swing.degrees == 0.0).then(|| self.rest * self.axis)
    }

    /// The rotation that is farthest from every limit.
    pub fn centre(&self) -> Turn {
        self.rest * self.middle
    }

    /// The allowed rotation that these shares, from −1 to 1, pick: two of the swing, one of the twist.
    pub fn pick(&self, [side, front, twist]: [f32; 3]) -> Turn {
        let across = self.axis.any_perpendicular();
        let swing =
            (across * side + self.axis.cross(across) * front) * (self.swing.degrees * DEGREE * 0.7);
        let twist = Turn::about(self.axis, twist * self.twist.degrees * DEGREE);
        self.rest * Turn::from_scaled_axis(swing) * self.middle * twist
    }
}
