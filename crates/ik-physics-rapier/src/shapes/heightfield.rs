//! Casts on heightfields, which are open surfaces that can be hit from above or below.

use ik_core::Hit;
use ik_core::glam::{Vec2, Vec3, Vec3Swizzles};
use rapier3d::parry::bounding_volume::Aabb;
use rapier3d::parry::shape::{HeightField, HeightFieldCellStatus, Triangle};

use super::triangle::TriangleCast;
use crate::sweep::{SEARCH_MARGIN, Sweep, nearer};

pub(super) fn cast(field: &HeightField, sweep: &Sweep) -> Option<Hit> {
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

/// A heightfield that is prepared for vertical rays, which nearly all foot rays are.
pub(crate) struct Columns<'a> {
    field: &'a HeightField,
    cells: Vec2,
    /// The cells in a metre along X and Z.
    density: Vec2,
}

impl<'a> Columns<'a> {
    #[inline]
    pub fn new(field: &'a HeightField) -> Self {
        let cells = Vec2::new(field.ncols() as f32, field.nrows() as f32);
        Self { field, cells, density: cells / field.scale().xz() }
    }

    /// The height and the upward normal of the surface over or under a point. `None` unless the point
    /// is well inside the field, and its cell is whole.
    #[inline]
    pub fn surface_at(&self, point: Vec3) -> Option<(f32, Vec3)> {
        let at = point.xz() * self.density + self.cells * 0.5;
        let margin = self.density.abs() * SEARCH_MARGIN;
        if !(at.cmpgt(margin) & at.cmplt(self.cells - margin)).all() {
            return None;
        }
        let (column, row) = (at.x as u32 as usize, at.y as u32 as usize);
        let (x, z) = (at.x - column as u32 as f32, at.y - row as u32 as f32);
        let status = self.field.cell_status(row, column);
        if status.intersects(HeightFieldCellStatus::CELL_REMOVED) {
            return None;
        }
        let corner = |x: usize, z: usize| self.field.heights()[(row + z, column + x)];
        // The two edges of the point's triangle that run along the axes meet at this corner.
        let [corner_x, corner_z] = match status.contains(HeightFieldCellStatus::ZIGZAG_SUBDIVISION)
        {
            true => [usize::from(x > z), usize::from(x <= z)],
            false => [usize::from(x + z > 1.0); 2],
        };
        let rise = Vec2::new(
            corner(1, corner_z) - corner(0, corner_z),
            corner(corner_x, 1) - corner(corner_x, 0),
        );
        let from_corner = Vec2::new(x - corner_x as u32 as f32, z - corner_z as u32 as f32);
        let height = corner(corner_x, corner_z) + rise.x * from_corner.x + rise.y * from_corner.y;
        let slope = rise * self.density * self.field.scale().y;
        Some((height * self.field.scale().y, Vec3::new(-slope.x, 1.0, -slope.y).try_normalize()?))
    }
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
