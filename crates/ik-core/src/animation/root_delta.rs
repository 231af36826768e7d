//! Amounts of root motion, and how they add up.

use crate::math::{Quat, Transform, Vec3};

/// An amount of root motion in model space: a yaw about +Y in radians, and then a translation.
#[derive(Clone, Copy, Default)]
pub(super) struct RootDelta {
    pub translation: Vec3,
    pub yaw: f32,
}

impl RootDelta {
    /// This motion, followed by `next` from where it ends.
    pub fn then(self, next: Self) -> Self {
        Self {
            translation: self.translation + about_y(self.yaw) * next.translation,
            yaw: self.yaw + next.yaw,
        }
    }

    pub fn inverse(self) -> Self {
        Self { translation: about_y(-self.yaw) * -self.translation, yaw: -self.yaw }
    }

    /// This motion repeated `count` times, or its inverse for a negative count.
    pub fn repeated(self, count: i32) -> Self {
        let mut doubled = if count < 0 { self.inverse() } else { self };
        let mut remaining = count.unsigned_abs();
        let mut sum = Self::default();
        while remaining > 0 {
            if remaining % 2 == 1 {
                sum = sum.then(doubled);
            }
            doubled = doubled.then(doubled);
            remaining /= 2;
        }
        sum
    }

    pub fn blend(self, other: Self, weight: f32) -> Self {
        Self {
            translation: self.translation.lerp(other.translation, weight),
            yaw: self.yaw + (other.yaw - self.yaw) * weight,
        }
    }

    pub fn to_transform(self) -> Transform {
        Transform::at(self.translation.into()).with_rotation(about_y(self.yaw).into())
    }
}

pub(super) fn about_y(angle: f32) -> Quat {
    let (sin, cos) = libm::sincosf(angle * 0.5);
    Quat { v: Vec3::new(0.0, sin, 0.0), w: cos }
}
