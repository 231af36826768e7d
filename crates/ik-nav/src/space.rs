//! Converts between world space, in metres, and the cells that a level is baked in.

use glam::{DVec3, Vec3};
use ik_core::{Mover, NavAgent};

use crate::BakeError;

/// The default cell size, in metres. A body under 0.3 m or over 0.8 m in radius gets cells in
/// proportion to it.
const DEFAULT_CELL_SIZE: f32 = 0.1;
/// The maximum number of cells along either side of a level.
const MAX_CELLS: f64 = (1 << 18) as f64;
/// Cells added around the level, for a body that overhangs its edge.
const BORDER_CELLS: f64 = 8.0;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Space {
    origin: DVec3,
    /// The side of a cell, in metres.
    pub cell_size: f64,
    /// The number of cells along the longer side of the level.
    pub cells: i32,
}

impl Space {
    pub fn new(
        triangles: &[[Vec3; 3]],
        mover: &Mover,
        cell_size: Option<f32>,
    ) -> Result<Self, BakeError> {
        mover.check()?;
        NavAgent::new().cell_size(cell_size).check()?;
        let radius = mover.radius;
        let default_size = DEFAULT_CELL_SIZE.clamp(radius / 8.0, radius / 3.0);
        // Coarser cells could miss a thin wall. Finer cells would be finer than the skin.
        let cell_size = f64::from(cell_size.unwrap_or(default_size).clamp(radius / 16.0, radius));

        let (min, max) = bounds(triangles)?;
        let size = max - min;
        let limit = (MAX_CELLS - 2.0 * BORDER_CELLS) * cell_size;
        if size.x.max(size.z) > limit {
            let [width, depth, cell_size, limit] =
                [size.x, size.z, cell_size, limit].map(|metres| metres as f32);
            return Err(BakeError::TooLarge { width, depth, cell_size, limit });
        }
        let origin = (min - BORDER_CELLS * cell_size).with_y(0.0);
        let cells = (size.x.max(size.z) / cell_size + 2.0 * BORDER_CELLS) as i32;
        Ok(Self { origin, cell_size, cells })
    }

    pub fn to_cells(self, point: Vec3) -> DVec3 {
        (point.as_dvec3() - self.origin) / self.cell_size
    }

    pub fn to_world(self, point: DVec3) -> Vec3 {
        (self.origin + point * self.cell_size).as_vec3()
    }
}

fn bounds(triangles: &[[Vec3; 3]]) -> Result<(DVec3, DVec3), BakeError> {
    let is_not_finite = |corners: &[Vec3; 3]| !corners.iter().all(|corner| corner.is_finite());
    if let Some(index) = triangles.iter().position(is_not_finite) {
        return Err(BakeError::NotFinite(index));
    }
    let corners = triangles.as_flattened().iter().map(|corner| corner.as_dvec3());
    let (min, max) = (corners.clone().reduce(DVec3::min), corners.reduce(DVec3::max));
    min.zip(max).ok_or(BakeError::NothingWalkable)
}
