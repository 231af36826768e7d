//! A place on the ground that moves with it.

use crate::math::{Point, Rigid};
use crate::pipeline::View;
use crate::record::record;
use crate::{BodyId, Hit};

/// A point and a direction in world space, fixed in the space of the body that they are on.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Anchor {
    pub point: Point,
    pub normal: Point,
    pub body: Option<BodyId>,
    /// Where the body was when they were last brought up to date, and the two in its own space.
    /// Carrying them by each frame's motion instead would let rounding add up to a slide.
    seat: Option<(Rigid, [Point; 2])>,
}

record!(Anchor { point, normal, body, seat });

impl Anchor {
    pub fn new(point: Point, normal: Point, body: Option<BodyId>, view: &View) -> Self {
        let seat = body.and_then(|body| view.place_of(body)).map(|place| {
            let back = place.rotation.inverse();
            (place, [back * (point - place.position), back * normal])
        });
        Self { point, normal, body, seat }
    }

    pub fn at(hit: &Hit, view: &View) -> Self {
        Self::new(hit.point.into(), hit.normal.into(), hit.body, view)
    }

    /// Catches up with the body. On one that is gone, it stays where it is.
    pub fn ride(&mut self, view: &View) {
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
