//! Smooths numbers, vectors and the weights of clips toward their goals.

use arrayvec::ArrayVec;

use crate::math::{Lane, Vec3};

/// Smoothed values also close on their goals by this much a second, so that they arrive exactly.
const ARRIVAL_RATE: f32 = 0.1;
/// The most clips that are blended at once. A steady frame has one or two.
const MAX_ACTIVE: usize = 8;

/// Entries of the set with their weights, which add up to 1.
pub(super) type Weights = ArrayVec<(u8, f32), MAX_ACTIVE>;

/// One frame of exponential smoothing that arrives exactly.
#[derive(Clone, Copy)]
pub(super) struct Ease {
    /// The share of the gap that is left.
    left: f32,
    step: f32,
}

impl Ease {
    #[inline]
    pub fn new(time_constant: f32, dt: f32) -> Self {
        // A Padé form of exp(−x): never negative, and within 2% of it.
        let x = dt * time_constant.recip();
        Self { left: (1.0 + x + 0.48 * x * x + 0.235 * x * x * x).recip(), step: ARRIVAL_RATE * dt }
    }

    #[inline]
    pub fn number(self, value: f32, goal: f32) -> f32 {
        let gap = (value - goal) * self.left;
        goal + (gap - gap.clamp_to(-self.step, self.step))
    }

    /// For horizontal vectors, of which `unit` is a typical length.
    #[inline]
    pub fn vector(self, value: Vec3, goal: Vec3, unit: f32) -> Vec3 {
        let ease = Self { step: self.step * unit, ..self };
        Vec3::new(ease.number(value.x, goal.x), 0.0, ease.number(value.z, goal.z))
    }

    #[inline]
    pub fn weights(self, weights: &mut Weights, goals: &Weights) {
        if weights == goals {
            return;
        }
        for &(entry, _) in goals {
            if !weights.iter().any(|&(other, _)| other == entry) {
                // If there is no room, it waits for another to fade out.
                _ = weights.try_push((entry, 0.0));
            }
        }
        let mut total = 0.0;
        weights.retain(|(entry, weight)| {
            let goal =
                goals.iter().find(|(other, _)| other == entry).map_or(0.0, |&(_, goal)| goal);
            *weight = self.number(*weight, goal);
            total += *weight;
            *weight > 0.0
        });
        if weights.is_empty() {
            weights.clone_from(goals);
        } else if total != 1.0 {
            weights.iter_mut().for_each(|(_, weight)| *weight /= total);
        }
    }
}
