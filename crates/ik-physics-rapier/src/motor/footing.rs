//! Finds what the capsule stands on. The controller counts a cliff as ground, which would let a
//! body jump up it.

use ik_core::glam::Vec3;
use ik_core::{Cast, Hit};
use rapier3d::prelude::ColliderHandle;

use super::body::Body;

/// How far above and below a new body the ground is looked for, in metres.
const SEARCH_RANGE: f32 = 1000.0;
/// A smaller drop, in metres, is rounding error. Ignoring it keeps a body at rest exactly still.
const MIN_DROP: f32 = 2e-5;
/// The gap under the capsule grows with the slope, up to the slope whose normal has this Y.
const MIN_HOVER_NORMAL_Y: f32 = 0.5;

pub(super) struct Footing {
    pub collider: ColliderHandle,
    /// How far the body must move down to stand on the collider, in metres.
    pub drop: f32,
    /// The contact after that move.
    pub contact: Hit,
}

impl Body<'_> {
    /// The walkable ground within `reach` metres below the body.
    pub fn footing(&self, reach: f32) -> Option<Footing> {
        let radius = self.mover.radius;
        let hover = self.hover();
        let centre = self.position + Vec3::Y * (radius + hover);
        let within_reach = |collider, contact, drop: f32| {
            let drop = if drop.abs() < MIN_DROP { 0.0 } else { drop };
            (drop <= reach).then_some(Footing { collider, drop, contact })
        };
        let contact = (self.cast)(Cast::sphere(centre, Vec3::NEG_Y, reach + 2.0 * hover, radius));
        let drop_to = |hit: &Hit| hit.distance - hover / hit.normal.y.max(MIN_HOVER_NORMAL_Y);
        if let Some((collider, hit)) = contact.filter(|(_, hit)| self.is_supporting(hit)) {
            return within_reach(collider, hit, drop_to(&hit));
        }
        // At the foot of a cliff the capsule touches the cliff first, but still stands on the
        // floor.
        let length = radius + 2.0 * hover + reach;
        let (collider, floor) = (self.cast)(Cast::ray(centre, Vec3::NEG_Y, length))?;
        let drop = floor.distance - (radius + hover) / floor.normal.y;
        let free = contact.map_or(drop, |(_, cliff)| drop.min(drop_to(&cliff).max(0.0)));
        let stands = self.is_walkable(floor.normal) && drop - free <= hover;
        within_reach(collider, floor, free).filter(|_| stands)
    }

    /// Lifts a new body out of the ground, so that a host need not know the terrain's height.
    pub fn place_on_ground(&mut self) -> Option<Footing> {
        let down_from = |height: f32| {
            let ray = Cast::ray(self.position.with_y(height), Vec3::NEG_Y, SEARCH_RANGE);
            (self.cast)(ray).map(|(_, hit)| hit.point.y)
        };
        let start = self.position.y;
        let step = self.mover.step_height;
        let floor = down_from(start + self.mover.full_height())
            .or_else(|| down_from(start + SEARCH_RANGE))
            .filter(|&floor| floor >= start - step)?;
        // Enough for the capsule's side to clear a slope.
        let clearance = self.max_drop(self.mover.radius) / 2.0;
        self.position.y = floor + clearance;
        let footing = self.footing(clearance + self.hover());
        if footing.is_none() {
            self.position.y = start.max(floor);
        }
        footing
    }

    /// Whether a contact can be stood on: it is walkable, or the edge of a step with a walkable
    /// top.
    fn is_supporting(&self, contact: &Hit) -> bool {
        let radius = self.mover.radius;
        let hover = self.hover();
        self.is_walkable(contact.normal) || {
            let past_edge = contact.point - contact.normal.with_y(0.0).normalize_or_zero() * hover;
            let top =
                (self.cast)(Cast::ray(past_edge + Vec3::Y * radius, Vec3::NEG_Y, 1.5 * radius));
            radius * (1.0 - contact.normal.y) <= self.mover.step_height + hover
                && top.is_some_and(|(_, top)| {
                    // The height test rejects the floor beside a leaning wall, which the ray would
                    // start inside.
                    self.is_walkable(top.normal) && top.point.y >= contact.point.y - hover
                })
        }
    }
}
