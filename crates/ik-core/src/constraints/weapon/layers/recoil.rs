//! Recoil: each shot is an impulse on critically damped springs.

use std::f32::consts::E;

use glam::Vec3;

use super::oscillator::SpringStep;
use super::{count_since, load, store};
use crate::constraints::weapon::{WeaponLayer, WeaponView};

/// After this many time constants, a critically damped kick is down to 5% of its peak.
const RECOVERY_TIME_CONSTANTS: f32 = 5.75;
/// A shot that is due within this many seconds of a frame's end belongs to the next frame, so that
/// rounding in the sum of the frame times does not decide it.
const FRAME_END_TOLERANCE: f32 = 2e-5;
/// Shots beyond this number in one frame are dropped.
const MAX_SHOTS: u16 = 64;

layer! {
    /// Kicks the weapon for each shot, and lets it recover. The kick settings are the peak values
    /// of a single shot.
    pub struct Recoil {
        /// If true, the weapon fires for as long as the trigger is held. If false, it fires once
        /// per pull.
        automatic: bool = true,
        /// Maximum rate of fire from the trigger, in shots per second.
        rate: f32 = 10.0,
        /// Distance that the weapon kicks back, in metres.
        kick: f32 = 0.025,
        /// Angle by which the muzzle rises, in degrees.
        rise: f32 = 1.5,
        /// Maximum random pitch, yaw and roll added in either direction, in degrees.
        scatter: Vec3 = Vec3::new(0.4, 0.6, 1.5),
        /// Time for a kick to fall to 5% of its peak, in seconds.
        recovery: f32 = 0.25,
        /// Seed of the random scatter. The same seed gives the same sequence of kicks.
        seed: u32 = 0,
        /// Fraction of the recoil that remains when aiming down the sights.
        aimed: f32 = 0.5,
    }
    elbow_weight = 0.5
}

impl WeaponLayer for Recoil {
    /// The state holds four springs, the number of shots fired, the input's last shot count, the
    /// wait until the next shot, and whether this trigger pull has fired.
    fn state_len(&self) -> usize {
        12
    }

    fn update(&self, rig: &mut WeaponView) {
        let [springs @ .., fired, mut last_count, mut wait, had_fired] = load::<12>(rig);
        let springs = std::array::from_fn(|index| [springs[2 * index], springs[2 * index + 1]]);
        let omega = RECOVERY_TIME_CONSTANTS / self.recovery.clamp(1e-3, 100.0);
        let mut kicks = RecoilSprings { springs, fired: fired as u16, omega };
        let new_shots = count_since(&mut last_count, rig.input().shots, rig.is_first_frame());
        for _ in 0..new_shots.min(MAX_SHOTS) {
            kicks.shoot(self);
        }

        // Each shot is applied at its exact time within the frame.
        let mut time_left = rig.dt();
        let is_held = rig.input().fire;
        let mut has_fired = is_held && had_fired > 0.0;
        for _ in 0..MAX_SHOTS {
            if !is_held || (has_fired && !self.automatic) || wait >= time_left - FRAME_END_TOLERANCE
            {
                break;
            }
            kicks.recover(wait);
            kicks.shoot(self);
            time_left -= wait;
            wait = 1.0 / self.rate.clamp(0.01, 1e3);
            has_fired = true;
        }
        kicks.recover(time_left);
        let [[pitch, pitch_rate], [yaw, yaw_rate], [roll, roll_rate], [travel, travel_rate]] =
            kicks.springs;
        let wait = (wait - time_left).max(0.0);
        store(
            rig,
            &[
                pitch,
                pitch_rate,
                yaw,
                yaw_rate,
                roll,
                roll_rate,
                travel,
                travel_rate,
                kicks.fired.into(),
                last_count,
                wait,
                has_fired.into(),
            ],
        );

        let scale = 1.0 + (self.aimed - 1.0) * rig.aim();
        rig.offset_master(Vec3::Z * (travel * scale), Vec3::new(pitch, yaw, roll) * scale);
    }
}

struct RecoilSprings {
    /// The value and velocity of the pitch, yaw, roll and travel springs.
    springs: [[f32; 2]; 4],
    fired: u16,
    omega: f32,
}

impl RecoilSprings {
    fn shoot(&mut self, recoil: &Recoil) {
        let random =
            [0, 1, 2].map(|axis| signed_random(recoil.seed, u32::from(self.fired) * 3 + axis));
        let scatter = recoil.scatter * Vec3::from(random);
        let peaks = [scatter.x - recoil.rise, scatter.y, scatter.z, -recoil.kick];
        for ([_, speed], peak) in self.springs.iter_mut().zip(peaks) {
            // A critically damped spring that starts at speed v peaks at v / (ω·e).
            *speed += peak * self.omega * E;
        }
        self.fired = self.fired.wrapping_add(1);
    }

    fn recover(&mut self, seconds: f32) {
        let critical_damping = 1.0;
        let step = SpringStep::new(self.omega, critical_damping, seconds);
        self.springs.iter_mut().for_each(|spring| step.advance(spring, 0.0));
    }
}

/// A pseudo-random number from −1 to 1, from SplitMix64's mixing function.
fn signed_random(seed: u32, index: u32) -> f32 {
    let mut bits = (u64::from(seed) << 32 | u64::from(index)).wrapping_add(0x9e37_79b9_7f4a_7c15);
    bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    (bits >> 40) as f32 / (1 << 23) as f32 - 1.0
}
