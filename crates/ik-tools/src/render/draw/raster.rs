//! Scanline rasterization of triangles into a depth buffer.

use std::ops::Range;

use glam::Vec3;

/// A range of rows of a depth buffer. Each sample holds the nearest value so far: larger is nearer.
pub struct DepthBuffer {
    pub width: usize,
    pub rows: Range<usize>,
    pub values: Vec<f32>,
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

impl DepthBuffer {
    pub fn new(width: usize, rows: Range<usize>) -> Self {
        Self { width, values: vec![f32::NEG_INFINITY; width * rows.len()], rows }
    }

    /// Rasterizes a triangle whose corners are in sample coordinates, with larger Z nearer. Calls
    /// `on_write` with the index of each sample that passes the depth test.
    ///
    /// An edge is always walked from its top, so two triangles that share it leave no crack. The
    /// arithmetic is in double precision, since a clipped corner may lie a million picture widths
    /// away.
    #[inline]
    pub fn fill(&mut self, [mut a, mut b, mut c]: [Vec3; 3], mut on_write: impl FnMut(usize)) {
        if a.y > b.y {
            (a, b) = (b, a);
        }
        if b.y > c.y {
            (b, c) = (c, b);
        }
        if a.y > b.y {
            (a, b) = (b, a);
        }
        let rows = first_past(a.y).max(self.rows.start)..first_past(c.y).min(self.rows.end);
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
        for row in rows {
            let y = row as f64 + 0.5;
            let long = a.x + ac.x * (y - a.y) / ac.y;
            let (top, edge) = if y <= b.y && ab.y > 0.0 { (a, ab) } else { (b, bc) };
            let short = top.x + edge.x * (y - top.y) / edge.y;
            let (left, right) = if area > 0.0 { (long, short) } else { (short, long) };
            let mut column = first_past(left as f32);
            let end = first_past(right as f32).min(self.width);
            let start = (row - self.rows.start) * self.width;
            let mut z = a.z + (column as f64 + 0.5 - a.x) * per_x + (y - a.y) * per_y;
            while column < end {
                let stored = &mut self.values[start + column];
                if z as f32 > *stored {
                    *stored = z as f32;
                    on_write(start + column);
                }
                z += per_x;
                column += 1;
            }
        }
    }
}
