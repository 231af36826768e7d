//! Draws some rows of a picture: finds the nearest triangle at each sample, and shades the pixels.

use std::ops::Range;

use glam::{BVec4A, Mat3, Mat3A, Vec2, Vec3A, Vec4};
use ik_core::Texture;

use super::project::ClippedTriangle;
use super::raster::{PIXEL, rasterize, to_f32};
use super::shading::{Fragment, srgb};
use super::{Lighting, Surface};
use crate::render::drawables::{Bitmap, Camera};

/// A pixel of ground or sky is not shaded if its two neighbours differ by less than this fraction,
/// which is about two levels of 255. It takes their mean.
const FLAT_CONTRAST: f32 = 0.03;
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
    /// From a position in the picture, with a Z of 1, to its ray.
    to_ray: Mat3A,
    width: usize,
    /// Its rows, in the whole picture.
    rows: Range<usize>,
    triangles: &'a [&'a ClippedTriangle],
    /// The patch of the sky, and then that of each triangle.
    patches: Vec<Patch>,
    pixels: Vec<Samples>,
    /// Each pixel's linear colour.
    colors: Vec<Vec3A>,
    /// What has yet to be shaded and added to the colours.
    fragments: Vec<Fragment<'a>>,
}

/// What the samples of one pixel see.
#[derive(Clone, Copy, Default)]
struct Samples {
    inverse_depths: Vec4,
    /// The bits of [`ids`](Self::ids), since only floats have a select in SIMD.
    id_bits: Vec4,
}

impl Samples {
    /// The triangle IDs: 0 for the sky, and else 1 more than an index into [`Band::triangles`].
    #[inline]
    fn ids(&self) -> [u32; 4] {
        self.id_bits.to_array().map(f32::to_bits)
    }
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

    fn new(id: u32, clipped: &ClippedTriangle, surface: &Surface) -> Self {
        let key = if surface.normals.is_empty() { id } else { clipped.surface | Self::IS_SMOOTH };
        Self(if surface.is_ground() { key } else { key | Self::IS_BODY })
    }

    fn is_ground_or_sky(self) -> bool {
        self.0 & Self::IS_BODY == 0
    }
}

impl<'a> Band<'a> {
    pub fn new(shared: Shared<'a>) -> Self {
        let (width, to_ray) = (shared.camera.lens.size[0], shared.camera.lens.to_ray());
        Self {
            shared,
            to_ray,
            width,
            rows: 0..0,
            triangles: &[],
            patches: Vec::new(),
            pixels: Vec::new(),
            colors: Vec::new(),
            fragments: Vec::new(),
        }
    }

