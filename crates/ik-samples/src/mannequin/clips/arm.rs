//! An arm that hangs from the chest, and its hand.

use super::pose::Pose;
use crate::mannequin::skeleton::{ARM, FINGERS, FOREARM, HAND, SHOULDER, Side, THUMB};
use crate::trig::{pitch, roll, yaw};

/// The fraction of an arm's swing that the collarbone follows.
const COLLARBONE_SWING: f32 = 0.12;
/// The bend of each joint of a finger in a fist, from the knuckle out.
const FIST: [f32; 3] = [70.0, 90.0, 55.0];
/// Extra grip for each finger from the index to the little one, as in a relaxed hand.
const GRIP_PER_FINGER: f32 = 0.05;

/// Angles in degrees, from an arm that hangs at the side with its palm to the thigh.
#[derive(Clone, Copy)]
pub struct Arm {
    /// Upward rotation of the collarbone.
    pub shrug: f32,
    /// Forward swing of the upper arm.
    pub swing: f32,
    /// Rotation of the upper arm away from the body.
    pub spread: f32,
    /// Twist about the upper arm, which brings a raised forearm across the body.
    pub inward: f32,
    pub elbow: f32,
    /// Bend of the wrist toward the thumb.
    pub wrist: f32,
    /// From 0 for a flat hand to 1 for a fist.
    pub grip: f32,
}

impl Arm {
    pub fn apply(&self, side: Side, pose: &mut Pose) {
        let collarbone = yaw(-self.swing * COLLARBONE_SWING) * roll(self.shrug);
        let hanging = pitch(-self.swing) * roll(self.spread - 90.0) * pitch(self.inward);
        pose.bend(side, SHOULDER, collarbone);
        pose.bend(side, ARM, collarbone.transpose() * hanging);
        pose.bend(side, FOREARM, yaw(-self.elbow));
        pose.bend(side, HAND, yaw(-self.wrist) * roll(-4.0));
        self.close_hand(side, pose);
    }

    fn close_hand(&self, side: Side, pose: &mut Pose) {
        let mut grip = self.grip;
        for knuckle in FINGERS {
            for (step, fist) in FIST.into_iter().enumerate() {
                pose.bend(side, knuckle.along(step), roll(-fist * grip));
            }
            grip += GRIP_PER_FINGER;
        }
        // The thumb swings under the palm, and then curls across it.
        pose.bend(side, THUMB, pitch(15.0 + 35.0 * self.grip) * yaw(12.0));
        pose.bend(side, THUMB.along(1), yaw(30.0 * self.grip));
        pose.bend(side, THUMB.along(2), yaw(45.0 * self.grip));
    }
}
