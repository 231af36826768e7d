//! Weapon sway on damped springs, and free aim.

use std::f32::consts::TAU;

use glam::Vec3;

use super::oscillator::SpringStep;
use super::{load, store};
use crate::constraints::weapon::{WeaponLayer, WeaponView};
use crate::math::one_minus_exp;

layer! {
    /// Makes the weapon lag on springs behind turning and movement, and lets it drift within a
    /// free-aim zone.
    pub struct Sway {
        /// Time by which the weapon lags behind a turn, in seconds: 0.02 gives 2° at 100° per
        /// second.
        look_lag: f32 = 0.02,
        /// Maximum angle of the lag and of the roll, in degrees.
        max_angle: f32 = 6.0,
        /// Time by which the weapon lags behind movement, in seconds: 0.006 gives 6 mm at 1 m/s.
        move_lag: f32 = 0.006,
        /// Roll from sideways movement, in degrees per m/s.
        move_roll: f32 = 1.5,
        /// Natural frequency of the springs, in hertz.
        frequency: f32 = 2.5,
        /// Damping ratio of the springs. At 1 they never overshoot, and below 1 they do.
        damping: f32 = 0.6,
        /// Maximum pitch and yaw by which the weapon leads a turn, in degrees. 0 turns free aim
        /// off.
        free_aim: f32 = 0.0,
        /// Rate at which free aim returns to the centre, per second. Each frame removes 1 −
        /// exp(−recentre·dt) of the lead.
        recentre: f32 = 1.0,
        /// Fraction of the turning lag that remains when aiming down the sights. All other sway
        /// fades out fully.
        aimed: f32 = 0.2,
    }
    elbow_weight = 0.5
}

impl WeaponLayer for Sway {
    /// The state holds six springs, then the pitch and yaw of free aim.
    fn state_len(&self) -> usize {
        14
    }

    fn update(&self, rig: &mut WeaponView) {
        let dt = rig.dt();
        let rate = rig.turn_rate();
        let movement = rig.input().movement;
        let limited = |degrees: f32, limit: f32| degrees.clamp(-limit.max(0.0), limit.max(0.0));
        let trail = Vec3::new(
            -rate.x * self.look_lag,
            -rate.y * self.look_lag,
            -movement.x * self.move_roll,
        );
        let targets =
            [trail.map(|angle| limited(angle, self.max_angle)), movement * -self.move_lag];

        let mut state: [f32; 14] = load(rig);
        let (springs, lead) = state.split_at_mut(12);
        let (springs, _) = springs.as_chunks_mut();
        let step = SpringStep::new(self.frequency * TAU, self.damping, dt);
        for (spring, target) in springs.iter_mut().zip(targets.iter().flat_map(Vec3::to_array)) {
            step.advance(spring, target);
        }
        // The exact solution of lead' = rate − recentre·lead.
        let recentre = self.recentre.clamp(1e-6, 1e9);
        for (lead, rate) in lead.iter_mut().zip([rate.x, rate.y]) {
            *lead = limited(
                *lead + (rate / recentre - *lead) * one_minus_exp(recentre * dt),
                self.free_aim,
            );
        }
        store(rig, &state);

        let [pitch, _, yaw, _, roll, _, x, _, y, _, z, _, lead_pitch, lead_yaw] = state;
        let at_hip = 1.0 - rig.aim();
        let degrees = Vec3::new(pitch, yaw, 0.0) * (at_hip + self.aimed * rig.aim())
            + Vec3::new(lead_pitch, lead_yaw, roll) * at_hip;
        rig.offset_master(Vec3::new(x, y, z) * at_hip, degrees);
    }
}
