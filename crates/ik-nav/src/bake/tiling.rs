//! Cuts the XZ plane into quadtree tiles, and estimates the cost of baking them before any is
//! baked.

use std::ops::RangeInclusive;

use glam::IVec2;

use super::field::border_cells;
use super::smooth;
use crate::body::Body;
use crate::quadtree::{Content, Quadtree};
use crate::rect::Rect;
use crate::triangle::Triangle;

/// The side, in cells, of a tile that is sampled cell by cell.
const MIN_TILE_SIZE: i32 = 64;
/// The maximum side of a tile, in cells. A path bends only at a few nodes on each side of a tile,
/// which must not be too far apart.
const MAX_TILE_SIZE: i32 = 1024;
/// A tile above the minimum size is split if it has more triangles, since a height query tests them
/// all.
const MAX_TRIANGLES: usize = 512;

/// The limit on a bake's work, counted in tests of the capsule against a triangle.
const MAX_WORK: f64 = (1u64 << 32) as f64;
const WORK_PER_SAMPLE: f64 = 8.0;
/// Charged once for each tile that a triangle is in.
const WORK_PER_TRIANGLE: f64 = 128.0;

/// A tile that is yet to be baked.
pub(super) struct PendingTile {
    pub square: Rect,
    pub triangles: Vec<u32>,
    /// The height range of each floor. `None` if the tile must be sampled.
    pub smooth_floors: Option<Vec<RangeInclusive<f64>>>,
}

struct Cutter<'a> {
    triangles: &'a [Triangle],
    body: &'a Body,
    /// How far outside a tile a triangle can affect it, in cells.
    margin: f64,
    pending_tiles: Vec<PendingTile>,
    work: f64,
}

/// Returns the quadtree and its tiles, each after its neighbours on the −x and −z sides. `None` if
/// baking them would be too much work.
pub(super) fn cut(
    triangles: &[Triangle],
    body: &Body,
    cells: i32,
) -> Option<(Quadtree, Vec<PendingTile>)> {
    let margin = f64::from(border_cells(body)) + body.reach();
    let mut cutter = Cutter { triangles, body, margin, pending_tiles: Vec::new(), work: 0.0 };
    let side = (cells.max(MIN_TILE_SIZE) as u32).next_power_of_two();
    let all = Vec::from_iter(0..triangles.len() as u32);
    let quadtree = cutter.cut(Rect::square(IVec2::ZERO, side as i32), &all)?;
    Some((quadtree, cutter.pending_tiles))
}

impl Cutter<'_> {
    fn cut(&mut self, square: Rect, around: &[u32]) -> Option<Quadtree> {
        let bounds = square.bounds(self.margin);
        let side = square.size().x;
        let is_near = |index: &u32| self.triangles[*index as usize].overlaps(bounds);
        let triangles = Vec::from_iter(around.iter().copied().filter(is_near));
        if triangles.is_empty() {
            return Some(Quadtree { square, content: Content::Empty });
        }
        let is_smallest = side == MIN_TILE_SIZE;
        let may_be_tile = is_smallest || side <= MAX_TILE_SIZE && triangles.len() <= MAX_TRIANGLES;
        let near = triangles.iter().map(|&index| &self.triangles[index as usize]);
        let smooth_floors = may_be_tile.then(|| smooth::floors(near, bounds, self.body)).flatten();

        let content = if is_smallest || smooth_floors.is_some() {
            let pending = PendingTile { square, triangles, smooth_floors };
            self.work += self.work_of(&pending);
            self.pending_tiles.push(pending);
            Content::Leaf(self.pending_tiles.len() - 1)
        } else {
            let [a, b, c, d] = square.quarters();
            let mut cut = |quarter| self.cut(quarter, &triangles);
            Content::Split(Box::new([cut(a)?, cut(b)?, cut(c)?, cut(d)?]))
        };
        (self.work <= MAX_WORK).then_some(Quadtree { square, content })
    }

    fn work_of(&self, PendingTile { square, triangles, smooth_floors }: &PendingTile) -> f64 {
        let listing = triangles.len() as f64 * WORK_PER_TRIANGLE;
        if smooth_floors.is_some() {
            return listing;
        }
        let (min, max) = square.bounds(border_cells(self.body).into());
        let reach = self.body.reach();
        let tests = triangles.iter().map(|&index| {
            let (low, high) = self.triangles[index as usize].bounds();
            ((high + reach).min(max) - (low - reach).max(min)).element_product()
        });
        listing + tests.sum::<f64>() + (max - min).element_product() * WORK_PER_SAMPLE
    }
}
