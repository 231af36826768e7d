//! Lighting, fog and the ground's checkerboard.

use std::ops::Range;

use glam::{Affine3A, Vec3, Vec3A};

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
    sun: Vec3,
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
        Self { camera, sun, shadows, contacts, fog: camera.fog(), tile: drawables.tile_size() }
    }

    pub fn sky(&self, ray: Vec3) -> Vec3 {
        let rise = ray.y / ray.length();
        let far = if rise > 0.0 { colors::ZENITH } else { colors::NADIR };
        colors::HORIZON.lerp(far, 1.0 - (1.0 - rise.abs()).powi(3))
    }

    /// The colour of a triangle at the point `eye + ray * depth`.
    pub fn shade(&self, surface: &Surface, triangle: usize, ray: Vec3, depth: f32) -> Vec3 {
        let point = self.camera.eye + ray * depth;
        let length = ray.length();
        let toward_eye = ray / -length;
        let at = surface.locate(triangle, point.into());
        let (face, normal) = normals(surface, triangle, &at, toward_eye.into());
        let mut albedo = surface.draw.color;
        if let Some((texture, bitmap)) = surface.texture() {
            let (uv, density) = surface.uv(triangle, &at);
            albedo *=
                bitmap.color(uv, density * (depth / self.camera.lens.focal).powi(2), texture.wrap);
        }

        let facing = normal.dot(self.sun).max(0.0);
        let lit = if facing > 0.0 { self.shadows.light(point, face) } else { 0.0 };
        let ambient = colors::BOUNCE.lerp(colors::SKYLIGHT, 0.5 + 0.5 * normal.y);
        let light = ambient + colors::SUNLIGHT * (facing * lit);
        let color = if let Some(pattern) = &surface.draw.pattern {
            let checker = self.checker(pattern, point, face, ray, depth);
            albedo
                * light
                * (1.0 + CHECKER_CONTRAST * checker)
                * (1.0 - CONTACT_DARKNESS * self.contacts.occlusion(point))
        } else {
            let head_on = normal.dot(toward_eye).clamp(0.0, 1.0);
            let gloss = normal
                .dot((self.sun + toward_eye).normalize_or_zero())
                .max(0.0)
                .powi(SPECULAR_EXPONENT);
            // A headlight shows shape in the shade, and a rim light separates dark objects.
            albedo * (light + HEADLIGHT * head_on)
                + colors::SUNLIGHT * (SPECULAR_STRENGTH * gloss * lit)
                + colors::HORIZON * (RIM_LIGHT * (1.0 - head_on).powi(3))
        };

        let Range { start: clear, end: hidden } = self.fog;
        let visibility = ((hidden - depth * length) / (hidden - clear)).clamp(0.0, 1.0);
        self.sky(ray).lerp(color, visibility * visibility)
    }

    /// A checkerboard of -1 and 1, box-filtered over the pixel to prevent aliasing. On walls it
    /// forms vertical stripes, because horizontal rows would look like steps.
    fn checker(&self, pattern: &Affine3A, point: Vec3, face: Vec3, ray: Vec3, depth: f32) -> f32 {
        let lens = &self.camera.lens;
        let step = |axis: Vec3| {
            let along_face = axis - ray * (face.dot(axis) / face.dot(ray));
            pattern.transform_vector3(along_face * (depth / lens.focal)).abs()
        };
        // The minimum width keeps rounding error from dominating the difference below.
        let width = ((step(lens.to_world.x_axis) + step(lens.to_world.y_axis)) / self.tile)
            .max(Vec3::splat(2e-3));
        // Sample just under the surface, since a wall often lies exactly between two squares.
        let position = pattern.transform_point3(point - face * (0.03 * self.tile)) / self.tile;
        let wave = |axis: usize| {
            // The integral of a square wave. It is even, so a cast serves for `floor`.
            let triangle_wave =
                |x: f32| (x.abs() - 2.0 * (x.abs() / 2.0) as i32 as f32 - 1.0).abs();
            (triangle_wave(position[axis] + width[axis] / 2.0)
                - triangle_wave(position[axis] - width[axis] / 2.0))
                / width[axis]
        };
        let checker = wave(0) * wave(2);
        if checker.is_finite() { checker.clamp(-1.0, 1.0) } else { 0.0 }
    }
}

/// The face normal and the interpolated normal at a point, both facing the eye.
#[inline]
fn normals(
    surface: &Surface,
    triangle: usize,
    at: &SurfacePoint,
    toward_eye: Vec3A,
) -> (Vec3, Vec3) {
    let face = if at.face.dot(toward_eye) < 0.0 { -at.face } else { at.face };
    if surface.normals.is_empty() {
        return (face.into(), face.into());
    }
    let [a, b, c] = at_corners(&surface.normals, &surface.triangles()[triangle]);
    let smooth =
        Vec3A::from(a * at.weights.x + b * at.weights.y + c * at.weights.z).normalize_or(face);
    (face.into(), if smooth.dot(face) < 0.0 { -smooth } else { smooth }.into())
}
