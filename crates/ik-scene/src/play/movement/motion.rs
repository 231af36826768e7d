use glam::{DQuat, DVec3};
use ik_world::Transform;

use crate::format::Motion;

/// A [`Motion`] and its current pose.
///
/// Adding each step to an `f32` would drift, so the pose is kept here in double precision. If
/// something else has changed the transform since the last frame, motion continues from there.
pub(crate) struct RunningMotion {
    motion: Motion,
    position: DVec3,
    rotation: DQuat,
}

impl RunningMotion {
    pub fn new(motion: Motion) -> Self {
        Self { motion, position: DVec3::ZERO, rotation: DQuat::IDENTITY }
    }

    pub fn advance(&mut self, transform: &mut Transform, dt: f64) {
        // Axis by axis, since following the ground changes the height in every frame.
        let is_unchanged = self.position.as_vec3().cmpeq(transform.translation);
        self.position =
            DVec3::select(is_unchanged, self.position, transform.translation.as_dvec3());
        self.position += self.motion.velocity.as_dvec3() * dt;
        transform.translation = self.position.as_vec3();

        let spin = self.motion.spin.as_dvec3();
        let Some(axis) = spin.try_normalize() else { return };
        if self.rotation.as_quat() != transform.rotation {
            self.rotation = transform.rotation.as_dquat();
        }
        let (sin, cos) = libm::sincos((spin.length() * dt).to_radians() / 2.0);
        self.rotation = (DQuat::from_vec4((axis * sin).extend(cos)) * self.rotation).normalize();
        transform.rotation = self.rotation.as_quat();
    }
}
