//! Convex shapes: a cast that starts inside one never meets it.
//!
//! Rapier casts on most of them by GJK, which on a shape tens of metres wide misses now and then,
//! reports hits from within, and allocates when it starts in contact. So only its formulas are used.

use ik_core::{Hit, glam::Vec3};
use rapier3d::parry::shape::{RoundShape, Shape, TypedShape};

use super::hull;
use crate::sweep::{Sweep, TOUCH};

/// A cast that starts less than this many metres into a shape still meets it, at distance 0.
const STEP_BACK: f32 = 4.0 * TOUCH;

/// A face takes one step and a curve a few. Even a graze quarters its gap with each.
const MAX_STEPS: usize = 32;

pub(super) fn cast(shape: &dyn Shape, sweep: &Sweep) -> Option<Hit> {
    let enter = |sweep: &Sweep| match shape.as_typed_shape() {
        _ if !sweep.is_ray() => close_in(shape, sweep),
        TypedShape::Cylinder(_) | TypedShape::Cone(_) => close_in(shape, sweep),
        TypedShape::ConvexPolyhedron(shape) => hull::cast_ray(shape.points(), sweep),
        _ => {
            let entry = shape.cast_local_ray_and_get_normal(&sweep.ray(), sweep.length, true)?;
            Some(sweep.hit(entry.time_of_impact, entry.normal))
        }
    };
    let hit = enter(sweep)?;
    if hit.distance > 0.0 {
        return Some(hit);
    }
    // It starts either inside the shape or on it. A step back tells which.
    let hit = enter(&sweep.section(-STEP_BACK, sweep.length))?;
    (hit.distance > 0.0).then(|| sweep.hit((hit.distance - STEP_BACK).max(0.0), hit.normal))
}

/// A rounded shape is met where a sphere that much wider meets its core.
pub(super) fn cast_rounded(shape: &RoundShape<impl Shape>, sweep: &Sweep) -> Option<Hit> {
    cast(&shape.inner_shape, &Sweep { radius: sweep.radius + shape.border_radius, ..*sweep })
}

/// Distance 0 if it starts in contact.
///
/// Newton's method on the gap, which is convex along the sweep, so that no step overshoots.
fn close_in(shape: &dyn Shape, sweep: &Sweep) -> Option<Hit> {
    let (mut distance, mut normal) = (0.0, Vec3::ZERO);
    for _ in 0..MAX_STEPS {
        let centre = sweep.at(distance);
        let offset = centre - shape.project_local_point(centre, true).point;
        let clearance = offset.length();
        // A ray ends up too near the surface to tell its direction, and keeps the last one.
        if clearance > TOUCH {
            normal = offset / clearance;
        }
        let gap = clearance - sweep.radius;
        let closing_rate = -normal.dot(sweep.direction);
        if distance == 0.0 && gap <= TOUCH {
            return Some(sweep.hit(0.0, normal));
        }
        distance += gap.max(0.0) / closing_rate;
        if closing_rate <= 0.0 || distance > sweep.length {
            return None;
        }
        if gap <= TOUCH {
            return Some(sweep.hit(distance, normal));
        }
    }
    None
}
