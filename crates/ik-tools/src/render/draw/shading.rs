//! Lighting, fog and the ground's checkerboard.

use std::ops::Range;
use std::sync::LazyLock;

use glam::{Affine3A, Vec3, Vec3A, Vec3Swizzles, Vec4};

use super::raster::{ROUNDING_BIAS, rounded};
use super::shadows::{ContactShadows, Shadows};
use super::surface::{Surface, SurfacePoint, at_corners};
use crate::render::drawables::{Camera, Drawables, colors};

/// How much the ground's squares brighten and darken it.
const CHECKER_CONTRAST: f32 = 0.09;
/// The fraction of the light that a full contact shadow takes away.
const CONTACT_DARKNESS: f32 = 0.7;
/// The Blinn-Phong exponent of highlights.
const SPECULAR_EXPONENT: i32 = 40;
/// The brightness of highlights, as a fraction of the sunlight.
const SPECULAR_STRENGTH: f32 = 0.1;
/// The brightness of the light at the eye.
const HEADLIGHT: f32 = 0.12;
/// The brightness of the rim light, as a fraction of the horizon's.
const RIM_LIGHT: f32 = 0.16;
/// This many fragments go through each stage of shading together.
const CHUNK: usize = 32;

/// The part of a pixel that sees one triangle, at the point `eye + ray * depth`.
pub struct Fragment<'a> {
    pub surface: &'a Surface<'a>,
    pub triangle: usize,
    pub ray: Vec3A,
    pub depth: f32,
    pub pixel: usize,
    /// The fraction of the pixel.
    pub share: f32,
}

/// What the stages have found for a fragment.
#[derive(Clone, Copy, Default)]
struct Shading {
    point: Vec3A,
    at: SurfacePoint,
    /// The triangle's normal and the interpolated one, both on the eye's side.
    face: Vec3A,
    normal: Vec3A,
    /// The fraction of the sunlight that gets there.
    lit: f32,
    color: Vec3A,
}

pub struct Lighting<'a> {
    camera: &'a Camera,
    sun: Vec3A,
    shadows: Shadows,
    contacts: ContactShadows,
    fog: Range<f32>,
    /// The side of one square of the ground's checkerboard, in metres.
    tile: f32,
}

impl<'a> Lighting<'a> {
    pub fn new(camera: &'a Camera, sun: Vec3, drawables: &Drawables, surfaces: &[Surface]) -> Self {
        let character_size = drawables.character_size();
        // A shadow map's side in texels follows the picture's height, and grows for a wide view.
        let height = camera.lens.size[1];
        let is_wide = camera.radius > 1.5 * character_size;
        let side = if is_wide { (height * 9 / 4).max(512) } else { (height * 3 / 2).max(256) };
        let side = side.min(3072);
        let radius = camera.radius.max(0.3 * character_size);
        let (shadows, contacts) = rayon::join(
            || Shadows::new(sun, camera.focus, radius, side, surfaces),
            || ContactShadows::new(camera.focus, radius, 0.1 * character_size, surfaces),
        );
        Self {
            camera,
            sun: sun.into(),
            shadows,
            contacts,
            fog: camera.fog(),
            tile: drawables.tile_size(),
        }
    }

    /// The tone-mapped colour of the sky along a ray.
    #[inline]
    pub fn background(&self, ray: Vec3A) -> Vec3A {
        tone_map(sky(ray.y / ray.length()))
    }

    /// Adds each fragment's share of its tone-mapped colour to its pixel.
    ///
    /// Each stage is a short loop of its own. In one long loop, the processor could not work on a
    /// fragment while the one before waits for a division or a load.
    pub fn shade(&self, fragments: &[Fragment], colors: &mut [Vec3A]) {
        let mut states = [Shading::default(); CHUNK];
        for fragments in fragments.chunks(CHUNK) {
            stage(fragments, &mut states, |fragment, state| self.locate(fragment, state));
            stage(fragments, &mut states, |fragment, state| state.normal = normal(fragment, state));
            stage(fragments, &mut states, |_, state| {
                let is_facing = state.normal.dot(self.sun) > 0.0;
                state.lit =
                    if is_facing { self.shadows.light(state.point, state.face) } else { 0.0 };
            });
            stage(fragments, &mut states, |fragment, state| {
                state.color = self.albedo(fragment, state)
            });
            stage(fragments, &mut states, |fragment, state| {
                state.color = self.light(fragment, state)
            });
            stage(fragments, &mut states, |fragment, state| {
                colors[fragment.pixel] += tone_map(self.fogged(fragment, state)) * fragment.share;
            });
        }
    }

    #[inline]
    fn locate(&self, fragment: &Fragment, state: &mut Shading) {
        state.point = Vec3A::from(self.camera.eye) + fragment.ray * fragment.depth;
        state.at = fragment.surface.locate(fragment.triangle, state.point);
        let is_back = state.at.face.dot(fragment.ray) > 0.0;
        state.face = if is_back { -state.at.face } else { state.at.face };
    }

    #[inline]
    fn albedo(&self, fragment: &Fragment, state: &Shading) -> Vec3A {
        let &Fragment { surface, triangle, ray, depth, .. } = fragment;
        let color = Vec3A::from(surface.draw.color);
        let pixel = depth / self.camera.lens.focal;
        if let Some(pattern) = &surface.draw.pattern {
            let checker = self.checker(pattern, state.point, state.face, ray, pixel);
            return color * (1.0 + CHECKER_CONTRAST * checker);
        }
        let Some((texture, bitmap)) = surface.texture() else { return color };
        let (uv, density) = surface.uv(triangle, &state.at);
        color * bitmap.color(uv, density * pixel * pixel, texture.wrap)
    }

