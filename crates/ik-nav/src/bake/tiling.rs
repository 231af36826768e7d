//! Cuts the map into tiles, and counts what baking them will cost before any is baked.

use std::ops::RangeInclusive;

use glam::IVec2;

use super::field::apron;
use super::smooth;
use crate::body::Body;
use crate::quadtree::{Content, Quadtree};
use crate::rect::Rect;
use crate::triangle::Triangle;

/// The side of a tile that is sampled cell by cell.
const SMALLEST_TILE: i32 = 64;
/// A path bends only at a few nodes on each side of a tile, which must not be too far apart.
const LARGEST_TILE: i32 = 1024;
/// A larger tile with more triangles is split, since finding a height in it tries them all.
const MOST_TRIANGLES: usize = 512;

/// Work is counted in tests of the capsule against a triangle.
const MOST_WORK: f64 = (1u64 << 32) as f64;
const WORK_PER_SAMPLE: f64 = 8.0;
/// For each tile that it is in.
const WORK_PER_TRIANGLE: f64 = 128.0;

/// A tile that is yet to be baked.
pub(super) struct Draft {
    pub square: Rect,
    pub triangles: Vec<u32>,
    /// The heights of each floor, unless it must be sampled.
    pub smooth_floors: Option<Vec<RangeInclusive<f64>>>,
}

struct Cutter<'a> {
    triangles: &'a [Triangle],
    body: &'a Body,
    /// How far outside a tile a triangle can matter to it.
    margin: f64,
    drafts: Vec<Draft>,
    work: f64,
}

/// Tiles come after those on their −x and −z sides. `None` if they would be too much work.
pub(super) fn cut(
    triangles: &[Triangle],
    body: &Body,
    cells: i32,
) -> Option<(Quadtree, Vec<Draft>)> {
    let margin = f64::from(apron(body)) + body.reach();
    let mut cutter = Cutter { triangles, body, margin, drafts: Vec::new(), work: 0.0 };
    let side = (cells.max(SMALLEST_TILE) as u32).next_power_of_two();
    let all = Vec::from_iter(0..triangles.len() as u32);
    let quadtree = cutter.cut(Rect::square(IVec2::ZERO, side as i32), &all)?;
    Some((quadtree, cutter.drafts))
}

impl Cutter<'_> {
    fn cut(&mut self, square: Rect, around: &[u32]) -> Option<Quadtree> {
        let (bounds, side) = (square.bounds(self.margin), square.size().x);
        let is_near = |index: &u32| self.triangles[*index as usize].overlaps(bounds);
        let triangles = Vec::from_iter(around.iter().copied().filter(is_near));
        if triangles.is_empty() {
            return Some(Quadtree { square, content: Content::Empty });
        }
        let is_smallest = side == SMALLEST_TILE;
        let may_be_tile = is_smallest || side <= LARGEST_TILE && triangles.len() <= MOST_TRIANGLES;
        let near = triangles.iter().map(|&index| &self.triangles[index as usize]);
        let smooth_floors = may_be_tile.then(|| smooth::floors(near, bounds, self.body)).flatten();

        let content = if is_smallest || smooth_floors.is_some() {
            let draft = Draft { square, triangles, smooth_floors };
            self.work += self.work_of(&draft);
            self.drafts.push(draft);
            Content::Leaf(self.drafts.len() - 1)
        } else {
            let [a, b, c, d] = square.quarters();
            let mut cut = |quarter| self.cut(quarter, &triangles);
            Content::Split(Box::new([cut(a)?, cut(b)?, cut(c)?, cut(d)?]))
        };
        (self.work <= MOST_WORK).then_some(Quadtree { square, content })
    }

    fn work_of(&self, Draft { square, triangles, smooth_floors }: &Draft) -> f64 {
        let listing = triangles.len() as f64 * WORK_PER_TRIANGLE;
        if smooth_floors.is_some() {
            return listing;
        }
        let ((min, max), reach) = (square.bounds(apron(self.body).into()), self.body.reach());
        let tests = triangles.iter().map(|&index| {
            let (low, high) = self.triangles[index as usize].bounds();
            ((high + reach).min(max) - (low - reach).max(min)).element_product()
        });
        listing + tests.sum::<f64>() + (max - min).element_product() * WORK_PER_SAMPLE
    }
}
