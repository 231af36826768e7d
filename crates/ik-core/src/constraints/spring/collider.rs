//! Spheres and capsules that spring joints stay out of.

use glam::{Affine3A, Vec3};

use crate::constraints::{Bind, Footprint, Moment, SetupError, Site, Stage};
use crate::math::{Frame, Lane, V3, lanewise};
use crate::settings::settings;
use crate::{DebugDraw, Gizmo};

settings! {
    /// Keeps the spring joints of the same character out of a sphere or a capsule.
    pub struct SpringCollider {
        /// In metres.
        radius: f32 = 0.1,
        /// The centre, in metres along the entity's axes.
        offset: Vec3 = Vec3::ZERO,
        /// Makes it a capsule from `offset` to here.
        tail: Option<Vec3> as impl Into<Option<Vec3>> = None,
        /// From 0, at which joints pass through it, to 1. It scales the distance that they are kept at.
        weight: f32 = 1.0,
    }
}

/// It moves nothing, and so never runs: each chain reads it.
impl Bind for SpringCollider {
    type Layout = ();

    fn moment(&self) -> Moment {
        Moment::during(Stage::Springs)
    }

    fn layout(&self, _: &Site) -> Result<((), Footprint), SetupError> {
        Ok(((), Footprint::default()))
    }
}

impl SpringCollider {
    pub(crate) fn draw_at(&self, place: Affine3A, length_scale: f32, draw: &mut dyn DebugDraw) {
        let Capsule { head, tail, radius } =
            self.capsule().placed(&Frame::from(&place), length_scale);
        if self.weight > 0.0 {
            draw.capsule(Gizmo::Collider, head.into(), tail.into(), radius * self.weight.min(1.0));
        }
    }

    #[inline(always)]
    pub(super) fn capsule(&self) -> Capsule<f32> {
        Capsule {
            head: self.offset.into(),
            tail: self.tail.unwrap_or(self.offset).into(),
            radius: self.radius,
        }
    }
}

lanewise! {
    /// A sphere is one whose ends are the same.
    pub(super) struct Capsule<F> {
        pub head: V3<F>,
        pub tail: V3<F>,
        pub radius: F,
    }
}

impl<F: Lane> Capsule<F> {
    /// From the settings' space, which has the entity's axes without their scale.
    #[inline(always)]
    pub fn placed(self, on: &Frame<F>, length_scale: F) -> Self {
        let frame = Frame { axes: on.axes.unscaled(), position: on.position };
        Self {
            head: frame.point(self.head * length_scale),
            tail: frame.point(self.tail * length_scale),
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
