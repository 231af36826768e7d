//! Straight lines over the mesh, followed from patch to patch.

use glam::DVec2;

use crate::mesh::{Location, Mesh};
use crate::rect::side_facing;

/// Just under half a cell, so that a line along a row of cells stays in that row.
const HALF_CELL: f64 = 0.499;

/// The patch that a straight walk ends on, and the walk's cost. `None` if it leaves the mesh.
pub(crate) fn raycast(mesh: &Mesh, from: Location, to: DVec2) -> Option<(usize, f64)> {
    let travel = to - from.point;
    let mut index = from.patch;
    let mut entry = 0.0;
    let mut cost = 0.0;
    if mesh.patches[index].rect.clamp(from.point, 0.0) != from.point {
        return None;
    }
    loop {
        let patch = &mesh.patches[index];
        let (min, max) = patch.rect.bounds(0.0);
        let ahead = DVec2::select(travel.cmpgt(DVec2::ZERO), max - from.point, from.point - min);
        let exits = DVec2::select(travel.cmpeq(DVec2::ZERO), DVec2::INFINITY, ahead / travel.abs());
        let axis = usize::from(exits.y < exits.x);
        let exit = exits[axis].min(1.0);
        cost += (exit - entry) * patch.cost();
        if exit == 1.0 {
            return Some((index, cost * travel.length()));
        }
        let along = patch.rect.nearest_cell(from.point + travel * exit)[1 - axis];
        let side = side_facing(axis, travel[axis] > 0.0);
        index = mesh.neighbour(index, side, along)?;
        entry = exit;
    }
}

/// The cost of a straight walk, if the body fits all along it.
///
/// The body is only known to fit at the centres of cells, so the line must have such centres on
/// both sides. It does if a cell-sized square can slide along it, which two rays from the square's
/// corners test.
pub(crate) fn line_of_sight(mesh: &Mesh, from: Location, to: Location) -> Option<f64> {
    let travel = to.point - from.point;
    let corner = travel.signum().perp() * HALF_CELL;
    let cost_along = |offset: DVec2| {
        let shifted = |end: Location| {
            let point = end.point + offset;
            let (patch, _) = raycast(mesh, end, point)?;
            Some(Location { patch, point })
        };
        let (start, end) = (shifted(from)?, shifted(to)?);
        let (patch, cost) = raycast(mesh, start, end.point)?;
        (patch == end.patch).then_some(cost)
    };
    Some(cost_along(corner)?.max(cost_along(-corner)?))
}
