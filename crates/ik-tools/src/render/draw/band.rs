//! Draws some rows of a picture: finds the nearest triangle at each sample, and shades the pixels.

use std::ops::Range;
use std::sync::LazyLock;

use glam::{BVec4A, Mat3, UVec4, Vec2, Vec3A, Vec4};

use ik_core::Texture;

use super::project::ClippedTriangle;
use super::raster::{SamplePattern, float, rasterize};
use super::shading::sky;
use super::{Lighting, Surface};
use crate::render::drawables::{Bitmap, Camera};

/// A rotated grid, as in a GPU: no two samples share a row or a column.
const SAMPLES: SamplePattern = SamplePattern {
    x: Vec4::new(0.375, 0.875, 0.125, 0.625),
    y: Vec4::new(0.125, 0.375, 0.625, 0.875),
};
/// A pixel of ground or sky is not shaded if its two neighbours differ by no more than this many
/// levels of 255. It takes their mean.
const FLAT_CONTRAST: u8 = 2;
/// Samples of one smooth surface are shaded together if their depths differ by less than this
/// fraction. Ground is seen at a glancing angle, where depth changes fast.
const SAME_DEPTH: f32 = 0.004;
const SAME_GROUND_DEPTH: f32 = 0.04;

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
    width: usize,
    /// Its rows, in the whole picture.
    rows: Range<usize>,
    triangles: &'a [&'a ClippedTriangle],
    /// The patch of the sky, and then that of each triangle.
    patches: Vec<Patch>,
    pixels: Vec<Samples>,
}

/// What the samples of one pixel see.
#[derive(Clone, Copy, Default)]
struct Samples {
    inverse_depths: Vec4,
    /// 0 for the sky, and else 1 more than an index into [`Band::triangles`].
    seen: UVec4,
}

/// The sky, a flat triangle or a smooth surface: what has no edge in it, unless its depth jumps.
#[derive(Clone, Copy, PartialEq)]
struct Patch(u32);

impl Patch {
    const SKY: Self = Self(0);
    /// What a pixel with an edge in it has.
    const MIXED: Self = Self(u32::MAX);
    const IS_BODY: u32 = 1 << 31;
    const IS_SMOOTH: u32 = 1 << 30;

    fn new(seen: u32, clipped: &ClippedTriangle, surface: &Surface) -> Self {
        let id = if surface.normals.is_empty() { seen } else { clipped.surface | Self::IS_SMOOTH };
        Self(if surface.is_ground() { id } else { id | Self::IS_BODY })
    }

    fn is_ground_or_sky(self) -> bool {
        self.0 & Self::IS_BODY == 0
    }
}

impl<'a> Band<'a> {
    pub fn new(shared: Shared<'a>) -> Self {
        let width = shared.camera.lens.size[0];
        Self { shared, width, rows: 0..0, triangles: &[], patches: Vec::new(), pixels: Vec::new() }
    }

