//! Rigid transforms for scalar code.

use super::{Affine, Quat, Transform, Vec3};

/// A rotation and a translation, with no scale.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Rigid {
    pub position: Vec3,
    pub rotation: Quat,
}

impl Default for Rigid {
    fn default() -> Self {
        Self { position: Vec3::default(), rotation: Quat::IDENTITY }
    }
}

impl Rigid {
    pub fn from_affine(affine: Affine) -> Self {
        Self {
            position: affine.position,
            rotation: if affine.axes.has_rotation() {
                affine.axes.rotation()
            } else {
                Quat::IDENTITY
            },
        }
    }

    /// Applies `offset`, which is given in this transform's space.
    #[inline]
    pub fn then(self, offset: Self) -> Self {
        Self {
            position: self.position + self.rotation * offset.position,
            rotation: self.rotation * offset.rotation,
        }
    }

    /// `other` in this transform's space, so that `self.then(result)` is `other`.
    pub fn offset_to(self, other: Self) -> Self {
        let inverse = self.rotation.inverse();
        Self {
            position: inverse * (other.position - self.position),
            rotation: inverse * other.rotation,
        }
    }

    pub fn at(position: Vec3) -> Self {
        Self { position, rotation: Quat::IDENTITY }
    }

    /// Whether its numbers and their squares are finite, so that a huge number fails too.
    pub fn is_finite(self) -> bool {
        (self.position.length_squared() + self.rotation.dot(self.rotation)).is_finite()
    }

    pub fn inverse(self) -> Self {
        self.offset_to(Self::default())
    }

    pub fn transform_point(self, inner: Vec3) -> Vec3 {
        self.position + self.rotation * inner
    }

    /// Interpolates toward `goal` by `weight`.
    pub fn lerp(self, goal: Self, weight: f32) -> Self {
        Self {
            position: self.position.lerp(goal.position, weight),
            rotation: self.rotation.blend(goal.rotation, weight),
        }
    }
}

impl From<Transform> for Rigid {
    fn from(transform: Transform) -> Self {
        Self {
            position: transform.translation.into(),
            rotation: Quat::from(transform.rotation).sanitize(),
        }
    }
}

impl From<Rigid> for Transform {
    fn from(rigid: Rigid) -> Self {
        Self::at(rigid.position.into()).with_rotation(rigid.rotation.into())
    }
}
