//! What walking and running share: each side repeats the other, half a cycle later.

use super::arm::Arm;
use super::pose::{Pose, Trunk};
use super::stride::Stride;
use crate::mannequin::skeleton::{Side, THIGH};

/// A cycle of two steps, which starts as the left heel lands.
pub struct Gait {
    pub trunk: fn(f32) -> Trunk,
    pub left_arm: fn(f32) -> Arm,
    pub left_foot: Stride,
}

impl Gait {
    pub fn pose(&self, phase: f32) -> Pose {
        let left_hip = |phase| Pose::new((self.trunk)(phase)).position(THIGH);
        let mut pose = Pose::new((self.trunk)(phase));
        for (side, phase) in [(Side::Left, phase), (Side::Right, (phase + 0.5) % 1.0)] {
            (self.left_arm)(phase).apply(side, &mut pose);
            self.left_foot.leg(phase, left_hip).apply(side, &mut pose);
        }
        pose
    }
}
