//! The reflection in a negative scale, and what it does to rotations.

use super::{Quat, Vec3};

/// A flip of some coordinate axes, as the signs of a scale give it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Mirror(pub Vec3);

impl Mirror {
    pub fn of_scale(scale: Vec3) -> Self {
        Self(Vec3::new(scale.x.signum(), scale.y.signum(), scale.z.signum()))
    }

    /// A rotation as it is seen in this mirror.
    pub fn apply(self, rotation: Quat) -> Quat {
        Quat { v: rotation.v.mul_elements(self.axis_signs()), w: rotation.w }
    }

    /// For each axis, whether a rotation about it keeps its sense.
    pub fn axis_signs(self) -> Vec3 {
        let Vec3 { x, y, z } = self.0;
        Vec3::new(y * z, z * x, x * y)
    }
}
