//! Casts on heightfields, which are open surfaces that can be hit from above or below.

use ik_core::Hit;
use ik_core::glam::{Vec2, Vec3Swizzles};
use rapier3d::parry::bounding_volume::Aabb;
use rapier3d::parry::shape::{HeightField, Triangle};

use super::triangle::TriangleCast;
use crate::sweep::{SEARCH_MARGIN, Sweep, nearer};

pub(super) fn cast(field: &HeightField, sweep: &Sweep) -> Option<Hit> {
    if let Some((row, column)) = only_cell_under(field, sweep) {
        let (one, other) = field.triangles_at(row, column);
        let cast = TriangleCast::new(sweep, std::iter::empty);
        return one.and_then(|triangle| cast.on(&triangle)).or_else(|| cast.on(&other?));
    }
    let sweep = &snap_to_border(field, sweep);
    let cast = TriangleCast::new(sweep, || triangles_under(field, &sweep.start_bounds()));
    let cast_within = |bounds: &Aabb| {
        triangles_under(field, bounds).filter_map(|triangle| cast.on(&triangle)).reduce(nearer)
    };
    // Only horizontal travel changes cells, so a vertical cast needs no grid traversal.
    let horizontal_rate = sweep.direction.xz().length();
    if horizontal_rate == 0.0 {
        return cast_within(&sweep.bounds());
    }
    let cell = field.cell_width().min(field.cell_height());
    sweep.traverse_grid(&field.local_aabb(), cell.max(sweep.radius) / horizontal_rate, cast_within)
}

/// The row and column of the cell, for a vertical ray that is well inside one. Nearly all foot rays
/// are.
fn only_cell_under(field: &HeightField, sweep: &Sweep) -> Option<(usize, usize)> {
    let scale = field.scale().xz();
    let cells = Vec2::new(field.ncols() as f32, field.nrows() as f32);
    let uv = sweep.origin.xz() / scale + 0.5;
    let [min_coords, max_coords] =
        [-SEARCH_MARGIN, SEARCH_MARGIN].map(|slack| (uv + slack / scale) * cells);
    let is_vertical = sweep.is_ray() && sweep.direction.xz() == Vec2::ZERO;
    let is_inside = min_coords.min(max_coords).cmpgt(Vec2::ZERO).all()
        && min_coords.max(max_coords).cmplt(cells).all();
    let [cell, other] =
        [min_coords, max_coords].map(|coords| (coords.y as u32 as usize, coords.x as u32 as usize));
    (is_vertical && is_inside && cell == other).then_some(cell)
}

fn triangles_under<'a>(
    field: &'a HeightField,
    bounds: &Aabb,
) -> impl Iterator<Item = Triangle> + use<'a> {
    let (first_row, first_column) = field.closest_cell_at_point(bounds.mins);
    let (last_row, last_column) = field.closest_cell_at_point(bounds.maxs);
    (first_row..last_row + 1)
        .flat_map(move |row| (first_column..last_column + 1).map(move |column| (row, column)))
        .flat_map(|(row, column)| <[_; 2]>::from(field.triangles_at(row, column)))
        .flatten()
}

/// Moves a sweep that starts just outside the field onto it. Rounding shifts the field's border,
/// and would otherwise leave a crack between two tiles.
fn snap_to_border(field: &HeightField, sweep: &Sweep) -> Sweep {
    // The outermost vertices are within a few rounding errors of half the scale.
    let border = field.scale().xz() * (0.5 - 2.0 * f32::EPSILON);
    let start = sweep.origin.xz();
    let within = start.max(-border).min(border);
    if within.abs_diff_eq(start, SEARCH_MARGIN) {
        Sweep { origin: sweep.origin.with_xz(within), ..*sweep }
    } else {
        *sweep
    }
}
