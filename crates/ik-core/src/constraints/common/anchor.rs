//! A point on the ground that moves with the body under it.

use crate::constraint::{FootEvent, FootEventKind};
use crate::math::{Rigid, Vec3};
use crate::query::{BodyId, Ground, Hit};
use crate::reflect::record;

/// A point and a direction in world space, fixed in the space of the body that they are on.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Anchor {
    pub point: Vec3,
    pub normal: Vec3,
    pub body: Option<BodyId>,
    /// The body's transform at the last update, and the point and normal in the body's space.
    /// Applying each frame's motion instead would let rounding add up to a slide.
    attachment: Option<(Rigid, [Vec3; 2])>,
}

record!(Anchor { point, normal, body, attachment });

impl Anchor {
    #[inline]
    pub fn new(point: Vec3, normal: Vec3, body: Option<BodyId>, ground: &dyn Ground) -> Self {
        let attachment = body.and_then(|body| place_of(ground, body)).map(|transform| {
            let to_body = transform.rotation.inverse();
            (transform, [to_body * (point - transform.position), to_body * normal])
        });
        Self { point, normal, body, attachment }
    }

    pub fn from_hit(hit: &Hit, ground: &dyn Ground) -> Self {
        Self::new(hit.point.into(), hit.normal.into(), hit.body, ground)
    }

    /// Where its body was at the last update.
    pub fn body_pose(&self) -> Option<Rigid> {
        self.attachment.map(|(pose, _)| pose)
    }

    /// Moves with the body to its current transform. If the body is gone, the anchor stays where it
    /// is.
    #[inline]
    pub fn follow_body(&mut self, ground: &dyn Ground) {
        if let Some((last_transform, [point, normal])) = &mut self.attachment
            && let Some(transform) = self.body.and_then(|body| place_of(ground, body))
            && transform != *last_transform
        {
            (self.point, self.normal) =
                (transform.position + transform.rotation * *point, transform.rotation * *normal);
            *last_transform = transform;
        }
    }
}

/// The world transform of a ground body, if it is known and finite.
pub(crate) fn place_of(ground: &dyn Ground, body: BodyId) -> Option<Rigid> {
    ground.place_of(body).map(Rigid::from).filter(|transform| transform.is_finite())
}

impl FootEventKind {
    pub(crate) fn of(self, leg: usize, on: &Anchor) -> FootEvent {
        FootEvent {
            kind: self,
            leg,
            position: on.point.into(),
            normal: on.normal.into(),
            body: on.body,
        }
    }
}
