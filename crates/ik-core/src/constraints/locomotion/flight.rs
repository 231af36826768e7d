//! Plays the jump, the fall and the landing, or bends the legs where there are no clips for them.

use super::air::{AirClip, FALL, JUMP, LAND};
use super::clip_set::ClipSet;
use super::ease::{Ease, Weights};
use crate::animation::Span;
use crate::reflect::record;

/// A body that lands on the move gives this much weight to the landing, for this many seconds.
const MOVING_LANDING: f32 = 0.4;
const MOVING_LANDING_TIME: f32 = 0.15;
/// The share of a landing's clip after which a body that stands starts to leave it.
const LANDING_SHARE: f32 = 0.7;

/// A body that leaves the ground slower than this has walked off an edge. See `Motion::flight`.
const MIN_JUMP_SPEED: f32 = 0.1;
/// The weight of the softest landing.
const MIN_IMPACT: f32 = 0.2;
/// With no clips for them, the feet are drawn up this far at the top of a jump, and the hips sink
/// this far in a hard landing, in leg lengths.
const TUCK: f32 = 0.25;
const DIP: f32 = 0.2;
/// The time constant of those, in seconds.
const TUCK_TIME: f32 = 0.04;
/// A clip with more weight than this is not rewound, since that would be a pop.
const SHOWING: f32 = 0.1;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Flight {
    /// The last frame's `Motion::flight`, or in a fall the fastest so far.
    rise: Option<f32>,
    is_jumping: bool,
    /// The weight that the last landing calls for, until it is over.
    impact: f32,
    /// The seconds that the jump, the fall and the landing have played.
    seconds: [f32; 3],
    /// The goal of [`tuck`](Self::tuck), that smoothed once, and that smoothed twice.
    tucks: [f32; 3],
}

record!(Flight { rise, is_jumping, impact, seconds, tucks });

impl Flight {
    #[inline]
    pub fn is_active(&self) -> bool {
        self.rise.is_some() || self.impact > 0.0 || self.tucks != [0.0; 3]
    }

    /// How far the feet are drawn up, or if negative the hips are lowered, in leg lengths.
    #[inline]
    pub fn tuck(&self) -> f32 {
        self.tucks[2]
    }

    /// Advances what stands in for missing clips, after [`weigh`](Self::weigh).
    pub fn advance_tuck(&mut self, set: &ClipSet, dt: f32) {
        let ease = Ease::new(TUCK_TIME, dt);
        self.tucks[1] = ease.number(self.tucks[1], self.tucks[0]);
        self.tucks[2] = ease.number(self.tucks[2], self.tucks[1]);
        if set.air[LAND].is_none() && self.impact > 0.0 {
            self.seconds[LAND] += dt;
        }
    }

    pub fn is_sane(&self) -> bool {
        let mut numbers = self.seconds.into_iter().chain(self.rise.map(f32::abs));
        (0.0..=1.0).contains(&self.impact)
            && self.tucks.iter().all(|tuck| tuck.abs() <= 1.0)
            && numbers.all(|number| (0.0..1e15).contains(&number))
    }

    /// Gives the jump, the fall or the landing their share of `goals`. `stepping` is the share that
    /// gaits have there, and `weights` are what shows.
    pub fn weigh(
        &mut self,
        set: &ClipSet,
        rise: Option<f32>,
        stepping: f32,
        weights: &Weights,
        goals: &mut Weights,
    ) {
        let mut rewind = |kind: usize| {
            let is_clip = |entry: u8| set.air[kind].is_some_and(|clip| clip.entry == entry);
            if !weights.iter().any(|&(entry, weight)| is_clip(entry) && weight > SHOWING) {
                self.seconds[kind] = 0.0;
            }
        };
        match (self.rise, rise) {
            (None, Some(rise)) => {
                [JUMP, FALL].into_iter().for_each(rewind);
                (self.is_jumping, self.impact) = (rise > MIN_JUMP_SPEED, 0.0);
            }
            (Some(rise), None) => {
                rewind(LAND);
                self.impact = (-rise).clamp(MIN_IMPACT, 1.0);
            }
            _ => {}
        }
        // The frame of a landing has only a part of the fall's speed.
        self.rise =
            rise.map(|now| self.rise.filter(|_| now <= 0.0).map_or(now, |last| last.min(now)));
        self.is_jumping &= rise.is_some_and(|rise| rise > 0.0);

        let [jump, fall, land] = set.air;
        let (clip, weight) = match rise {
            Some(_) if self.is_jumping => (jump.or(fall), 1.0),
            Some(_) => (fall.or(jump), 1.0),
            None => {
                let standing_time = land
                    .map_or(MOVING_LANDING_TIME, |land| LANDING_SHARE * (land.until - land.from));
                let time =
                    standing_time + (MOVING_LANDING_TIME - standing_time).min(0.0) * stepping;
                if self.seconds[LAND] >= time {
                    self.impact = 0.0;
                }
                (land, self.impact * (1.0 + (MOVING_LANDING - 1.0) * stepping))
            }
        };
        self.tucks[0] = match (clip, rise) {
            (Some(_), _) => 0.0,
            (None, Some(rise)) => TUCK * (1.0 - rise * rise).max(0.0),
            (None, None) => -DIP * weight,
        };
        if let Some(clip) = clip.filter(|_| weight > 0.0) {
            goals.iter_mut().for_each(|(_, goal)| *goal *= 1.0 - weight);
            goals.retain(|(_, goal)| *goal > 0.0);
            goals.push((clip.entry, weight));
        }
    }

    /// Advances an entry if it is one of the three, and returns the span that it plays.
    #[inline]
    pub fn advance(&mut self, set: &ClipSet, entry: u8, dt: f32) -> Option<Span> {
        let (kind, clip) = find(set, entry)?;
        let before = self.seconds[kind];
        self.seconds[kind] += dt;
        let [(from, loops_before), (to, loops)] =
            [before, before + dt].map(|it| clip.time_after(it));
        // An event before the take-off or the touchdown is reported as the clip starts.
        let from = if before == 0.0 && dt > 0.0 { 0.0 } else { from };
        Some(Span { from, to, loops: loops.saturating_sub(loops_before) })
    }

    /// The clip time of an entry `ahead` seconds on, if it is one of the three.
    #[inline]
    pub fn time_of(&self, set: &ClipSet, entry: u8, ahead: f32) -> Option<f32> {
        find(set, entry).map(|(kind, clip)| clip.time_after(self.seconds[kind] + ahead).0)
    }
}

#[inline]
fn find(set: &ClipSet, entry: u8) -> Option<(usize, AirClip)> {
    (0..)
        .zip(set.air)
        .find_map(|(kind, clip)| Some((kind, clip.filter(|clip| clip.entry == entry)?)))
}
