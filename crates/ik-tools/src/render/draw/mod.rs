//! A multisampling software rasterizer. Each band of the picture finds the nearest triangle at nine
//! samples per pixel, and then shades each triangle once per pixel.

pub(super) mod colors;
mod gizmos;
mod raster;
mod shading;
mod shadows;
mod surface;

use std::sync::LazyLock;

pub(super) use gizmos::Gizmos;
use glam::{Vec2, Vec3};
use rayon::prelude::*;
pub(super) use shading::Lighting;
pub(super) use surface::Surface;

use self::raster::{DepthBuffer, first_past, signed_area};
use self::surface::at_corners;
use super::Picture;
use super::camera::Camera;

/// The number of samples along each side of a pixel.
const SAMPLES: usize = 3;
/// The rows of pixels that one thread draws at a time.
const BAND: usize = 8;
/// Surfaces are projected this many at a time.
const BATCH: usize = 16;

/// A triangle, or the part of one in front of the near plane, in sample coordinates.
struct ClippedTriangle {
    corners: [Vec3; 3],
    surface: u32,
    triangle: u32,
}

/// Returns the picture, and 1 / depth for each pixel.
pub(super) fn draw(
    surfaces: &[Surface],
    camera: &Camera,
    lighting: &Lighting,
) -> (Picture, Vec<f32>) {
    let [width, height] = camera.lens.size;
    let batches = surfaces.par_chunks(BATCH).enumerate();
    let batches: Vec<_> = batches
        .map(|(batch, surfaces)| project_surfaces(surfaces, batch * BATCH, camera))
        .collect();
    let mut bands = vec![Vec::new(); height.div_ceil(BAND)];
    for clipped in batches.iter().flatten() {
        let [a, b, c] = &clipped.corners;
        let top = first_past(a.y.min(b.y).min(c.y)) / (BAND * SAMPLES);
        let bottom = first_past(a.y.max(b.y).max(c.y)).div_ceil(BAND * SAMPLES).min(bands.len());
        bands[top..bottom].iter_mut().for_each(|band| band.push(clipped));
    }

    let mut picture = Picture::filled(width, height, [0; 3]);
    let mut inverse_depth = vec![0.0; width * height];
    let rows =
        picture.pixels.par_chunks_mut(width * BAND).zip(inverse_depth.par_chunks_mut(width * BAND));
    rows.zip(bands).enumerate().for_each(|(band, ((pixels, inverse_depth), visible))| {
        let rows = band * BAND * SAMPLES..(band * BAND + pixels.len() / width) * SAMPLES;
        let mut depths = DepthBuffer::new(width * SAMPLES, rows);
        let mut seen = vec![u32::MAX; depths.values.len()];
        for (index, clipped) in (0..).zip(&visible) {
            depths.fill(clipped.corners, |sample| seen[sample] = index);
        }
        let band = Band { depths, seen, visible, surfaces, camera, lighting };
        for (index, (pixel, inverse_depth)) in pixels.iter_mut().zip(inverse_depth).enumerate() {
            let first = (index / width * width * SAMPLES + index % width) * SAMPLES;
            *pixel = srgb(band.resolve(first));
            *inverse_depth = band.depths.values[first + SAMPLES / 2 * (width * SAMPLES + 1)];
        }
    });
    (picture, inverse_depth)
}

