//! Trigonometry in degrees, with the same bits on every platform.
//!
//! Rotations are `Mat3` until they are keyed: glam's `Quat` product is written for each
//! instruction set, and they round differently.

use glam::{Mat3, Vec3};

pub fn sin(degrees: f32) -> f32 {
    libm::sinf(degrees.to_radians())
}

pub fn cos(degrees: f32) -> f32 {
    libm::cosf(degrees.to_radians())
}

pub fn acos(cosine: f32) -> f32 {
    libm::acosf(cosine).to_degrees()
}

pub fn atan2(y: f32, x: f32) -> f32 {
    libm::atan2f(y, x).to_degrees()
}

/// About X: tips +Z down, and swings a hanging limb back.
pub fn pitch(degrees: f32) -> Mat3 {
    let (sin, cos) = (sin(degrees), cos(degrees));
    Mat3::from_cols(Vec3::X, Vec3::new(0.0, cos, sin), Vec3::new(0.0, -sin, cos))
}

/// About Y: turns +Z to the left.
pub fn yaw(degrees: f32) -> Mat3 {
    let (sin, cos) = (sin(degrees), cos(degrees));
    Mat3::from_cols(Vec3::new(cos, 0.0, -sin), Vec3::Y, Vec3::new(sin, 0.0, cos))
}

/// About Z: lifts the left side.
pub fn roll(degrees: f32) -> Mat3 {
    let (sin, cos) = (sin(degrees), cos(degrees));
    Mat3::from_cols(Vec3::new(cos, sin, 0.0), Vec3::new(-sin, cos, 0.0), Vec3::Z)
}
