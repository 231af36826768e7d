//! Obstacles that bound a convex space: planes, and capsules that hold joints inside. A bone whose
//! ends are in such a space is in it as a whole, so only its end is tested.

use super::colliders::ColliderInput;
use super::cone::{Blocked, BlockedCone, Bone};
use super::contact::{Solid, skin};
use crate::math::{Lane, Vec3, lanewise, select};

lanewise! {
    /// The points whose dot product with `normal`, a unit vector, is `offset`.
    pub(crate) struct Plane<F> {
        pub normal: Vec3<F>,
        pub offset: F,
    }
}

impl<F: Lane> Plane<F> {
    /// One that nothing touches.
    #[inline(always)]
    pub fn none(lanes: F) -> Self {
        Self { normal: Vec3::splat(lanes, glam::Vec3::Y), offset: lanes.splat(f32::NEG_INFINITY) }
    }

    /// The directions that put the bone's end behind it, if its own does.
    #[inline(always)]
    pub(super) fn blocked_cone(&self, bone: &Bone<F>) -> Blocked<F> {
        let room = bone.start.dot(self.normal) - self.offset - bone.radius;
        let is_behind =
            (room + bone.vector().dot(self.normal)).less_than(-skin(bone.length, bone.length));
        if !F::any(is_behind) {
            return None;
        }
        let cone =
            BlockedCone { axis: -self.normal, cos: (room / bone.length).clamp_to(-1.0, 1.0) };
        Some((cone, is_behind))
    }
}

impl<F: Lane> ColliderInput<F> {
    /// The directions that put the bone's end beyond it, in the lanes where it is a boundary.
    #[inline(always)]
    pub(super) fn blocked_cone(&self, bone: &Bone<F>) -> Blocked<F> {
        let capsule = self.capsule;
        // With less weight a boundary recedes, without limit.
        let recess = ((self.inside + self.plane).reciprocal() - 1.0) * bone.length;

        let radius = (capsule.radius - bone.radius).non_negative() + recess;
        let center = Solid::new(capsule, capsule, self.inside).nearest(bone.end());
        let limit = radius + skin(radius.at_least(bone.length), bone.length);
        let is_outside = self.inside.over(0.0)
            & (limit * limit).less_than((bone.end() - center).length_squared());
        let within = BlockedCone::of_sphere(bone, center, radius);
        let cone = BlockedCone { axis: -within.axis, cos: -within.cos };

        let normal = (capsule.tail - capsule.head).normalize();
        let plane = Plane { normal, offset: capsule.head.dot(normal) - recess };
        let (cone, is_blocked) = match plane.blocked_cone(bone) {
            Some((behind, is_behind)) => {
                let is_behind = is_behind & self.plane.over(0.0);
                (select::<F, _>(is_behind, behind, cone), is_outside | is_behind)
            }
            None => (cone, is_outside),
        };
        F::any(is_blocked).then_some((cone, is_blocked))
    }
}
