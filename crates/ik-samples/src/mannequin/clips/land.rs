//! A landing on `Idle`'s footprints, from touchdown to `Idle`'s first pose. Times are in seconds.

use super::arm::Arm;
use super::key_poses::interpolate;
use super::leg::Leg;
use super::pose::{Pose, Trunk};
use super::{fall, idle};
use crate::mannequin::skeleton::Side;

pub const DURATION: f32 = 0.7;
/// The keys start from `Fall` just before the clip does, so the body is sinking at touchdown.
const IN_AIR: f32 = -0.07;

pub fn pose(time: f32) -> Pose {
    Pose::with_limbs(trunk(time), |side, hip| {
        (Leg::standing(hip, idle::footprint(side), 0.0), arm(side, time))
    })
}

/// The hips stop first, and the chest and head nod on a little longer.
fn trunk(time: f32) -> Trunk {
    let keys = [
        (IN_AIR, fall::trunk(0.0)),
        (0.16, Trunk::leaning(0.79, -0.085, [24.0, 29.0, 11.0])),
        (0.26, Trunk::leaning(0.815, -0.08, [23.0, 32.0, 15.0])),
        (0.52, Trunk::leaning(0.962, -0.018, [7.0, 9.0, 4.0])),
        (DURATION, idle::trunk(0.0)),
    ];
    interpolate(&keys, time)
}

/// The arms come down in front, which balances the hips as they go back.
fn arm(side: Side, time: f32) -> Arm {
    let standing = idle::arm(side, 0.0);
    let ahead = Arm { swing: 42.0, spread: 22.0, elbow: 42.0, ..standing };
    interpolate(&[(IN_AIR, fall::arm(side, 0.0)), (0.22, ahead), (DURATION, standing)], time)
}
