//! Recognises ground that needs no sampling: unbroken, gentle sheets that keep clear of each other.

use std::ops::RangeInclusive;

use arrayvec::ArrayVec;
use glam::{DVec2, DVec3, Vec3Swizzles};

use super::bits;
use crate::body::Body;
use crate::triangle::Triangle;

/// In cells. It widens a floor's heights for rounding, and sheets this close together are one.
const TOLERANCE: f64 = 0.01;

pub(super) struct Survey<'a> {
    triangles: &'a [Triangle],
    body: &'a Body,
    /// For each edge of each triangle, whether walkable ground ends there.
    is_rim: Vec<[bool; 3]>,
}

/// The part of a box that some triangles cover.
#[derive(Clone, Copy)]
struct Layer {
    low: f64,
    high: f64,
    area: f64,
}

impl<'a> Survey<'a> {
    pub fn new(triangles: &'a [Triangle], body: &'a Body) -> Self {
        let walkable = triangles.iter().enumerate().filter(|(_, it)| it.is_walkable(body));
        let mut edges = Vec::new();
        for (index, triangle) in walkable {
            for (edge, (from, to)) in triangle.edges().into_iter().enumerate() {
                let (from, to) = (bits(from), bits(to));
                edges.push(([from.min(to), from.max(to)], from < to, index as u32, edge as u8));
            }
        }
        edges.sort_unstable();
        let mut is_rim = vec![[false; 3]; triangles.len()];
        for shared in edges.chunk_by(|a, b| a.0 == b.0) {
            // Within a sheet, an edge has as many triangles on its left as on its right.
            let on_left = shared.iter().filter(|(_, is_left, ..)| *is_left).count();
            for &(.., index, edge) in shared {
                is_rim[index as usize][edge as usize] = 2 * on_left != shared.len();
            }
        }
        Self { triangles, body, is_rim }
    }

    /// The heights of the body's foot on each floor, if it walks freely all over the box on every
    /// one. `near` lists the triangles that overlap the box.
    pub fn floors(&self, near: &[u32], bounds: (DVec2, DVec2)) -> Option<Vec<RangeInclusive<f64>>> {
        let (mut pieces, mut normal_y) = (Vec::new(), 1.0_f64);
        for &index in near {
            let triangle = &self.triangles[index as usize];
            let mut edges = triangle.edges().into_iter().zip(self.is_rim[index as usize]);
            let ends_here =
                edges.any(|((a, b), is_rim)| is_rim && !clip(&[a, b], bounds).is_empty());
            if ends_here || !triangle.is_walkable(self.body) {
                return None;
            }
            pieces.extend(Layer::of(&clip(&triangle.corners, bounds)));
            normal_y = normal_y.min(triangle.normal.y);
        }

        let (layers, lift) = (Layer::merge(pieces), self.body.lift(normal_y) + TOLERANCE);
        let (area, mut floors) = ((bounds.1 - bounds.0).element_product(), Vec::new());
        for (index, layer) in layers.iter().enumerate() {
            // With no rim in it, the box is covered a whole number of times.
            let is_one_sheet = layer.area < 1.5 * area || layer.high - layer.low < TOLERANCE;
            let above = layers.get(index + 1);
            let is_open =
                above.is_none_or(|it| it.low - layer.high > self.body.height + 2.0 * lift);
            let is_covered = above.is_some_and(|it| it.high - layer.low < self.body.height);
            if !is_one_sheet || layer.area < 0.5 * area || !(is_open || is_covered) {
                return None;
            }
            floors.extend(is_open.then_some(layer.low - TOLERANCE..=layer.high + lift));
        }
        Some(floors)
    }
}

impl Layer {
    fn of(polygon: &[DVec3]) -> Option<Self> {
        let (first, heights) = (*polygon.first()?, polygon.iter().map(|corner| corner.y));
        let fan = polygon.windows(2).map(|it| (it[0] - first).xz().perp_dot((it[1] - first).xz()));
        let (low, high) =
            (heights.clone().fold(first.y, f64::min), heights.fold(first.y, f64::max));
        Some(Self { low, high, area: fan.sum::<f64>() / 2.0 })
    }

    /// Joins those whose heights overlap, and sorts them upward.
    fn merge(mut layers: Vec<Self>) -> Vec<Self> {
        layers.sort_by(|a, b| a.low.total_cmp(&b.low));
        layers.dedup_by(|next, layer| {
            let overlaps = next.low <= layer.high + TOLERANCE;
            if overlaps {
                (layer.high, layer.area) = (layer.high.max(next.high), layer.area + next.area);
            }
            overlaps
        });
        layers
    }
}

/// Each of four cuts adds one corner to a triangle, or by rounding up to half as many as it has.
type Polygon = ArrayVec<DVec3, 16>;

/// The part of a triangle or a segment that is over a box, by Sutherland and Hodgman's method.
fn clip(corners: &[DVec3], (min, max): (DVec2, DVec2)) -> Polygon {
    let mut polygon = Polygon::from_iter(corners.iter().copied());
    let planes = [(DVec2::X, min), (DVec2::Y, min), (DVec2::NEG_X, max), (DVec2::NEG_Y, max)];
    for (inward, through) in planes {
        let uncut = polygon.take();
        for (&from, &to) in uncut.iter().zip(uncut.iter().cycle().skip(1)) {
            let [start, end] = [from, to].map(|corner| inward.dot(corner.xz() - through));
            if start >= 0.0 {
                polygon.push(from);
            }
            if (start >= 0.0) != (end >= 0.0) {
                polygon.push(from + (to - from) * (start / (start - end)));
            }
        }
    }
    polygon
}
