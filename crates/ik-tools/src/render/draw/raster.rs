//! Rasterizes triangles with edge functions (Pineda, 1988), four samples at a time.

use std::ops::Range;

use glam::{BVec4A, Vec3, Vec3A, Vec4};

/// Triangles grow by this fraction of a cell, so that rounding leaves no crack between two.
const OVERLAP: f32 = 2e-3;
/// Adding this rounds a number below 2^22 to a whole one, and leaves that in the lowest bits.
pub const ROUNDING_BIAS: f32 = 12_582_912.0;
/// A triangle that is no wider than this many cells is tested in all of its bounding box.
const NARROW: usize = 3;

/// The samples of a pixel. It is a rotated grid, as in a GPU: no two share a row or a column.
pub const PIXEL: SamplePattern = SamplePattern {
    x: Vec4::new(0.375, 0.875, 0.125, 0.625),
    y: Vec4::new(0.125, 0.375, 0.625, 0.875),
    rows: 4,
};
/// Four texels side by side.
pub const TEXELS: SamplePattern =
    SamplePattern { x: Vec4::new(0.125, 0.375, 0.625, 0.875), y: Vec4::splat(0.5), rows: 1 };

/// Where the four samples of a cell are, from its top left corner.
#[derive(Clone, Copy)]
pub struct SamplePattern {
    pub x: Vec4,
    pub y: Vec4,
    /// The rows of samples in a cell. They are evenly spaced, as its four columns are.
    rows: usize,
}

impl SamplePattern {
    /// The columns and the rows of the cells that may have a sample between two corners.
    #[inline(always)]
    pub fn cells_between(&self, min: Vec3A, max: Vec3A) -> [Range<usize>; 2] {
        let samples = Vec4::new(4.0, to_f32(self.rows), 4.0, to_f32(self.rows));
        let bounds = Vec4::new(min.x, min.y, max.x, max.y) * samples;
        let [left, top, right, bottom] =
            rounded(bounds + Vec4::new(-1.0, -1.0, 1.0, 1.0) * OVERLAP);
        if left >= right || top >= bottom {
            return [0..0, 0..0];
        }
        [left / 4..right.div_ceil(4), top / self.rows..bottom.div_ceil(self.rows)]
    }
}

/// A value that is linear across the picture.
#[derive(Clone, Copy)]
struct Plane {
    /// At the samples of the first cell.
    first: Vec4,
    per_column: f32,
    per_row: f32,
}

impl Plane {
    /// `at_corner` is the value at the first cell's top left corner.
    #[inline]
    fn new(at_corner: f64, per_column: f64, per_row: f64, pattern: &SamplePattern) -> Self {
        let (per_column, per_row) = (per_column as f32, per_row as f32);
        let first = at_corner as f32 + pattern.x * per_column + pattern.y * per_row;
        Self { first, per_column, per_row }
    }

    #[inline]
    fn at(&self, column: f32, row: f32) -> Vec4 {
        self.first + Vec4::splat(row) * self.per_row + Vec4::splat(column) * self.per_column
    }
}

/// The nearest whole numbers from 0 to 65,535. It is much quicker than four casts.
#[inline(always)]
pub fn rounded(numbers: Vec4) -> [usize; 4] {
    let shifted = numbers.max(Vec4::ZERO).min(Vec4::splat(u16::MAX.into())) + ROUNDING_BIAS;
    shifted.to_array().map(|number| usize::from(number.to_bits() as u16))
}

/// Twice a triangle's area in X and Y. Its sign is its winding.
#[inline]
pub fn signed_area([a, b, c]: &[Vec3; 3]) -> f64 {
    let [a, b, c] = [a, b, c].map(|corner| corner.truncate().as_dvec2());
    (b - a).perp_dot(c - a)
}

/// Calls `fill` for each cell of these rows, left of `width`, that a triangle may cover. It is given
/// the column and the row, which samples are covered, and their Z. The corners are in cells.
///
/// The setup is in double precision, since a clipped corner may lie a million picture widths away.
#[inline(always)]
pub fn rasterize(
    corners: [Vec3; 3],
    pattern: &SamplePattern,
    width: usize,
    rows: &Range<usize>,
    mut fill: impl FnMut(usize, usize, BVec4A, Vec4),
) {
    let [a, b, c] = corners.map(Vec3A::from);
    let (min, max) = (a.min(b).min(c), a.max(b).max(c));
    let [columns, touched] = pattern.cells_between(min, max);
    let columns = columns.start..columns.end.min(width);
    let rows = touched.start.max(rows.start)..touched.end.min(rows.end);
    if columns.is_empty() || rows.is_empty() {
        return;
    }
    let area = signed_area(&corners);
    if !area.is_normal() {
        return;
    }
    let origin = Vec3::new(to_f32(columns.start), to_f32(rows.start), 0.0).as_dvec3();
    let [a, b, c] = corners.map(|corner| corner.as_dvec3() - origin);
    let (b, c, area) = if area > 0.0 { (b, c, area) } else { (c, b, -area) };
    // Each is positive on the triangle's side of an edge.
    let edges = [(a, b), (b, c), (c, a)].map(|(from, to)| {
        let (per_column, per_row) = (from.y - to.y, to.x - from.x);
        let overlap = f64::from(OVERLAP) * (per_column.abs() + per_row.abs());
        Plane::new(overlap - per_column * from.x - per_row * from.y, per_column, per_row, pattern)
    });
    let (ab, ac) = (b - a, c - a);
    let per_column = (ab.z * ac.y - ac.z * ab.y) / area;
    let per_row = (ac.z * ab.x - ab.z * ac.x) / area;
    let z = Plane::new(a.z - per_column * a.x - per_row * a.y, per_column, per_row, pattern);

    let count = columns.len();
    for row in rows.clone() {
        let down = to_f32(row - rows.start);
        let offsets = if count <= NARROW { 0..count } else { span(&edges, down, count) };
        for offset in offsets {
            let across = to_f32(offset);
            let [first, second, third] = edges.each_ref().map(|edge| edge.at(across, down));
            let is_inside = first.min(second).min(third).cmpge(Vec4::ZERO);
            // Beside a sliver, the plane of Z soon leaves the triangle's own range.
            let z = z.at(across, down).min(Vec4::splat(max.z));
            fill(columns.start + offset, row, is_inside, z);
        }
    }
}

/// The cells of a row in which each edge has a sample on its inner side.
#[inline]
fn span(edges: &[Plane; 3], row: f32, count: usize) -> Range<usize> {
    let highest = Vec3A::from(edges.each_ref().map(|edge| edge.at(0.0, row).max_element()));
    let slopes = Vec3A::from(edges.each_ref().map(|edge| edge.per_column));
    let crossings = -highest / slopes;
    let left = Vec3A::select(slopes.cmpgt(Vec3A::ZERO), crossings, Vec3A::ZERO);
    let right = Vec3A::select(slopes.cmplt(Vec3A::ZERO), crossings, Vec3A::INFINITY);
    let [first, end, ..] = rounded(Vec4::new(left.max_element(), right.min_element(), 0.0, 0.0));
    first..(end + 1).min(count)
}

/// From a signed integer, the conversion is one instruction.
#[inline]
pub fn to_f32(index: usize) -> f32 {
    index as i32 as f32
}
