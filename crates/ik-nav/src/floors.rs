//! The heights of the walkable ground. Polygons are flat maps of it, and may span a whole hill.

use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};
use rerecast::{CompactHeightfield, RegionId};

use crate::grid::Grid;

#[derive(Clone)]
pub(crate) struct Floors {
    grid: Grid,
    size: IVec2,
    /// Where each column's floors start, and then where the last one's end.
    starts: Vec<u32>,
    /// Heights in cells.
    floors: Vec<(u16, RegionId)>,
}

impl Floors {
    pub fn new(grid: Grid, voxels: &CompactHeightfield) -> Self {
        let (mut starts, mut floors) = (vec![0], Vec::new());
        for column in &voxels.cells {
            let spans = voxels.spans[column.index_range()].iter();
            let walkable = spans.filter(|span| span.region != RegionId::NONE);
            floors.extend(walkable.map(|span| (span.y, span.region)));
            starts.push(floors.len() as u32);
        }
        Self { grid, size: IVec2::new(voxels.width.into(), voxels.height.into()), starts, floors }
    }

    /// The height of the floor that is nearest to `near`, of one region or of any.
    pub fn height(&self, near: Vec3, region: Option<RegionId>) -> Option<f32> {
        let Grid { min, cell_size, cell_height, .. } = self.grid;
        let centre =
            ((near - min).xz() / cell_size).floor().clamp(Vec2::NEG_ONE, self.size.as_vec2());
        // A polygon's edge strays from its voxels, so the columns around count too.
        let around = (-2..=2).flat_map(|x| (-2..=2).map(move |z| IVec2::new(x, z)));
        let found = around.flat_map(|offset| {
            let floors = self.column(centre.as_ivec2() + offset).iter();
            floors.filter(move |(_, of)| region.is_none_or(|wanted| wanted == *of)).map(
                move |floor| {
                    let height = min.y + f32::from(floor.0) * cell_height;
                    (remoteness(offset.as_vec2().length() * cell_size, height - near.y), height)
                },
            )
        });
        found.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, height)| height)
    }

    /// Points along the ground from `from`, which is left out, to the place `to` on the map.
    pub fn trace(&self, from: Vec3, to: Vec2) -> impl Iterator<Item = Vec3> {
        let most = self.size.element_sum() as f32;
        let steps = (from.xz().distance(to) / (2.0 * self.grid.cell_size)).ceil().clamp(1.0, most);
        (1..=steps as u32).scan(from.y, move |height, step| {
            let at = to.lerp(from.xz(), 1.0 - step as f32 / steps);
            *height = self.height(Vec3::new(at.x, *height, at.y), None).unwrap_or(*height);
            Some(Vec3::new(at.x, *height, at.y))
        })
    }

    fn column(&self, at: IVec2) -> &[(u16, RegionId)] {
        if at.min_element() < 0 || at.cmpge(self.size).any() {
            return &[];
        }
        let index = (at.y * self.size.x + at.x) as usize;
        &self.floors[self.starts[index] as usize..self.starts[index + 1] as usize]
    }
}

/// How far away a floor is. Distance on the map counts double, so on a slope the floor straight
/// above or below is nearer than any beside it.
pub(crate) fn remoteness(across: f32, up: f32) -> f32 {
    2.0 * across + up.abs()
}
