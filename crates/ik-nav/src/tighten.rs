//! Pulls a path taut by shortcutting. The search bends only at nodes, which may be far from what
//! the path bends around.

use crate::mesh::{Location, Mesh};
use crate::raycast::{line_of_sight, raycast};

/// The most passes over a path. Each cuts every corner in every way.
const PASSES: usize = 4;
/// In cells: what a cut must save, and how exactly its depth is found.
const LEAST_GAIN: f64 = 0.05;
const PRECISION: f64 = 0.25;
/// In cells. A corner that saves less than this is rounding.
const ROUNDING: f64 = 1e-3;

/// Which legs a cut takes a share of. It takes the whole of any other.
#[derive(Clone, Copy, PartialEq)]
enum Cut {
    Outgoing,
    Incoming,
    Both,
}

pub(crate) fn tighten(mesh: &Mesh, corners: Vec<Location>) -> Vec<Location> {
    let mut corners = drop_corners(mesh, corners);
    for _ in 0..PASSES {
        let mut is_taut = true;
        for cut in [Cut::Outgoing, Cut::Incoming, Cut::Both] {
            let mut kept = Vec::new();
            for next in corners {
                if let [.., before, corner] = kept[..]
                    && let Some([from, to]) = deepest_cut(mesh, [before, corner, next], cut)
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

/// Leaves out each corner that the path is no dearer without.
fn drop_corners(mesh: &Mesh, corners: Vec<Location>) -> Vec<Location> {
    let mut kept: Vec<Location> = Vec::new();
    for next in corners {
        while let [.., before, corner] = kept[..]
            && cost(mesh, &[before, next]) < cost(mesh, &[before, corner, next]) + ROUNDING
        {
            kept.pop();
        }
        kept.push(next);
    }
    kept
}

/// The two points at which a shortcut leaves the path and joins it again, found by bisection.
fn deepest_cut(mesh: &Mesh, bend: [Location; 3], cut: Cut) -> Option<[Location; 2]> {
    let [before, corner, after] = bend;
    let towards = |end: Location, share: f64| {
        let point = corner.point.lerp(end.point, share);
        Some(Location { patch: raycast(mesh, corner, point)?.0, point })
    };
    let ends = |share: f64| {
        let from = if cut == Cut::Outgoing { before } else { towards(before, share)? };
        Some([from, if cut == Cut::Incoming { after } else { towards(after, share)? }])
    };
    let longest = corner.point.distance(before.point).max(corner.point.distance(after.point));
    let uncut = Some(cost(mesh, &bend)).filter(|cost| cost.is_finite())?;
    let (mut share, mut step, mut least, mut best) = (0.0, 0.5, uncut, None);
    while step * longest > PRECISION {
        if let Some([from, to]) = ends(share + step)
            && let cost = cost(mesh, &[before, from, to, after])
            && cost < least
        {
            (share, least, best) = (share + step, cost, Some([from, to]));
        }
        step /= 2.0;
    }
    best.filter(|_| least < uncut - LEAST_GAIN)
}

/// Infinite if a leg has no line of sight.
fn cost(mesh: &Mesh, corners: &[Location]) -> f64 {
    let legs = corners.windows(2).map(|leg| line_of_sight(mesh, leg[0], leg[1]));
    legs.sum::<Option<f64>>().unwrap_or(f64::INFINITY)
}
