//! Heightfields: a sheet, met from above or below.

use ik_core::Hit;
use ik_core::glam::Vec3Swizzles;
use rapier3d::parry::bounding_volume::Aabb;
use rapier3d::parry::shape::{HeightField, Triangle};

use super::triangle::TriangleCast;
use crate::sweep::{SLACK, Sweep, nearer};

pub(super) fn cast(field: &HeightField, sweep: &Sweep) -> Option<Hit> {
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
