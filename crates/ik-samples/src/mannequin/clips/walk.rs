//! An easy walk, at 120 steps a minute.

use glam::vec3;

use super::FRAME_RATE;
use super::arm::Arm;
use super::gait::Gait;
use super::pose::{EulerAngles, Trunk};
use super::stride::{Stride, Swing};
use crate::curve::Wave;

/// The ground speed of the mannequin's `Walk`, in metres a second.
pub const WALK_SPEED: f32 = 1.4;

pub const FRAMES: u16 = 30;

pub const WALK: Gait = Gait {
    trunk,
    left_arm,
    left_foot: Stride {
        travel: vec3(0.0, 0.0, WALK_SPEED * FRAMES as f32 / FRAME_RATE),
        landing: vec3(0.07, 0.0015, 0.312),
        foot_roll: &[
            (0.0, -20.0),
            (0.133, 0.0),
            (0.3, 0.0),
            (0.4, 5.0),
            (0.5, 24.0),
            (0.567, 52.0),
        ],
        swing: Swing {
            lead: &[(0.765, 0.0), (0.95, 21.0)],
            knee: &[(0.62, 47.0), (0.7, 64.0), (0.96, 6.0)],
            heel_lift: &[(0.63, 61.0), (0.8, 10.0), (0.97, -21.0)],
            toe_bend: &[(0.605, 55.0), (0.74, 10.0), (0.9, 6.0)],
        },
    },
};

fn trunk(phase: f32) -> Trunk {
    Trunk {
        // The body vaults over each stance leg, and leans toward it.
        hips: vec3(
            Wave::once(0.0, 0.02, 0.29).at(phase),
            Wave::twice(0.968, 0.013, 0.26).at(phase),
            0.0,
        ),
        pelvis: EulerAngles {
            pitch: Wave::twice(3.0, 0.8, 0.4).at(phase),
            yaw: Wave::once(0.0, -6.0, 0.0).at(phase),
            roll: Wave::once(0.0, 3.0, 0.17).at(phase),
        },
        chest: EulerAngles {
            pitch: Wave::twice(3.0, 0.7, 0.1).at(phase),
            yaw: Wave::once(0.0, 5.0, 0.0).at(phase),
            roll: Wave::once(0.0, -1.3, 0.2).at(phase),
        },
        head: EulerAngles {
            pitch: Wave::twice(1.0, 0.6, 0.25).at(phase),
            yaw: Wave::once(0.0, 0.8, 0.05).at(phase),
            roll: Wave::once(0.0, -0.4, 0.25).at(phase),
        },
    }
}

/// The arm swings opposite to the leg on its side, and each joint peaks a little after the one
/// above it.
fn left_arm(phase: f32) -> Arm {
    Arm {
        shrug: Wave::twice(-3.0, 0.6, 0.32).at(phase),
        swing: Wave::once(-3.0, 17.0, 0.51).at(phase),
        spread: Wave::once(9.0, -1.0, 0.51).at(phase),
        inward: 6.0,
        elbow: Wave::once(17.0, 12.0, 0.57).at(phase),
        wrist: Wave::once(0.0, 6.0, 0.65).at(phase),
        grip: Wave::once(0.28, 0.03, 0.7).at(phase),
    }
}
