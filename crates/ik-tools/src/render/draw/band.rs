//! Draws some rows of a picture: finds the nearest triangle at each sample, and shades the pixels.

use std::ops::Range;
use std::sync::LazyLock;

use glam::{Mat3, Vec2, Vec3};

use super::project::ClippedTriangle;
use super::raster::rasterize;
use super::{Lighting, SAMPLES, Surface};
use crate::render::drawables::Camera;

const SKY: u32 = u32::MAX;
/// A pixel of ground or sky is not shaded if its two neighbours differ by no more than this many
/// levels of 255. It takes their mean.
const FLAT_CONTRAST: u8 = 2;
/// Samples of one smooth surface are shaded together if their depths differ by less than this
/// fraction.
const SAME_DEPTH: f32 = 0.004;

/// What all bands of a picture share.
#[derive(Clone, Copy)]
pub struct Shared<'a> {
    pub surfaces: &'a [Surface<'a>],
    pub camera: &'a Camera,
    pub lighting: &'a Lighting<'a>,
}

/// The buffers of one band, which a thread uses again for the next.
pub struct Band<'a> {
    shared: Shared<'a>,
    /// The samples in a row.
    width: usize,
    /// The rows of samples, in the whole picture.
    rows: Range<usize>,
    triangles: &'a [&'a ClippedTriangle],
    /// For each sample, 1 / depth.
    depths: Vec<f32>,
    /// For each sample, an index into `triangles`, or [`SKY`].
    seen: Vec<u32>,
}

/// A stretch of ground or sky with no edge in it.
#[derive(Clone, Copy, PartialEq)]
enum Patch {
    Sky,
    Triangle(u32),
    SmoothSurface(u32),
}

/// The samples of one pixel that are shaded together.
#[derive(Clone, Copy, Default)]
struct Coverage {
    /// As in [`Band::seen`].
    triangle: u32,
    samples: f32,
    position_sum: Vec3,
}

impl<'a> Band<'a> {
    pub fn new(shared: Shared<'a>) -> Self {
        let width = shared.camera.lens.size[0] * SAMPLES;
        Self { shared, width, rows: 0..0, triangles: &[], depths: Vec::new(), seen: Vec::new() }
    }

