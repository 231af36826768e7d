//! Blends of rotations that never flip.
//!
//! A shortest-way slerp jumps when its two ends pass half a turn apart. This keeps the hemisphere
//! from frame to frame instead. Once the long way has become absurd it changes to the short way,
//! and hides the change in an offset that decays.

use std::f32::consts::{FRAC_1_SQRT_2, TAU};

use crate::math::{Lane, Quat, Vec3, atan2};
use crate::reflect::record;

/// Ends whose dot product is at least this are within a quarter turn, and need no history.
pub(crate) const NARROW_DOT: f32 = FRAC_1_SQRT_2;
/// The long way is given up at three quarters of a turn, where the dot product is this.
const LONGEST_DOT: f32 = -FRAC_1_SQRT_2;
/// The seconds in which the offset of one change of way decays.
const UNWIND_TIME: f32 = 1.0;

/// What a set of blends remembers. It is empty while all their ends are close.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct BlendHistory {
    /// The last frame's entries, sorted by key.
    last: Vec<Entry>,
    next: Vec<Entry>,
    dt: f32,
}

record!(BlendHistory { last; skip next, dt } where |history| {
    history.last.is_sorted_by_key(|entry| entry.key)
});

#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Entry {
    key: u64,
    /// The rotation from one end to the other. A negative `w` is the long way.
    delta: Quat,
    /// A rotation vector, in multiples of the [`gap_between_ways`].
    offset: Vec3,
}

record!(Entry { key, delta, offset });

impl BlendHistory {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.last.is_empty()
    }

    pub fn clear(&mut self) {
        self.last.clear();
    }

    /// Starts a frame of `dt` seconds, with room for `blends` of them.
    pub fn begin(&mut self, dt: f32, blends: usize) {
        self.dt = dt;
        self.next.clear();
        self.next.reserve(blends);
        self.last.reserve(blends.saturating_sub(self.last.len()));
    }

    /// Ends the frame, and forgets the blends that it did not have.
    pub fn end(&mut self) {
        self.next.sort_unstable_by_key(|entry| entry.key);
        std::mem::swap(&mut self.last, &mut self.next);
    }

    /// Blends two unit quaternions. `key` identifies this blend from frame to frame. With no
    /// history, it is [`Quat::blend`] bit for bit.
    #[inline]
    pub fn blend(&mut self, key: u64, from: Quat, to: Quat, weight: f32) -> Quat {
        let is_partial = 0.0 < weight && weight < 1.0;
        if !is_partial || (self.is_empty() && from.dot(to).abs() >= NARROW_DOT) {
            return from.blend(to, weight);
        }
        self.blend_with_history(key, from, to, weight)
    }

    fn blend_with_history(&mut self, key: u64, from: Quat, to: Quat, weight: f32) -> Quat {
        let short = from.inverse() * to;
        let short = short.scaled(short.w.sign());
        let last = self.last.binary_search_by_key(&key, |entry| entry.key);
        let last = last.map_or(Entry { key, delta: short, offset: Vec3::ZERO }, |i| self.last[i]);

        let mut delta = short.scaled(short.dot(last.delta).sign());
        let mut offset = last.offset.shortened_by(self.dt / UNWIND_TIME);
        let gap = gap_between_ways(weight);
        let mut blended = from.blend(to, weight);
        let short_way = blended;
        if delta.w < 0.0 {
            let angle = atan2(delta.v.length(), delta.w) * 2.0;
            blended = from * Quat::from_axis_angle(delta.v.normalize_or(Vec3::UP), angle * weight);
        }
        if !offset.is_zero() {
            let angle = (offset.length() * gap).min(TAU);
            blended = blended * Quat::from_axis_angle(offset.normalize(), angle);
        }
        if delta.w < LONGEST_DOT {
            delta = short;
            offset = (short_way.inverse() * blended).scaled_axis() * gap.recip();
        }
        if (delta.w < NARROW_DOT || !offset.is_zero()) && (delta.w + offset.length()).is_finite() {
            self.next.push(Entry { key, delta, offset });
        }
        blended
    }
}

/// The angle between the results of the long way and the short way. It is zero at either end, so an
/// offset that is scaled by it never disturbs a weight of 0 or 1.
fn gap_between_ways(weight: f32) -> f32 {
    TAU * weight.min(1.0 - weight)
}
