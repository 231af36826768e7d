//! The shape of a spring collider.

use crate::math::{Affine, Lane, Vec3, lanewise};

lanewise! {
    /// A sphere is one whose ends are the same.
    pub(crate) struct Capsule<F> {
        pub head: Vec3<F>,
        pub tail: Vec3<F>,
        pub radius: F,
    }
}

impl<F: Lane> Capsule<F> {
    /// From the settings' space, which has the entity's axes without their scale.
    #[inline(always)]
    pub fn placed(self, on: &Affine<F>, length_scale: F) -> Self {
        let frame = Affine { axes: on.axes.unscaled(), position: on.position };
        Self {
            head: frame.transform_point(self.head * length_scale),
            tail: frame.transform_point(self.tail * length_scale),
            radius: (self.radius * length_scale).non_negative(),
        }
    }

    #[inline(always)]
    pub fn lerp(self, to: Self, share: F) -> Self {
        Self {
            head: self.head.lerp(to.head, share),
            tail: self.tail.lerp(to.tail, share),
            radius: to.radius,
        }
    }
}
