//! The output that only a weapon rig has.

use super::{Character, ConstraintId};
use crate::constraints::WeaponRig;
use crate::constraints::weapon::WeaponPose;

impl Character {
    /// Where a `WeaponRig`'s camera and weapon are, if it ran in the last frame.
    pub fn weapon_pose(&self, constraint: ConstraintId) -> Option<WeaponPose> {
        let result = self.result(constraint.0);
        Some(result.state::<WeaponRig>()?.pose(result.pose()))
    }
}
