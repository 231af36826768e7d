//! Standing at ease: two breaths, and one shift of weight from foot to foot and back.

use glam::{Vec3, vec3};

use super::arm::Arm;
use super::leg::Leg;
use super::pose::{EulerAngles, Pose, Trunk};
use crate::curve::Wave;
use crate::mannequin::skeleton::Side;

pub const FRAMES: u16 = 180;

/// 1 with the weight on the left foot, and -1 on the right.
const WEIGHT: Wave = Wave::once(0.0, 1.0, 0.25);
/// 1 with the lungs full, and -1 with them empty.
const BREATH: Wave = Wave::twice(0.0, 1.0, 0.2);

pub fn pose(phase: f32) -> Pose {
    Pose::with_limbs(trunk(phase), |side, hip| {
        (Leg::standing(hip, footprint(side), 0.0), arm(side, phase))
    })
}

/// Mirrored to the left side. One foot is a little ahead, as in a natural pose.
pub fn footprint(side: Side) -> Vec3 {
    vec3(0.125, 0.0, if side == Side::Left { -0.005 } else { -0.04 })
}

/// The loaded hip rises, and the shoulders tilt the other way a moment later.
pub fn trunk(phase: f32) -> Trunk {
    let weight = WEIGHT.at(phase);
    let late_weight = WEIGHT.at(phase - 0.05);
    let breath = BREATH.at(phase);
    let late_breath = BREATH.at(phase - 0.04);
    Trunk {
        hips: vec3(0.028 * weight, 0.987 - 0.0025 * weight * weight, 0.003 * late_breath),
        pelvis: EulerAngles { pitch: 1.0, yaw: -2.0 + 1.5 * weight, roll: 2.2 * weight },
        chest: EulerAngles {
            pitch: 0.5 - 1.3 * breath,
            yaw: late_weight,
            roll: -1.5 * late_weight,
        },
        head: EulerAngles {
            pitch: 1.0 - 0.6 * late_breath,
            yaw: 3.0 * WEIGHT.at(phase - 0.15),
            roll: 0.5 * late_weight,
        },
    }
}

pub fn arm(side: Side, phase: f32) -> Arm {
    let phase = if side == Side::Left { phase } else { phase + 0.5 };
    let weight = WEIGHT.at(phase - 0.08);
    let breath = BREATH.at(phase - 0.03);
    Arm {
        shrug: -3.5 + 1.2 * breath,
        swing: -2.0 - 1.2 * breath + weight,
        spread: 9.0 + 2.0 * weight,
        inward: 14.0,
        elbow: 10.0 + 1.5 * breath,
        wrist: 1.5 * weight,
        grip: 0.27 + 0.02 * breath,
    }
}
