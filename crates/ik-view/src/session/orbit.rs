//! A camera that circles a point, and can follow a character.

use glam::{Vec2, Vec3};
use ik_core::euler_degrees;
use ik_tools::render::drawables::{Camera, Lens};

/// The vertical field of view, in degrees.
const FOV: f32 = 35.0;
/// The rate at which the camera catches up with what it follows, per second.
const FOLLOW_RATE: f32 = 8.0;
/// The near plane's distance, as a fraction of the pivot's.
const NEAR_PLANE: f32 = 0.01;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Orbit {
    pub is_following: bool,
    pivot: Vec3,
    /// In degrees: 0 stands at +Z, and 90 at +X.
    yaw: f32,
    /// How far it looks down, in degrees.
    pitch: f32,
    distance: f32,
    /// The followed point, smoothed.
    anchor: Option<Vec3>,
}

impl Default for Orbit {
    fn default() -> Self {
        Self {
            is_following: false,
            pivot: Vec3::Y,
            yaw: -35.0,
            pitch: 14.0,
            distance: 5.0,
            anchor: None,
        }
    }
}

impl Orbit {
    /// The camera for a picture of this many pixels. Shadows and fog suit at least `min_radius`.
    pub fn camera(&self, size: [usize; 2], min_radius: f32) -> Camera {
        let rotation = euler_degrees(Vec3::new(-self.pitch, self.yaw, 0.0));
        Camera {
            eye: self.pivot + rotation * Vec3::Z * self.distance,
            lens: Lens::new(rotation, size, FOV),
            focus: self.pivot,
            radius: min_radius.max(self.distance / 2.0),
            near: self.distance * NEAR_PLANE,
        }
    }

    /// Turns by degrees to the right and down.
    pub fn turn(&mut self, degrees: Vec2) {
        self.yaw = (self.yaw - degrees.x) % 360.0;
        self.pitch = (self.pitch + degrees.y).clamp(-89.0, 89.0);
    }

    /// Drags the picture by a fraction of its height, to the right and down.
    pub fn pan(&mut self, fraction: Vec2) {
        let axes = self.camera([1, 1], 0.0).lens.to_world;
        let height = 2.0 * self.distance * (FOV / 2.0).to_radians().tan();
        self.pivot += axes * Vec3::new(-fraction.x, fraction.y, 0.0) * height;
    }

    /// Multiplies the distance.
    pub fn zoom(&mut self, factor: f32) {
        self.distance = (self.distance * factor).clamp(1e-3, 1e6);
    }

    /// Fits a sphere into the picture's height.
    pub fn frame(&mut self, center: Vec3, radius: f32) {
        (self.pivot, self.anchor) = (center, None);
        self.distance = radius / (FOV / 2.0).to_radians().sin();
    }

    /// Stays within `slack` of a moving point. Returns whether it has yet to catch up.
    pub fn follow(&mut self, point: Option<Vec3>, slack: f32, seconds: f32) -> bool {
        let Some(point) = point.filter(|_| self.is_following) else {
            self.anchor = None;
            return false;
        };
        let anchor = self.anchor.get_or_insert(point);
        let offset = point - *anchor;
        let gap = offset - offset.clamp_length_max(slack);
        let is_close = gap.length() < 1e-3 * self.distance;
        // A cut is better than a long glide after a jump in time.
        let is_cut = is_close || gap.length() > self.distance;
        let step = if is_cut { gap } else { gap * (1.0 - (-FOLLOW_RATE * seconds).exp()) };
        *anchor += step;
        self.pivot += step;
        !is_cut
    }

    /// Stays where it is when the followed point becomes another one.
    pub fn release(&mut self) {
        self.anchor = None;
    }

    /// The level direction in the world for a stick whose Y is away from the camera.
    pub fn on_ground(&self, stick: Vec2) -> Vec3 {
        euler_degrees(Vec3::Y * self.yaw) * Vec3::new(stick.x, 0.0, -stick.y)
    }
}
