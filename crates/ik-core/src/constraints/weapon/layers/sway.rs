use std::f32::consts::TAU;

use glam::Vec3;

use super::oscillator::Span;
use super::{load, store};
use crate::constraints::weapon::{WeaponLayer, WeaponView};
use crate::math::one_minus_exp;

layer! {
    /// Lets the weapon trail on springs behind turns and moves, and roam in a free-aim zone.
    pub struct Sway {
        /// Seconds by which the weapon trails a turn: 0.02 is 2° at 100° a second.
        look_lag: f32 = 0.02,
        /// The most degrees that it trails or rolls by.
        max_angle: f32 = 6.0,
        /// Seconds by which it trails the movement: 0.006 is 6 mm at 1 m a second.
        move_lag: f32 = 0.006,
        /// Degrees of roll for each metre a second sideways.
        move_roll: f32 = 1.5,
        /// Of the springs, in hertz.
        frequency: f32 = 2.5,
        /// 1 never overshoots, and less does.
        damping: f32 = 0.6,
        /// Degrees of pitch and of yaw by which the weapon may lead a turn. 0 is no free aim.
        free_aim: f32 = 0.0,
        /// The lead shrinks by 1 − exp(−recentre·dt).
        recentre: f32 = 1.0,
        /// The share of the trail behind a turn that is left down the sights. The rest is not.
        aimed: f32 = 0.2,
    }
    elbow_weight = 0.5
}

impl WeaponLayer for Sway {
    /// Six springs, then the free aim's pitch and yaw.
    fn state_len(&self) -> usize {
        14
    }

    fn update(&self, rig: &mut WeaponView) {
        let (dt, rate, movement) = (rig.dt(), rig.turn_rate(), rig.input().movement);
        let limited = |degrees: f32, limit: f32| degrees.clamp(-limit.max(0.0), limit.max(0.0));
        let trail = Vec3::new(
            -rate.x * self.look_lag,
            -rate.y * self.look_lag,
            -movement.x * self.move_roll,
        );
        let goals = [trail.map(|angle| limited(angle, self.max_angle)), movement * -self.move_lag];

        let mut state: [f32; 14] = load(rig);
        let (springs, lead) = state.split_at_mut(12);
        let (springs, span) =
            (springs.as_chunks_mut().0, Span::new(self.frequency * TAU, self.damping, dt));
        for (spring, goal) in springs.iter_mut().zip(goals.iter().flat_map(Vec3::to_array)) {
            span.advance(spring, goal);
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
