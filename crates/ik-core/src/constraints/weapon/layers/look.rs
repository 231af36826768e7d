//! Distributes the look rotation over the spine.

use glam::Vec3;

use crate::constraints::weapon::space::euler;
use crate::constraints::weapon::{WeaponLayer, WeaponView};
use crate::math::Quat;

layer! {
    /// Distributes the input's pitch, yaw and lean over the spine.
    ///
    /// Each list has one weight per bone, from the base of the spine upward. Weights are divided by
    /// their sum, so the chest always rotates by the whole angle. An empty list weights all bones
    /// equally.
    pub struct Look {
        /// Each spine bone's relative share of the pitch.
        pitch_shares: Vec<f32> as impl Into<Vec<f32>> = Vec::new(),
        /// Each spine bone's relative share of the yaw.
        yaw_shares: Vec<f32> as impl Into<Vec<f32>> = Vec::new(),
        /// Each spine bone's relative share of the lean.
        lean_shares: Vec<f32> as impl Into<Vec<f32>> = Vec::new(),
    }
    elbow_weight = 1.0
}

impl WeaponLayer for Look {
    fn update(&self, rig: &mut WeaponView) {
        let look = rig.input().look;
        let bones = rig.spine_len();
        let mut below = Quat::IDENTITY;
        for bone in 0..bones {
            let shares = [&self.pitch_shares, &self.yaw_shares, &self.lean_shares];
            let cumulative = euler(
                look * Vec3::from(shares.map(|shares| cumulative_fraction(bone, bones, shares))),
            );
            rig.turn_spine(bone, (cumulative * below.inverse()).into());
            below = cumulative;
        }
    }
}

/// The fraction of the angle that `bone` and the bones below it take together.
fn cumulative_fraction(bone: usize, bones: usize, shares: &[f32]) -> f32 {
    let sum = |count| shares.iter().take(count).sum::<f32>();
    if sum(bones) == 0.0 { (bone + 1) as f32 / bones as f32 } else { sum(bone + 1) / sum(bones) }
}
