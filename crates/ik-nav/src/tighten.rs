//! Pulls a path taut by shortcutting. The search bends only at nodes, which may be far from what
//! the path bends around.

use crate::mesh::{Location, Mesh};
use crate::raycast::{line_of_sight, raycast};

/// The maximum passes over a path. Each tries every kind of [`Cut`] at every corner.
const MAX_PASSES: usize = 4;
/// What a cut must save, and the precision of its depth. Both are in cells.
const MIN_GAIN: f64 = 0.05;
const PRECISION: f64 = 0.25;
/// A corner that saves less than this many cells is rounding error.
const ROUNDING: f64 = 1e-3;

/// Which of a corner's segments a cut shortens. It replaces any other segment entirely.
#[derive(Clone, Copy, PartialEq)]
enum Cut {
    Outgoing,
    Incoming,
    Both,
}

pub(crate) fn tighten(mesh: &Mesh, corners: Vec<Location>) -> Vec<Location> {
    let mut corners = drop_corners(mesh, corners);
    for _ in 0..MAX_PASSES {
        let mut is_taut = true;
        for cut in [Cut::Outgoing, Cut::Incoming, Cut::Both] {
            let mut kept = Vec::new();
            for next in corners {
                if let [.., previous, corner] = kept[..]
                    && let Some([from, to]) = deepest_cut(mesh, [previous, corner, next], cut)
                {
                    kept.pop();
                    kept.extend((cut != Cut::Outgoing).then_some(from));
                    kept.extend((cut != Cut::Incoming).then_some(to));
                    is_taut = false;
                }
                kept.push(next);
            }
            corners = drop_corners(mesh, kept);
        }
        if is_taut {
            break;
        }
    }
    corners
}

/// Drops each corner whose removal does not make the path cost more.
fn drop_corners(mesh: &Mesh, corners: Vec<Location>) -> Vec<Location> {
    let mut kept: Vec<Location> = Vec::new();
    for next in corners {
        while let [.., previous, corner] = kept[..]
            && cost(mesh, &[previous, next]) < cost(mesh, &[previous, corner, next]) + ROUNDING
        {
            kept.pop();
        }
        kept.push(next);
    }
    kept
}

/// The two points at which a shortcut leaves the path and joins it again, found by bisection.
fn deepest_cut(mesh: &Mesh, bend: [Location; 3], cut: Cut) -> Option<[Location; 2]> {
    let [previous, corner, after] = bend;
    let towards = |end: Location, fraction: f64| {
        let point = corner.point.lerp(end.point, fraction);
        let (patch, _) = raycast(mesh, corner, point)?;
        Some(Location { patch, point })
    };
    let ends = |fraction: f64| {
        let from = if cut == Cut::Outgoing { previous } else { towards(previous, fraction)? };
        Some([from, if cut == Cut::Incoming { after } else { towards(after, fraction)? }])
    };
    let longest = corner.point.distance(previous.point).max(corner.point.distance(after.point));
    let uncut = Some(cost(mesh, &bend)).filter(|cost| cost.is_finite())?;
    let mut fraction = 0.0;
    let mut step = 0.5;
    let mut best_cost = uncut;
    let mut best = None;
    while step * longest > PRECISION {
        if let Some([from, to]) = ends(fraction + step)
            && let cost = cost(mesh, &[previous, from, to, after])
            && cost < best_cost
        {
            fraction += step;
            best_cost = cost;
            best = Some([from, to]);
        }
        step /= 2.0;
    }
    best.filter(|_| best_cost < uncut - MIN_GAIN)
}

/// The cost of a path. Infinite if a segment has no line of sight.
fn cost(mesh: &Mesh, corners: &[Location]) -> f64 {
    let segments = corners.windows(2).map(|segment| line_of_sight(mesh, segment[0], segment[1]));
    segments.sum::<Option<f64>>().unwrap_or(f64::INFINITY)
}
