//! A walk backward, at 120 steps a minute. Each foot lands on its toes and leaves from its heel.

use glam::vec3;

use super::FRAME_RATE;
use super::arm::Arm;
use super::gait::Gait;
use super::pose::{EulerAngles, Trunk};
use super::stride::{Stride, Swing};
use crate::curve::Wave;

/// Metres a second, along -Z.
const SPEED: f32 = 1.0;

pub const FRAMES: u16 = 30;

pub const WALK_BACK: Gait = Gait {
    trunk,
    left_arm,
    left_foot: Stride {
        travel: vec3(0.0, 0.0, -SPEED * FRAMES as f32 / FRAME_RATE),
        landing: vec3(0.085, 0.0015, -0.37),
        foot_roll: &[(0.0, 30.0), (0.1, 10.0), (0.2, 0.0), (0.467, 0.0), (0.6, -12.0)],
        swing: Swing {
            lead: &[(0.8, -2.0)],
            knee: &[(0.68, 31.0), (0.85, 56.0)],
            heel_lift: &[(0.65, -12.0), (0.8, 11.0), (0.96, 31.0)],
            toe_bend: &[(0.75, 5.0), (0.96, 32.0)],
        },
    },
};

fn trunk(phase: f32) -> Trunk {
    Trunk {
        hips: vec3(
            Wave::once(0.0, 0.02, 0.3).at(phase),
            Wave::twice(0.968, 0.012, 0.31).at(phase),
            0.0,
        ),
        pelvis: EulerAngles {
            pitch: Wave::twice(4.0, 0.6, 0.1).at(phase),
            yaw: Wave::once(0.0, 4.5, 0.03).at(phase),
            roll: Wave::once(0.0, 2.0, 0.27).at(phase),
        },
        chest: EulerAngles {
            pitch: Wave::twice(3.0, 0.6, 0.15).at(phase),
            yaw: Wave::once(0.0, -3.0, 0.03).at(phase),
            roll: Wave::once(0.0, -1.2, 0.3).at(phase),
        },
        head: EulerAngles {
            pitch: Wave::twice(1.0, 0.5, 0.25).at(phase),
            yaw: Wave::once(0.0, -0.6, 0.08).at(phase),
            roll: Wave::once(0.0, -0.4, 0.35).at(phase),
        },
    }
}

/// The arm is forward as the leg on its side reaches back. It swings less than in a forward walk.
fn left_arm(phase: f32) -> Arm {
    Arm {
        shrug: Wave::twice(-3.0, 0.5, 0.36).at(phase),
        swing: Wave::once(-2.0, 11.0, 0.03).at(phase),
        spread: Wave::once(10.0, -1.0, 0.03).at(phase),
        inward: 8.0,
        elbow: Wave::once(19.0, 8.0, 0.09).at(phase),
        wrist: Wave::once(0.0, 4.0, 0.17).at(phase),
        grip: Wave::once(0.28, 0.02, 0.2).at(phase),
    }
}
