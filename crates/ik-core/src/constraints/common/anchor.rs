//! A point on the ground that moves with the body under it.

use crate::constraint::{FootEvent, FootEventKind, ScalarView};
use crate::math::{Rigid, Vec3};
use crate::query::{BodyId, Hit};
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
    pub fn new(point: Vec3, normal: Vec3, body: Option<BodyId>, view: &ScalarView) -> Self {
        let attachment = body.and_then(|body| view.place_of(body)).map(|transform| {
            let to_body = transform.rotation.inverse();
            (transform, [to_body * (point - transform.position), to_body * normal])
        });
        Self { point, normal, body, attachment }
    }

    pub fn from_hit(hit: &Hit, view: &ScalarView) -> Self {
        Self::new(hit.point.into(), hit.normal.into(), hit.body, view)
    }

    /// Moves with the body to its current transform. If the body is gone, the anchor stays where it
    /// is.
    pub fn follow_body(&mut self, view: &ScalarView) {
        if let Some((last_transform, [point, normal])) = &mut self.attachment
            && let Some(transform) = self.body.and_then(|body| view.place_of(body))
            && transform != *last_transform
        {
            (self.point, self.normal) =
                (transform.position + transform.rotation * *point, transform.rotation * *normal);
            *last_transform = transform;
        }
    }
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
