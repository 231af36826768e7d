//! A place on the ground that moves with it.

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
    /// Where the body was when they were last brought up to date, and the two in its own space.
    /// Carrying them by each frame's motion instead would let rounding add up to a slide.
    seat: Option<(Rigid, [Vec3; 2])>,
}

record!(Anchor { point, normal, body, seat });

impl Anchor {
    pub fn new(point: Vec3, normal: Vec3, body: Option<BodyId>, view: &ScalarView) -> Self {
        let seat = body.and_then(|body| view.place_of(body)).map(|place| {
            let back = place.rotation.inverse();
            (place, [back * (point - place.position), back * normal])
        });
        Self { point, normal, body, seat }
    }

    pub fn at(hit: &Hit, view: &ScalarView) -> Self {
        Self::new(hit.point.into(), hit.normal.into(), hit.body, view)
    }

    /// Catches up with the body. On one that is gone, it stays where it is.
    pub fn ride(&mut self, view: &ScalarView) {
        if let Some((was, [point, normal])) = &mut self.seat
            && let Some(place) = self.body.and_then(|body| view.place_of(body))
            && place != *was
        {
            (self.point, self.normal) =
                (place.position + place.rotation * *point, place.rotation * *normal);
            *was = place;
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