    /// Finds the nearest of `triangles` at each sample of these rows.
    pub fn rasterize(&mut self, rows: Range<usize>, triangles: &'a [&'a ClippedTriangle]) {
        self.pixels.clear();
        self.pixels.resize(self.width * rows.len(), Samples::default());
        (self.rows, self.triangles) = (rows, triangles);
        self.patches.clear();
        self.patches.push(Patch::SKY);
        for (seen, &clipped) in (1..).zip(triangles) {
            let surface = &self.shared.surfaces[clipped.surface as usize];
            self.patches.push(Patch::new(seen, clipped, surface));
            let has_holes =
                |(texture, bitmap): &(&Texture, &Bitmap)| bitmap.has_holes(texture.alpha_cutoff);
            let Some((texture, bitmap)) = surface.texture().filter(has_holes) else {
                self.fill(seen, clipped, |_, covered| covered);
                continue;
            };
            let to_uv = self.texture_map(clipped);
            self.fill(seen, clipped, |pixel, covered| {
                let from_corner = pixel - clipped.corners[0].truncate();
                let is_solid = |sample: usize| {
                    let offset = Vec2::new(SAMPLES.x[sample], SAMPLES.y[sample]);
                    let uv = to_uv * (from_corner + offset).extend(1.0);
                    bitmap.alpha(uv.truncate() / uv.z, texture.wrap) >= texture.alpha_cutoff
                };
                BVec4A::from_array(std::array::from_fn(|it| covered.test(it) && is_solid(it)))
            });
        }
    }

    /// `solid` takes a pixel and the samples that the triangle wins there, and leaves out its holes.
    #[inline]
    fn fill(
        &mut self,
        seen: u32,
        clipped: &ClippedTriangle,
        solid: impl Fn(Vec2, BVec4A) -> BVec4A,
    ) {
        let Self { width, ref rows, ref mut pixels, .. } = *self;
        let pixels = pixels.as_mut_slice();
        rasterize(clipped.corners, &SAMPLES, width, rows, |column, row, is_inside, z| {
            let pixel = &mut pixels[(row - rows.start) * width + column];
            let is_nearest = is_inside & z.cmpgt(pixel.inverse_depths);
            let wins = solid(Vec2::new(float(column), float(row)), is_nearest);
            pixel.inverse_depths = Vec4::select(wins, z, pixel.inverse_depths);
            // Triangles come in rising order.
            pixel.seen = pixel.seen.max(UVec4::from(<[u32; 4]>::from(wins)) & seen);
        });
    }

    /// The projective map to texture coordinates, from a position relative to the first corner.
    fn texture_map(&self, clipped: &ClippedTriangle) -> Mat3 {
        let surface = &self.shared.surfaces[clipped.surface as usize];
        let camera = self.shared.camera;
        let triangle = clipped.triangle as usize;
        let [a, b, c] = clipped.corners.map(|corner| {
            let point = camera.eye + camera.lens.ray(corner.truncate()) / corner.z;
            let (uv, _) = surface.uv(triangle, &surface.locate(triangle, point.into()));
            uv.extend(1.0) * corner.z
        });
        let [from_a, from_b, from_c] =
            clipped.corners.map(|it| (it - clipped.corners[0]).with_z(1.0));
        Mat3::from_cols(a, b, c) * Mat3::from_cols(from_a, from_b, from_c).inverse()
    }

    /// Writes each pixel's colour and its 1 / depth. Most of a picture is ground and sky that change
    /// slowly, so there every other row and column is interpolated.
    pub fn shade(&self, colors: &mut [[u8; 3]], inverse_depths: &mut [f32]) {
        let (width, height) = (self.width, self.rows.len());
        for (inverse_depth, pixel) in inverse_depths.iter_mut().zip(&self.pixels) {
            *inverse_depth = pixel.inverse_depths.x;
        }
        let patches = Vec::from_iter(self.pixels.iter().map(|pixel| self.patch(pixel)));
        let shaded = |row: usize, column: usize| {
            self.resolve(row, column, patches[row * width + column] != Patch::MIXED)
        };
        let mean_around = |colors: &[[u8; 3]], here: usize, reach: usize| {
            let (before, after) = (here - reach, here + reach);
            let (a, b, patch) = (colors[before], colors[after], patches[here]);
            let contrast = a[0].abs_diff(b[0]).max(a[1].abs_diff(b[1])).max(a[2].abs_diff(b[2]));
            let is_flat = patch.is_ground_or_sky()
                && patch == patches[before]
                && patch == patches[after]
                && contrast <= FLAT_CONTRAST;
            is_flat.then(|| [a[0].midpoint(b[0]), a[1].midpoint(b[1]), a[2].midpoint(b[2])])
        };
        let is_between = |at: usize, count: usize| at % 2 == 1 && at + 1 < count;
        for row in (0..height).filter(|&row| !is_between(row, height)) {
            for column in (0..width).filter(|&column| !is_between(column, width)) {
                colors[row * width + column] = shaded(row, column);
            }
            for column in (1..width - 1).step_by(2) {
                let here = row * width + column;
                colors[here] = mean_around(colors, here, 1).unwrap_or_else(|| shaded(row, column));
            }
        }
        for row in (1..height - 1).step_by(2) {
            for column in 0..width {
                let here = row * width + column;
                colors[here] =
                    mean_around(colors, here, width).unwrap_or_else(|| shaded(row, column));
            }
        }
    }

    /// The patch that all samples of a pixel are in.
    #[inline]
    fn patch(&self, pixel: &Samples) -> Patch {
        let is_whole = pixel.seen == UVec4::splat(pixel.seen.x) || self.shaded_with(0, pixel).all();
        if is_whole { self.patches[pixel.seen.x as usize] } else { Patch::MIXED }
    }

    /// The samples that see the same triangle as this one, or its neighbours on a smooth surface.
    #[inline]
    fn shaded_with(&self, sample: usize, pixel: &Samples) -> BVec4A {
        let patches = pixel.seen.to_array().map(|seen| self.patches[seen as usize]);
        let tolerance =
            if patches[sample].is_ground_or_sky() { SAME_GROUND_DEPTH } else { SAME_DEPTH };
        let own = pixel.inverse_depths[sample];
        let is_near = (pixel.inverse_depths - own).abs().cmplt(Vec4::splat(tolerance * own));
        let is_same = pixel.seen.to_array().map(|seen| seen == pixel.seen[sample]);
        BVec4A::from(is_same)
            | BVec4A::from(patches.map(|patch| patch == patches[sample])) & is_near
    }

    /// The colour of a pixel. `is_whole` says that one patch covers it.
    fn resolve(&self, row: usize, column: usize, is_whole: bool) -> [u8; 3] {
        let pixel = &self.pixels[row * self.width + column];
        let corner = Vec2::new(float(column), float(row + self.rows.start));
        if is_whole {
            let inverse_depth = pixel.inverse_depths.element_sum() / 4.0;
            return srgb(self.color(pixel.seen.x, corner + 0.5, inverse_depth));
        }
        let mut sum = Vec3A::ZERO;
        let mut pending = BVec4A::TRUE;
        while pending.any() {
            let first = pending.bitmask().trailing_zeros() as usize;
            let part = self.shaded_with(first, pixel) & pending;
            pending &= !part;
            let share = Vec4::select(part, Vec4::splat(0.25), Vec4::ZERO);
            let weights = share / share.element_sum();
            let position = corner + Vec2::new(weights.dot(SAMPLES.x), weights.dot(SAMPLES.y));
            let color = self.color(pixel.seen[first], position, weights.dot(pixel.inverse_depths));
            sum += color * share.element_sum();
        }
        srgb(sum)
    }

    /// The tone-mapped colour of a triangle or the sky, at a position in the picture.
    #[inline]
    fn color(&self, seen: u32, position: Vec2, inverse_depth: f32) -> Vec3A {
        let Shared { surfaces, camera, lighting } = self.shared;
        let ray = camera.lens.ray(position).into();
        tone_map(match seen.checked_sub(1).map(|index| self.triangles[index as usize]) {
            Some(clipped) => {
                let surface = &surfaces[clipped.surface as usize];
                lighting.shade(surface, clipped.triangle as usize, ray, inverse_depth.recip())
            }
            None => sky(ray.y / ray.length()),
        })
    }
}

/// Rolls highlights off toward white, so that a pale body keeps its shading in the sun.
#[inline]
fn tone_map(color: Vec3A) -> Vec3A {
    const KNEE: f32 = 0.55;
    let over = (color - KNEE).max(Vec3A::ZERO);
    color - over + over / (1.0 + over * (1.25 - KNEE).recip())
}

#[inline]
fn srgb(linear: Vec3A) -> [u8; 3] {
    const LAST: usize = 4095;
    static TABLE: LazyLock<[u8; LAST + 1]> = LazyLock::new(|| {
        let encode =
            |x: f32| if x < 0.003_130_8 { 12.92 * x } else { 1.055 * x.powf(1.0 / 2.4) - 0.055 };
        std::array::from_fn(|step| (encode(step as f32 / LAST as f32) * 255.0).round() as u8)
    });
    // Adding 2^23 rounds to a whole number, and leaves that in the lowest bits.
    let steps = linear.max(Vec3A::ZERO).min(Vec3A::ONE) * LAST as f32 + 8_388_608.0;
    let table = &*TABLE;
    steps.to_array().map(|step| table[step.to_bits() as usize & LAST])
}