    #[inline]
    fn light(&self, fragment: &Fragment, state: &Shading) -> Vec3A {
        let &Shading { normal, color: albedo, .. } = state;
        let sunlight = Vec3A::from(colors::SUNLIGHT) * state.lit;
        let ambient =
            Vec3A::from(colors::BOUNCE).lerp(colors::SKYLIGHT.into(), 0.5 + 0.5 * normal.y);
        let light = ambient + sunlight * normal.dot(self.sun);
        if fragment.surface.is_ground() {
            return albedo
                * light
                * (1.0 - CONTACT_DARKNESS * self.contacts.occlusion(state.point));
        }
        let toward_eye = -fragment.ray.normalize();
        let head_on = normal.dot(toward_eye).clamp(0.0, 1.0);
        // A smaller base would give a denormal power, which is slow.
        let gloss = normal.dot((self.sun + toward_eye).normalize_or_zero()).max(0.5);
        // A headlight shows shape in the shade, and a rim light separates dark objects.
        albedo * (light + HEADLIGHT * head_on)
            + sunlight * (SPECULAR_STRENGTH * gloss.powi(SPECULAR_EXPONENT))
            + Vec3A::from(colors::HORIZON) * (RIM_LIGHT * (1.0 - head_on).powi(3))
    }

    #[inline]
    fn fogged(&self, fragment: &Fragment, state: &Shading) -> Vec3A {
        let Range { start: clear, end: hidden } = self.fog;
        let length = fragment.ray.length();
        let visibility = ((hidden - fragment.depth * length) / (hidden - clear)).clamp(0.0, 1.0);
        sky(fragment.ray.y / length).lerp(state.color, visibility * visibility)
    }

    /// A checkerboard of -1 and 1, box-filtered over a pixel that is `pixel` metres wide, to prevent
    /// aliasing. On walls it forms vertical stripes, because horizontal rows would look like steps.
    #[inline]
    fn checker(
        &self,
        pattern: &Affine3A,
        point: Vec3A,
        face: Vec3A,
        ray: Vec3A,
        pixel: f32,
    ) -> f32 {
        let to_face = ray / face.dot_into_vec(ray);
        let step = |axis: Vec3| {
            let axis = Vec3A::from(axis);
            (pattern.matrix3 * (axis - to_face * face.dot_into_vec(axis))).abs()
        };
        let (axes, per_tile) = (&self.camera.lens.to_world, self.tile.recip());
        // The minimum width keeps rounding error from dominating the difference below.
        let width =
            ((step(axes.x_axis) + step(axes.y_axis)) * (pixel * per_tile)).max(Vec3A::splat(2e-3));
        // Sample just under the surface, since a wall often lies exactly between two squares.
        let position = pattern.transform_point3a(point - face * (0.03 * self.tile)) * per_tile;
        let ends = position.xxzz() + width.xxzz() * Vec4::new(0.5, -0.5, 0.5, -0.5);
        // A triangle wave is the integral of a square wave.
        let integrals = (ends - (ends * 0.5 + ROUNDING_BIAS - ROUNDING_BIAS) * 2.0).abs();
        let checker =
            (integrals.x - integrals.y) * (integrals.z - integrals.w) / (width.x * width.z);
        if checker.is_finite() { checker.clamp(-1.0, 1.0) } else { 0.0 }
    }
}

/// The sky's colour in a direction, from the sine of its elevation.
#[inline]
fn sky(rise: f32) -> Vec3A {
    let far = if rise > 0.0 { colors::ZENITH } else { colors::NADIR };
    Vec3A::from(far).lerp(colors::HORIZON.into(), (1.0 - rise.abs()).powi(3))
}

#[inline]
fn stage(
    fragments: &[Fragment],
    states: &mut [Shading],
    mut run: impl FnMut(&Fragment, &mut Shading),
) {
    fragments.iter().zip(states).for_each(|(fragment, state)| run(fragment, state));
}

#[inline]
fn normal(
    &Fragment { surface, triangle, .. }: &Fragment,
    &Shading { at, face, .. }: &Shading,
) -> Vec3A {
    if surface.normals.is_empty() {
        return face;
    }
    let [a, b, c] = at_corners(&surface.normals, &surface.triangles()[triangle]);
    let smooth = (a * at.weights.x + b * at.weights.y + c * at.weights.z).normalize_or(face);
    if smooth.dot(face) < 0.0 { -smooth } else { smooth }
}

/// Rolls highlights off toward white, so that a pale body keeps its shading in the sun.
#[inline]
fn tone_map(color: Vec3A) -> Vec3A {
    const KNEE: f32 = 0.55;
    let over = (color - KNEE).max(Vec3A::ZERO);
    color - over + over / (1.0 + over * (1.25 - KNEE).recip())
}

#[inline]
pub fn srgb(linear: Vec3A) -> [u8; 3] {
    const LAST: usize = 4095;
    static TABLE: LazyLock<[u8; LAST + 1]> = LazyLock::new(|| {
        let encode =
            |x: f32| if x < 0.003_130_8 { 12.92 * x } else { 1.055 * x.powf(1.0 / 2.4) - 0.055 };
        std::array::from_fn(|step| (encode(step as f32 / LAST as f32) * 255.0).round() as u8)
    });

    let [red, green, blue, _] = rounded(linear.min(Vec3A::ONE).extend(0.0) * LAST as f32);
    let table = &*TABLE;
    [table[red & LAST], table[green & LAST], table[blue & LAST]]
}
