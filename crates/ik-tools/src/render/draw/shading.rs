//! The colour that is seen along a ray.

use glam::{Affine3A, Vec3};

use super::colors;
use super::shadows::{Contacts, Shadows};
use super::surface::{Surface, at_corners};
use crate::render::camera::Camera;

pub struct Lighting<'a> {
    camera: &'a Camera,
    sun: Vec3,
    shadows: Shadows,
    contacts: Contacts,
    haze: [f32; 2],
    /// The side of a square of the ground's pattern.
    tile: f32,
}

impl<'a> Lighting<'a> {
    /// `unit` is the size of a character.
    pub fn new(camera: &'a Camera, sun: Vec3, unit: f32, surfaces: &[Surface]) -> Self {
        let side = (camera.lens.size[1] * 3 / 2).clamp(256, 3072);
        let side = if camera.radius > 1.5 * unit { (side * 2).min(3072) } else { side };
        let radius = camera.radius.max(0.3 * unit);
        let (shadows, contacts) = rayon::join(
            || Shadows::new(sun, camera.focus, radius, side, surfaces),
            || Contacts::new(camera.focus, radius, 0.1 * unit, surfaces),
        );
        Self { camera, sun, shadows, contacts, haze: camera.haze(), tile: round_length(unit / 3.6) }
    }

    pub fn sky(&self, ray: Vec3) -> Vec3 {
        let rise = ray.y / ray.length();
        let far = if rise > 0.0 { colors::ZENITH } else { colors::NADIR };
        colors::HORIZON.lerp(far, 1.0 - (1.0 - rise.abs()).powi(3))
    }

    /// Where a ray from the eye meets a triangle, at `depth` times its length.
    pub fn shade(&self, surface: &Surface, triangle: usize, ray: Vec3, depth: f32) -> Vec3 {
        let (point, length) = (self.camera.eye + ray * depth, ray.length());
        let toward_eye = ray / -length;
        let (face, normal) = normals(surface, triangle, point, toward_eye);

        let facing = normal.dot(self.sun).max(0.0);
        let lit = if facing > 0.0 { self.shadows.light(point, face) } else { 0.0 };
        let ambient = colors::BOUNCE.lerp(colors::SKYLIGHT, 0.5 + 0.5 * normal.y);
        let light = ambient + colors::SUNLIGHT * (facing * lit);
        let color = if let Some(pattern) = &surface.pattern {
            let checks = self.checks(pattern, point, face, ray, depth);
            surface.color
                * light
                * (1.0 + 0.09 * checks)
                * (1.0 - 0.7 * self.contacts.closeness(point))
        } else {
            let head_on = normal.dot(toward_eye).clamp(0.0, 1.0);
            let gloss = normal.dot((self.sun + toward_eye).normalize_or_zero()).max(0.0).powi(40);
            // A lamp at the camera keeps form in the shade, and a rim parts dark from dark.
            surface.color * (light + 0.12 * head_on)
                + colors::SUNLIGHT * (0.1 * gloss * lit)
                + colors::HORIZON * (0.16 * (1.0 - head_on).powi(3))
        };

        let [clear, hidden] = self.haze;
        let through = ((hidden - depth * length) / (hidden - clear)).clamp(0.0, 1.0);
        self.sky(ray).lerp(color, through * through)
    }

    /// A chequerboard of -1 and 1, averaged over the pixel so that it fades with no shimmer.
    /// It runs down walls as stripes: rows there would pass for steps.
    fn checks(&self, pattern: &Affine3A, point: Vec3, face: Vec3, ray: Vec3, depth: f32) -> f32 {
        let lens = &self.camera.lens;
        let step = |axis: Vec3| {
            let along_face = axis - ray * (face.dot(axis) / face.dot(ray));
            pattern.transform_vector3(along_face * (depth / lens.focal)).abs()
        };
        // Never so narrow that the difference below is all rounding.
        let width = ((step(lens.to_world.x_axis) + step(lens.to_world.y_axis)) / self.tile)
            .max(Vec3::splat(2e-3));
        // Just under the surface, since a wall often stands right between two squares.
        let at = pattern.transform_point3(point - face * (0.03 * self.tile)) / self.tile;
        let wave = |axis: usize| {
            // The integral of a square wave.
            let zigzag = |x: f32| (x - 2.0 * (x / 2.0).floor() - 1.0).abs();
            (zigzag(at[axis] + width[axis] / 2.0) - zigzag(at[axis] - width[axis] / 2.0))
                / width[axis]
        };
        let checks = wave(0) * wave(2);
        if checks.is_finite() { checks.clamp(-1.0, 1.0) } else { 0.0 }
    }
}

/// The triangle's own normal and the smooth one at a point on it, both on the eye's side.
fn normals(surface: &Surface, triangle: usize, point: Vec3, toward_eye: Vec3) -> (Vec3, Vec3) {
    let corners = &surface.triangles[triangle];
    let [a, b, c] = at_corners(&surface.positions, corners);
    let wound = (b - a).cross(c - a).normalize_or(toward_eye);
    let face = if wound.dot(toward_eye) < 0.0 { -wound } else { wound };
    if surface.normals.is_empty() {
        return (face, face);
    }
    let share = |from: Vec3, to: Vec3| (from - point).cross(to - point).dot(wound).max(0.0);
    let shares = Vec3::new(share(b, c), share(c, a), share(a, b));
    let shares = shares / shares.element_sum();
    let [at_a, at_b, at_c] = at_corners(&surface.normals, corners);
    let smooth = (at_a * shares.x + at_b * shares.y + at_c * shares.z).normalize_or(face);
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
