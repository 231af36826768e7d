//! 3D vectors.

use std::ops::{Add, Mul, Neg, Sub};

use super::{Lane, lanewise, select, select_unlikely, sin_cos};

/// A vector with a squared length below this counts as zero. It is far shorter than any bone in any
/// unit.
const TINY: f32 = 1e-24;
/// Unit vectors whose cross product has a squared length below this are parallel: rounding
/// leaves 10⁻⁷ in each component, which must stay a small part of what is normalised.
const PARALLEL: f32 = 1e-10;
/// Below this they are within 0.06° of parallel.
const NEARLY_PARALLEL: f32 = 1e-6;

lanewise! {
    pub(crate) struct Vec3<F> {
        pub x: F,
        pub y: F,
        pub z: F,
    }
}

impl<F: Lane> Vec3<F> {
    #[inline(always)]
    pub fn new(x: F, y: F, z: F) -> Self {
        Self { x, y, z }
    }

    #[inline(always)]
    pub fn splat(lanes: F, v: glam::Vec3) -> Self {
        Self::new(lanes.splat(v.x), lanes.splat(v.y), lanes.splat(v.z))
    }

    /// +Y, times `length`.
    #[inline(always)]
    pub fn up(length: F) -> Self {
        Self::new(length.splat(0.0), length, length.splat(0.0))
    }

    #[inline(always)]
    pub fn with_y(self, y: F) -> Self {
        Self { y, ..self }
    }

    #[inline(always)]
    pub fn raised(self, by: F) -> Self {
        self.with_y(self.y + by)
    }

    #[inline(always)]
    pub fn horizontal(self) -> Self {
        self.with_y(self.y.splat(0.0))
    }

    /// Itself in the lanes of `mask`, and zero in the others.
    #[inline(always)]
    pub fn masked(self, mask: F::Mask) -> Self {
        Self::new(self.x.masked(mask), self.y.masked(mask), self.z.masked(mask))
    }

    /// The same direction, with `by` taken off its length. Exactly zero if nothing is left.
    #[inline(always)]
    pub fn shortened_by(self, by: F) -> Self {
        let length = self.length();
        (self * (-(by / length) + 1.0)).masked(length.over(by))
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> F {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        Self::new(
            self.y * other.z - self.z * other.y,
            self.z * other.x - self.x * other.z,
            self.x * other.y - self.y * other.x,
        )
    }

    #[inline(always)]
    pub fn mul_elements(self, by: Self) -> Self {
        Self::new(self.x * by.x, self.y * by.y, self.z * by.z)
    }

    #[inline(always)]
    pub fn lerp(self, to: Self, t: F) -> Self {
        self + (to - self) * t
    }

    #[inline(always)]
    pub fn length_squared(self) -> F {
        self.dot(self)
    }

    #[inline(always)]
    pub fn length(self) -> F {
        self.length_squared().sqrt()
    }

    /// NaN for a zero vector.
    #[inline(always)]
    pub fn normalize(self) -> Self {
        self * self.length().reciprocal()
    }

    #[inline(always)]
    pub fn normalize_or(self, fallback: Self) -> Self {
        select_unlikely::<F, _>(self.length_squared().under(TINY), fallback, self.normalize())
    }

    #[inline(always)]
    pub fn normalize_or_zero(self) -> Self {
        self.normalize().masked(!self.is_zero())
    }

    #[inline(always)]
    pub fn is_zero(self) -> F::Mask {
        self.length_squared().under(TINY)
    }

    /// An arbitrary unit vector that is perpendicular to this unit vector.
    #[inline(always)]
    pub fn any_perpendicular(self) -> Self {
        let zero = self.x.splat(0.0);
        let about_z = Self::new(-self.y, self.x, zero);
        let about_x = Self::new(zero, -self.z, self.y);
        // Cross with Z, unless this vector is within 45° of Z.
        select::<F, _>((self.z * self.z).under(0.5), about_z, about_x).normalize()
    }

    /// The unit vector at a right angle to this one that points most nearly along `toward`, or
    /// `fallback` if the two are parallel. Both are unit vectors.
    #[inline(always)]
    pub fn perpendicular_toward(self, toward: Self, fallback: Self) -> Self {
        // Two cross products stay perpendicular where subtracting the projection would cancel.
        let across = self.cross(toward).cross(self);
        select_unlikely::<F, _>(
            across.length_squared().under(PARALLEL),
            fallback,
            across.normalize(),
        )
    }

    /// As `perpendicular_toward`, with any perpendicular for a fallback.
    #[inline(always)]
    pub fn perpendicular_near(self, toward: Self) -> Self {
        self.perpendicular_toward(toward, self.any_perpendicular())
    }

    /// Rotates this unit vector toward `goal` by at most `angle` radians. Also returns the lanes
    /// that did not reach it. If the two are opposite it starts along `sideways`, a unit
    /// perpendicular.
    #[inline(always)]
    pub fn rotate_toward(self, goal: Self, angle: F, sideways: Self) -> (Self, F::Mask) {
        use std::f32::consts::PI;
        // Chords keep their precision at the tiny angles of a short frame; cosines do not.
        let (sin, cos) = sin_cos(angle.clamp_to(0.0, PI) * 0.5);
        let falls_short =
            (sin * sin * 4.0).less_than((goal - self).length_squared()) & angle.under(PI);
        if !F::any(falls_short) {
            return (goal, falls_short);
        }
        let across = self.perpendicular_toward(goal, sideways);
        let rotated = self * (-(sin * sin * 2.0) + 1.0) + across * (sin * cos * 2.0);
        (select::<F, _>(falls_short, rotated, goal), falls_short)
    }

    /// Rate-limits a swivel direction about this unit axis, and stores the result in `last`.
    ///
    /// The result is perpendicular to the axis, and rotates from `last` toward `ideal` by at most
    /// `radians`. If `ideal` is along the axis it stays at `last`, or takes `fallback` if `last` is
    /// zero.
    #[inline(always)]
    pub fn swivel(self, last: &mut Self, ideal: Self, fallback: Self, radians: F) -> Self {
        let previous = self.perpendicular_toward(*last, self.perpendicular_near(fallback));
        // Close to the axis, `ideal` gives no usable direction, so keep the previous one.
        let is_degenerate = self.cross(ideal).length_squared().under(NEARLY_PARALLEL);
        let ideal =
            select::<F, _>(is_degenerate, previous, self.perpendicular_toward(ideal, previous));
        let (rotated, _falls_short) = previous.rotate_toward(ideal, radians, self.cross(previous));
        *last = select::<F, _>(last.is_zero(), ideal, rotated);
        *last
    }
}

impl<F: Lane> Add for Vec3<F> {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y, self.z + other.z)
    }
}

impl<F: Lane> Sub for Vec3<F> {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y, self.z - other.z)
    }
}

impl<F: Lane> Mul<F> for Vec3<F> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, factor: F) -> Self {
        Self::new(self.x * factor, self.y * factor, self.z * factor)
    }
}

impl<F: Lane> Neg for Vec3<F> {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        Self::new(-self.x, -self.y, -self.z)
    }
}

impl From<glam::Vec3> for Vec3 {
    #[inline(always)]
    fn from(v: glam::Vec3) -> Self {
        Self::new(v.x, v.y, v.z)
    }
}

impl From<Vec3> for glam::Vec3 {
    #[inline(always)]
    fn from(v: Vec3) -> Self {
        Self::new(v.x, v.y, v.z)
    }
}
