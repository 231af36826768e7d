//! Holding the built-in rifle at the ready, and changing its magazine.

use glam::{Mat3, Vec3, vec3};

use super::arm::Arm;
use super::leg::Leg;
use super::pose::{EulerAngles, Pose, Trunk};
use crate::mannequin::skeleton::{ARM, FOREARM, HAND, Side};
use crate::rifle::{GRIP, grip_axes};
use crate::trig::{cos, roll, yaw};

pub const HOLD_FRAMES: u16 = 30;
pub const RELOAD_FRAMES: u16 = 48;

/// The right wrist, which is the rifle's origin.
const WRIST: Vec3 = vec3(-0.155, 1.395, 0.29);
/// The left wrist, as it fetches a magazine.
const POUCH: Vec3 = vec3(0.08, 1.12, 0.22);

pub fn hold(_phase: f32) -> Pose {
    pose(0.0)
}

pub fn reload(phase: f32) -> Pose {
    pose(0.5 - 0.5 * cos(360.0 * phase))
}

/// `fetch` moves the left hand from the grip, at 0, to the pouch, at 1.
fn pose(fetch: f32) -> Pose {
    let level = EulerAngles::pitched(0.0);
    // The chest is turned so that the left shoulder is forward.
    let chest = EulerAngles { pitch: 4.0, yaw: -30.0, roll: 0.0 };
    let mut pose =
        Pose::new(Trunk { hips: vec3(0.0, 0.98, 0.0), pelvis: level, chest, head: level });
    for (side, ahead) in Side::BOTH.into_iter().zip([0.06, -0.09]) {
        Leg::standing(pose.hip(side), vec3(0.125, 0.0, ahead), 0.0).apply(side, &mut pose);
    }
    let left = (WRIST + GRIP) * (1.0 - fetch) + POUCH * fetch;
    reach(Side::Left, left, grip_axes() * yaw(30.0 * fetch), 0.55, &mut pose);
    reach(Side::Right, WRIST, (yaw(-90.0) * roll(-90.0)).transpose(), 0.8, &mut pose);
    pose
}

/// Two-bone IK: puts a wrist at a position in model space, with the elbow down and out.
fn reach(side: Side, wrist: Vec3, hand: Mat3, grip: f32, pose: &mut Pose) {
    let swing = if side == Side::Left { 110.0 } else { 20.0 };
    Arm { shrug: 0.0, swing, spread: 0.0, inward: 0.0, elbow: 0.0, wrist: 0.0, grip }
        .apply(side, pose);

    let line = side.point(wrist - pose.position(side.joint(ARM)));
    let upper = FOREARM.offset();
    let lower = HAND.offset();
    let along = (upper.length_squared() - lower.length_squared() + line.length_squared())
        / (2.0 * line.length());
    let out = vec3(0.45, -1.0, 0.0).reject_from(line).normalize();
    let elbow = line.normalize() * along + out * (upper.length_squared() - along * along).sqrt();

    let axes = |bone: Vec3, hinge: Vec3| {
        let bone = bone.normalize();
        let hinge = hinge.normalize();
        Mat3::from_cols(bone, hinge, bone.cross(hinge))
    };
    for (joint, rest, posed) in [(ARM, upper, elbow), (FOREARM, lower, line - elbow)] {
        pose.orient(
            side,
            joint,
            axes(posed, elbow.cross(line)) * axes(rest, upper.cross(lower)).transpose(),
        );
    }
    pose.orient(side, HAND, side.rotation(hand));
}
