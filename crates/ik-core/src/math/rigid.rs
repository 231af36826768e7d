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
    pub fn from_affine(frame: Affine) -> Self {
        // An object hidden by a scale of zero has a position, but no defined rotation.
        let is_hidden = frame.axes.y.cross(frame.axes.z).is_zero();
        Self {
            position: frame.position,
            rotation: if is_hidden { Quat::IDENTITY } else { frame.axes.rotation() },
        }
    }

    /// Applies `offset`, which is given in this transform's space.
    pub fn then(self, offset: Self) -> Self {
        Self {
            position: self.position + self.rotation * offset.position,
            rotation: self.rotation * offset.rotation,
        }
    }

    /// `other` in this transform's space, so that `self.then(result)` is `other`.
    pub fn offset_to(self, other: Self) -> Self {
        let back = self.rotation.inverse();
        Self { position: back * (other.position - self.position), rotation: back * other.rotation }
    }

    pub fn at(position: Vec3) -> Self {
        Self { position, rotation: Quat::IDENTITY }
    }

    pub fn inverse(self) -> Self {
        self.offset_to(Self::default())
    }

    pub fn transform_point(self, inner: Vec3) -> Vec3 {
        self.position + self.rotation * inner
    }

    /// Interpolates toward `goal` by `weight`.
    pub fn toward(self, goal: Self, share: f32) -> Self {
        Self {
            position: self.position.lerp(goal.position, share),
            rotation: self.rotation.blend(goal.rotation, share),
        }
    }
}

impl From<Transform> for Rigid {
    fn from(place: Transform) -> Self {
        Self { position: place.translation.into(), rotation: Quat::from(place.rotation).sanitize() }
    }
}

impl From<Rigid> for Transform {
    fn from(place: Rigid) -> Self {
        Self::at(place.position.into()).with_rotation(place.rotation.into())
    }
}
