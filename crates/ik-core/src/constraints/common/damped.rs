//! A critically damped spring in closed form, so that the frame rate does not change its path.

use std::ops::{Add, Mul, Sub};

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
}

impl Damping {
    /// Arrives at once.
    pub const INSTANT: Self = Self { omega: 0.0, dt: f32::INFINITY };

    /// `omega` is in radians a second. The value lags a moving target by 2 / `omega` seconds.
    pub fn new(omega: f32, dt: f32) -> Self {
        Self { omega, dt }
    }

    /// The share of an exponential decay at its rate that is left after the frame.
    #[inline]
    pub fn remaining(self) -> f32 {
        // One over the series of exp(x): never negative, and within 0.005 of exp(−x).
        let x = self.omega * self.dt;
        if x < 50.0 {
            (1.0 + x + x * x * (0.5 + x * (1.0 / 6.0) + x * x * (1.0 / 20.0))).recip()
        } else {
            0.0
        }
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
    pub fn follow(&mut self, target: T, damping: Damping) {
        /// Snapping to rest gives the target's own bits, and avoids slow denormal numbers.
        const AT_REST: f32 = 1e-6;
        let (offset, Damping { omega, dt }) = (self.value - target, damping);
        let is_at_rest = offset.magnitude() + self.velocity.magnitude() < AT_REST;
        let left = if is_at_rest { 0.0 } else { damping.remaining() };
        if left == 0.0 {
            return *self = Self::at(target);
        }
        let pull = (self.velocity + offset * omega) * dt;
        *self = Self {
            value: target + (offset + pull) * left,
            velocity: (self.velocity - pull * omega) * left,
        };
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
