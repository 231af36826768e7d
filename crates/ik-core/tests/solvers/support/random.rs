//! Seeded inputs.

use fastrand::Rng;
use ik_core::glam::{Quat, Vec3};

pub trait Draw {
    fn between(&mut self, low: f32, high: f32) -> f32;
    fn vector(&mut self, low: f32, high: f32) -> Vec3;
    fn direction(&mut self) -> Vec3;
    fn rotation(&mut self) -> Quat;
}

impl Draw for Rng {
    fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.f32()
    }

    fn vector(&mut self, low: f32, high: f32) -> Vec3 {
        Vec3::from_array([(); 3].map(|()| self.between(low, high)))
    }

    fn direction(&mut self) -> Vec3 {
        self.vector(-1.0, 1.0).normalize()
    }

    fn rotation(&mut self) -> Quat {
        Quat::from_array([(); 4].map(|()| self.between(-1.0, 1.0))).normalize()
    }
}
