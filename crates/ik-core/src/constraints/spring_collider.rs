//! Spheres and capsules that spring joints stay out of.

use crate::constraint::{
    Bind, BindContext, Field, GizmoContext, JointAccess, Link, Order, SetupError, Stage,
};
use crate::math::Affine;
use crate::query::Gizmo;
use crate::reflect::serde_settings;
use crate::solvers::Capsule;

serde_settings! {
    /// Keeps the spring joints of the same character out of a sphere or a capsule.
    pub struct SpringCollider {
        /// In metres.
        radius: f32 = 0.1,
        /// The centre, in metres along the entity's axes.
        offset: glam::Vec3 = glam::Vec3::ZERO,
        /// Makes it a capsule from `offset` to here.
        tail: Option<glam::Vec3> as impl Into<Option<glam::Vec3>> = None,
        /// Scales the distance that joints are kept at: from 0, at which they pass through, to 1.
        weight: f32 = 1.0,
    }
}

/// A collider has no solver of its own: each spring chain reads it.
impl Bind for SpringCollider {
    /// The joint.
    type Layout = usize;

    const USES_GROUND: bool = false;

    fn order(&self) -> Order {
        Order::during(Stage::Springs)
    }

    fn links(&self) -> impl Iterator<Item = (Field, Link<'_>)> {
        std::iter::empty()
    }

    fn layout(&self, context: &BindContext) -> Result<(usize, JointAccess), SetupError> {
        Ok((context.joint, JointAccess::default()))
    }

    fn draw(&self, &joint: &usize, gizmos: &mut GizmoContext) {
        let Capsule { head, tail, radius } = self
            .capsule()
            .transformed(&Affine::from(&gizmos.transform(joint)), gizmos.length_scale());
        if self.weight > 0.0 {
            let radius = radius * self.weight.min(1.0);
            gizmos.draw.capsule(Gizmo::Collider, head.into(), tail.into(), radius);
        }
    }
}

impl SpringCollider {
    #[inline(always)]
    pub(super) fn capsule(&self) -> Capsule<f32> {
        Capsule {
            head: self.offset.into(),
            tail: self.tail.unwrap_or(self.offset).into(),
            radius: self.radius,
        }
    }
}