    /// Finds the nearest of `triangles` at each sample of these rows of pixels.
    pub fn rasterize(&mut self, rows: Range<usize>, triangles: &'a [&'a ClippedTriangle]) {
        self.rows = rows.start * SAMPLES..rows.end * SAMPLES;
        self.triangles = triangles;
        self.depths.clear();
        self.depths.resize(self.width * self.rows.len(), 0.0);
        self.seen.clear();
        self.seen.resize(self.depths.len(), SKY);
        for (index, clipped) in (0..).zip(triangles) {
            let surface = &self.shared.surfaces[clipped.surface as usize];
            match surface
                .texture()
                .filter(|(texture, bitmap)| bitmap.has_holes(texture.alpha_cutoff))
            {
                None => self.fill(index, |_| true),
                Some((texture, bitmap)) => {
                    let to_uv = self.texture_map(clipped);
                    self.fill(index, |sample| {
                        let projected = to_uv * sample;
                        bitmap.alpha(projected.truncate() / projected.z, texture.wrap)
                            >= texture.alpha_cutoff
                    });
                }
            }
        }
    }

    /// `is_solid` takes a sample's position from the triangle's first corner, with a Z of 1.
    #[inline]
    fn fill(&mut self, index: u32, is_solid: impl Fn(Vec3) -> bool) {
        let corners = self.triangles[index as usize].corners;
        rasterize(corners, self.width, &self.rows, |span| {
            let start = (span.row - self.rows.start) * self.width;
            let depths = &mut self.depths[start..][span.columns.clone()];
            let seen = &mut self.seen[start..][span.columns.clone()];
            let first =
                Vec2::new(span.columns.start as f32, span.row as f32) + 0.5 - corners[0].truncate();
            for (offset, (depth, seen)) in depths.iter_mut().zip(seen).enumerate() {
                let z = span.z_at(offset);
                // Selects and no branches, so that the loop of an opaque triangle is vectorised.
                let is_nearest =
                    z > *depth && is_solid(Vec3::new(first.x + offset as f32, first.y, 1.0));
                *depth = if is_nearest { z } else { *depth };
                *seen = if is_nearest { index } else { *seen };
            }
        });
    }

    /// The projective map from the positions of [`fill`](Self::fill) to texture coordinates.
    fn texture_map(&self, clipped: &ClippedTriangle) -> Mat3 {
        let surface = &self.shared.surfaces[clipped.surface as usize];
        let camera = self.shared.camera;
        let triangle = clipped.triangle as usize;
        let [a, b, c] = clipped.corners.map(|corner| {
            let point = camera.eye + camera.lens.ray(corner.truncate() / SAMPLES as f32) / corner.z;
            let (uv, _) = surface.uv(triangle, &surface.locate(triangle, point.into()));
            uv.extend(1.0) * corner.z
        });
        let [from_a, from_b, from_c] =
            clipped.corners.map(|it| (it - clipped.corners[0]).with_z(1.0));
        Mat3::from_cols(a, b, c) * Mat3::from_cols(from_a, from_b, from_c).inverse()
    }

    /// Writes each pixel's colour and its 1 / depth. Most of a picture is ground and sky that change
    /// slowly, so there every other row and column is interpolated.
    pub fn shade(&self, pixels: &mut [[u8; 3]], inverse_depths: &mut [f32]) {
        let width = self.width / SAMPLES;
        let height = pixels.len() / width;
        let mut patches = Vec::with_capacity(pixels.len());
        for (row, inverse_depths) in inverse_depths.chunks_mut(width).enumerate() {
            for (column, inverse_depth) in inverse_depths.iter_mut().enumerate() {
                let first = (row * self.width + column) * SAMPLES;
                *inverse_depth = self.depths[first + SAMPLES / 2 * (self.width + 1)];
                patches.push(self.patch(first));
            }
        }
        // A `reach` of 0 has no neighbours.
        let mut paint = |row: usize, column: usize, reach: usize| {
            let here = row * width + column;
            let [before, after] = [here - reach, here + reach];
            let (a, b) = (pixels[before], pixels[after]);
            let is_flat = reach > 0
                && patches[here].is_some()
                && patches[here] == patches[before]
                && patches[here] == patches[after]
                && a[0].abs_diff(b[0]).max(a[1].abs_diff(b[1])).max(a[2].abs_diff(b[2]))
                    <= FLAT_CONTRAST;
            pixels[here] = match is_flat {
                true => [a[0].midpoint(b[0]), a[1].midpoint(b[1]), a[2].midpoint(b[2])],
                false => srgb(self.resolve(row, column, patches[here].is_some())),
            };
        };
        let is_between = |at: usize, count: usize| at % 2 == 1 && at + 1 < count;
        for row in (0..height).filter(|&row| !is_between(row, height)) {
            (0..width)
                .filter(|&it| !is_between(it, width))
                .for_each(|column| paint(row, column, 0));
            (1..width - 1).step_by(2).for_each(|column| paint(row, column, 1));
        }
        for row in (1..height - 1).step_by(2) {
            (0..width).for_each(|column| paint(row, column, width));
        }
    }

    /// The patch that all samples of a pixel are in, given the index of its first.
    #[inline]
    fn patch(&self, first: usize) -> Option<Patch> {
        let of = |seen: u32| {
            let Some(clipped) = self.triangles.get(seen as usize) else { return Some(Patch::Sky) };
            let surface = &self.shared.surfaces[clipped.surface as usize];
            let is_smooth = !surface.normals.is_empty();
            let patch = if is_smooth {
                Patch::SmoothSurface(clipped.surface)
            } else {
                Patch::Triangle(seen)
            };
            surface.is_ground().then_some(patch)
        };
        let seen = self.seen[first];
        let row = |row: usize| &self.seen[first + row * self.width..][..SAMPLES];
        let mut differing = 0;
        (0..SAMPLES).for_each(|it| row(it).iter().for_each(|other| differing |= other ^ seen));
        let is_whole = || {
            let mut samples =
                (0..SAMPLES * SAMPLES).map(|it| first + it / SAMPLES * self.width + it % SAMPLES);
            samples.all(|sample| self.are_shaded_together(seen, self.depths[first], sample))
        };
        of(seen).filter(|_| differing == 0 || is_whole())
    }

    /// Whether a sample sees this triangle, or its neighbour on a smooth surface.
    #[inline]
    fn are_shaded_together(&self, triangle: u32, depth: f32, sample: usize) -> bool {
        let is_neighbour = || {
            let [Some(a), Some(b)] =
                [triangle, self.seen[sample]].map(|it| self.triangles.get(it as usize))
            else {
                return false;
            };
            let surface = &self.shared.surfaces[a.surface as usize];
            // Ground is seen at a glancing angle, where depth changes fast.
            let tolerance = if surface.is_ground() { 10.0 * SAME_DEPTH } else { SAME_DEPTH };
            a.surface == b.surface
                && !surface.normals.is_empty()
                && (self.depths[sample] - depth).abs() < tolerance * depth
        };
        self.seen[sample] == triangle || is_neighbour()
    }

    /// The linear colour of a pixel. `is_whole` says that one patch covers it.
    fn resolve(&self, row: usize, column: usize, is_whole: bool) -> Vec3 {
        const COUNT: usize = SAMPLES * SAMPLES;
        let first = (row * self.width + column) * SAMPLES;
        let corner = Vec2::new((column * SAMPLES) as f32, (row * SAMPLES + self.rows.start) as f32);
        if is_whole {
            let middle = first + SAMPLES / 2 * (self.width + 1);
            return self.color(
                self.seen[middle],
                (corner + (SAMPLES / 2) as f32).extend(self.depths[middle]),
            );
        }
        let mut parts = [Coverage::default(); COUNT];
        let mut used = 0;
        for index in 0..COUNT {
            let (column, row) = (index % SAMPLES, index / SAMPLES);
            let sample = first + row * self.width + column;
            let joins = |it: &Coverage| {
                self.are_shaded_together(it.triangle, it.position_sum.z / it.samples, sample)
            };
            let part = parts[..used].iter().position(joins).unwrap_or(used);
            if part == used {
                parts[part].triangle = self.seen[sample];
                used += 1;
            }
            parts[part].samples += 1.0;
            parts[part].position_sum += Vec3::new(column as f32, row as f32, self.depths[sample]);
        }
        let shade = |part: &Coverage| {
            self.color(part.triangle, corner.extend(0.0) + part.position_sum / part.samples)
                * part.samples
        };
        parts[..used].iter().map(shade).sum::<Vec3>() / COUNT as f32
    }

    /// The tone-mapped colour of a triangle or the sky, at a sample's column, row and 1 / depth.
    #[inline]
    fn color(&self, triangle: u32, sample: Vec3) -> Vec3 {
        let Shared { surfaces, camera, lighting } = self.shared;
        let ray = camera.lens.ray((sample.truncate() + 0.5) / SAMPLES as f32);
        tone_map(match self.triangles.get(triangle as usize) {
            Some(clipped) => {
                let surface = &surfaces[clipped.surface as usize];
                lighting.shade(surface, clipped.triangle as usize, ray, sample.z.recip())
            }
            None => lighting.sky(ray),
        })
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
