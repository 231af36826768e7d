//! What a layer is, and the built-in ones. They use only the public [`WeaponView`], as a custom layer does.

/// Declares a layer's settings, and adds the blend settings that every layer has.
macro_rules! layer {
    ($(#[$($meta:tt)*])* pub struct $name:ident { $($fields:tt)+ } elbow_weight = $elbow_weight:expr) => {
        crate::reflect::serde_settings! {
            $(#[$($meta)*])*
            pub struct $name {
                $($fields)+
                /// Blend weight of the layer, from 0 to 1.
                weight: f32 = 1.0,
                /// How much the elbows follow this layer's motion of the weapon, from 0 (not at
                /// all) to 1 (fully).
                elbow_weight: f32 = $elbow_weight,
                /// Smoothing rate of `weight`, per second. Each frame covers 1 − exp(−smoothing·dt)
                /// of the remaining change. 0 turns smoothing off.
                smoothing: f32 = 12.0,
            }
        }
    };
}

mod aim;
mod collision;
mod hands;
mod locomotion;
mod look;
mod motion;
mod oscillator;
mod recoil;
mod sway;

pub use aim::Aim;
pub use collision::Collision;
use glam::Vec3;
pub use hands::Hands;
pub use locomotion::Locomotion;
pub use look::Look;
pub use motion::{KeyedMotion, Motion, MotionKey};
pub use recoil::Recoil;
pub use sway::Sway;

use super::WeaponView;
use crate::reflect::serde_settings;

/// One layer of a weapon rig. Add your own with a [`CustomLayer`](super::CustomLayer).
///
/// Every layer's `pre_update` runs, then every `update`, then IK, then every `post_update`. They
/// run at weight 0 too, for one character at a time, on any thread. For replays and rollback to
/// hold, a layer must keep whatever it carries between frames in [`WeaponView::state`].
pub trait WeaponLayer: Send + Sync + 'static {
    /// How many numbers of state the layer keeps for each character.
    fn state_len(&self) -> usize {
        0
    }

    /// Computes blend values, before any layer has moved anything.
    fn pre_update(&self, _rig: &mut WeaponView) {}

    /// Moves the weapon, the targets or the spine.
    fn update(&self, rig: &mut WeaponView);

    /// Runs after IK has solved the limbs. Moving the master target here moves the weapon without
    /// the hands.
    fn post_update(&self, _rig: &mut WeaponView) {}
}

serde_settings! {
    /// A translation and a rotation.
    pub struct Offset {
        /// The translation, in metres.
        position: Vec3 = Vec3::ZERO,
        /// The rotation, as Euler angles in degrees.
        rotation: Vec3 = Vec3::ZERO,
    }
}

impl Offset {
    fn apply(&self, weight: f32, rig: &mut WeaponView) {
        rig.offset_master(self.position * weight, self.rotation * weight);
    }
}

/// The first `N` numbers of a layer's state.
fn load<const N: usize>(rig: &mut WeaponView) -> [f32; N] {
    rig.state().first_chunk().copied().unwrap_or([0.0; N])
}

fn store(rig: &mut WeaponView, numbers: &[f32]) {
    rig.state().iter_mut().zip(numbers).for_each(|(slot, number)| *slot = *number);
}

/// Moves `progress` linearly toward 1 if `is_on` and toward 0 if not, taking `seconds` for the
/// whole range. In the first frame it jumps to its target.
fn ramp(progress: f32, is_on: bool, seconds: f32, rig: &WeaponView) -> f32 {
    let step = if rig.is_first_frame() || seconds <= 0.0 { 1.0 } else { rig.dt() / seconds };
    (progress + if is_on { step } else { -step }).clamp(0.0, 1.0)
}

/// How much `counter` has increased since `last`, which is then updated. A decrease is taken as a
/// reset, and gives 0.
fn count_since(last: &mut f32, counter: u32, is_first_frame: bool) -> u16 {
    // Only the low 16 bits are kept, since an `f32` holds them exactly.
    let added = (counter as u16).wrapping_sub(*last as u16);
    *last = f32::from(counter as u16);
    if is_first_frame || added > u16::MAX / 2 { 0 } else { added }
}
