//! The shader's `Globals`: the camera, the sun and the sky.

use glam::{Mat3, Mat4, Vec3, Vec4};
use ik_core::euler_degrees;
use ik_tools::render::drawables::{Camera, colors};

use super::target::SHADOW_SIDE;

/// The radius of each shadow map, as a multiple of the camera's region of interest.
const SHADOW_REACH: [f32; 2] = [1.3, 7.0];
/// The depth of a shadow map to either side of its centre, as a multiple of its radius.
const SHADOW_DEPTH: f32 = 12.0;
/// Euler degrees that turn +Z toward the sun.
const SUN: Vec3 = Vec3::new(-48.0, -75.0, 0.0);

/// Depth is reversed everywhere: 1 is nearest, which keeps its precision far away.
#[derive(Clone, Copy)]
pub struct Globals {
    to_clip: Mat4,
    to_shadow: [Mat4; 2],
    to_ray: Mat4,
    eye: Vec4,
    sun: Vec3,
    fog_and_texels: Vec4,
}

impl Globals {
    pub fn new(camera: &Camera, tile_size: f32) -> Self {
        let spread = camera.lens.half_extents();
        let projection = Mat4::from_cols(
            Vec4::X / spread.x,
            Vec4::Y / spread.y,
            Vec4::NEG_W,
            Vec4::Z * camera.near,
        );
        let view =
            Mat4::from_mat3(camera.lens.to_world.transpose()) * Mat4::from_translation(-camera.eye);
        let sun = Mat3::from_quat(euler_degrees(SUN));
        let radii = SHADOW_REACH.map(|reach| reach * camera.radius);
        let texels = radii.map(|radius| 2.0 * radius / SHADOW_SIDE as f32);
        let to_shadow = [0, 1].map(|map| {
            // Snapped to whole texels, so that a shadow's edge does not crawl as the camera moves.
            let center = (sun.transpose() * camera.focus / texels[map]).round() * texels[map];
            Mat4::from_translation(Vec3::Z * 0.5)
                * Mat4::from_scale(Vec3::new(1.0, 1.0, 0.5 / SHADOW_DEPTH) / radii[map])
                * Mat4::from_translation(-center)
                * Mat4::from_mat3(sun.transpose())
        });
        let fog = camera.fog();
        Self {
            to_clip: projection * view,
            to_shadow,
            to_ray: Mat4::from_mat3(
                camera.lens.to_world * Mat3::from_diagonal(spread.extend(-1.0)),
            ),
            eye: camera.eye.extend(tile_size),
            sun: sun.z_axis,
            fog_and_texels: Vec4::new(fog.start, fog.end, texels[0], texels[1]),
        }
    }

    /// For drawing into a shadow map.
    pub fn seen_from_sun(&self, map: usize) -> Self {
        Self { to_clip: self.to_shadow[map], ..*self }
    }

    pub fn to_floats(self) -> Vec<f32> {
        let matrices = [self.to_clip, self.to_shadow[0], self.to_shadow[1], self.to_ray];
        let sky = [colors::HORIZON, colors::ZENITH, colors::NADIR];
        let lights = [colors::SUNLIGHT, colors::SKYLIGHT, colors::BOUNCE];
        let colors = sky.into_iter().chain(lights).map(|color| color.extend(1.0));
        let vectors =
            [self.eye, self.sun.extend(0.0), self.fog_and_texels].into_iter().chain(colors);
        matrices
            .iter()
            .flat_map(Mat4::to_cols_array)
            .chain(vectors.flat_map(|it| it.to_array()))
            .collect()
    }
}
