//! The floor of a scene that has no ground, and the size of the ground's squares.

use std::sync::LazyLock;

use glam::{Affine3A, Vec3};
use ik_core::Mesh;

use super::{Camera, Draw, Drawables, colors};

/// Squares of the ground to a character's size: half a metre each for a human.
const TILES_PER_CHARACTER: f32 = 3.6;

static SQUARE: LazyLock<Mesh> = LazyLock::new(|| {
    let corners = [(-1.0, -1.0), (-1.0, 1.0), (1.0, 1.0), (1.0, -1.0)];
    Mesh::new(0, corners.map(|(x, z)| Vec3::new(x, 0.0, z)).into(), vec![[0, 1, 2], [0, 2, 3]])
});

impl Drawables {
    /// A floor for a scene with no ground. It is at `FootIk`'s fallback height if there is one,
    /// otherwise at 0, or at the subject's `lowest` height if that is far from 0.
    pub fn floor(&self, camera: &Camera, lowest: f32) -> Option<Draw<'static>> {
        let clearance = lowest / self.character_size();
        let is_far_from_zero = clearance.is_finite() && !(-0.12..3.0).contains(&clearance);
        let height =
            self.fallback_ground_height.unwrap_or(if is_far_from_zero { lowest } else { 0.0 });
        let transform = Affine3A::from_translation(camera.eye.with_y(height))
            * Affine3A::from_scale(Vec3::splat(camera.fog().end));
        let floor = Draw::rigid(&SQUARE, transform, colors::FLOOR);
        (!self.has_ground).then_some(Draw { pattern: Some(Affine3A::IDENTITY), ..floor })
    }

    /// The side of a square of the ground's checkerboard: 1, 2 or 5 times a power of ten metres.
    pub fn tile_size(&self) -> f32 {
        let length = self.character_size() / TILES_PER_CHARACTER;
        let power = 10_f32.powf(length.log10().floor());
        match length / power {
            ..1.4 => power,
            ..3.2 => 2.0 * power,
            ..7.0 => 5.0 * power,
            _ => 10.0 * power,
        }
    }
}
