//! The built-in layers. They use only what a [`WeaponView`] offers to any other.

/// Declares a layer's settings, with the dials that every layer has.
macro_rules! layer {
    ($(#[$meta:meta])* pub struct $name:ident { $($fields:tt)+ } elbow_weight = $elbow_weight:expr) => {
        crate::reflect::serde_settings! {
            $(#[$meta])*
            pub struct $name {
                $($fields)+
                /// From 0 to 1.
                weight: f32 = 1.0,
                /// 1 carries the elbows along with the weapon, and 0 leaves them.
                elbow_weight: f32 = $elbow_weight,
                /// A change of weight closes its gap by 1 − exp(−smoothing·dt). 0 is instant.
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

serde_settings! {
    /// A move and a turn.
    pub struct Offset {
        /// In metres.
        position: Vec3 = Vec3::ZERO,
        /// In Euler degrees.
        rotation: Vec3 = Vec3::ZERO,
    }
}

impl Offset {
    fn apply(&self, share: f32, rig: &mut WeaponView) {
        rig.offset_master(self.position * share, self.rotation * share);
    }
}

/// The first numbers of a layer's state.
fn load<const N: usize>(rig: &mut WeaponView) -> [f32; N] {
    rig.state().first_chunk().copied().unwrap_or([0.0; N])
}

fn store(rig: &mut WeaponView, numbers: &[f32]) {
    rig.state().iter_mut().zip(numbers).for_each(|(kept, number)| *kept = *number);
}

/// Moves `progress` evenly toward 1 or 0, all the way in `seconds`. It starts where it is going.
fn ramp(progress: f32, is_on: bool, seconds: f32, rig: &WeaponView) -> f32 {
    let step = if rig.is_first_frame() || seconds <= 0.0 { 1.0 } else { rig.dt() / seconds };
    (progress + if is_on { step } else { -step }).clamp(0.0, 1.0)
}

/// How often a counter went up since `last`, which it replaces. A counter that goes down was reset.
fn count_since(last: &mut f32, counter: u32, is_first_frame: bool) -> u16 {
    // The low 16 bits are exact as a number of the state.
    let added = (counter as u16).wrapping_sub(*last as u16);
    *last = f32::from(counter as u16);
    if is_first_frame || added > u16::MAX / 2 { 0 } else { added }
}
