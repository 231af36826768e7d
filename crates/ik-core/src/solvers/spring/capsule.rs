//! The shape of a spring collider.

use crate::math::{Affine, Lane, Vec3, lanewise};

lanewise! {
    /// A capsule, or a sphere if its ends coincide.
    pub(crate) struct Capsule<F> {
        pub head: Vec3<F>,
        pub tail: Vec3<F>,
        pub radius: F,
    }
}

impl<F: Lane> Capsule<F> {
    /// Transforms it out of the settings' space, which has the entity's axes without their scale.
    #[inline(always)]
    pub fn transformed(self, entity: &Affine<F>, length_scale: F) -> Self {
        let unscaled = Affine { axes: entity.axes.unscaled(), position: entity.position };
        Self {
            head: unscaled.transform_point(self.head * length_scale),
            tail: unscaled.transform_point(self.tail * length_scale),
            radius: (self.radius * length_scale).non_negative(),
        }
    }

    #[inline(always)]
    pub fn lerp(self, to: Self, fraction: F) -> Self {
        Self {
            head: self.head.lerp(to.head, fraction),
            tail: self.tail.lerp(to.tail, fraction),
            radius: to.radius,
        }
    }
}
