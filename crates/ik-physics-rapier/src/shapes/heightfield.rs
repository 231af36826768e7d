//! Heightfields: a sheet, met from above or below.

use ik_core::Hit;
use ik_core::glam::{Vec2, Vec3Swizzles};
use rapier3d::parry::bounding_volume::Aabb;
use rapier3d::parry::shape::{HeightField, Triangle};

use super::triangle::TriangleCast;
use crate::sweep::{SLACK, Sweep, nearer};

pub(super) fn cast(field: &HeightField, sweep: &Sweep) -> Option<Hit> {
    if let Some((row, column)) = only_cell_under(field, sweep) {
        let (one, other) = field.triangles_at(row, column);
        let cast = TriangleCast::new(sweep, std::iter::empty);
        return one.and_then(|it| cast.on(&it)).or_else(|| cast.on(&other?));
    }
    let sweep = &kept_within_rim(field, sweep);
    let cast = TriangleCast::new(sweep, || triangles_under(field, &sweep.start_bounds()));
    let cast_within = |bounds: &Aabb| {
        triangles_under(field, bounds).filter_map(|triangle| cast.on(&triangle)).reduce(nearer)
    };
    // Only travel across the field changes cells, so a foot's cast needs no walk.
    let drift = sweep.direction.xz().length();
    if drift == 0.0 {
        return cast_within(&sweep.bounds());
    }
    let cell = field.cell_width().min(field.cell_height());
    sweep.walk_grid(&field.local_aabb(), cell.max(sweep.radius) / drift, cast_within)
}

/// For a ray straight up or down that is well inside one cell, as nearly all of a foot's are.
fn only_cell_under(field: &HeightField, sweep: &Sweep) -> Option<(usize, usize)> {
    let (scale, cells) =
        (field.scale().xz(), Vec2::new(field.ncols() as f32, field.nrows() as f32));
    let place = sweep.origin.xz() / scale + 0.5;
    let [least, most] = [-SLACK, SLACK].map(|slack| (place + slack / scale) * cells);
    let is_upright = sweep.is_ray() && sweep.direction.xz() == Vec2::ZERO;
    let is_inside = least.min(most).cmpgt(Vec2::ZERO).all() && least.max(most).cmplt(cells).all();
    let [cell, other] = [least, most].map(|it| (it.y as u32 as usize, it.x as u32 as usize));
    (is_upright && is_inside && cell == other).then_some(cell)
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

/// Draws a sweep that starts a hair outside the field onto it. Rounding moves the rim, and would
/// leave a crack between two tiles.
fn kept_within_rim(field: &HeightField, sweep: &Sweep) -> Sweep {
    // The outermost vertices are within a few roundings of half the scale.
    let rim = field.scale().xz() * (0.5 - 2.0 * f32::EPSILON);
    let start = sweep.origin.xz();
    let within = start.max(-rim).min(rim);
    if within.abs_diff_eq(start, SLACK) {
        Sweep { origin: sweep.origin.with_xz(within), ..*sweep }
    } else {
        *sweep
    }
}
