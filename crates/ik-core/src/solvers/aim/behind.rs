//! Brings an aim round through the front when its target passes behind.
//!
//! The nearest point of a cone's rim changes sides as a target crosses the back. While the target
//! moves through a zone there, the aim holds its side. It then moves to its goal along a straight
//! line between swing vectors, which leads through the front.
//!
//! Directions here are in cone space: Z is the cone's axis and X its `sideways`. A swing vector has
//! no Z, and its length is the angle from the axis as a fraction of the cone's.

use std::f32::consts::PI;

use super::cone::Cone;
use crate::math::{DEGREE, Lane, Vec3, atan2, lanewise, select, sin_cos};

/// The zone's half angle about straight behind. A wider cone takes its part out of the zone.
const ZONE: f32 = 20.0 * DEGREE;
/// The speed of the swing, in radians per second.
const SWING_SPEED: f32 = 420.0 * DEGREE;
/// The seconds for which a side is held after the target comes to rest. The longest swing then ends
/// within two seconds.
const HOLD_TIME: f32 = 1.0;
/// What is left of `hold_time` once it has run out, since 0 means that there is no pass.
const EXPIRED: f32 = 1e-6;
/// A target that stays within this angle, seen from the bone, is at rest.
const TARGET_DRIFT: f32 = 0.5 * DEGREE;
/// A body that turns less than this only sways, as in an idle clip.
const BODY_SWAY: f32 = 4.0 * DEGREE;
/// A target whose direction changes by over 60° in a frame has jumped.
const JUMP_COS: f32 = 0.5;
/// An angle in radians, or a fraction of the cone's, that is well above rounding and too small to see.
const NEGLIGIBLE: f32 = 1e-3;

lanewise! {
    /// The state of a target's pass behind the bone. All zeros at the start.
    pub(crate) struct Pass<F> {
        /// The target's direction in the last frame. In the zone, it is that of its last move.
        direction: Vec3<F>,
        /// The target's position at its last move.
        position: Vec3<F>,
        /// The aim's swing vector.
        swing_x: F,
        swing_y: F,
        /// The seconds left to hold the side. It is above 0 for as long as the pass lasts.
        hold_time: F,
    }
}

/// Where the target is in this frame.
pub(super) struct Sighting<F> {
    /// A unit vector from the bone, in world axes.
    pub direction: Vec3<F>,
    pub distance: F,
    /// Relative to the character's origin.
    pub position: Vec3<F>,
}

impl<F: Lane> Pass<F> {
    /// Returns the aim, which is `goal` unless the target is passing behind in a lane of `enabled`.
    #[inline(always)]
    pub(super) fn steer(
        &mut self,
        cone: &Cone<F>,
        target: &Sighting<F>,
        goal: Vec3<F>,
        enabled: F::Mask,
        dt: f32,
    ) -> Vec3<F> {
        let up = cone.axis.cross(cone.sideways);
        let toward = target.direction;
        let now = Vec3::new(toward.dot(cone.sideways), toward.dot(up), toward.dot(cone.axis));
        let zero = now.x.splat(0.0);
        let last = std::mem::replace(&mut self.direction, now);
        let hold_time = std::mem::replace(&mut self.hold_time, zero);
        let was_passing = hold_time.over(0.0);
        if !F::any(enabled & (now.z.under(0.0) | was_passing)) {
            return goal;
        }

        let zone = (-cone.angle + PI).at_most(zero.splat(ZONE));
        let (zone_sin, zone_cos) = sin_cos(zone);
        let off_back = now.x * now.x + now.y * now.y;
        let is_in_zone = now.z.under(0.0) & off_back.less_than(zone_sin * zone_sin);
        let has_jumped = last.dot(now).under(JUMP_COS);
        // A jump to the front, or away from well in front, is a change of target and not a pass.
        let is_cut = last.is_zero() | (has_jumped & (now.z.over(0.0) | last.z.over(JUMP_COS)));
        let was_in_zone = last.z.less_than(-zone_cos);
        let goes_on = !is_cut & (was_passing | was_in_zone | skips_over(last, now, zone_sin));
        let has_sides = zone.over(NEGLIGIBLE) & cone.angle.over(NEGLIGIBLE);
        let is_passing = enabled & has_sides & (is_in_zone | goes_on);
        if !F::any(is_passing) {
            return goal;
        }

        // Near the back the smallest sway changes the side, so there it counts as a move.
        let sway = (off_back.sqrt() * 0.5).clamp_to(NEGLIGIBLE, BODY_SWAY);
        let has_moved = !was_passing
            | sway.less_than((now - last).length())
            | (target.distance * TARGET_DRIFT)
                .less_than((target.position - self.position).length());
        let hold_time =
            F::choose(has_moved, zero.splat(HOLD_TIME), (hold_time - dt).at_least(zero + EXPIRED));

        let wanted = swing_of(now, cone.angle);
        let stored = Vec3::new(self.swing_x, self.swing_y, zero);
        let from = select::<F, _>(was_passing, stored, swing_of(last, cone.angle));
        let from = select::<F, _>(is_cut, wanted, from);
        let holds = is_in_zone & hold_time.over(EXPIRED) & from.length().over(1.0 - NEGLIGIBLE);
        let step = F::choose(holds, zero, zero.splat(SWING_SPEED * dt) / cone.angle);
        let distance = (wanted - from).length();
        let lags = is_passing & step.less_than(distance);
        let swing = select::<F, _>(lags, from.lerp(wanted, step / distance), wanted);

        let next = Self {
            direction: select::<F, _>(is_in_zone & !has_moved, last, now),
            position: select::<F, _>(has_moved, target.position, self.position),
            swing_x: swing.x,
            swing_y: swing.y,
            hold_time,
        };
        *self = select::<F, _>(lags | (is_passing & is_in_zone), next, *self);

        let (sin, cos) = sin_cos((swing.length() * cone.angle).at_most(cone.angle));
        let side = swing.normalize_or(swing) * sin;
        select::<F, _>(lags, cone.axis * cos + cone.sideways * side.x + up * side.y, goal)
    }
}

/// Whether the shortest arc between two directions comes nearest to straight behind between its
/// ends, and there within the angle whose sine is `zone_sin`.
#[inline(always)]
fn skips_over<F: Lane>(from: Vec3<F>, to: Vec3<F>, zone_sin: F) -> F::Mask {
    let normal = from.cross(to);
    let is_between = from.cross(normal).z.over(0.0) & normal.cross(to).z.over(0.0);
    is_between & normal.z.magnitude().less_than(zone_sin * normal.length())
}

/// The swing vector of the point of the cone that is nearest to a direction.
#[inline(always)]
fn swing_of<F: Lane>(direction: Vec3<F>, cone_angle: F) -> Vec3<F> {
    let side = Vec3::new(direction.x, direction.y, cone_angle.splat(0.0));
    let length = side.length();
    // Straight behind, to within rounding, leads sideways, as in `Cone::clamp`.
    let unit =
        select::<F, _>(length.under(1e-5), Vec3::splat(length, glam::Vec3::X), side.normalize());
    unit * (atan2(length, direction.z).at_most(cone_angle) / cone_angle)
}
