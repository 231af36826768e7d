//! Axis-aligned bounding boxes.

use glam::{Affine3A, BVec3, Vec3};

/// An axis-aligned box.
#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    pub(crate) min: Vec3,
    pub(crate) max: Vec3,
}

impl Bounds {
    pub(crate) const EMPTY: Self = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };

    pub(crate) fn around(points: impl IntoIterator<Item = Vec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, Self::with)
    }

    /// Grows the box to include a point. A point that is not finite is ignored.
    pub(crate) fn with(self, point: Vec3) -> Self {
        if point.is_finite() {
            Self { min: self.min.min(point), max: self.max.max(point) }
        } else {
            self
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.min.x > self.max.x
    }

    /// Its centre, or the origin if it is empty.
    pub fn center(&self) -> Vec3 {
        if self.is_empty() { Vec3::ZERO } else { self.min.midpoint(self.max) }
    }

    /// Its sides.
    pub fn size(&self) -> Vec3 {
        (self.max - self.min).max(Vec3::ZERO)
    }

    /// Half its diagonal.
    pub fn radius(&self) -> f32 {
        self.size().length() / 2.0
    }

    /// Where a ray enters the box, in lengths of `direction`: 0 if it starts inside.
    pub(crate) fn hit(&self, origin: Vec3, direction: Vec3) -> Option<f32> {
        let [low, high] = [self.min, self.max].map(|corner| (corner - origin) / direction);
        let entry = low.min(high).max_element().max(0.0);
        (!self.is_empty() && entry <= low.max(high).min_element()).then_some(entry)
    }

    /// The transformed corners. Bits 0, 1 and 2 of a corner's index select its X, Y and Z.
    pub(crate) fn corners(&self, transform: &Affine3A) -> [Vec3; 8] {
        std::array::from_fn(|index| {
            let is_high = BVec3::new(index & 1 != 0, index & 2 != 0, index & 4 != 0);
            transform.transform_point3(Vec3::select(is_high, self.max, self.min))
        })
    }
}
