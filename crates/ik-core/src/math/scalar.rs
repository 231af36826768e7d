//! Helpers for scalar solvers, which work on one character and so may branch.

use std::f32::consts::TAU;

use super::{Affine, Lane, Lanewise, Local, Mat3, Quat, Vec3, atan2};

impl Vec3 {
    pub const ZERO: Self = Self { x: 0.0, y: 0.0, z: 0.0 };
    pub const ONE: Self = Self { x: 1.0, y: 1.0, z: 1.0 };
    pub const LEFT: Self = Self { x: 1.0, y: 0.0, z: 0.0 };
    pub const FORWARD: Self = Self { x: 0.0, y: 0.0, z: 1.0 };
    pub const UP: Self = Self { x: 0.0, y: 1.0, z: 0.0 };

    /// The same vector, seen in a mirror that flips X.
    pub fn mirrored(self) -> Self {
        Self { x: -self.x, ..self }
    }

    /// The signed coordinate axis that is nearest to this direction. Up for a zero vector.
    pub fn nearest_axis(self) -> Self {
        let along = glam::Vec3::from(self);
        if along == glam::Vec3::ZERO {
            return Self::UP;
        }
        (glam::Vec3::AXES[along.abs().max_position()] * along.signum()).into()
    }
}

impl Quat {
    pub const IDENTITY: Self = Self { v: Vec3 { x: 0.0, y: 0.0, z: 0.0 }, w: 1.0 };

    /// The same rotation, seen in a mirror that flips X.
    pub fn mirrored(self) -> Self {
        Self { v: -self.v.mirrored(), w: self.w }
    }

    /// The rotation's axis times its angle in radians, which is at most π.
    pub fn scaled_axis(self) -> Vec3 {
        self.v.normalize_or(self.v) * (self.w.sign() * atan2(self.v.length(), self.w.abs()) * 2.0)
    }

    /// The twist angle about a unit axis, in radians from −π to π.
    pub fn angle_about(self, axis: Vec3) -> f32 {
        let sine = self.v.dot(axis) * self.w.sign();
        atan2(sine.abs(), self.w.abs()) * 2.0 * sine.sign()
    }
}

impl Affine {
    /// Composes two transforms: `inner` is applied first.
    pub fn mul_affine(&self, inner: &Self) -> Self {
        Self { axes: self.axes * inner.axes, position: self.transform_point(inner.position) }
    }
}

impl Mat3 {
    pub fn is_mirrored(&self) -> bool {
        self.determinant() < 0.0
    }

    /// The length of each axis.
    pub fn scales(&self) -> Vec3 {
        Vec3::new(self.x.length(), self.y.length(), self.z.length())
    }

    /// The length of the longest axis.
    pub fn max_scale(&self) -> f32 {
        self.x.length_squared().max(self.y.length_squared()).max(self.z.length_squared()).sqrt()
    }
}

impl Local<f32> {
    /// Tests squared lengths, so that a huge but finite value fails too.
    pub fn is_finite(&self) -> bool {
        (self.translation.length_squared()
            + self.scale.length_squared()
            + self.rotation.element_sum())
        .is_finite()
    }

    /// Converts to an affine transform.
    pub fn to_affine(self) -> Affine {
        Affine { axes: self.axes(), position: self.translation }
    }
}

/// Adds the multiple of 2π that brings the angle nearest to `last`.
pub(crate) fn unwrap_angle(radians: f32, last: f32) -> f32 {
    radians + ((last - radians) / TAU).round() * TAU
}

/// A time step as solvers use it: one that is negative or not finite counts as 0.
pub(crate) fn usable_dt(dt: f32) -> f32 {
    if dt.is_finite() && dt > 0.0 { dt } else { 0.0 }
}

/// A source of pseudo-random numbers from −1 to 1. Seed 0 gives only zeros.
pub(crate) fn noise(seed: u32) -> impl FnMut() -> f32 {
    let mut bits = seed.wrapping_mul(0x9e37_79b9);
    move || {
        bits = (bits ^ bits >> 15).wrapping_mul(0x2c1b_3c6d);
        bits = (bits ^ bits >> 12).wrapping_mul(0x297a_2d39);
        bits as i32 as f32 / i32::MAX as f32
    }
}
