//! A rotation, back as the Euler degrees that it was made from.

use glam::{DVec3, EulerRot, Quat, Vec3};
use ik_core::euler_degrees;

/// An `f32` of a few degrees has no more decimals than this.
const MOST_DECIMALS: i32 = 6;

/// The angles that give `rotation` bit for bit: `written` if it still does, else the roundest.
/// A rotation that was not made from angles may have none, and gets the nearest.
pub(super) fn angles_of(rotation: Quat, written: Option<Vec3>) -> Vec3 {
    let (y, x, z) = rotation.as_dquat().normalize().to_euler(EulerRot::YXZ);
    let nearest = DVec3::new(x, y, z).map(f64::to_degrees);
    let half_turn = |degrees: f64| degrees - 180f64.copysign(degrees);
    let over_the_top = nearest.map(half_turn) * DVec3::new(-1.0, 1.0, 1.0);
    let rounded = (0..=MOST_DECIMALS).map(|decimals| 10f64.powi(decimals)).flat_map(|unit| {
        // Adding zero turns -0 into 0.
        [nearest, over_the_top].map(|angles| ((angles * unit).round() / unit + 0.0).as_vec3())
    });
    let is_exact = |angles: &Vec3| [rotation, -rotation].contains(&euler_degrees(*angles));
    written.into_iter().chain(rounded).find(is_exact).unwrap_or(nearest.as_vec3())
}