fn project_surfaces(surfaces: &[Surface], first: usize, camera: &Camera) -> Vec<ClippedTriangle> {
    let [width, height] = camera.lens.size.map(|side| side * SAMPLES);
    let project =
        |local: Vec3| camera.project(local) * Vec3::new(SAMPLES as f32, SAMPLES as f32, 1.0);
    let mut visible = Vec::new();
    for (index, surface) in (first as u32..).zip(surfaces) {
        if !camera.sees(&surface.bounds, 0.0) {
            continue;
        }
        let local: Vec<_> = surface.positions.iter().map(|&point| camera.local(point)).collect();
        let projected: Vec<_> = local.iter().map(|&point| project(point)).collect();
        for (triangle, vertices) in (0..).zip(surface.triangles) {
            let mut keep = |corners: [Vec3; 3]| {
                let [a, b, c] = corners;
                let (min, max) = (a.min(b).min(c), a.max(b).max(c));
                let covers = first_past(min.x) < first_past(max.x).min(width)
                    && first_past(min.y) < first_past(max.y).min(height);
                let passes_culling =
                    || surface.is_two_sided || (signed_area(&corners) < 0.0) != surface.is_mirrored;
                if covers && passes_culling() {
                    visible.push(ClippedTriangle { corners, surface: index, triangle });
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

struct Band<'a> {
    depths: DepthBuffer,
    /// For each sample, an index into `visible`, or `u32::MAX` for the sky.
    seen: Vec<u32>,
    visible: Vec<&'a ClippedTriangle>,
    surfaces: &'a [Surface<'a>],
    camera: &'a Camera,
    lighting: &'a Lighting<'a>,
}

/// The samples of one pixel that see one triangle.
#[derive(Clone, Copy, Default)]
struct Coverage {
    /// As in [`Band::seen`].
    triangle: u32,
    samples: f32,
    position_sum: Vec3,
}

impl Band<'_> {
    /// Shades the pixel whose first sample has the index `first`.
    fn resolve(&self, first: usize) -> Vec3 {
        const COUNT: usize = SAMPLES * SAMPLES;
        let width = self.depths.width;
        let mut parts = [Coverage::default(); COUNT];
        let mut used = 0;
        for index in 0..COUNT {
            let (column, row) = (index % SAMPLES, index / SAMPLES);
            let sample = first + row * width + column;
            let mut part = 0;
            while part < used && parts[part].triangle != self.seen[sample] {
                part += 1;
            }
            used = used.max(part + 1);
            let position = Vec3::new(column as f32, row as f32, self.depths.values[sample]);
            parts[part].triangle = self.seen[sample];
            parts[part].samples += 1.0;
            parts[part].position_sum += position;
        }
        let corner =
            Vec2::new((first % width) as f32, (first / width + self.depths.rows.start) as f32);
        let mut sum = Vec3::ZERO;
        for &Coverage { triangle, samples, position_sum } in &parts[..used] {
            let centroid = position_sum / samples;
            let ray = self.camera.lens.ray((corner + centroid.truncate() + 0.5) / SAMPLES as f32);
            let color = match self.visible.get(triangle as usize) {
                Some(clipped) => {
                    let surface = &self.surfaces[clipped.surface as usize];
                    self.lighting.shade(surface, clipped.triangle as usize, ray, centroid.z.recip())
                }
                None => self.lighting.sky(ray),
            };
            sum += tone_map(color) * samples;
        }
        sum / COUNT as f32
    }
}

/// Rolls highlights off toward white, so that a pale body keeps its shading in the sun.
fn tone_map(color: Vec3) -> Vec3 {
    const KNEE: f32 = 0.55;
    let over = (color - KNEE).max(Vec3::ZERO);
    color - over + over / (1.0 + over / (1.25 - KNEE))
}

fn srgb(linear: Vec3) -> [u8; 3] {
    const STEPS: usize = 4095;
    static TABLE: LazyLock<Vec<u8>> = LazyLock::new(|| {
        let encode =
            |x: f32| if x < 0.003_130_8 { 12.92 * x } else { 1.055 * x.powf(1.0 / 2.4) - 0.055 };
        (0..=STEPS).map(|step| (encode(step as f32 / STEPS as f32) * 255.0).round() as u8).collect()
    });
    let table = &*TABLE;
    let steps = (linear * STEPS as f32 + 0.5).as_uvec3();
    let level = |step: u32| table[STEPS.min(step as usize)];
    [level(steps.x), level(steps.y), level(steps.z)]
}
