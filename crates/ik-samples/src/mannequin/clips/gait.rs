//! What walking and running share: each side repeats the other, half a cycle later.

use super::arm::Arm;
use super::pose::{Pose, Trunk};
use super::stride::Stride;
use crate::mannequin::skeleton::Side;

/// A cycle of two steps, which starts as the left foot lands.
pub struct Gait {
    pub trunk: fn(f32) -> Trunk,
    pub left_arm: fn(f32) -> Arm,
    pub left_foot: Stride,
}

impl Gait {
    pub fn pose(&self, phase: f32) -> Pose {
        let left_hip = |phase| Pose::new((self.trunk)(phase)).hip(Side::Left);
        Pose::with_limbs((self.trunk)(phase), |side, _| {
            let phase = if side == Side::Left { phase } else { (phase + 0.5) % 1.0 };
            (self.left_foot.leg(phase, left_hip), (self.left_arm)(phase))
        })
    }
}
