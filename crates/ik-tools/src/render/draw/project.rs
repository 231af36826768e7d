//! Projects surfaces into the picture, and clips them to the near plane.

use std::ops::Range;

use glam::{Vec3, Vec3A};

use super::raster::{PIXEL, signed_area};
use super::surface::{Surface, at_corners};
use crate::render::drawables::Camera;

/// A triangle, or the part of one in front of the near plane, in pixels with a Z of 1 / depth.
pub struct ClippedTriangle {
    pub corners: [Vec3; 3],
    pub surface: u32,
    pub triangle: u32,
    /// The rows of pixels that it may cover.
    pub rows: Range<u16>,
}

/// The triangles that may cover a sample. `first` is the index of the first surface.
pub fn project_surfaces(
    surfaces: &[Surface],
    first: usize,
    camera: &Camera,
) -> Vec<ClippedTriangle> {
    let [width, height] = camera.lens.size;
    let project = |local: Vec3| camera.project(local);
    let mut visible = Vec::new();
    for (index, surface) in (first as u32..).zip(surfaces) {
        if !camera.sees(&surface.bounds, 0.0) {
            continue;
        }
        let local: Vec<_> =
            surface.positions.iter().map(|&point| camera.local(point.into())).collect();
        let projected: Vec<_> = local.iter().map(|&point| project(point)).collect();
        for (triangle, vertices) in (0..).zip(surface.triangles()) {
            let mut keep = |corners: [Vec3; 3]| {
                let [a, b, c] = corners.map(Vec3A::from);
                let [columns, rows] = PIXEL.cells_between(a.min(b).min(c), a.max(b).max(c));
                let covers =
                    columns.start < columns.end.min(width) && rows.start < rows.end.min(height);
                let passes_culling = || {
                    surface.draw.is_two_sided
                        || (signed_area(&corners) < 0.0) != surface.is_mirrored
                };
                if covers && passes_culling() {
                    let rows = rows.start as u16..rows.end.min(height) as u16;
                    visible.push(ClippedTriangle { corners, surface: index, triangle, rows });
                }
            };
            let [a, b, c] = at_corners(&local, vertices);
            match [camera.is_in_front(a), camera.is_in_front(b), camera.is_in_front(c)] {
                [true, true, true] => keep(at_corners(&projected, vertices)),
                [false, false, false] => {}
                _ => {
                    let part: Vec<_> = clip_triangle([a, b, c], camera).map(project).collect();
                    part[1..].windows(2).for_each(|edge| keep([part[0], edge[0], edge[1]]));
                }
            }
        }
    }
    visible
}

/// Clips a triangle to the near plane, and returns the corners of the remaining polygon.
fn clip_triangle([a, b, c]: [Vec3; 3], camera: &Camera) -> impl Iterator<Item = Vec3> {
    let edges = [(a, b), (b, c), (c, a)].into_iter();
    let corners =
        edges.flat_map(|(from, to)| match (camera.is_in_front(from), camera.is_in_front(to)) {
            (true, true) => [Some(from), None],
            (true, false) => [Some(from), Some(camera.clip_to_near(from, to))],
            (false, true) => [Some(camera.clip_to_near(to, from)), None],
            (false, false) => [None, None],
        });
    corners.flatten()
}
