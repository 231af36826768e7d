//! Converts a rotation back to the Euler degrees that it was made from.

use glam::{DVec3, EulerRot, Quat, Vec3};
use ik_core::euler_degrees;

/// An `f32` of a few degrees has no more decimals than this.
const MAX_DECIMALS: i32 = 6;

/// Euler degrees that give `rotation` bit for bit: `authored` if it still does, else those with the
/// fewest decimals. If no angles are exact, it returns the nearest.
pub(super) fn angles_of(rotation: Quat, authored: Option<Vec3>) -> Vec3 {
    let (y, x, z) = rotation.as_dquat().normalize().to_euler(EulerRot::YXZ);
    let nearest = DVec3::new(x, y, z).map(f64::to_degrees);
    let half_turn = |degrees: f64| degrees - 180f64.copysign(degrees);
    let flipped = nearest.map(half_turn) * DVec3::new(-1.0, 1.0, 1.0);
    let rounded = (0..=MAX_DECIMALS).map(|decimals| 10f64.powi(decimals)).flat_map(|unit| {
        // Adding zero turns -0 into 0.
        [nearest, flipped].map(|angles| ((angles * unit).round() / unit + 0.0).as_vec3())
    });
    let is_exact = |angles: &Vec3| [rotation, -rotation].contains(&euler_degrees(*angles));
    authored.into_iter().chain(rounded).find(is_exact).unwrap_or(nearest.as_vec3())
}
