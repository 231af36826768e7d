//! Turning about the world's up.

use ik_core::Mover;
use ik_core::glam::{Quat, Vec3};

/// A smaller turn, in radians, is rounding: a body that faces the right way keeps its bits.
const FACING: f32 = 1e-5;

/// With no `direction` or no `forward` on the map, nothing turns.
pub(super) fn turn_toward(rotation: &mut Quat, mover: &Mover, direction: Vec3, dt: f32) {
    let on_map = |vector: Vec3| vector.with_y(0.0).try_normalize();
    let (Some(from), Some(to)) = (on_map(*rotation * mover.forward), on_map(direction)) else {
        return;
    };
    let most = (mover.turn_speed * dt).to_radians();
    let angle = libm::atan2f(from.cross(to).y, from.dot(to));
    if angle.abs() > FACING {
        let (sin, cos) = libm::sincosf(angle.clamp(-most, most) / 2.0);
        turn_with(rotation, Quat::from_xyzw(0.0, sin, 0.0, cos));
    }
}

/// Takes only the part of `turn` that is about up, so a rider stays upright.
pub(super) fn turn_with(rotation: &mut Quat, turn: Quat) {
    if turn.y != 0.0 {
        *rotation = (Quat::from_xyzw(0.0, turn.y, 0.0, turn.w) * *rotation).normalize();
    }
}
