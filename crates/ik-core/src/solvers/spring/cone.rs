//! The directions that an obstacle blocks for a bone. Turning the bone onto the rim of that cone
//! keeps its length, and makes it just touch.

use crate::math::{Lane, Vec3, lanewise, select};

/// A bone at one instant.
#[derive(Clone, Copy)]
pub(super) struct Bone<F> {
    pub start: Vec3<F>,
    /// A unit vector, unless the bone has no length.
    pub direction: Vec3<F>,
    pub length: F,
    pub radius: F,
}

impl<F: Lane> Bone<F> {
    #[inline(always)]
    pub fn vector(&self) -> Vec3<F> {
        self.direction * self.length
    }

    #[inline(always)]
    pub fn end(&self) -> Vec3<F> {
        self.start + self.vector()
    }
}

/// The lanes in which a bone is in an obstacle.
#[derive(Clone, Copy)]
pub(super) struct Contact<F: Lane> {
    pub cone: BlockedCone<F>,
    pub is_inside: F::Mask,
    /// Whether the cone's rim is sure to be clear of that obstacle.
    pub is_exact: F::Mask,
}

lanewise! {
    /// The directions that a collider blocks: those whose dot product with `axis` exceeds `cos`.
    pub(super) struct BlockedCone<F> {
        pub axis: Vec3<F>,
        pub cos: F,
    }
}

impl<F: Lane> BlockedCone<F> {
    #[inline(always)]
    pub fn none(lanes: F) -> Self {
        Self { axis: Vec3::splat(lanes, glam::Vec3::ZERO), cos: lanes.splat(1.0) }
    }

    /// The directions that put a bone's end inside a sphere.
    #[inline(always)]
    pub fn of_sphere(bone: &Bone<F>, center: Vec3<F>, radius: F) -> Self {
        let (inward, length) = (center - bone.start, bone.length);
        let distance = inward.length();
        let cos = (length * length + distance * distance - radius * radius)
            / (length * distance * 2.0 + f32::MIN_POSITIVE);
        Self { axis: inward.normalize_or(-bone.direction), cos: cos.clamp_to(-1.0, 1.0) }
    }

    /// The directions that put a bone's end behind a plane that is `room` behind its start.
    #[inline(always)]
    pub fn of_plane(bone: &Bone<F>, normal: Vec3<F>, room: F) -> Self {
        Self { axis: -normal, cos: (room * bone.length.reciprocal()).clamp_to(-1.0, 1.0) }
    }

    /// The nearest direction on the rim. If that lies in the `other` cone too, returns the nearer
    /// point where the two rims cross: alternating between them would leave a narrow wedge very
    /// slowly.
    #[inline(always)]
    pub fn push_out(&self, direction: Vec3<F>, other: &Self) -> Vec3<F> {
        let aside = self.axis.perpendicular_near(direction);
        let on_rim = self.axis * self.cos + aside * (-(self.cos * self.cos) + 1.0).sqrt();
        let is_wedged = other.cos.less_than(other.axis.dot(on_rim));
        if !F::any(is_wedged) {
            return on_rim;
        }
        let normal = self.axis.cross(other.axis);
        let overlap = self.axis.dot(other.axis);
        let self_weight = (self.cos - other.cos * overlap) / normal.length_squared();
        let other_weight = (other.cos - self.cos * overlap) / normal.length_squared();
        let between = self.axis * self_weight + other.axis * other_weight;
        let height = ((-between.length_squared() + 1.0) / normal.length_squared()).sqrt();
        let crossing = between + normal * (height * normal.dot(direction).sign());
        // Axes within 2° of each other belong to one capsule, hit again a little further along.
        select::<F, _>(
            is_wedged & normal.length_squared().over(1e-3) & height.finite_mask(),
            crossing,
            on_rim,
        )
    }
}
