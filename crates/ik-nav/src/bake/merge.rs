//! Greedy meshing: merges a tile's cells into rectangles, first along a row and then row by row.

use std::ops::RangeInclusive;

use glam::IVec2;

use super::EARLIER_SIDES;
use super::field::Field;
use crate::mesh::{Mesh, Patch, Portal};
use crate::rect::{Rect, SIDES, axis_along};

const PLUS_X: usize = 1;
const PLUS_Z: usize = 3;

struct Merger<'a> {
    field: &'a Field,
    square: Rect,
    /// The maximum difference in height within a patch, in cells.
    max_rise: f64,
    /// The patch that each gap has been merged into.
    owners: Vec<Option<usize>>,
}

/// Adds the patches of a sampled tile, and the portals on their −x and −z sides.
pub(super) fn add_patches(mesh: &mut Mesh, field: &Field, square: Rect, tile: usize) {
    // Floors over one cell are a body's height apart. With a rise of under half of that, their
    // patches' heights never overlap.
    let max_rise = 0.49 * mesh.body.height;
    let mut merger = Merger { field, square, max_rise, owners: vec![None; field.gaps.len()] };
    let mut corners = Vec::new();
    for cell in square.cells() {
        for gap in field.floors(cell) {
            if merger.owners[gap].is_none() {
                let (rect, heights) = merger.grow(cell, gap, mesh.patches.len());
                corners.push((mesh.patches.len(), gap));
                mesh.patches.push(Patch::new(rect, heights, field.is_near_ledge[gap], tile));
            }
        }
    }
    for (patch, corner) in corners {
        EARLIER_SIDES.into_iter().for_each(|side| merger.add_portals(mesh, patch, corner, side));
    }
}

impl Merger<'_> {
    /// Grows a patch from the gap `corner` at the cell `min`, and claims its gaps.
    fn grow(&mut self, min: IVec2, corner: usize, patch: usize) -> (Rect, RangeInclusive<f64>) {
        let field = self.field;
        let room = self.square.max - min;
        let mut heights = field.gaps[corner].floor..=field.gaps[corner].floor;
        let mut row = vec![corner];
        while row.len() < room.x as usize
            && let Some(next) = field.link(row[row.len() - 1], PLUS_X)
            && let Some(wider) = self.try_extend(&[next], corner, &heights)
        {
            row.push(next);
            heights = wider;
        }

        let mut size = IVec2::new(row.len() as i32, 0);
        loop {
            row.iter().for_each(|&gap| self.owners[gap] = Some(patch));
            size.y += 1;
            if size.y < room.y
                && let Some(next) = self.next_row(&row)
                && let Some(wider) = self.try_extend(&next, corner, &heights)
            {
                row = next;
                heights = wider;
            } else {
                return (Rect { min, max: min + size }, heights);
            }
        }
    }

    /// The next row in +z, if every gap of `row` links to it and its gaps link to each other.
    fn next_row(&self, row: &[usize]) -> Option<Vec<usize>> {
        let next: Vec<_> =
            row.iter().map(|&gap| self.field.link(gap, PLUS_Z)).collect::<Option<_>>()?;
        next.windows(2)
            .all(|pair| self.field.link(pair[0], PLUS_X) == Some(pair[1]))
            .then_some(next)
    }

    /// A patch's height range extended by `gaps`, or `None` if they may not join the patch.
    fn try_extend(
        &self,
        gaps: &[usize],
        corner: usize,
        heights: &RangeInclusive<f64>,
    ) -> Option<RangeInclusive<f64>> {
        let is_near_ledge = &self.field.is_near_ledge;
        gaps.iter().try_fold(heights.clone(), |heights, &gap| {
            let floor = self.field.gaps[gap].floor;
            let (low, high) = (heights.start().min(floor), heights.end().max(floor));
            let is_alike =
                is_near_ledge[gap] == is_near_ledge[corner] && high - low <= self.max_rise;
            (is_alike && self.owners[gap].is_none()).then_some(low..=high)
        })
    }

    fn add_portals(&self, mesh: &mut Mesh, from: usize, corner: usize, side: usize) {
        let rect = mesh.patches[from].rect;
        let field = self.field;
        let along = axis_along(side);
        let onward = [PLUS_X, PLUS_Z][along];
        let edge = std::iter::successors(Some(corner), |&gap| field.link(gap, onward));
        for (at, gap) in (rect.min[along]..rect.max[along]).zip(edge) {
            let mut cell = rect.min + SIDES[side];
            cell[along] = at;
            let owner = |gap: usize| {
                self.owners[gap].or_else(|| mesh.patch_at(cell, field.gaps[gap].floor))
            };
            let Some(to) = field.link(gap, side).and_then(owner) else { continue };
            match mesh.portals.last_mut() {
                Some(last) if (last.from, last.to, last.cells.end) == (from, to, at) => {
                    last.cells.end += 1;
                }
                _ => mesh.portals.push(Portal { from, to, side, cells: at..at + 1 }),
            }
        }
    }
}
