//! The voxels that a level is cut into, and the sizes that are refused before any is made.

use glam::{Vec2, Vec3, Vec3Swizzles};
use ik_core::{Mover, NavAgent};

use crate::BakeError;

/// Columns of voxels. With no `cell_size`, cells grow up to the body's radius to keep to the first.
const USUAL_COLUMNS: f32 = 1024.0 * 1024.0;
const MOST_COLUMNS: f32 = 2048.0 * 2048.0;
/// The columns that triangles may cover, counted once for each.
const MOST_COVERED: f32 = 8.0 * MOST_COLUMNS;
/// Recast counts along an axis in 16 bits, headroom in 8, and the radius in 7.
const LONGEST: f32 = 30_000.0;
const MOST_HEADROOM: f32 = 250.0;
const WIDEST_RADIUS: f32 = 120.0;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Grid {
    pub min: Vec3,
    pub max: Vec3,
    pub cell_size: f32,
    pub cell_height: f32,
}

impl Grid {
    pub fn new(
        triangles: &[[Vec3; 3]],
        mover: &Mover,
        cell_size: Option<f32>,
    ) -> Result<Self, BakeError> {
        mover.check()?;
        NavAgent::new().cell_size(cell_size).check()?;
        let (min, max) = bounds(triangles)?;
        let size = max - min;
        let cell_size = cell_size.unwrap_or_else(|| {
            let fine = (mover.radius / 3.0).min(mover.step_height / 2.0).max(mover.radius / 8.0);
            finest_cell(size.xz(), USUAL_COLUMNS).clamp(fine, mover.radius)
        });
        let cell_height =
            (cell_size.min(mover.radius) / 4.0).max(mover.full_height() / MOST_HEADROOM);

        // Rounded up to what a message shows.
        let shown = |needed: f32| (needed * 1000.0).ceil() / 1000.0;
        let needed = finest_cell(size.xz(), MOST_COLUMNS);
        if cell_size < needed {
            let (width, depth, needed) = (size.x, size.z, shown(needed));
            return Err(BakeError::TooLarge { width, depth, cell_size, needed });
        }
        let needed = mover.radius / WIDEST_RADIUS;
        if cell_size < needed {
            return Err(BakeError::TooFine { cell_size, needed: shown(needed) });
        }
        if size.y > cell_height * LONGEST {
            return Err(BakeError::TooTall { height: size.y, limit: cell_height * LONGEST });
        }
        let covered =
            triangles.iter().map(|triangle| f64::from(columns_under(triangle, cell_size)));
        if covered.sum::<f64>() > MOST_COVERED.into() {
            return Err(BakeError::TooDense { cell_size });
        }
        let margin = Vec3::new(cell_size, cell_height, cell_size);
        Ok(Self { min: min - margin, max: max + margin, cell_size, cell_height })
    }
}

fn bounds(triangles: &[[Vec3; 3]]) -> Result<(Vec3, Vec3), BakeError> {
    let is_broken = |corners: &[Vec3; 3]| !corners.iter().all(|corner| corner.is_finite());
    if let Some(index) = triangles.iter().position(is_broken) {
        return Err(BakeError::NotFinite(index));
    }
    let corners = triangles.as_flattened().iter().copied();
    let (min, max) = (corners.clone().reduce(Vec3::min), corners.reduce(Vec3::max));
    min.zip(max).ok_or(BakeError::NothingWalkable)
}

fn finest_cell(size: Vec2, columns: f32) -> f32 {
    (size.x.sqrt() * (size.y / columns).sqrt()).max(size.max_element() / LONGEST)
}

/// Roughly: its area, and its outline.
fn columns_under(triangle: &[Vec3; 3], cell_size: f32) -> f32 {
    let [a, b, c] = triangle.map(|corner| corner.xz() / cell_size);
    (b - a).perp_dot(c - a).abs() / 2.0 + a.distance(b).max(a.distance(c))
}
