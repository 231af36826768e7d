//! The walkable ground as rectangles of cells, joined by portals. Every length is in cells.

use std::ops::{Range, RangeInclusive};

use glam::{DVec2, DVec3, IVec2};

use crate::body::Body;
use crate::quadtree::Quadtree;
use crate::rect::{Rect, centre};
use crate::triangle::{Span, Triangle};

/// The cost multiplier for walking within a radius of a ledge.
const LEDGE_COST: f64 = 3.0;

#[derive(Clone)]
pub(crate) struct Mesh {
    pub body: Body,
    pub triangles: Vec<Triangle>,
    pub quadtree: Quadtree,
    pub tiles: Vec<Tile>,
    pub patches: Vec<Patch>,
    /// Sorted by the patch that they lead out of.
    pub portals: Vec<Portal>,
    /// Sorted by patch.
    pub nodes: Vec<Node>,
}

/// A leaf of the quadtree.
#[derive(Clone)]
pub(crate) struct Tile {
    /// Indices of the triangles on or near the tile.
    pub triangles: Vec<u32>,
    pub patches: Range<usize>,
}

/// A rectangle of one floor. The body fits at the centre of each cell, and can walk between the
/// centres.
#[derive(Clone)]
pub(crate) struct Patch {
    pub rect: Rect,
    /// The height range of the capsule's bottom. No other floor over the same cell is in this
    /// range.
    pub heights: RangeInclusive<f64>,
    pub is_near_ledge: bool,
    pub tile: usize,
    pub portals: Range<usize>,
    pub nodes: Range<usize>,
    /// The connected component: patches with a route between them have the same number.
    pub island: usize,
    /// Whether its island is not meant as a floor: it is inside a solid, or as narrow as the top of
    /// a wall.
    pub is_stray: bool,
}

/// The cells along one side of a patch from which the body walks into another.
#[derive(Clone)]
pub(crate) struct Portal {
    pub from: usize,
    pub to: usize,
    /// An index into [`SIDES`](crate::rect::SIDES).
    pub side: usize,
    /// The range of cell coordinates along that side.
    pub cells: Range<i32>,
}

/// A cell at a portal, where a path may bend.
#[derive(Clone, Copy)]
pub(crate) struct Node {
    pub patch: usize,
    pub cell: IVec2,
}

/// An (x, z) point on a patch. The end of a path may be a little outside its patch.
#[derive(Clone, Copy)]
pub(crate) struct Location {
    pub patch: usize,
    pub point: DVec2,
}

impl Patch {
    /// A patch that is not yet connected to any other.
    pub fn new(rect: Rect, heights: RangeInclusive<f64>, is_near_ledge: bool, tile: usize) -> Self {
        Self {
            rect,
            heights,
            is_near_ledge,
            tile,
            portals: 0..0,
            nodes: 0..0,
            island: 0,
            is_stray: false,
        }
    }

    /// The cost of walking a unit of length on this patch.
    pub fn cost(&self) -> f64 {
        if self.is_near_ledge { LEDGE_COST } else { 1.0 }
    }
}

impl Node {
    pub fn location(self) -> Location {
        Location { patch: self.patch, point: centre(self.cell) }
    }
}

impl Mesh {
    /// Visits the patches of the tiles within `reach` of a point.
    pub fn visit_patches(&self, point: DVec2, reach: f64, mut visitor: impl FnMut(usize)) {
        // While baking, the later tiles are still missing.
        let patches = |tile| self.tiles.get(tile).map_or(0..0, |tile: &Tile| tile.patches.clone());
        self.quadtree.visit(point, reach, &mut |tile| patches(tile).for_each(&mut visitor));
    }

    /// The patch over `cell` whose height range contains `height`.
    pub fn patch_at(&self, cell: IVec2, height: f64) -> Option<usize> {
        let mut found = None;
        self.visit_patches(centre(cell), 0.0, |index| {
            let Patch { rect, heights, .. } = &self.patches[index];
            if rect.contains(cell) && heights.contains(&height) {
                found = Some(index);
            }
        });
        found
    }

    /// The height of the capsule's bottom on a patch's floor. `cell` must be in the patch, or just
    /// outside it if the patch is smooth.
    pub fn height(&self, patch: usize, cell: IVec2) -> f64 {
        let heights = &self.patches[patch].heights;
        let rests = self.spans(Location { patch, point: centre(cell) }).map(|span| span.high);
        rests.filter(|height| height <= heights.end()).fold(*heights.start(), f64::max)
    }

    /// The triangles on or near a patch's tile.
    pub fn triangles_near(&self, patch: usize) -> impl Iterator<Item = &Triangle> + Clone {
        let indices = self.tiles[self.patches[patch].tile].triangles.iter();
        indices.map(|&index| &self.triangles[index as usize])
    }

    /// The heights at which the capsule is blocked at a location, on any floor.
    pub fn spans(&self, Location { patch, point }: Location) -> impl Iterator<Item = Span> {
        self.triangles_near(patch).filter_map(move |triangle| triangle.span(point, &self.body))
    }

    /// The nearest point that lies between the centres of the patch's cells.
    pub fn inset(&self, Location { patch, point }: Location) -> Location {
        Location { patch, point: self.patches[patch].rect.clamp(point, -0.5) }
    }

    /// A location as a 3D point, at the height of the patch's nearest cell.
    pub fn position(&self, Location { patch, point }: Location) -> DVec3 {
        let cell = self.patches[patch].rect.nearest_cell(point);
        DVec3::new(point.x, self.height(patch, cell), point.y)
    }

    pub fn portals_of(&self, patch: usize) -> &[Portal] {
        &self.portals[self.patches[patch].portals.clone()]
    }

    /// The patch beyond one side of `patch`, at the cell coordinate `along` that side.
    pub fn neighbour(&self, patch: usize, side: usize, along: i32) -> Option<usize> {
        let leads_there = |portal: &&Portal| portal.side == side && portal.cells.contains(&along);
        self.portals_of(patch).iter().find(leads_there).map(|portal| portal.to)
    }
}
