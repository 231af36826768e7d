//! Blends of rotations that never flip.
//!
//! A shortest-way slerp jumps when its two ends pass half a turn apart. This keeps the hemisphere
//! from frame to frame instead. Once the long way has become absurd, or its ends have come to rest,
//! it changes to the short way, and hides the change in an offset that decays.

use std::f32::consts::{FRAC_1_SQRT_2, TAU};

use crate::math::{DEGREE, Lane, Local, Quat, Vec3, atan2};
use crate::reflect::record;

/// Rotations whose dot product is at least this are within 120°. Such ends need no history.
pub(super) const NARROW_DOT: f32 = 0.5;
/// The long way is given up at three quarters of a turn, where the dot product is this.
const LONGEST_DOT: f32 = -FRAC_1_SQRT_2;
/// Up to 185° the long way is kept even at rest, or ends that sway about half a turn apart would
/// change ways with every breath.
const TIED_DOT: f32 = -0.0436;
/// Ends that turn slower than this against each other are at rest, in radians per second.
const REST_SPEED: f32 = 20.0 * DEGREE;
/// The seconds of rest after which the long way is given up.
const REST_TIME: f32 = 0.5;
/// The seconds in which an offset decays. After `REST_TIME`, it ends within two seconds.
const UNWIND_TIME: f32 = 1.4;

/// What a set of blends remembers. It is empty while all their ends are close.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct BlendHistory {
    /// Sorted by key.
    pub(super) entries: Vec<Entry>,
    pub(super) dt: f32,
    /// What is added to this frame's keys: 0, except in a group's frame.
    pub(super) first_key: u64,
}

record!(BlendHistory { entries; skip dt, first_key } where |history| {
    history.entries.is_sorted_by(|a, b| a.key < b.key)
});

