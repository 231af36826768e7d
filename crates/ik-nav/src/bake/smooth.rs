//! Recognises ground that needs no sampling: unbroken, gently sloped surfaces that keep clear of
//! each other.

use std::ops::RangeInclusive;

use arrayvec::ArrayVec;
use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::body::Body;
use crate::triangle::Triangle;

/// In cells. It widens a floor's height range to allow for rounding, and surfaces this close
/// together are merged.
const TOLERANCE: f64 = 0.01;

/// The height range and XZ area of some triangles, clipped to a box.
#[derive(Clone, Copy)]
struct Layer {
    low: f64,
    high: f64,
    area: f64,
}

/// The height range of the capsule's bottom on each floor, or `None` unless the body can walk all
/// over `bounds` on every floor. `near` are the triangles that overlap `bounds`.
pub(super) fn floors<'a>(
    near: impl Iterator<Item = &'a Triangle> + Clone,
    bounds: (DVec2, DVec2),
    body: &Body,
) -> Option<Vec<RangeInclusive<f64>>> {
    let normal_y = near.clone().map(|triangle| triangle.normal.y).fold(1.0, f64::min);
    if normal_y < body.min_normal_y || has_boundary_edge(near.clone(), bounds) {
        return None;
    }
    let pieces =
        near.filter_map(|triangle| Layer::from_polygon(&clip(&triangle.corners, bounds))).collect();
    let layers = Layer::merge(pieces);
    let lift = body.lift(normal_y) + TOLERANCE;
    let (min, max) = bounds;
    let area = (max - min).element_product();
    let mut floors = Vec::new();
    for (index, layer) in layers.iter().enumerate() {
        // With no boundary edge in it, the box is covered a whole number of times, so
        // 0.5 and 1.5 times its area separate no cover, one surface and several.
        let is_one_surface = layer.area < 1.5 * area || layer.high - layer.low < TOLERANCE;
        let above = layers.get(index + 1);
        let is_open = above.is_none_or(|above| above.low - layer.high > body.height + 2.0 * lift);
        let is_covered = above.is_some_and(|above| above.high - layer.low < body.height);
        if !is_one_surface || layer.area < 0.5 * area || !(is_open || is_covered) {
            return None;
        }
        floors.extend(is_open.then_some(layer.low - TOLERANCE..=layer.high + lift));
    }
    Some(floors)
}

/// Whether a surface ends within a box. Inside a surface, the two triangles that share an edge run
/// along it in opposite directions, so they cancel in a checksum of the edges.
fn has_boundary_edge<'a>(near: impl Iterator<Item = &'a Triangle>, bounds: (DVec2, DVec2)) -> bool {
    let mut checksum = 0_u64;
    for (from, to) in near.flat_map(Triangle::edges) {
        // Order the ends the same way for both triangles, so that they round alike.
        let is_forward = (from.x, from.z) < (to.x, to.z);
        let ends = if is_forward { [from, to] } else { [to, from] };
        if !clip(&ends, bounds).is_empty() {
            let hash = hash(ends);
            checksum = checksum.wrapping_add(if is_forward { hash } else { hash.wrapping_neg() });
        }
    }
    checksum != 0
}

/// Hashes an edge, by xor, multiply and shift.
fn hash([from, to]: [DVec3; 2]) -> u64 {
    [from.x, from.y, from.z, to.x, to.y, to.z].iter().fold(0, |hash, coordinate| {
        // Adding zero turns −0 into 0.
        let mixed = (hash ^ (coordinate + 0.0).to_bits()).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        mixed ^ (mixed >> 32)
    })
}

impl Layer {
    fn from_polygon(polygon: &[DVec3]) -> Option<Self> {
        let first = *polygon.first()?;
        let heights = polygon.iter().map(|corner| corner.y);
        let fan =
            polygon.windows(2).map(|edge| (edge[0] - first).xz().perp_dot((edge[1] - first).xz()));
        let (low, high) =
            (heights.clone().fold(first.y, f64::min), heights.fold(first.y, f64::max));
        Some(Self { low, high, area: fan.sum::<f64>() / 2.0 })
    }

    /// Merges layers whose heights overlap, and sorts them upward.
    fn merge(mut layers: Vec<Self>) -> Vec<Self> {
        layers.sort_by(|a, b| a.low.total_cmp(&b.low));
        layers.dedup_by(|next, layer| {
            let overlaps = next.low <= layer.high + TOLERANCE;
            if overlaps {
                layer.high = layer.high.max(next.high);
                layer.area += next.area;
            }
            overlaps
        });
        layers
    }
}

/// Each of four clips adds one corner to a triangle. With rounding, it can add up to half as many
/// as the polygon has.
type Polygon = ArrayVec<DVec3, 16>;

/// Clips a triangle or a segment to a box in XZ, by the Sutherland–Hodgman algorithm.
fn clip(corners: &[DVec3], (min, max): (DVec2, DVec2)) -> Polygon {
    let mut polygon = Polygon::from_iter(corners.iter().copied());
    if corners.iter().all(|corner| corner.xz().clamp(min, max) == corner.xz()) {
        return polygon;
    }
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
