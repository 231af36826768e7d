//! A steady run, at 164 steps a minute.

use glam::vec3;

use super::FRAME_RATE;
use super::arm::Arm;
use super::gait::Gait;
use super::pose::{EulerAngles, Trunk};
use super::stride::{Stride, Swing};
use crate::curve::Wave;

/// The ground speed of the mannequin's `Run`, in metres a second.
pub const RUN_SPEED: f32 = 3.6;

pub const FRAMES: u16 = 22;

pub const RUN: Gait = Gait {
    trunk,
    left_arm,
    left_foot: Stride {
        travel: vec3(0.0, 0.0, RUN_SPEED * FRAMES as f32 / FRAME_RATE),
        landing: vec3(0.05, 0.005, 0.26),
        foot_roll: &[(0.0, -10.0), (0.045, 0.0), (0.137, 0.0), (0.205, 17.0), (0.273, 48.0)],
        swing: Swing {
            lead: &[(0.4, -35.0), (0.65, -8.0), (0.89, 23.0)],
            knee: &[(0.31, 23.0), (0.63, 106.0), (0.96, 16.0)],
            heel_lift: &[(0.51, 96.0), (0.77, 25.0), (0.95, -12.0)],
            toe_bend: &[(0.3, 50.0), (0.45, 4.0), (0.9, 6.0)],
        },
    },
};

fn trunk(phase: f32) -> Trunk {
    Trunk {
        // Opposite to a walk: the body sinks onto each stance leg, and is highest in flight.
        hips: vec3(
            Wave::once(0.0, 0.01, 0.17).at(phase),
            Wave::twice(0.952, 0.038, 0.37).at(phase),
            0.0,
        ),
        pelvis: EulerAngles {
            pitch: Wave::twice(9.0, 2.0, 0.3).at(phase),
            yaw: Wave::once(0.0, 7.0, 0.36).at(phase),
            roll: Wave::once(0.0, 3.5, 0.1).at(phase),
        },
        chest: EulerAngles {
            pitch: Wave::twice(10.0, 1.5, 0.15).at(phase),
            yaw: Wave::once(0.0, -12.0, 0.37).at(phase),
            roll: Wave::once(0.0, -1.5, 0.15).at(phase),
        },
        head: EulerAngles {
            pitch: Wave::twice(3.0, 1.0, 0.22).at(phase),
            yaw: Wave::once(0.0, -1.5, 0.42).at(phase),
            roll: Wave::once(0.0, -0.5, 0.2).at(phase),
        },
    }
}

/// The arm drives forward and across as the leg on its side pushes off.
fn left_arm(phase: f32) -> Arm {
    Arm {
        shrug: Wave::twice(-1.0, 1.5, 0.43).at(phase),
        swing: Wave::once(-8.0, 33.0, 0.36).at(phase),
        spread: Wave::once(16.0, -4.0, 0.36).at(phase),
        inward: Wave::once(12.0, 7.0, 0.38).at(phase),
        elbow: Wave::once(90.0, 13.0, 0.42).at(phase),
        wrist: Wave::once(0.0, 6.0, 0.5).at(phase),
        grip: Wave::once(0.65, 0.04, 0.5).at(phase),
    }
}
