//! Carries a clamped twist across its range, when the nearer limit becomes the other one.

use crate::math::{Lane, lanewise, smoothstep};

/// The seconds that it takes from one limit to the other.
const CROSSING_TIME: f32 = 0.4;

lanewise! {
    /// Twists are stored as sin(angle / 2), measured from the middle of the range. The value jumps
    /// between 1 and −1 at the point opposite the range.
    pub(crate) struct TwistCrossing<F> {
        /// The last frame's twist, before the clamp.
        last: F,
        /// The twist that it set out from, and the share of the way that is left.
        from: F,
        left: F,
    }
}

impl<F: Lane> TwistCrossing<F> {
    /// Clamps this frame's `twist` to `limit` either way. The result holds only in the lanes that
    /// are on their way across, which it returns too.
    #[inline(always)]
    pub(super) fn follow(&mut self, twist: F, limit: F, dt: f32) -> (F, F::Mask) {
        // From over a quarter turn on one side to as much on the other. Any other change is a cut.
        let has_passed = (twist * self.last).under(-0.5)
            & twist.magnitude().at_least(self.last.magnitude()).over(limit);
        if dt > 0.0 && F::any(has_passed) {
            self.from = F::choose(has_passed, self.shown(limit), self.from);
            self.left = F::choose(has_passed, twist.splat(1.0), self.left);
        }
        (self.last, self.left) = (twist, (self.left - dt / CROSSING_TIME).non_negative());
        (self.shown(limit), self.left.over(0.0))
    }

    #[inline(always)]
    fn shown(&self, limit: F) -> F {
        let goal = self.last.at_most(limit).at_least(-limit);
        let from = self.from.at_most(limit).at_least(-limit);
        goal + (from - goal) * smoothstep(self.left)
    }
}
