//! A biped's turn on the spot. Its legs trail a turn that is too fast for them, and step after it.

use super::clip_set::ClipSet;
use super::ease::Ease;
use super::travel::Motion;
use crate::math::{DEGREE, smoothstep};
use crate::reflect::record;

/// Turning on the spot fades out as the body speeds up to this share of its slowest gait's speed.
const MAX_SPEED: f32 = 0.5;
/// It takes a cycle of steps for each turn by this angle, or a planted foot would be carried round
/// into the other leg.
const TURN_PER_CYCLE: f32 = 115.0 * DEGREE;
/// Those steps keep up with this many radians a second.
const MAX_YAW_RATE: f32 = 180.0 * DEGREE;
/// The farthest that the legs trail. Past it the feet pivot.
const MAX_TRAIL: f32 = 80.0 * DEGREE;
/// The time constants, in seconds: of steps that catch up, and of a change to or from travel.
const CATCH_UP_TIME: f32 = 0.25;
const FADE_TIME: f32 = 0.08;

/// All zeros but for a biped.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct SpotTurn {
    /// From 0 while it travels to 1 while a turn would be on the spot.
    pub share: f32,
    /// The radians by which the legs are behind the body.
    pub trail: f32,
}

record!(SpotTurn { share, trail });

impl SpotTurn {
    pub fn is_sane(&self) -> bool {
        (0.0..=1.001).contains(&self.share) && self.trail.abs() <= MAX_TRAIL
    }

    /// The yaw rate that the feet should step at.
    #[inline]
    pub fn pace(&mut self, set: &ClipSet, motion: &Motion, dt: f32) -> f32 {
        let goal = 1.0 - smoothstep(motion.velocity.length() / (MAX_SPEED * set.slowest));
        self.share = Ease::new(FADE_TIME, dt).number(self.share, goal);
        let wanted = motion.yaw_rate + self.trail * CATCH_UP_TIME.recip();
        motion.yaw_rate + (wanted.clamp(-MAX_YAW_RATE, MAX_YAW_RATE) - motion.yaw_rate) * self.share
    }

    /// Adds the body's turn to `trail`, less what the feet make up by stepping at `yaw_rate`.
    #[inline]
    pub fn fall_behind(&mut self, motion: &Motion, yaw_rate: f32, is_stepping: bool, dt: f32) {
        if self.trail == 0.0 && motion.turn.abs() <= MAX_YAW_RATE * dt {
            return;
        }
        let held = if is_stepping && motion.flight.is_none() { self.share } else { 0.0 };
        let released = Ease::new(FADE_TIME, dt).number(self.trail, 0.0);
        let trail = released + (self.trail + motion.turn - yaw_rate * dt - released) * held;
        let has_caught_up = trail * self.trail < 0.0;
        self.trail = if has_caught_up { 0.0 } else { trail.clamp(-MAX_TRAIL, MAX_TRAIL) };
    }

    /// The fewest cycles a second for feet that step at `yaw_rate`.
    #[inline]
    pub fn cadence(&self, yaw_rate: f32) -> f32 {
        self.share * yaw_rate.abs() / TURN_PER_CYCLE
    }
}
