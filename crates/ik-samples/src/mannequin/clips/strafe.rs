//! A side-step to the left: the left foot steps out at phase 0, and the right closes up at 0.5.

use glam::vec3;

use super::FRAME_RATE;
use super::arm::Arm;
use super::pose::{EulerAngles, Pose, Trunk};
use super::stride::{Stride, Swing};
use crate::curve::Wave;
use crate::mannequin::skeleton::Side;

/// Metres a second, along +X.
const SPEED: f32 = 0.9;

/// Feet that never cross part by a whole cycle's travel, so the cycle is short.
pub const FRAMES: u16 = 22;

const TRAVEL: f32 = SPEED * FRAMES as f32 / FRAME_RATE;
const LIFT_OFF: f32 = 13.0 / FRAMES as f32;

const LEADING: Stride = Stride {
    travel: vec3(TRAVEL, 0.0, 0.0),
    landing: vec3(0.44, 0.002, 0.0),
    foot_roll: &[(0.0, 14.0), (0.137, 0.0), (0.454, 0.0), (LIFT_OFF, 14.0)],
    swing: Swing {
        lead: &[],
        knee: &[(0.76, 60.0)],
        heel_lift: &[(0.67, 17.0), (0.82, 11.0), (0.95, 15.0)],
        toe_bend: &[(0.66, 17.0), (0.8, 9.0), (0.95, 16.0)],
    },
};

/// The right foot, mirrored to the left side, where it travels the other way.
const TRAILING: Stride = Stride {
    travel: vec3(-TRAVEL, 0.0, 0.0),
    landing: vec3(0.06, 0.002, -0.04),
    foot_roll: &[(0.0, 12.0), (0.137, 0.0), (0.409, 0.0), (LIFT_OFF, 22.0)],
    swing: Swing {
        lead: &[],
        knee: &[(0.82, 60.0)],
        heel_lift: &[(0.64, 25.0), (0.85, 12.0)],
        toe_bend: &[(0.64, 25.0), (0.82, 10.0), (0.95, 14.0)],
    },
};

pub fn pose(phase: f32) -> Pose {
    Pose::with_limbs(trunk(phase), |side, _| {
        let (stride, lands) = if side == Side::Left { (LEADING, 0.0) } else { (TRAILING, 0.5) };
        let hip = |since_landing| Pose::new(trunk(since_landing + lands)).hip(side);
        (stride.leg((phase + lands) % 1.0, hip), arm(side, phase))
    })
}

fn trunk(phase: f32) -> Trunk {
    Trunk {
        // The body is lowest and fastest while the feet are apart.
        hips: vec3(
            Wave::once(0.0, 0.015, 0.3).at(phase),
            Wave::once(0.953, 0.025, 0.545).at(phase),
            -0.01,
        ),
        pelvis: EulerAngles {
            pitch: Wave::once(6.0, 1.0, 0.05).at(phase),
            yaw: Wave::once(0.0, 2.0, 0.9).at(phase),
            roll: Wave::once(0.0, 2.5, 0.82).at(phase),
        },
        chest: EulerAngles {
            pitch: Wave::once(5.0, 1.0, 0.12).at(phase),
            yaw: Wave::once(0.0, -1.5, 0.9).at(phase),
            roll: Wave::once(-1.0, -1.2, 0.3).at(phase),
        },
        head: EulerAngles {
            pitch: Wave::once(1.0, 0.6, 0.2).at(phase),
            yaw: 3.0,
            roll: Wave::once(0.0, -0.4, 0.38).at(phase),
        },
    }
}

/// Each arm opens with its leg, which keeps the hand clear of the thigh.
fn arm(side: Side, phase: f32) -> Arm {
    let phase = if side == Side::Left { phase } else { phase - 0.1 };
    Arm {
        shrug: Wave::once(-2.5, 0.7, 0.6).at(phase),
        swing: Wave::once(1.0, 3.0, 0.55).at(phase),
        spread: Wave::once(14.0, 4.0, 0.03).at(phase),
        inward: 12.0,
        elbow: Wave::once(26.0, 5.0, 0.62).at(phase),
        wrist: Wave::once(0.0, 3.0, 0.7).at(phase),
        grip: Wave::once(0.3, 0.02, 0.75).at(phase),
    }
}
