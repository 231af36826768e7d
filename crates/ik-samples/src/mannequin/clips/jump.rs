//! A standing jump, from `Idle`'s first pose to `Fall`'s. Times are in seconds.
//!
//! The game lifts the root, so the hips stop rising at take-off and the feet tuck up under them.

use super::arm::Arm;
use super::key_poses::interpolate;
use super::leg::Leg;
use super::pose::{Pose, Trunk};
use super::{fall, idle};
use crate::curve::{Key, spline};
use crate::mannequin::skeleton::Side;

pub const DURATION: f32 = 2.0 / 3.0;
const CROUCH: f32 = 0.15;
const TAKE_OFF: f32 = 0.3;
/// When the knee and the arms are highest.
const TUCK: f32 = 0.5;

/// The heels rise late in the push, after the hips and knees have begun to extend.
const HEEL_LIFT: &[Key] = &[(0.0, 0.0), (0.2, 0.0), (TAKE_OFF, 30.0)];

pub fn pose(time: f32) -> Pose {
    Pose::with_limbs(trunk(time), |side, _| (leg(side, time), arm(side, time)))
}

fn trunk(time: f32) -> Trunk {
    let keys = [
        (0.0, idle::trunk(0.0)),
        (CROUCH, Trunk::leaning(0.88, -0.05, [20.0, 26.0, 9.0])),
        (TAKE_OFF, Trunk::leaning(1.038, 0.025, [5.0, 6.0, -2.0])),
        (TUCK, Trunk::leaning(1.03, 0.01, [-1.0, 3.0, -3.0])),
        (DURATION, fall::trunk(0.0)),
    ];
    interpolate(&keys, time)
}

fn leg(side: Side, time: f32) -> Leg {
    let pushing = |time| {
        let heel_lift = spline(HEEL_LIFT, [0.0; 2], time);
        Leg::standing(Pose::new(trunk(time)).hip(side), idle::footprint(side), heel_lift)
    };
    if time <= TAKE_OFF {
        return pushing(time);
    }
    let tucked = match side {
        Side::Left => Leg { lead: 17.0, splay: 3.0, knee: 95.0, heel_lift: 32.0, toe_bend: 3.0 },
        Side::Right => Leg { lead: -13.0, splay: 3.0, knee: 68.0, heel_lift: 42.0, toe_bend: 10.0 },
    };
    let keys = [(TAKE_OFF, pushing(TAKE_OFF)), (TUCK, tucked), (DURATION, fall::leg(side, 0.0))];
    interpolate(&keys, time)
}

/// The arms wind back, and are thrown up. The right one goes higher, against the left knee.
fn arm(side: Side, time: f32) -> Arm {
    let standing = idle::arm(side, 0.0);
    let back = Arm { swing: -32.0, spread: 14.0, elbow: 20.0, grip: 0.4, ..standing };
    let swing = if side == Side::Left { 60.0 } else { 88.0 };
    let up = Arm { shrug: 8.0, swing, spread: 22.0, inward: 5.0, elbow: 58.0, ..back };
    let keys = [
        (0.0, standing),
        (CROUCH - 0.02, back),
        (TUCK - 0.07, up),
        (DURATION, fall::arm(side, 0.0)),
    ];
    interpolate(&keys, time)
}
