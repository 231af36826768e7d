//! A pinhole camera, and what it is looking at.

use glam::{Mat3, Quat, Vec2, Vec3};

use super::bounds::Bounds;

/// In its own space X is right, Y is up, and it looks along -Z.
#[derive(Clone, Copy, Debug)]
pub(super) struct Camera {
    pub eye: Vec3,
    pub lens: Lens,
    /// The middle of what matters, where shadows are sharpest and there is no haze.
    pub focus: Vec3,
    /// How far what matters reaches from the focus.
    pub radius: f32,
    pub near: f32,
}

/// What does not change as a camera follows its subject.
#[derive(Clone, Copy, Debug)]
pub(super) struct Lens {
    pub to_world: Mat3,
    pub from_world: Mat3,
    pub size: [usize; 2],
    /// The distance, in pixels, from the pinhole to the picture.
    pub focal: f32,
}

impl Lens {
    pub fn new(rotation: Quat, size: [usize; 2], fov_degrees: f32) -> Self {
        let to_world = Mat3::from_quat(rotation);
        let focal = size[1] as f32 / 2.0 / (fov_degrees / 2.0).to_radians().tan();
        Self { to_world, from_world: to_world.transpose(), size, focal }
    }

    pub fn half_size(&self) -> Vec2 {
        Vec2::new(self.size[0] as f32, self.size[1] as f32) / 2.0
    }

    /// How far the picture's edges lie from its middle, at a depth of 1.
    pub fn spread(&self) -> Vec2 {
        self.half_size() / self.focal
    }

    /// The way through a place in the picture, scaled to reach a depth of 1.
    pub fn ray(&self, pixel: Vec2) -> Vec3 {
        let off = (pixel - self.half_size()) / self.focal;
        self.to_world * Vec3::new(off.x, -off.y, -1.0)
    }
}

impl Camera {
    pub fn local(&self, point: Vec3) -> Vec3 {
        self.lens.from_world * (point - self.eye)
    }

    /// From its own space to pixels, with 1 / depth as Z: that is linear across a triangle.
    pub fn project(&self, local: Vec3) -> Vec3 {
        let nearness = -local.z.recip();
        let off = Vec2::new(local.x, -local.y) * (self.lens.focal * nearness);
        (self.lens.half_size() + off).extend(nearness)
    }

    pub fn is_ahead(&self, local: Vec3) -> bool {
        local.z <= -self.near
    }

    /// Where the line between two points of its own space crosses the near plane.
    pub fn cut(&self, ahead: Vec3, behind: Vec3) -> Vec3 {
        let (from, to) = (ahead.as_dvec3(), behind.as_dvec3());
        let share = (-f64::from(self.near) - from.z) / (to.z - from.z);
        from.lerp(to, share).as_vec3().with_z(-self.near)
    }

    /// The distances at which haze begins, and at which it hides everything.
    pub fn haze(&self) -> [f32; 2] {
        let distance = self.eye.distance(self.focus);
        [distance, distance + 8.0 * distance.max(3.0 * self.radius)]
    }

    /// Whether anything within `margin` of the bounds may be in the picture.
    pub fn sees(&self, bounds: &Bounds, margin: f32) -> bool {
        let (center, radius) = (self.local(bounds.center()), bounds.radius() + margin);
        let spread = self.lens.spread();
        let outside = center.truncate().abs() + spread * center.z;
        let slack = (spread * spread + 1.0).map(f32::sqrt) * radius;
        !bounds.is_empty()
            && outside.cmple(slack).all()
            && center.length() - radius < self.haze()[1]
    }

    /// The most pixels that a length within the bounds can cover.
    pub fn pixels_across(&self, length: f32, bounds: &Bounds) -> f32 {
        let depth = -self.local(bounds.center()).z - bounds.radius();
        length * self.lens.focal / depth.max(self.near)
    }
}
