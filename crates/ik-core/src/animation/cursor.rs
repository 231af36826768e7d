//! Advances time in one clip.

use super::Clip;
use crate::math::Lane;
use crate::reflect::record;

/// The part of a clip that is played in one frame.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Span {
    /// The clip time at the frame's start.
    pub from: f32,
    /// The clip time at its end, which the pose shows.
    pub to: f32,
    /// How often the clip looped in between. Negative when it plays backward.
    pub loops: i32,
}

record!(Span { from, to, loops });

impl Clip {
    /// The clip time `step` seconds from `time`, and the signed number of loops on the way. Both
    /// must be finite.
    ///
    /// The time before the first key is played once, and is not part of the loop.
    #[inline]
    pub(super) fn time_after(&self, time: f64, step: f64, looping: bool) -> (f64, i32) {
        let [start, end] = [self.start(), self.loop_end()].map(f64::from);
        if !looping || start >= end {
            return ((time + step).clamp(0.0, self.duration().into()), 0);
        }
        let is_before_start = (0.0..start).contains(&time);
        let later = if is_before_start && step < 0.0 { start + step } else { time + step };
        let earliest = if is_before_start && step >= 0.0 { 0.0 } else { start };
        let (later, loops) = if (earliest..end).contains(&later) {
            (later, 0)
        } else {
            let (since_start, length) = (later - start, end - start);
            (start + since_start.rem_euclid(length), since_start.div_euclid(length) as i32)
        };
        // Rounded to `f32`, it must not look as if the loop had ended.
        (later.min(self.loop_end().next_down().into()), loops)
    }

    /// The span between two places on an endless loop, each counted in loops from the start.
    #[inline]
    pub(crate) fn span_between(&self, from: f64, to: f64) -> Span {
        let last = self.loop_end().next_down().at_least(self.start());
        let time = |share: f64| (self.start() + share as f32 * self.loop_length()).at_most(last);
        let (before, after) = (from.floor(), to.floor());
        Span { from: time(from - before), to: time(to - after), loops: (after - before) as i32 }
    }
}
