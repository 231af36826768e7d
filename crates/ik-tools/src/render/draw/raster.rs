//! Scanline rasterization of triangles.

use std::ops::Range;

use glam::Vec3;

/// The samples of one row that a triangle covers.
pub struct Span {
    pub row: usize,
    pub columns: Range<usize>,
    /// Z at the first sample.
    pub z: f32,
    /// The change of Z from one sample to the next.
    pub slope: f32,
}

impl Span {
    /// Z at the sample that is `offset` from the first.
    #[inline]
    pub fn z_at(&self, offset: usize) -> f32 {
        self.z + self.slope * offset as i32 as f32
    }
}

/// The first sample whose centre lies past a coordinate. NaN and negative values give 0.
#[inline]
pub fn first_past(coordinate: f32) -> usize {
    (coordinate + 0.5) as u32 as usize
}

/// Twice a triangle's area in X and Y. Its sign is its winding.
#[inline]
pub fn signed_area([a, b, c]: &[Vec3; 3]) -> f64 {
    let from_a = |to: &Vec3| (f64::from(to.x) - f64::from(a.x), f64::from(to.y) - f64::from(a.y));
    let (ab_x, ab_y) = from_a(b);
    let (ac_x, ac_y) = from_a(c);
    ab_x * ac_y - ab_y * ac_x
}

/// Rasterizes the part of a triangle that is in these rows, left of `width`. Its corners are in
/// sample coordinates.
///
/// An edge is always walked from its top, so two triangles that share it leave no crack. The
/// arithmetic is in double precision, since a clipped corner may lie a million picture widths away.
#[inline]
pub fn rasterize(
    [mut a, mut b, mut c]: [Vec3; 3],
    width: usize,
    rows: &Range<usize>,
    mut fill: impl FnMut(Span),
) {
    if a.y > b.y {
        (a, b) = (b, a);
    }
    if b.y > c.y {
        (b, c) = (c, b);
    }
    if a.y > b.y {
        (a, b) = (b, a);
    }
    let rows = first_past(a.y).max(rows.start)..first_past(c.y).min(rows.end);
    if rows.is_empty() {
        return;
    }
    let area = signed_area(&[a, b, c]);
    if !area.is_normal() {
        return;
    }
    let (a, b, c) = (a.as_dvec3(), b.as_dvec3(), c.as_dvec3());
    let (ab, ac, bc) = (b - a, c - a, c - b);
    let per_x = (ab.z * ac.y - ac.z * ab.y) / area;
    let per_y = (ac.z * ab.x - ab.z * ac.x) / area;
    let [long_slope, upper_slope, lower_slope] = [ac.x / ac.y, ab.x / ab.y, bc.x / bc.y];
    for row in rows {
        let y = row as i32 as f64 + 0.5;
        let long = a.x + long_slope * (y - a.y);
        let (top, slope) = if y <= b.y && ab.y > 0.0 { (a, upper_slope) } else { (b, lower_slope) };
        let short = top.x + slope * (y - top.y);
        let (left, right) = if area > 0.0 { (long, short) } else { (short, long) };
        let columns = first_past(left as f32)..first_past(right as f32).min(width);
        if !columns.is_empty() {
            let z = a.z + (columns.start as i32 as f64 + 0.5 - a.x) * per_x + (y - a.y) * per_y;
            fill(Span { row, columns, z: z as f32, slope: per_x as f32 });
        }
    }
}
