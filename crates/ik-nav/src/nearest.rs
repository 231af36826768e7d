//! Finds the locations on the mesh where a path starts and ends.

use std::f64::consts::SQRT_2;

use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::mesh::{Location, Mesh, Patch};
use crate::raycast::raycast;
use crate::rect::{centre, side_facing};

/// The start and the goal of a path, on one island.
///
/// If `to` cannot be reached, the goal may be up to `within` cells from it.
pub(crate) fn ends(mesh: &Mesh, from: DVec3, to: DVec3, within: f64) -> Option<[Location; 2]> {
    // A corner of a room is √2 radii from where the body fits. Three cells allow for the grid.
    let margin = 1.5 * mesh.body.radius + 3.0;
    let from_start = |start: Location| {
        let island = mesh.patches[start.patch].island;
        // A goal at a crate means the floor beside it, not its top or its inside.
        let at_goal =
            nearest(mesh, to, margin, |patch, _| patch.island == island || !patch.is_stray);
        let is_close_enough =
            |patch: &Patch, at: DVec3| patch.island == island && at.distance(to) <= within;
        let goal = at_goal.filter(|goal| mesh.patches[goal.patch].island == island);
        let goal = goal.or_else(|| nearest(mesh, to, within, is_close_enough))?;
        Some([snap_end(mesh, start, from.xz()), snap_end(mesh, goal, to.xz())])
    };
    // If no route leaves the start's island, such as the top of a crate, start from the floor
    // below.
    let is_below =
        |patch: &Patch, _| !patch.is_stray && *patch.heights.end() < from.y - mesh.body.step;
    from_start(nearest(mesh, from, margin, |_, _| true)?)
        .or_else(|| from_start(nearest(mesh, from, margin, is_below)?))
}

/// The location nearest to `target` that is within `reach` in XZ and passes `accepts`.
///
/// `accepts` must not reject a position for being nearer to `target`.
pub(crate) fn nearest(
    mesh: &Mesh,
    target: DVec3,
    reach: f64,
    accepts: impl Fn(&Patch, DVec3) -> bool,
) -> Option<Location> {
    let mut best = None;
    let mut best_score = f64::INFINITY;
    mesh.visit_patches(target.xz(), reach, |index| {
        let patch = &mesh.patches[index];
        let score_at = |at: DVec3| {
            // Horizontal distance counts double, so on a slope the floor straight above or below is
            // nearer than any beside it.
            let across = at.xz().distance(target.xz());
            let score = 2.0 * across + (at.y - target.y).abs();
            (across <= reach && score < best_score && accepts(patch, at)).then_some(score)
        };
        // The patch's bounding box rules out most patches, without the cost of finding a height.
        let location = Location { patch: index, point: patch.rect.clamp(target.xz(), 0.0) };
        let y = target.y.clamp(*patch.heights.start(), *patch.heights.end());
        if score_at(DVec3::new(location.point.x, y, location.point.y)).is_some()
            && let Some(score) = score_at(mesh.position(location))
        {
            best = Some(location);
            best_score = score;
        }
    });
    best
}

/// Returns `target` itself, if the body can stand there and step to it from `near`. Otherwise
/// returns the nearest point between the centres of the patch's cells.
fn snap_end(mesh: &Mesh, near: Location, target: DVec2) -> Location {
    let straight = raycast(mesh, near, target).filter(|_| near.point.distance(target) < 1.0);
    let near = straight.map_or(near, |(patch, _)| Location { patch, point: target });
    let inset = mesh.inset(near);
    let exact = Location { point: target, ..near };
    let cell = mesh.patches[near.patch].rect.nearest_cell(target);
    let has_neighbour = |axis: usize| {
        let side = side_facing(axis, target[axis] > inset.point[axis]);
        target[axis] == inset.point[axis]
            || mesh.neighbour(near.patch, side, cell[1 - axis]).is_some()
    };
    let fits = || {
        let height = mesh.height(near.patch, cell);
        let run = centre(cell).distance(target);
        let rise = run * mesh.body.max_gradient;
        let under = mesh.spans(exact).filter(|span| span.low < height + rise);
        let rest = under.map(|span| span.high).fold(f64::NEG_INFINITY, f64::max);
        run <= SQRT_2 && (rest - height).abs() <= rise
    };
    if near.point == target && has_neighbour(0) && has_neighbour(1) || fits() {
        exact
    } else {
        inset
    }
}
