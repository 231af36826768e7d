//! Convex shapes: a cast that starts inside one never meets it.

use ik_core::Hit;
use rapier3d::parry::shape::Shape;

use crate::sweep::{Sweep, TOUCH};

/// A face takes one step and a curve a few. Even a graze quarters its gap with each.
const MAX_STEPS: usize = 32;

pub(super) fn cast(shape: &dyn Shape, sweep: &Sweep) -> Option<Hit> {
    if sweep.is_ray() { cast_ray(shape, sweep) } else { cast_sphere(shape, sweep) }
}

fn cast_ray(shape: &dyn Shape, sweep: &Sweep) -> Option<Hit> {
    let enter_from = |start: f32| {
        let ray = sweep.section(start, sweep.length);
        let entry = shape.cast_local_ray_and_get_normal(&ray.ray(), ray.length, true)?;
        Some((entry.time_of_impact, entry.normal))
    };
    match enter_from(0.0)? {
        // Rapier says 0 both inside the shape and on it. A step back tells them apart.
        (0.0, _) => {
            let (distance, normal) = enter_from(-TOUCH)?;
            (distance > 0.0).then(|| sweep.hit(0.0, normal))
        }
        (distance, normal) => Some(sweep.hit(distance, normal)),
    }
}

/// Newton's method on the gap, which is convex along the sweep, so no step overshoots.
///
/// Rapier's shape cast allocates when it starts in contact, and gives rough normals on large faces.
fn cast_sphere(shape: &dyn Shape, sweep: &Sweep) -> Option<Hit> {
    let mut distance = 0.0;
    for _ in 0..MAX_STEPS {
        let centre = sweep.at(distance);
        let closest = shape.project_local_point(centre, true).point;
        let normal = (centre - closest).try_normalize()?;
        let gap = centre.distance(closest) - sweep.radius;
        let closing_rate = -normal.dot(sweep.direction);
        let starts_inside = distance == 0.0 && gap < -TOUCH;
        if starts_inside || closing_rate <= 0.0 {
            return None;
        }
        distance += gap.max(0.0) / closing_rate;
        if distance > sweep.length {
            return None;
        }
        if gap < TOUCH {
            return Some(sweep.hit(distance, normal));
        }
    }
    None
}
