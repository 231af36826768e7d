//! Lighting, fog and the ground's checkerboard.

use std::ops::Range;

use glam::{Affine3A, Vec3, Vec3A, Vec3Swizzles, Vec4};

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
        // A shadow map's side in texels follows the picture's height, and doubles for a wide view.
        let side = (camera.lens.size[1] * 3 / 2).clamp(256, 3072);
        let side = if camera.radius > 1.5 * character_size { (side * 2).min(3072) } else { side };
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

    /// The colour of a triangle at the point `eye + ray * depth`.
    #[inline]
    pub fn shade(&self, surface: &Surface, triangle: usize, ray: Vec3A, depth: f32) -> Vec3A {
        let point = Vec3A::from(self.camera.eye) + ray * depth;
        let length = ray.length();
        let toward_eye = ray / -length;
        let at = surface.locate(triangle, point);
        let (face, normal) = normals(surface, triangle, &at, toward_eye);
        let mut albedo = Vec3A::from(surface.draw.color);
        let pixel = depth / self.camera.lens.focal;
        if let Some((texture, bitmap)) = surface.texture() {
            let (uv, density) = surface.uv(triangle, &at);
            albedo *= bitmap.color(uv, density * pixel * pixel, texture.wrap);
        }

        let facing = normal.dot(self.sun);
        let lit = if facing > 0.0 { self.shadows.light(point, face) } else { 0.0 };
        let sunlight = Vec3A::from(colors::SUNLIGHT) * lit;
        let ambient =
            Vec3A::from(colors::BOUNCE).lerp(colors::SKYLIGHT.into(), 0.5 + 0.5 * normal.y);
        let light = ambient + sunlight * facing;
        let color = if let Some(pattern) = &surface.draw.pattern {
            let checker = self.checker(pattern, point, face, ray, pixel);
            albedo
                * light
                * ((1.0 + CHECKER_CONTRAST * checker)
                    * (1.0 - CONTACT_DARKNESS * self.contacts.occlusion(point)))
        } else {
            let head_on = normal.dot(toward_eye).clamp(0.0, 1.0);
            // A smaller base would give a denormal power, which is slow.
            let gloss = normal
                .dot((self.sun + toward_eye).normalize_or_zero())
                .max(0.5)
                .powi(SPECULAR_EXPONENT);
            // A headlight shows shape in the shade, and a rim light separates dark objects.
            albedo * (light + HEADLIGHT * head_on)
                + sunlight * (SPECULAR_STRENGTH * gloss)
                + Vec3A::from(colors::HORIZON) * (RIM_LIGHT * (1.0 - head_on).powi(3))
        };

        let Range { start: clear, end: hidden } = self.fog;
        let visibility = ((hidden - depth * length) / (hidden - clear)).clamp(0.0, 1.0);
        sky(-toward_eye.y).lerp(color, visibility * visibility)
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
        let integrals = ((ends * 0.5).fract_gl() * 2.0 - 1.0).abs();
        let checker =
            (integrals.x - integrals.y) * (integrals.z - integrals.w) / (width.x * width.z);
        if checker.is_finite() { checker.clamp(-1.0, 1.0) } else { 0.0 }
    }
}

/// The sky's colour in a direction, from the sine of its elevation.
#[inline]
pub fn sky(rise: f32) -> Vec3A {
    let far = if rise > 0.0 { colors::ZENITH } else { colors::NADIR };
    Vec3A::from(far).lerp(colors::HORIZON.into(), (1.0 - rise.abs()).powi(3))
}

/// The face normal and the interpolated normal at a point, both facing the eye.
#[inline]
fn normals(
    surface: &Surface,
    triangle: usize,
    at: &SurfacePoint,
    toward_eye: Vec3A,
) -> (Vec3A, Vec3A) {
    let face = if at.face.dot(toward_eye) < 0.0 { -at.face } else { at.face };
    if surface.normals.is_empty() {
        return (face, face);
    }
    let [a, b, c] = at_corners(&surface.normals, &surface.triangles()[triangle]);
    let smooth = (a * at.weights.x + b * at.weights.y + c * at.weights.z).normalize_or(face);
    (face, if smooth.dot(face) < 0.0 { -smooth } else { smooth })
}
