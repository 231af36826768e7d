//! Obstacles that bound a convex space: planes, and capsules that hold joints inside. A bone whose
//! ends are in such a space is in it as a whole, so only its end is tested.

use super::colliders::ColliderInput;
use super::cone::{BlockedCone, Bone, Contact};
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
    pub(super) fn contact(&self, bone: &Bone<F>) -> Option<Contact<F>> {
        let room = bone.start.dot(self.normal) - self.offset - bone.radius;
        let is_behind =
            (room + bone.vector().dot(self.normal)).less_than(-skin(bone.length, bone.length));
        if !F::any(is_behind) {
            return None;
        }
        let cone = BlockedCone::of_plane(bone, self.normal, room);
        Some(Contact { cone, is_inside: is_behind, is_exact: is_behind })
    }
}

impl<F: Lane> ColliderInput<F> {
    /// The directions that put the bone's end beyond it, in the lanes where it is a boundary.
    #[inline(always)]
    pub(super) fn contact(&self, bone: &Bone<F>) -> Option<Contact<F>> {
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
        let mut contact = Contact { cone, is_inside: is_outside, is_exact: self.plane.over(0.0) };
        if let Some(behind) = plane.contact(bone) {
            let is_behind = behind.is_inside & self.plane.over(0.0);
            contact.cone = select::<F, _>(is_behind, behind.cone, cone);
            contact.is_inside = is_outside | is_behind;
        }
        F::any(contact.is_inside).then_some(contact)
    }
}