    /// Finds the nearest of `triangles` at each sample of these rows.
    pub fn rasterize(&mut self, rows: Range<usize>, triangles: &'a [&'a ClippedTriangle]) {
        self.pixels.clear();
        self.pixels.resize(self.width * rows.len(), Samples::default());
        (self.rows, self.triangles) = (rows, triangles);
        self.patches.clear();
        self.patches.push(Patch::SKY);
        for (id, &clipped) in (1..).zip(triangles) {
            let surface = &self.shared.surfaces[clipped.surface as usize];
            self.patches.push(Patch::new(id, clipped, surface));
            let has_holes =
                |(texture, bitmap): &(&Texture, &Bitmap)| bitmap.has_holes(texture.alpha_cutoff);
            let Some((texture, bitmap)) = surface.texture().filter(has_holes) else {
                self.fill(id, clipped, |_, covered| covered);
                continue;
            };
            let to_uv = self.texture_map(clipped);
            self.fill(id, clipped, |pixel, covered| {
                let from_corner = pixel - clipped.corners[0].truncate();
                let is_solid = |sample: usize| {
                    let offset = Vec2::new(PIXEL.x[sample], PIXEL.y[sample]);
                    let uv = to_uv * (from_corner + offset).extend(1.0);
                    bitmap.alpha(uv.truncate() / uv.z, texture.wrap) >= texture.alpha_cutoff
                };
                BVec4A::from_array(std::array::from_fn(|it| covered.test(it) && is_solid(it)))
            });
        }
    }

    /// `solid` takes a pixel and the samples that the triangle wins there, and leaves out its holes.
    #[inline]
    fn fill(&mut self, id: u32, clipped: &ClippedTriangle, solid: impl Fn(Vec2, BVec4A) -> BVec4A) {
        let Self { width, ref rows, ref mut pixels, .. } = *self;
        let pixels = pixels.as_mut_slice();
        rasterize(clipped.corners, &PIXEL, width, rows, |column, row, is_inside, z| {
            let pixel = &mut pixels[(row - rows.start) * width + column];
            let is_nearest = is_inside & z.cmpgt(pixel.inverse_depths);
            let wins = solid(Vec2::new(to_f32(column), to_f32(row)), is_nearest);
            pixel.inverse_depths = Vec4::select(wins, z, pixel.inverse_depths);
            pixel.id_bits = Vec4::select(wins, Vec4::splat(f32::from_bits(id)), pixel.id_bits);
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
    pub fn shade(&mut self, colors: &mut [[u8; 3]], inverse_depths: &mut [f32]) {
        let (width, height) = (self.width, self.rows.len());
        let patches = Vec::from_iter(self.pixels.iter().map(|pixel| self.patch(pixel)));
        self.colors.clear();
        self.colors.resize(patches.len(), Vec3A::ZERO);
        // The second range has the last of an even count, which lacks a neighbour.
        let even = |count: usize| (0..count).step_by(2).chain(count - 1..count - count % 2);
        let odd = |count: usize| (1..count - 1).step_by(2);
        for row in even(height) {
            even(width).for_each(|column| self.queue(row, column, patches[row * width + column]));
            self.flush();
            odd(width).for_each(|column| self.interpolate_or_queue(row, column, 1, &patches));
            self.flush();
        }
        for row in odd(height) {
            (0..width).for_each(|column| self.interpolate_or_queue(row, column, width, &patches));
            self.flush();
        }
        colors.iter_mut().zip(&self.colors).for_each(|(color, &linear)| *color = srgb(linear));
        for (inverse_depth, pixel) in inverse_depths.iter_mut().zip(&self.pixels) {
            *inverse_depth = pixel.inverse_depths.x;
        }
    }

    /// `reach` is the distance to the pixel's two neighbours, which have their colours.
    #[inline(always)]
    fn interpolate_or_queue(&mut self, row: usize, column: usize, reach: usize, patches: &[Patch]) {
        let here = row * self.width + column;
        let (patch, a, b) = (patches[here], self.colors[here - reach], self.colors[here + reach]);
        let is_flat = patch.is_ground_or_sky()
            && patch == patches[here - reach]
            && patch == patches[here + reach]
            && (a - b).abs().cmple(a * FLAT_CONTRAST).all();
        match is_flat {
            true => self.colors[here] = a.midpoint(b),
            false => self.queue(row, column, patch),
        }
    }

    /// The patch that all samples of a pixel are in.
    #[inline]
    fn patch(&self, pixel: &Samples) -> Patch {
        let ids = pixel.ids();
        let is_whole = ids == [ids[0]; 4] || self.shaded_with(0, pixel).all();
        if is_whole { self.patches[ids[0] as usize] } else { Patch::MIXED }
    }

    /// The samples that see the same triangle as this one, or its neighbours on a smooth surface.
    #[inline]
    fn shaded_with(&self, sample: usize, pixel: &Samples) -> BVec4A {
        let patches = pixel.ids().map(|id| self.patches[id as usize]);
        let tolerance =
            if patches[sample].is_ground_or_sky() { SAME_GROUND_DEPTH } else { SAME_DEPTH };
        let own = pixel.inverse_depths[sample];
        let is_near = (pixel.inverse_depths - own).abs().cmplt(Vec4::splat(tolerance * own));
        let is_same = pixel.ids().map(|id| id == pixel.ids()[sample]);
        BVec4A::from(is_same)
            | BVec4A::from(patches.map(|patch| patch == patches[sample])) & is_near
    }

    /// Queues a fragment for each group of a pixel's samples that is shaded together.
    #[inline(always)]
    fn queue(&mut self, row: usize, column: usize, patch: Patch) {
        let index = row * self.width + column;
        let pixel = self.pixels[index];
        let corner = Vec2::new(to_f32(column), to_f32(row + self.rows.start));
        if patch != Patch::MIXED {
            let inverse_depth = pixel.inverse_depths.element_sum() / 4.0;
            return self.push(index, 1.0, pixel.ids()[0], corner + 0.5, inverse_depth);
        }
        let mut pending = BVec4A::TRUE;
        while pending.any() {
            let first = pending.bitmask().trailing_zeros() as usize;
            let group = self.shaded_with(first, &pixel) & pending;
            pending &= !group;
            let shares = Vec4::select(group, Vec4::splat(0.25), Vec4::ZERO);
            let weights = shares / shares.element_sum();
            let position = corner + Vec2::new(weights.dot(PIXEL.x), weights.dot(PIXEL.y));
            let inverse_depth = weights.dot(pixel.inverse_depths);
            self.push(index, shares.element_sum(), pixel.ids()[first], position, inverse_depth);
        }
    }

    /// Queues a share of a pixel, which sees a triangle at a position in the picture. The sky is
    /// added at once.
    #[inline(always)]
    fn push(&mut self, pixel: usize, share: f32, id: u32, position: Vec2, inverse_depth: f32) {
        let Shared { surfaces, lighting, .. } = self.shared;
        let ray = self.to_ray * Vec3A::new(position.x, position.y, 1.0);
        let Some(clipped) = id.checked_sub(1).map(|index| self.triangles[index as usize]) else {
            return self.colors[pixel] += lighting.background(ray) * share;
        };
        let (surface, triangle) = (&surfaces[clipped.surface as usize], clipped.triangle as usize);
        let depth = inverse_depth.recip();
        self.fragments.push(Fragment { surface, triangle, ray, depth, pixel, share });
    }

    fn flush(&mut self) {
        self.shared.lighting.shade(&self.fragments, &mut self.colors);
        self.fragments.clear();
    }
}
