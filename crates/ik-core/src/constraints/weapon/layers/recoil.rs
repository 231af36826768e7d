use std::f32::consts::E;

use glam::Vec3;

use super::oscillator::Span;
use super::{count_since, load, store};
use crate::constraints::weapon::{WeaponLayer, WeaponView};

/// After this many time constants, a critically damped kick is down to 5% of its peak.
const RECOVERED: f32 = 5.75;
/// A shot that is due within this many seconds of a frame's end belongs to the next frame,
/// whichever way the sum of the frames was rounded.
const TIE: f32 = 2e-5;
/// More shots than this in one frame are dropped.
const MOST_SHOTS: u16 = 64;

layer! {
    /// Kicks the weapon for each shot, and lets it recover. The kicks are the peaks of a lone shot.
    pub struct Recoil {
        /// True fires for as long as the trigger is held; false, once for each pull.
        automatic: bool = true,
        /// The most shots that the trigger fires in a second.
        rate: f32 = 10.0,
        /// Metres that the weapon goes back.
        kick: f32 = 0.025,
        /// Degrees that the muzzle rises.
        rise: f32 = 1.5,
        /// The most degrees of pitch, yaw and roll that chance adds, either way.
        scatter: Vec3 = Vec3::new(0.4, 0.6, 1.5),
        /// Seconds until a kick is down to 5%.
        recovery: f32 = 0.25,
        /// The same seed gives the same run of kicks.
        seed: u32 = 0,
        /// The share that is left down the sights.
        aimed: f32 = 0.5,
    }
    elbow_weight = 0.5
}

impl WeaponLayer for Recoil {
    /// Four springs, the shots fired, the input's count, the wait for the next shot, and the trigger.
    fn state_len(&self) -> usize {
        12
    }

    fn update(&self, rig: &mut WeaponView) {
        let [a, b, c, d, e, f, g, h, fired, mut counted, mut wait, was_held] = load(rig);
        let omega = RECOVERED / self.recovery.clamp(1e-3, 100.0);
        let mut gun = Gun { springs: [[a, b], [c, d], [e, f], [g, h]], fired: fired as u16, omega };
        for _ in
            0..count_since(&mut counted, rig.input().shots, rig.is_first_frame()).min(MOST_SHOTS)
        {
            gun.shoot(self);
        }

        // Each shot falls at its own time within the frame.
        let (mut left, is_held) = (rig.dt(), rig.input().fire);
        let mut is_spent = is_held && was_held > 0.0;
        for _ in 0..MOST_SHOTS {
            if !is_held || (is_spent && !self.automatic) || wait >= left - TIE {
                break;
            }
            gun.recover(wait);
            gun.shoot(self);
            (left, wait, is_spent) = (left - wait, 1.0 / self.rate.clamp(0.01, 1e3), true);
        }
        gun.recover(left);
        let [[a, b], [c, d], [e, f], [g, h]] = gun.springs;
        let wait = (wait - left).max(0.0);
        store(rig, &[a, b, c, d, e, f, g, h, gun.fired.into(), counted, wait, is_spent.into()]);

        let share = 1.0 + (self.aimed - 1.0) * rig.aim();
        rig.offset_master(Vec3::Z * (g * share), Vec3::new(a, c, e) * share);
    }
}

struct Gun {
    /// Pitch, yaw, roll and travel.
    springs: [[f32; 2]; 4],
    fired: u16,
    omega: f32,
}

impl Gun {
    fn shoot(&mut self, recoil: &Recoil) {
        let chance = [0, 1, 2].map(|axis| chance(recoil.seed, u32::from(self.fired) * 3 + axis));
        let turn = recoil.scatter * Vec3::from(chance);
        let peaks = [turn.x - recoil.rise, turn.y, turn.z, -recoil.kick];
        for ([_, speed], peak) in self.springs.iter_mut().zip(peaks) {
            *speed += peak * self.omega * E;
        }
        self.fired = self.fired.wrapping_add(1);
    }

    fn recover(&mut self, seconds: f32) {
        let span = Span::new(self.omega, 1.0, seconds);
        self.springs.iter_mut().for_each(|spring| span.advance(spring, 0.0));
    }
}

/// From −1 to 1, by SplitMix64's mixing function.
fn chance(seed: u32, draw: u32) -> f32 {
    let mut bits = (u64::from(seed) << 32 | u64::from(draw)).wrapping_add(0x9e37_79b9_7f4a_7c15);
    bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    (bits >> 40) as f32 / (1 << 23) as f32 - 1.0
}
