//! Casts on convex shapes, by closed formulas or conservative advancement. A cast that starts
//! inside a shape never hits it.
//!
//! Rapier casts on most convex shapes by GJK, which on a shape tens of metres wide sometimes
//! misses, reports hits from within, and allocates when it starts in contact. So only rapier's
//! closed formulas are used.

use ik_core::{Hit, glam::Vec3};
use rapier3d::parry::shape::{RoundShape, Shape, TypedShape};

use super::hull;
use crate::sweep::{CONTACT_TOLERANCE, Sweep};

/// A cast that starts less than this many metres inside a shape still hits it, at distance 0.
const STEP_BACK: f32 = 4.0 * CONTACT_TOLERANCE;

/// A flat face takes one step, and a curved one a few. Even a grazing cast quarters its gap with
/// each step.
const MAX_STEPS: usize = 32;
/// For rapier's queries: a point inside a shape is at distance 0 from it.
const SOLID: bool = true;

pub(super) fn cast(shape: &dyn Shape, sweep: &Sweep) -> Option<Hit> {
    let enter = |sweep: &Sweep| match shape.as_typed_shape() {
        _ if !sweep.is_ray() => advance_to_contact(shape, sweep),
        TypedShape::Cylinder(_) | TypedShape::Cone(_) => advance_to_contact(shape, sweep),
        TypedShape::ConvexPolyhedron(shape) => hull::cast_ray(shape.points(), sweep),
        _ => {
            let entry = shape.cast_local_ray_and_get_normal(&sweep.ray(), sweep.length, SOLID)?;
            Some(sweep.hit(entry.time_of_impact, entry.normal))
        }
    };
    let hit = enter(sweep)?;
    if hit.distance > 0.0 {
        return Some(hit);
    }
    // The cast starts either inside the shape or on it. Casting again from a little further back
    // tells which.
    let hit = enter(&sweep.section(-STEP_BACK, sweep.length))?;
    (hit.distance > 0.0).then(|| sweep.hit((hit.distance - STEP_BACK).max(0.0), hit.normal))
}

/// Casts on a rounded shape, by casting a sphere that is wider by the border radius on its core.
pub(super) fn cast_rounded(shape: &RoundShape<impl Shape>, sweep: &Sweep) -> Option<Hit> {
    cast(&shape.inner_shape, &Sweep { radius: sweep.radius + shape.border_radius, ..*sweep })
}

/// Conservative advancement. The distance is 0 if the sweep starts in contact.
///
/// This is Newton's method on the gap, which is convex along the sweep, so no step overshoots.
fn advance_to_contact(shape: &dyn Shape, sweep: &Sweep) -> Option<Hit> {
    let mut distance = 0.0;
    let mut normal = Vec3::ZERO;
    for _ in 0..MAX_STEPS {
        let centre = sweep.at(distance);
        let offset = centre - shape.project_local_point(centre, SOLID).point;
        let clearance = offset.length();
        // A ray ends up too near the surface to give a normal, so it keeps the previous one.
        if clearance > CONTACT_TOLERANCE {
            normal = offset / clearance;
        }
        let gap = clearance - sweep.radius;
        let closing_rate = -normal.dot(sweep.direction);
        if distance == 0.0 && gap <= CONTACT_TOLERANCE {
            return Some(sweep.hit(0.0, normal));
        }
        distance += gap.max(0.0) / closing_rate;
        if closing_rate <= 0.0 || distance > sweep.length {
            return None;
        }
        if gap <= CONTACT_TOLERANCE {
            return Some(sweep.hit(distance, normal));
        }
    }
    None
}
