use super::{load, store};
use crate::constraints::weapon::{WeaponLayer, WeaponView};
use crate::math::{DEGREE, Rigid, Vec3, one_minus_exp};

layer! {
    /// Casts a ray along the barrel, pulls the weapon back from what it meets, and then raises it.
    pub struct Collision {
        /// Metres that are kept clear beyond the muzzle.
        margin: f32 = 0.08,
        /// The most metres that the weapon is pulled back.
        max_pull: f32 = 0.1,
        /// The most degrees that it is raised by. Negative lowers it.
        max_raise: f32 = 70.0,
        /// It closes its gap by 1 − exp(−speed·dt). 0 is instant.
        speed: f32 = 20.0,
    }
    elbow_weight = 0.3
}

impl WeaponLayer for Collision {
    /// The pull and the raise.
    fn state_len(&self) -> usize {
        2
    }

    fn update(&self, rig: &mut WeaponView) {
        let goals = self.clearing(rig).unwrap_or_default();
        let is_instant = rig.is_first_frame() || self.speed <= 0.0;
        let share = if is_instant { 1.0 } else { one_minus_exp(self.speed.min(1e9) * rig.dt()) };
        let last: [f32; 2] = load(rig);
        let [pull, raise] = [0, 1].map(|part| {
            let gap = (last[part] - goals[part]) * (1.0 - share);
            goals[part] + if gap.abs() < 1e-6 { 0.0 } else { gap }
        });
        store(rig, &[pull, raise]);
        rig.offset_master(glam::Vec3::NEG_Z * pull, glam::Vec3::NEG_X * raise);
    }
}

impl Collision {
    /// The pull and the raise that take the muzzle out of a wall ahead.
    fn clearing(&self, rig: &WeaponView) -> Option<[f32; 2]> {
        let muzzle = Rigid::from(rig.muzzle().filter(|_| rig.weight() > 0.0)?);
        let (barrel, scale) =
            (muzzle.rotation * Vec3::new(0.0, 0.0, 1.0), rig.length_scale().max(1e-6));
        let ahead_of =
            |place: glam::Vec3| (muzzle.position - Vec3::from(place)).dot(barrel).max(0.0);
        // From beside the eye, which a game keeps out of walls.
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
