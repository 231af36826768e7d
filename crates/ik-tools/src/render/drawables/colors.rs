//! The colours of pictures, in linear RGB.

use glam::Vec3;

pub(crate) const FLOOR: Vec3 = Vec3::new(0.15, 0.21, 0.3);
pub(crate) const OBSTACLE: Vec3 = Vec3::new(0.15, 0.33, 0.4);
pub(crate) const TARGET: Vec3 = Vec3::new(1.0, 0.3, 0.02);
pub(crate) const CLAY: Vec3 = Vec3::new(0.66, 0.52, 0.4);
pub(crate) const BONE: Vec3 = Vec3::new(0.82, 0.76, 0.64);
pub(crate) const BARE_BONE: Vec3 = Vec3::new(0.9, 0.5, 0.1);
pub(crate) const JOINT: Vec3 = Vec3::new(0.07, 0.08, 0.11);

/// The sky straight ahead.
pub const HORIZON: Vec3 = Vec3::new(0.4, 0.5, 0.63);
/// The sky straight up.
pub const ZENITH: Vec3 = Vec3::new(0.1, 0.2, 0.42);
/// The sky straight down.
pub const NADIR: Vec3 = Vec3::new(0.05, 0.075, 0.13);

/// The sun's light.
pub const SUNLIGHT: Vec3 = Vec3::new(0.92, 0.84, 0.72);
/// The ambient light from above.
pub const SKYLIGHT: Vec3 = Vec3::new(0.38, 0.44, 0.54);
/// The ambient light from below.
pub const BOUNCE: Vec3 = Vec3::new(0.17, 0.18, 0.22);
