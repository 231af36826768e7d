//! A critically damped spring in closed form, so that the frame rate does not change its path.

use std::ops::{Add, Mul, Sub};

use crate::math::one_minus_exp;
use crate::reflect::Record;

/// A value that follows a target with a continuous velocity.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Damped<T> {
    pub value: T,
    pub velocity: T,
}

/// One frame of a [`Damped`] value.
#[derive(Clone, Copy)]
pub(crate) struct Damping {
    omega: f32,
    dt: f32,
    /// The share of an exponential decay at `omega` that is left after `dt`.
    pub left: f32,
}

impl Damping {
    /// Arrives at once.
    pub const INSTANT: Self = Self { omega: 0.0, dt: 0.0, left: 0.0 };

    /// `omega` is in radians a second. The value lags a moving target by 2 / `omega` seconds.
    #[inline]
    pub fn new(omega: f32, dt: f32) -> Self {
        Self { omega, dt, left: 1.0 - one_minus_exp(omega * dt) }
    }
}

impl<T> Damped<T>
where
    T: Copy + Default + Add<Output = T> + Sub<Output = T> + Mul<f32, Output = T> + Magnitude,
{
    pub fn at(value: T) -> Self {
        Self { value, velocity: T::default() }
    }

    #[inline]
    pub fn follow(&mut self, target: T, Damping { omega, dt, left }: Damping) {
        /// Snapping to rest gives the target's own bits, and avoids slow denormal numbers.
        const AT_REST: f32 = 1e-7;
        let offset = self.value - target;
        let pull = (self.velocity + offset * omega) * dt;
        let (offset, velocity) = ((offset + pull) * left, (self.velocity - pull * omega) * left);
        let is_at_rest = offset.magnitude() + velocity.magnitude() < AT_REST;
        *self =
            if is_at_rest { Self::at(target) } else { Self { value: target + offset, velocity } };
    }
}

/// A cheap measure of size, which is 0 only for zero.
pub(crate) trait Magnitude {
    fn magnitude(self) -> f32;
}

impl Magnitude for f32 {
    fn magnitude(self) -> f32 {
        self.abs()
    }
}

impl Magnitude for crate::math::Vec3 {
    fn magnitude(self) -> f32 {
        self.x.abs() + self.y.abs() + self.z.abs()
    }
}

impl<T: Record> Record for Damped<T> {
    fn save(&self, out: &mut Vec<u8>) {
        self.value.save(out);
        self.velocity.save(out);
    }

    fn load(&mut self, from: &mut &[u8]) -> Option<()> {
        self.value.load(from)?;
        self.velocity.load(from)
    }
}
