//! Lighting, fog and the ground's checkerboard.

use std::ops::Range;

use glam::{Affine3A, Vec3};

use super::colors;
use super::shadows::{ContactShadows, Shadows};
use super::surface::{Surface, at_corners};
use crate::render::camera::Camera;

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
/// Squares of the ground to a character's size: half a metre each for a human.
const TILES_PER_CHARACTER: f32 = 3.6;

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
    pub fn new(camera: &'a Camera, sun: Vec3, character_size: f32, surfaces: &[Surface]) -> Self {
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
            sun,
            shadows,
            contacts,
            fog: camera.fog(),
            tile: round_length(character_size / TILES_PER_CHARACTER),
        }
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
        let (face, normal) = normals(surface, triangle, point, toward_eye);

        let facing = normal.dot(self.sun).max(0.0);
        let lit = if facing > 0.0 { self.shadows.light(point, face) } else { 0.0 };
        let ambient = colors::BOUNCE.lerp(colors::SKYLIGHT, 0.5 + 0.5 * normal.y);
        let light = ambient + colors::SUNLIGHT * (facing * lit);
        let color = if let Some(pattern) = &surface.pattern {
            let checker = self.checker(pattern, point, face, ray, depth);
            surface.color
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
            surface.color * (light + HEADLIGHT * head_on)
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
            // The integral of a square wave.
            let triangle_wave = |x: f32| (x - 2.0 * (x / 2.0).floor() - 1.0).abs();
            (triangle_wave(position[axis] + width[axis] / 2.0)
                - triangle_wave(position[axis] - width[axis] / 2.0))
                / width[axis]
        };
        let checker = wave(0) * wave(2);
        if checker.is_finite() { checker.clamp(-1.0, 1.0) } else { 0.0 }
    }
}

/// The face normal and the interpolated normal at a point, both facing the eye.
fn normals(surface: &Surface, triangle: usize, point: Vec3, toward_eye: Vec3) -> (Vec3, Vec3) {
    let corners = &surface.triangles[triangle];
    let [a, b, c] = at_corners(&surface.positions, corners);
    let winding_normal = (b - a).cross(c - a).normalize_or(toward_eye);
    let face = if winding_normal.dot(toward_eye) < 0.0 { -winding_normal } else { winding_normal };
    if surface.normals.is_empty() {
        return (face, face);
    }
    let weight =
        |from: Vec3, to: Vec3| (from - point).cross(to - point).dot(winding_normal).max(0.0);
    let weights = Vec3::new(weight(b, c), weight(c, a), weight(a, b));
    let weights = weights / weights.element_sum();
    let [at_a, at_b, at_c] = at_corners(&surface.normals, corners);
    let smooth = (at_a * weights.x + at_b * weights.y + at_c * weights.z).normalize_or(face);
    (face, if smooth.dot(face) < 0.0 { -smooth } else { smooth })
}

/// The nearest of 1, 2 and 5 times a power of ten.
fn round_length(length: f32) -> f32 {
    let power = 10_f32.powf(length.log10().floor());
    match length / power {
        ..1.4 => power,
        ..3.2 => 2.0 * power,
        ..7.0 => 5.0 * power,
        _ => 10.0 * power,
    }
}
