//! What the capsule stands on. To the controller a cliff is ground too, and could be jumped up.

use ik_core::glam::Vec3;
use ik_core::{Cast, Hit};
use rapier3d::prelude::ColliderHandle;

use super::body::Body;

/// How far above and below a new body the ground is looked for, in metres.
const SEARCH_RANGE: f32 = 1000.0;
/// A smaller drop, in metres, is rounding: a body at rest keeps its bits.
const SETTLED: f32 = 2e-5;

pub(super) struct Footing {
    pub collider: ColliderHandle,
    /// How far the body must go down to stand on it.
    pub drop: f32,
    /// Where it then touches.
    pub touch: Hit,
}

impl Body<'_> {
    /// The walkable ground within `reach` below.
    pub fn footing(&self, reach: f32) -> Option<Footing> {
        let (radius, hover) = (self.mover.radius, self.hover());
        let centre = self.position + Vec3::Y * (radius + hover);
        let within_reach = |collider, touch, drop: f32| {
            let drop = if drop.abs() < SETTLED { 0.0 } else { drop };
            (drop <= reach).then_some(Footing { collider, drop, touch })
        };
        let touch = (self.cast)(Cast::sphere(centre, Vec3::NEG_Y, reach + 2.0 * hover, radius));
        let drop_to = |hit: &Hit| hit.distance - hover / hit.normal.y.max(0.5);
        if let Some((collider, hit)) = touch.filter(|(_, hit)| self.bears(hit)) {
            return within_reach(collider, hit, drop_to(&hit));
        }
        // At the foot of a cliff the capsule touches that first, and still stands on the floor.
        let length = radius + 2.0 * hover + reach;
        let (collider, floor) = (self.cast)(Cast::ray(centre, Vec3::NEG_Y, length))?;
        let drop = floor.distance - (radius + hover) / floor.normal.y;
        let free = touch.map_or(drop, |(_, cliff)| drop.min(drop_to(&cliff).max(0.0)));
        let stands = self.is_walkable(floor.normal) && drop - free <= hover;
        within_reach(collider, floor, free).filter(|_| stands)
    }

    /// Lifts a new body out of the ground, since nobody knows the height of a hill.
    pub fn place(&mut self) -> Option<Footing> {
        let down_from = |height: f32| {
            let ray = Cast::ray(self.position.with_y(height), Vec3::NEG_Y, SEARCH_RANGE);
            (self.cast)(ray).map(|(_, hit)| hit.point.y)
        };
        let (start, step) = (self.position.y, self.mover.step_height);
        let floor = down_from(start + self.mover.full_height())
            .or_else(|| down_from(start + SEARCH_RANGE))
            .filter(|&floor| floor >= start - step)?;
        // Enough for the capsule's side to clear a slope.
        let clearance = self.steepest_drop(self.mover.radius) / 2.0;
        self.position.y = floor + clearance;
        let footing = self.footing(clearance + self.hover());
        if footing.is_none() {
            self.position.y = start.max(floor);
        }
        footing
    }

    /// Whether it touches walkable ground, or the edge of a step that is walkable on top.
    fn bears(&self, touch: &Hit) -> bool {
        let (radius, hover) = (self.mover.radius, self.hover());
        self.is_walkable(touch.normal) || {
            let past_edge = touch.point - touch.normal.with_y(0.0).normalize_or_zero() * hover;
            let top =
                (self.cast)(Cast::ray(past_edge + Vec3::Y * radius, Vec3::NEG_Y, 1.5 * radius));
            radius * (1.0 - touch.normal.y) <= self.mover.step_height + hover
                && top.is_some_and(|(_, top)| {
                    // Not the floor beside a leaning wall, in which the ray would start.
                    self.is_walkable(top.normal) && top.point.y >= touch.point.y - hover
                })
        }
    }
}
