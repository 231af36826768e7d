//! Swing-twist limits in lanes: the decomposition, and a clamp of each part's angle.

use super::TwistCrossing;
use crate::math::{DEGREE, Lane, Quat, Vec3, lanewise, select, sin_cos};
use crate::reflect::record_lanewise;

lanewise! {
    /// A limit's settings as lane values, with angles in degrees. A hinge is a twist with no swing.
    pub(crate) struct SwingTwistBounds<F> {
        pub rest: Quat<F>,
        pub axis: Vec3<F>,
        pub swing: F,
        pub min: F,
        pub max: F,
    }
}

impl<F: Lane> SwingTwistBounds<F> {
    #[inline(always)]
    pub fn range(self) -> SwingTwistRange<F> {
        // Normalising twice turns an axis whose squared length overflows into NaN, by way of zero.
        let axis = self.axis.normalize().normalize();
        SwingTwistRange::new(self.rest.sanitize(), axis, self.swing, [self.min, self.max])
    }
}

lanewise! {
    /// The rotations that a limit allows, precomputed for clamping.
    pub(crate) struct SwingTwistRange<F> {
        rest: Quat<F>,
        /// The twist axis: a unit vector in the bone's own space.
        axis: Vec3<F>,
        /// The twist halfway between its limits. Measured from there, the twist range is symmetric,
        /// and is clamped like the swing.
        middle: Quat<F>,
        swing: AngleLimit<F>,
        twist: AngleLimit<F>,
    }
}

lanewise! {
    /// A maximum angle, with the sine and cosine of its half.
    struct AngleLimit<F> {
        degrees: F,
        sin: F,
        cos: F,
    }
}

record_lanewise!(SwingTwistRange);

impl<F: Lane> AngleLimit<F> {
    #[inline(always)]
    fn new(degrees: F) -> Self {
        let degrees = degrees.clamp_to(0.0, 180.0);
        let (sin, cos) = sin_cos(degrees * (DEGREE * 0.5));
        Self { degrees, sin, cos }
    }

    /// The rotation clamped to this angle, and the lanes in which it was over.
    #[inline(always)]
    fn clamp(self, rotation: Quat<F>) -> (Quat<F>, F::Mask) {
        let rotation = rotation.scaled(rotation.w.sign());
        // The sine of the difference of the half angles, which is precise for any limit.
        let is_over = (rotation.v.length() * self.cos - rotation.w * self.sin).over(0.0)
            & self.degrees.under(180.0)
            & !rotation.v.is_zero();
        let at_limit = Quat { v: rotation.v.normalize_or(rotation.v) * self.sin, w: self.cos };
        (select::<F, _>(is_over, at_limit, rotation), is_over)
    }
}

impl<F: Lane> SwingTwistRange<F> {
    /// Angles are in degrees.
    #[inline(always)]
    fn new(rest: Quat<F>, axis: Vec3<F>, swing: F, [min, max]: [F; 2]) -> Self {
        let (min, max) = (min.clamp_to(-360.0, 360.0), max.clamp_to(-360.0, 360.0));
        let middle = Quat::from_axis_angle(axis, (min + max) * (DEGREE * 0.5));
        let twist = AngleLimit::new(((max - min) * 0.5).magnitude());
        Self { rest, axis, middle, swing: AngleLimit::new(swing), twist }
    }

    /// The nearest allowed local rotation, and the lanes in which the swing and the twist were over
    /// their limits.
    #[inline(always)]
    pub fn clamp(&self, rotation: Quat<F>) -> (Quat<F>, [F::Mask; 2]) {
        let [swing, twist] = self.split(rotation);
        let (swing, over_swung) = self.swing.clamp(swing);
        let (twist, over_twisted) = self.twist.clamp(twist);
        (self.join(swing, twist), [over_swung, over_twisted])
    }

    /// The same from frame to frame, with no jump as the twist passes the point opposite its range.
    /// Also returns the lanes in which it has changed the rotation.
    #[inline(always)]
    pub fn follow(
        &self,
        rotation: Quat<F>,
        crossing: &mut TwistCrossing<F>,
        dt: f32,
    ) -> (Quat<F>, F::Mask) {
        let [swing, twist] = self.split(rotation);
        let sine = twist.v.dot(self.axis) * twist.w.sign();
        let (sine, is_crossing) = crossing.follow(sine, self.twist.sin, dt);
        let (swing, over_swung) = self.swing.clamp(swing);
        let (mut twist, over_twisted) = self.twist.clamp(twist);
        let is_crossing = is_crossing & self.twist.degrees.under(180.0);
        if F::any(is_crossing) {
            let w = (-(sine * sine) + 1.0).non_negative().sqrt();
            twist = select::<F, _>(is_crossing, Quat { v: self.axis * sine, w }, twist);
        }
        (self.join(swing, twist), over_swung | over_twisted | is_crossing)
    }

    /// A local rotation's swing, and its twist from the middle of the range.
    #[inline(always)]
    fn split(&self, rotation: Quat<F>) -> [Quat<F>; 2] {
        let (swing, twist) = decompose(self.rest.inverse() * rotation, self.axis);
        [swing, self.middle.inverse() * twist]
    }

    #[inline(always)]
    fn join(&self, swing: Quat<F>, twist: Quat<F>) -> Quat<F> {
        (self.rest * swing * self.middle * twist).normalize()
    }
}

impl SwingTwistRange<f32> {
    /// The hinge axis in the parent's space, if the bone can rotate about no other.
    pub fn hinge(&self) -> Option<Vec3> {
        (self.swing.degrees == 0.0).then(|| self.rest * self.axis)
    }

    /// The rest rotation, the twist axis, the middle twist, and the degrees of swing and of twist
    /// that are allowed from there.
    pub fn parts(&self) -> (Quat, Vec3, Quat, [f32; 2]) {
        (self.rest, self.axis, self.middle, [self.swing.degrees, self.twist.degrees])
    }

    /// The rotation that is farthest from every limit.
    pub fn center(&self) -> Quat {
        self.rest * self.middle
    }

    /// Maps three numbers from −1 to 1, two for the swing and one for the twist, to an allowed
    /// rotation.
    pub fn sample(&self, [side, front, twist]: [f32; 3]) -> Quat {
        let across = self.axis.any_perpendicular();
        // 0.7 is about 1/√2, which keeps the corners of the square of samples inside the cone.
        let swing =
            (across * side + self.axis.cross(across) * front) * (self.swing.degrees * DEGREE * 0.7);
        let twist = Quat::from_axis_angle(self.axis, twist * self.twist.degrees * DEGREE);
        self.rest * Quat::from_scaled_axis(swing) * self.middle * twist
    }
}

/// Returns the swing and the twist about a unit `axis`, whose product is `rotation`.
#[inline(always)]
pub(super) fn decompose<F: Lane>(rotation: Quat<F>, axis: Vec3<F>) -> (Quat<F>, Quat<F>) {
    // A bone that is swung by 180° has no defined twist.
    let twist = Quat { v: axis * rotation.v.dot(axis), w: rotation.w };
    let twist = select::<F, _>(
        twist.dot(twist).under(1e-10),
        Quat::identity(rotation.w),
        twist.normalize(),
    );
    (rotation * twist.inverse(), twist)
}
