//! Places the hands on the weapon.

use super::{Offset, load, ramp, store};
use crate::constraints::weapon::space::euler;
use crate::constraints::weapon::{LimbEnd, WeaponLayer, WeaponView};
use crate::math::{Rigid, Vec3, smoothstep};

layer! {
    /// Puts the left hand on the weapon's grip, except during a reload, and offsets the right hand.
    pub struct Hands {
        /// Time that the left hand takes to release or take the grip, in seconds.
        release_time: f32 = 0.2,
        /// If true, the left hand takes the grip's rotation. If false, it keeps its animated
        /// rotation.
        match_grip_rotation: bool = true,
        /// Offset of the right hand on the weapon, in the weapon's axes.
        right_offset: Offset = Offset::new(),
    }
    elbow_weight = 1.0
}

impl WeaponLayer for Hands {
    fn state_len(&self) -> usize {
        1
    }

    fn pre_update(&self, rig: &mut WeaponView) {
        let [hold] = load(rig);
        let hold = ramp(hold, !rig.input().reload, self.release_time, rig);
        store(rig, &[hold]);
    }

    fn update(&self, rig: &mut WeaponView) {
        if let Some(hand) = rig.target(LimbEnd::RightHand).map(Rigid::from) {
            let axes = Rigid::from(rig.master()).rotation;
            let offset = &self.right_offset;
            let position = hand.position + axes * Vec3::from(offset.position) * rig.length_scale();
            let rotation = axes * euler(offset.rotation) * axes.inverse() * hand.rotation;
            rig.set_target(LimbEnd::RightHand, Rigid { position, rotation }.into());
        }
        if let Some((hand, grip)) = rig.target(LimbEnd::LeftHand).zip(rig.grip()) {
            let grip =
                if self.match_grip_rotation { grip } else { grip.with_rotation(hand.rotation) };
            let [hold] = load(rig);
            rig.set_target(
                LimbEnd::LeftHand,
                Rigid::from(hand).lerp(grip.into(), smoothstep(hold)).into(),
            );
        }
    }
}
