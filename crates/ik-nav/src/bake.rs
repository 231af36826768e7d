//! Recast's steps, from triangles to convex polygons.

use std::fmt::Display;

use glam::{Vec3, Vec3A};
use ik_core::Mover;
use rerecast::{
    Aabb3d, AreaType, BuildContoursFlags, CompactHeightfield, HeightfieldBuilder, PolygonNavmesh,
};

use crate::BakeError;
use crate::grid::Grid;

/// How far a polygon's edge may stray from the voxels' outline, in cells.
const OUTLINE_ERROR: f32 = 1.1;
/// In cells. Smaller islands are dropped, and smaller regions join a neighbour.
const SMALLEST_ISLAND: u16 = 8;
const SMALLEST_REGION: u16 = 400;
const MOST_CORNERS: u16 = 6;

/// The voxels that the body's centre can be over, sorted into regions.
pub(crate) fn walkable_voxels(
    triangles: &[[Vec3; 3]],
    mover: &Mover,
    &Grid { min, max, cell_size, cell_height }: &Grid,
) -> Result<CompactHeightfield, BakeError> {
    let (sin, cos) = libm::sincosf((mover.max_slope + 0.1).to_radians());
    let headroom = (mover.full_height() / cell_height).ceil() as u16;
    // From one cell to the next, a walkable slope is a step too.
    let climb = (mover.step_height / cell_height).max((cell_size * sin / cos / cell_height).ceil());
    let climb = climb as u16;

    // From the grid's corner, so that a level far from the origin is cut as exactly.
    let aabb = Aabb3d { min: Vec3::ZERO, max: max - min };
    let mut solid =
        HeightfieldBuilder { aabb, cell_size, cell_height }.build().map_err(intricate)?;
    for triangle in triangles {
        let [a, b, c] = triangle.map(|corner| Vec3A::from(corner - min));
        let is_level = (b - a).cross(c - a).normalize_or_zero().y >= cos;
        let area = if is_level { AreaType::DEFAULT_WALKABLE } else { AreaType::NOT_WALKABLE };
        solid.rasterize_triangle([a, b, c], area, 1).map_err(intricate)?;
    }
    // Not the filter of ledges: it would halve the steepest slope, and erosion keeps off them anyway.
    solid.filter_low_hanging_walkable_obstacles(climb);
    solid.filter_walkable_low_height_spans(headroom);

    let mut open = solid.into_compact(headroom, climb).map_err(intricate)?;
    open.erode_walkable_area((mover.radius / cell_size - 1e-3).ceil().max(1.0) as u16);
    open.build_distance_field();
    open.build_regions(0, SMALLEST_ISLAND, SMALLEST_REGION).map_err(intricate)?;
    Ok(open)
}

pub(crate) fn polygons(voxels: &CompactHeightfield) -> Result<PolygonNavmesh, BakeError> {
    let outlines = voxels.build_contours(OUTLINE_ERROR, 0, BuildContoursFlags::default());
    outlines.into_polygon_mesh(MOST_CORNERS).map_err(intricate)
}

fn intricate(error: impl Display) -> BakeError {
    BakeError::TooIntricate(error.to_string())
}
