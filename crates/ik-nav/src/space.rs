//! Between the world's metres and the cells that a level is baked in.

use glam::{DVec3, Vec3};
use ik_core::{Mover, NavAgent};

use crate::BakeError;

/// In metres. A body under 0.3 m or over 0.8 m in radius gets cells in proportion.
const USUAL_CELL: f32 = 0.1;
/// Along either side of a level.
const MOST_CELLS: f64 = (1 << 18) as f64;
/// Around the level, for a body that stands over its edge.
const BORDER_CELLS: f64 = 8.0;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Space {
    origin: DVec3,
    /// In metres.
    pub cell_size: f64,
    /// Along the longer side of the level.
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
        let usual = USUAL_CELL.clamp(radius / 8.0, radius / 3.0);
        // Between coarser cells a thin wall could be missed. Finer ones are finer than the skin.
        let cell_size = f64::from(cell_size.unwrap_or(usual).clamp(radius / 16.0, radius));

        let (min, max) = bounds(triangles)?;
        let (size, limit) = (max - min, (MOST_CELLS - 2.0 * BORDER_CELLS) * cell_size);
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
    let is_broken = |corners: &[Vec3; 3]| !corners.iter().all(|corner| corner.is_finite());
    if let Some(index) = triangles.iter().position(is_broken) {
        return Err(BakeError::NotFinite(index));
    }
    let corners = triangles.as_flattened().iter().map(|corner| corner.as_dvec3());
    let (min, max) = (corners.clone().reduce(DVec3::min), corners.reduce(DVec3::max));
    min.zip(max).ok_or(BakeError::NothingWalkable)
}
