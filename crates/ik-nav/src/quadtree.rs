//! A region quadtree over the XZ plane.

use glam::DVec2;

use crate::rect::Rect;

#[derive(Clone)]
pub(crate) struct Quadtree {
    pub square: Rect,
    pub content: Content,
}

#[derive(Clone)]
pub(crate) enum Content {
    Empty,
    /// The index of a tile.
    Leaf(usize),
    Split(Box<[Quadtree; 4]>),
}

impl Quadtree {
    /// Visits the tiles that come within `reach` of a point, along both axes.
    pub fn visit(&self, point: DVec2, reach: f64, visitor: &mut impl FnMut(usize)) {
        if self.square.clamp(point, reach) == point {
            match &self.content {
                Content::Empty => {}
                Content::Leaf(tile) => visitor(*tile),
                Content::Split(quarters) => {
                    quarters.iter().for_each(|quarter| quarter.visit(point, reach, visitor));
                }
            }
        }
    }
}
