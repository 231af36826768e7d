//! Axis-aligned bounding boxes.

use glam::{Affine3A, BVec3, Vec3};

#[derive(Clone, Copy, Debug)]
pub(super) struct Bounds {
    pub min: Vec3,
    pub max: Vec3,
}

impl Bounds {
    pub const EMPTY: Self = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };

    pub fn around(points: impl IntoIterator<Item = Vec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, Self::with)
    }

    /// Grows the box to include a point. A point that is not finite is ignored.
    pub fn with(self, point: Vec3) -> Self {
        if point.is_finite() {
            Self { min: self.min.min(point), max: self.max.max(point) }
        } else {
            self
        }
    }

    pub fn is_empty(&self) -> bool {
        self.min.x > self.max.x
    }

    pub fn center(&self) -> Vec3 {
        if self.is_empty() { Vec3::ZERO } else { self.min.midpoint(self.max) }
    }

    pub fn size(&self) -> Vec3 {
        (self.max - self.min).max(Vec3::ZERO)
    }

    pub fn radius(&self) -> f32 {
        self.size().length() / 2.0
    }

    /// The transformed corners. Bits 0, 1 and 2 of a corner's index select its X, Y and Z.
    pub fn corners(&self, transform: &Affine3A) -> [Vec3; 8] {
        std::array::from_fn(|index| {
            let is_high = BVec3::new(index & 1 != 0, index & 2 != 0, index & 4 != 0);
            transform.transform_point3(Vec3::select(is_high, self.max, self.min))
        })
    }
}