/// A clone has as much room, so that its frames allocate nothing either.
impl Clone for BlendHistory {
    fn clone(&self) -> Self {
        let mut entries = Vec::with_capacity(self.entries.capacity());
        entries.extend_from_slice(&self.entries);
        Self { entries, ..*self }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Entry {
    pub key: u64,
    /// The rotation from one end to the other. A negative `w` is the long way.
    pub delta: Quat,
    /// A rotation vector, in multiples of the [`gap_between_ways`].
    pub offset: Vec3,
    /// The seconds until `offset` is zero.
    pub time_left: f32,
    /// The seconds for which the ends have rested on the long way.
    pub rest_time: f32,
    /// Whether this frame has had the blend, and the next one needs it.
    pub is_current: bool,
}

record!(Entry { key, delta, offset, time_left, rest_time; skip is_current } where Entry::is_valid);

impl Entry {
    fn is_valid(&self) -> bool {
        (self.delta.dot(self.delta) + self.offset.length_squared()).is_finite()
            && (0.0..=UNWIND_TIME).contains(&self.time_left)
            && (0.0..=REST_TIME).contains(&self.rest_time)
    }
}

impl BlendHistory {
    pub fn with_room(blends: usize) -> Self {
        Self { entries: Vec::with_capacity(blends), ..Self::default() }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub fn clear(&mut self) {
        self.entries.clear();
    }

    /// Makes room for this many blends in all.
    pub fn reserve(&mut self, blends: usize) {
        self.entries.reserve_exact(blends.saturating_sub(self.entries.len()));
    }

    /// Starts a frame of `dt` seconds.
    pub fn begin(&mut self, dt: f32) {
        self.dt = dt;
    }

    /// Ends the frame, and forgets the blends that it did not have.
    pub fn end(&mut self) {
        self.entries.retain_mut(|entry| std::mem::take(&mut entry.is_current));
    }

    /// Blends two unit quaternions. `key` identifies this blend from frame to frame, and may be
    /// used again within a frame. With no history, it is [`Quat::blend`] bit for bit.
    #[inline]
    pub fn blend(&mut self, key: u64, from: Quat, to: Quat, weight: f32) -> Quat {
        self.detour(key, from, to, weight).unwrap_or_else(|| from.blend(to, weight))
    }

    /// [`blend`](Self::blend) for whole transforms. With no history, it is [`Local::blend`].
    #[inline]
    pub fn blend_local(&mut self, key: u64, from: Local, to: Local, weight: f32) -> Local {
        let local = from.blend(to, weight);
        let detour = self.detour(key, from.rotation, to.rotation, weight);
        Local { rotation: detour.unwrap_or(local.rotation), ..local }
    }

    /// Records a blend, and returns its result if that is not the shortest way's.
    #[inline]
    pub(super) fn detour(&mut self, key: u64, from: Quat, to: Quat, weight: f32) -> Option<Quat> {
        let is_partial = 0.0 < weight && weight < 1.0;
        if !is_partial || (self.is_empty() && from.dot(to).abs() >= NARROW_DOT) {
            return None;
        }
        self.advance(self.first_key + key, from, to, weight)
    }

    #[inline(never)]
    fn advance(&mut self, key: u64, from: Quat, to: Quat, weight: f32) -> Option<Quat> {
        let short = from.inverse() * to;
        let short = short.scaled(short.w.sign());
        let mut entry = Entry { key, delta: short, ..Entry::default() };
        let found = self.entries.binary_search_by_key(&key, |entry| entry.key);
        let last = found.map_or(entry, |index| self.entries[index]);
        // Time passes only for a key's first use in a frame.
        let dt = if last.is_current { 0.0 } else { self.dt };

        // An end that turns over a quarter turn in one frame has jumped, and takes the short way.
        let is_long = short.dot(last.delta) < -FRAC_1_SQRT_2;
        if last.time_left > dt {
            entry.time_left = last.time_left - dt;
            entry.offset = last.offset.shortened_by(last.offset.length() * dt / last.time_left);
        }
        let mut detour = None;
        if is_long || entry.time_left > 0.0 {
            let short_way = from.blend(to, weight);
            let mut blended = short_way;
            if is_long {
                entry.delta = short.scaled(-1.0);
                blended = from * rotation_by(entry.delta.v, angle_of(entry.delta) * weight);
            }
            let gap = gap_between_ways(weight);
            blended = blended * rotation_by(entry.offset, (entry.offset.length() * gap).min(TAU));

            let turned = angle_of(last.delta.inverse() * entry.delta);
            if entry.delta.w < TIED_DOT && turned <= REST_SPEED * dt {
                entry.rest_time = last.rest_time + dt;
            } else if dt == 0.0 {
                entry.rest_time = last.rest_time;
            }
            if entry.delta.w < LONGEST_DOT || entry.rest_time > REST_TIME {
                let change = short_way.inverse() * blended;
                // At half weight the two ways tie. The bias unwinds through `from`, not past `to`.
                let change = change.scaled((change.w + 1e-3).sign());
                // One change adds at most one gap. At a tiny weight, rounding could add far more.
                let gaps = (angle_of(change) / gap).min(entry.offset.length() + 1.0);
                let offset = change.v.normalize_or(change.v) * gaps;
                entry =
                    Entry { key, delta: short, offset, time_left: UNWIND_TIME, ..Entry::default() };
            }
            detour = Some(blended.normalize());
        }
        let is_needed = entry.delta.w < NARROW_DOT || entry.time_left > 0.0;
        entry.is_current = is_needed && entry.is_valid();
        match found {
            Ok(index) => self.entries[index] = entry,
            Err(index) if entry.is_current => self.entries.insert(index, entry),
            Err(_) => {}
        }
        detour
    }
}

/// A rotation's angle, from 0 to 2π.
fn angle_of(rotation: Quat) -> f32 {
    atan2(rotation.v.length(), rotation.w) * 2.0
}

fn rotation_by(direction: Vec3, radians: f32) -> Quat {
    Quat::from_axis_angle(direction.normalize_or(Vec3::UP), radians)
}

/// The angle between the results of the long way and the short way. It is zero at either end, so an
/// offset that is scaled by it never disturbs a weight of 0 or 1.
fn gap_between_ways(weight: f32) -> f32 {
    TAU * weight.min(1.0 - weight)
}
