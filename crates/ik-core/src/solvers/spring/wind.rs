//! Wind with gusts: a sum of waves whose phases come from a seed.

use super::STEP;
use crate::math::{Lane, Vec3, lanewise, select};

/// The gusts repeat after this many cycles. Each wave fits into that a whole number of times.
const PERIOD: f32 = 64.0;
/// For each wave: how often it fits into the period, its amplitude, and its share of the seed.
const ALONG: [[f32; 3]; 3] = [[27.0, 0.5, 31.0], [64.0, 0.3, 57.0], [151.0, 0.2, 89.0]];
const ACROSS: [[f32; 3]; 2] = [[41.0, 0.3, 43.0], [109.0, 0.15, 71.0]];
/// The cycles by which the gusts are later for each metre, so that a crowd does not sway as one.
const DELAY: glam::Vec3 = glam::Vec3::new(0.05, 0.0, 0.035);

lanewise! {
    pub(crate) struct WindParams<F> {
        /// The mean, in metres per second.
        pub velocity: Vec3<F>,
        /// How far the speed strays from the mean, as a share of it.
        pub gusts: F,
        /// In cycles per second.
        pub frequency: F,
        /// From 0 to 1.
        pub seed: F,
    }
}

impl<F: Lane> WindParams<F> {
    #[inline(always)]
    pub fn calm(lanes: F) -> Self {
        let zero = lanes.splat(0.0);
        Self { velocity: Vec3::new(zero, zero, zero), gusts: zero, frequency: zero, seed: zero }
    }

    /// The air's velocity at a world position. It advances `phase` by a step in the `active` lanes.
    #[inline(always)]
    pub(super) fn step(&self, phase: &mut F, position: Vec3<F>, active: F::Mask) -> Vec3<F> {
        let blows = active & !self.velocity.is_zero();
        if !F::any(blows) {
            return self.velocity;
        }
        let later = wrapped((*phase + self.frequency * STEP) * PERIOD.recip()) * PERIOD;
        *phase = F::choose(blows, later, *phase);
        let here = later - position.dot(Vec3::splat(later, DELAY));
        let sideways = Vec3::splat(later, glam::Vec3::Y).cross(self.velocity);
        let gust = self.velocity * self.waves(here, &ALONG) + sideways * self.waves(here, &ACROSS);
        select::<F, _>(blows, self.velocity + gust * self.gusts, self.velocity)
    }

    #[inline(always)]
    fn waves(&self, phase: F, waves: &[[f32; 3]]) -> F {
        let mut sum = phase.splat(0.0);
        for &[count, amplitude, seed_share] in waves {
            let x = wrapped(phase * (count / PERIOD) + self.seed * seed_share);
            // Two parabolas that are close to a sine.
            sum = sum + x * (x.magnitude() * -16.0 + 8.0) * amplitude;
        }
        sum
    }
}

/// `x` minus the nearest whole number.
#[inline(always)]
fn wrapped<F: Lane>(x: F) -> F {
    // A sum of this size has no bits for a fraction.
    const ROUNDER: f32 = 1.5 * (1 << 23) as f32;
    x - ((x + ROUNDER) - ROUNDER)
}
