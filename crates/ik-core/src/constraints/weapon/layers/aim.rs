//! Aiming down the sights.

use super::{load, ramp, store};
use crate::constraints::weapon::{WeaponLayer, WeaponView};
use crate::math::{Quat, Rigid, Vec3, one_minus_exp, smoothstep};

layer! {
    /// Aligns the sight with the camera's forward axis while the input's `aim` is on.
    pub struct Aim {
        /// Time to move the weapon from the hip to the sights, in seconds. It eases in and out.
        time: f32 = 0.25,
        /// Distance from the camera to the sight when aiming, in metres.
        distance: f32 = 0.2,
        /// How much of the clip's motion is kept when aiming. 0 holds the sight on the camera's
        /// axis, and 1 adds all of the clip's motion relative to the weapon's static pose.
        additive: f32 = 0.0,
        /// Smoothing rate when switching sights, per second. Each frame covers 1 −
        /// exp(−switch_speed·dt) of the remaining distance. 0 switches instantly.
        switch_speed: f32 = 16.0,
    }
    elbow_weight = 0.5
}

impl WeaponLayer for Aim {
    /// The state holds the aim progress, then the smoothed sight transform in the master target's
    /// space.
    fn state_len(&self) -> usize {
        8
    }

    fn pre_update(&self, rig: &mut WeaponView) {
        let [progress] = load(rig);
        let progress = ramp(progress, rig.input().aim && rig.sight().is_some(), self.time, rig);
        store(rig, &[progress]);
        rig.set_aim(smoothstep(progress));
    }

    fn update(&self, rig: &mut WeaponView) {
        let Some(selected_sight) = rig.sight() else { return };
        let master = Rigid::from(rig.master());
        let [progress, x, y, z, i, j, k, w] = load(rig);
        let last =
            Rigid { position: Vec3::new(x, y, z), rotation: Quat { v: Vec3::new(i, j, k), w } };
        let mut sight = master.offset_to(selected_sight.into());
        if !rig.is_first_frame() && !rig.is_swapped() && self.switch_speed > 0.0 {
            sight = last.lerp(sight, one_minus_exp(self.switch_speed.min(1e9) * rig.dt()));
        }
        let Rigid { position: offset, rotation: Quat { v, w } } = sight;
        store(rig, &[progress, offset.x, offset.y, offset.z, v.x, v.y, v.z, w]);

        if progress > 0.0 {
            let ahead = Rigid::at(Vec3::new(0.0, 0.0, self.distance * rig.length_scale()));
            let absolute = Rigid::from(rig.camera()).then(ahead).then(sight.inverse());
            let additive = absolute.then(Rigid::from(rig.resting_master()).offset_to(master));
            let aimed = absolute.lerp(additive, self.additive.clamp(0.0, 1.0));
            rig.set_master(master.lerp(aimed, smoothstep(progress)).into());
        }
    }
}
