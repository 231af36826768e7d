use glam::Vec3;

use crate::constraints::weapon::space::euler;
use crate::constraints::weapon::{WeaponLayer, WeaponView};
use crate::math::Quat;

layer! {
    /// Spreads the input's pitch, yaw and lean over the spine.
    ///
    /// Each list has a share for each bone, from the spine's root up. Shares count against their
    /// sum, so the chest always turns by the whole angle. An empty list shares evenly.
    pub struct Look {
        /// Of the pitch.
        pitch_shares: Vec<f32> as impl Into<Vec<f32>> = Vec::new(),
        /// Of the yaw.
        yaw_shares: Vec<f32> as impl Into<Vec<f32>> = Vec::new(),
        /// Of the lean.
        lean_shares: Vec<f32> as impl Into<Vec<f32>> = Vec::new(),
    }
    elbow_weight = 1.0
}

impl WeaponLayer for Look {
    fn update(&self, rig: &mut WeaponView) {
        let (look, bones, mut below) = (rig.input().look, rig.spine_len(), Quat::IDENTITY);
        for bone in 0..bones {
            let shares = [&self.pitch_shares, &self.yaw_shares, &self.lean_shares];
            let so_far =
                euler(look * Vec3::from(shares.map(|shares| share_up_to(bone, bones, shares))));
            rig.turn_spine(bone, (so_far * below.inverse()).into());
            below = so_far;
        }
    }
}

/// What this bone and those below it take together.
fn share_up_to(bone: usize, bones: usize, shares: &[f32]) -> f32 {
    let sum = |count| shares.iter().take(count).sum::<f32>();
    if sum(bones) == 0.0 { (bone + 1) as f32 / bones as f32 } else { sum(bone + 1) / sum(bones) }
}
