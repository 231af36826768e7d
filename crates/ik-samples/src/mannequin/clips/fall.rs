//! Falling feet first: the legs reach for the ground, and the arms circle slowly for balance.

use glam::vec3;

use super::arm::Arm;
use super::leg::Leg;
use super::pose::{EulerAngles, Pose, Trunk};
use crate::curve::Wave;
use crate::mannequin::skeleton::Side;

pub const FRAMES: u16 = 30;

pub fn pose(phase: f32) -> Pose {
    Pose::with_limbs(trunk(phase), |side, _| (leg(side, phase), arm(side, phase)))
}

pub fn trunk(phase: f32) -> Trunk {
    let sway = |mean, amplitude, peak| Wave::once(mean, amplitude, peak).at(phase);
    Trunk {
        hips: vec3(0.0, sway(1.02, 0.003, 0.25), 0.0),
        pelvis: EulerAngles {
            pitch: sway(5.0, 1.0, 0.2),
            yaw: sway(-2.0, -2.0, 0.0),
            roll: sway(0.0, 1.2, 0.1),
        },
        chest: EulerAngles {
            pitch: sway(7.0, 1.5, 0.3),
            yaw: sway(1.0, 2.5, 0.1),
            roll: sway(0.0, -2.0, 0.25),
        },
        head: EulerAngles { pitch: sway(4.0, 0.7, 0.4), yaw: 0.0, roll: sway(0.0, -0.7, 0.35) },
    }
}

/// The left leg stays ahead and more bent, as `Jump` leaves it. The two tread in turn.
pub fn leg(side: Side, phase: f32) -> Leg {
    let (lead, knee, heel_lift, peak) = match side {
        Side::Left => (6.0, 48.0, 14.0, 0.0),
        Side::Right => (-3.0, 43.0, 17.0, 0.5),
    };
    Leg {
        lead: Wave::once(lead, 3.0, peak + 0.1).at(phase),
        splay: 4.5,
        knee: Wave::once(knee, 6.0, peak).at(phase),
        heel_lift: Wave::once(heel_lift, 4.0, peak - 0.1).at(phase),
        toe_bend: 5.0,
    }
}

pub fn arm(side: Side, phase: f32) -> Arm {
    let phase = if side == Side::Left { phase } else { phase + 0.35 };
    Arm {
        shrug: Wave::once(7.0, 2.0, 0.25).at(phase),
        swing: Wave::once(18.0, 9.0, 0.5).at(phase),
        spread: Wave::once(55.0, 7.0, 0.25).at(phase),
        inward: Wave::once(-5.0, -8.0, 0.35).at(phase),
        elbow: Wave::once(38.0, 7.0, 0.55).at(phase),
        wrist: Wave::once(0.0, 5.0, 0.65).at(phase),
        grip: 0.15,
    }
}
