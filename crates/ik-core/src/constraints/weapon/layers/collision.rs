//! Keeps the muzzle out of walls, with one ray along the barrel.

use super::{load, store};
use crate::constraints::weapon::{WeaponLayer, WeaponView};
use crate::math::{DEGREE, Rigid, Vec3, one_minus_exp};

layer! {
    /// Casts a ray along the barrel. If it hits, the weapon is first pulled back and then raised.
    pub struct Collision {
        /// Distance that is kept clear beyond the muzzle, in metres.
        margin: f32 = 0.08,
        /// Maximum distance that the weapon is pulled back, in metres.
        max_pull: f32 = 0.1,
        /// Maximum angle by which the weapon is raised, in degrees. A negative angle lowers it
        /// instead.
        max_raise: f32 = 70.0,
        /// Smoothing rate of the pull and the raise, per second. Each frame covers 1 −
        /// exp(−speed·dt) of the remaining distance. 0 turns smoothing off.
        speed: f32 = 20.0,
    }
    elbow_weight = 0.3
}

impl WeaponLayer for Collision {
    /// The state holds the pull distance and the raise angle.
    fn state_len(&self) -> usize {
        2
    }

    fn update(&self, rig: &mut WeaponView) {
        let targets = self.avoidance(rig).unwrap_or_default();
        let is_instant = rig.is_first_frame() || self.speed <= 0.0;
        let blend = if is_instant { 1.0 } else { one_minus_exp(self.speed.min(1e9) * rig.dt()) };
        let last: [f32; 2] = load(rig);
        let [pull, raise] = [0, 1].map(|part| {
            let gap = (last[part] - targets[part]) * (1.0 - blend);
            // Snap to the target, which smoothing alone never reaches.
            targets[part] + if gap.abs() < 1e-6 { 0.0 } else { gap }
        });
        store(rig, &[pull, raise]);
        rig.offset_master(glam::Vec3::NEG_Z * pull, glam::Vec3::NEG_X * raise);
    }
}

impl Collision {
    /// The pull in metres and the raise in degrees that take the muzzle out of a wall ahead.
    fn avoidance(&self, rig: &WeaponView) -> Option<[f32; 2]> {
        let muzzle = Rigid::from(rig.muzzle().filter(|_| rig.weight() > 0.0)?);
        let barrel = muzzle.rotation * Vec3::new(0.0, 0.0, 1.0);
        let scale = rig.length_scale().max(1e-6);
        let ahead_of =
            |point: glam::Vec3| (muzzle.position - Vec3::from(point)).dot(barrel).max(0.0);
        // Start the ray level with the camera, which a game keeps out of walls.
        let behind = ahead_of(rig.camera().translation);
        let length = behind + self.margin * scale;
        let depth =
            length - rig.cast((muzzle.position - barrel * behind).into(), barrel.into(), length)?;
        let pull = depth.min(self.max_pull.max(0.0) * scale);
        let lever = ahead_of(rig.master().translation).max(1e-6);
        let raise = libm::acosf((1.0 - (depth - pull) / lever).max(0.0)) / DEGREE;
        Some([pull / scale, raise.min(self.max_raise.abs()).copysign(self.max_raise)])
    }
}
