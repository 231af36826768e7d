use super::{load, ramp, store};
use crate::constraints::weapon::{WeaponLayer, WeaponView};
use crate::math::{Quat, Rigid, Vec3, one_minus_exp, smoothstep};

layer! {
    /// Brings the sight onto the camera's line while the input aims.
    pub struct Aim {
        /// Seconds from the hip to the sights, eased at both ends.
        time: f32 = 0.25,
        /// Metres from the camera to the sight.
        distance: f32 = 0.2,
        /// 0 holds the sight on the line. 1 keeps the clip's motion away from the weapon's pose.
        additive: f32 = 0.0,
        /// A change of sight closes its gap by 1 − exp(−switch_speed·dt). 0 is instant.
        switch_speed: f32 = 16.0,
    }
    elbow_weight = 0.5
}

impl WeaponLayer for Aim {
    /// The progress, then the sight that is in use, in the master's space.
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
        let Some(chosen) = rig.sight() else { return };
        let master = Rigid::from(rig.master());
        let [progress, x, y, z, i, j, k, w] = load(rig);
        let last =
            Rigid { position: Vec3::new(x, y, z), rotation: Quat { v: Vec3::new(i, j, k), w } };
        let mut sight = master.offset_to(chosen.into());
        if !rig.is_first_frame() && !rig.is_swapped() && self.switch_speed > 0.0 {
            sight = last.toward(sight, one_minus_exp(self.switch_speed.min(1e9) * rig.dt()));
        }
        let Rigid { position: at, rotation: Quat { v, w } } = sight;
        store(rig, &[progress, at.x, at.y, at.z, v.x, v.y, v.z, w]);

        if progress > 0.0 {
            let ahead = Rigid::at(Vec3::new(0.0, 0.0, self.distance * rig.length_scale()));
            let absolute = Rigid::from(rig.camera()).then(ahead).then(sight.inverse());
            let additive = absolute.then(Rigid::from(rig.resting_master()).offset_to(master));
            let aimed = absolute.toward(additive, self.additive.clamp(0.0, 1.0));
            rig.set_master(master.toward(aimed, smoothstep(progress)).into());
        }
    }
}
