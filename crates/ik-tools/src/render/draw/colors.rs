//! The renderer's colours, in linear RGB.

use glam::Vec3;

pub const FLOOR: Vec3 = Vec3::new(0.15, 0.21, 0.3);
pub const OBSTACLE: Vec3 = Vec3::new(0.15, 0.33, 0.4);
pub const TARGET: Vec3 = Vec3::new(1.0, 0.3, 0.02);
pub const CLAY: Vec3 = Vec3::new(0.66, 0.52, 0.4);
pub const BONE: Vec3 = Vec3::new(0.82, 0.76, 0.64);
pub const BARE_BONE: Vec3 = Vec3::new(0.9, 0.5, 0.1);
pub const JOINT: Vec3 = Vec3::new(0.07, 0.08, 0.11);

pub const HORIZON: Vec3 = Vec3::new(0.4, 0.5, 0.63);
pub const ZENITH: Vec3 = Vec3::new(0.1, 0.2, 0.42);
pub const NADIR: Vec3 = Vec3::new(0.05, 0.075, 0.13);

pub const SUNLIGHT: Vec3 = Vec3::new(0.92, 0.84, 0.72);
pub const SKYLIGHT: Vec3 = Vec3::new(0.38, 0.44, 0.54);
pub const BOUNCE: Vec3 = Vec3::new(0.17, 0.18, 0.22);
