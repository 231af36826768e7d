//! A gait as locomotion plays it: forward, or in reverse for the opposite heading.

use std::f32::consts::{PI, TAU};

use super::figure::Figure;
use crate::animation::{Clip, Contact, Gait};
use crate::math::{DEGREE, Vec3};

/// A gait is also played in reverse, unless another goes within this angle of that way...
const OPPOSITE_DIRECTION: f32 = 45.0 * DEGREE;
/// ...at a speed within this factor. That is also how much faster than its clip a gait looks right.
pub(super) const SPEED_RANGE: f32 = 1.4;
/// In a run, feet are down for less than this share of the time.
const RUNNING_DUTY: f32 = 0.45;

/// A gait, as it is played. Phase 0 is the middle of the first foot's stance.
#[derive(Clone, Debug)]
pub(super) struct Cycle {
    /// In the model's units a second.
    pub speed: f32,
    /// Radians about +Y from the body's front.
    pub heading: f32,
    /// Cycles a second, at its own speed.
    pub cadence: f32,
    /// The cycles in one loop of the clip.
    pub count: u32,
    /// The clip's own phase at phase 0.
    pub origin: f32,
    /// 1, or -1 if it is played in reverse.
    pub sign: f32,
    /// Whether all feet are off the ground at times.
    pub is_run: bool,
    /// How far the ground moves while a foot is down, in the clip.
    pub stance_length: f32,
    /// Whether its stride can be changed, which takes steps and legs to solve.
    pub can_stretch: bool,
    /// For each leg, the phase of its mid-stance, and the share of the cycle that it is down.
    pub contacts: Vec<[f32; 2]>,
}

impl Cycle {
    /// `None` for a clip that stands still. `speed` replaces the measured one.
    pub fn new(clip: &Clip, gait: &Gait, speed: Option<f32>, figure: &Figure) -> Option<Self> {
        let velocity = figure.to_body * Vec3::from(gait.velocity);
        let speed = speed.unwrap_or(velocity.length());
        let origin = gait.contacts.first().map_or(0.0, |contact| contact.middle);
        let contact = |leg: usize| {
            gait.contacts.get(leg).map_or([0.0, 0.5], |it: &Contact| [it.middle - origin, it.duty])
        };
        let contacts = Vec::from_iter((0..figure.legs.len()).map(contact));
        let duty: f32 = contacts.iter().map(|[_, duty]| duty).sum();
        (speed > 0.0).then(|| Self {
            speed,
            heading: if velocity.is_zero() { 0.0 } else { libm::atan2f(velocity.x, velocity.z) },
            cadence: if clip.loop_length() > 0.0 {
                gait.cycles as f32 / clip.loop_length()
            } else {
                1.0
            },
            count: gait.cycles,
            origin,
            sign: 1.0,
            can_stretch: !contacts.is_empty() && !gait.contacts.is_empty(),
            stance_length: velocity.length() * clip.loop_length() / gait.cycles as f32 * duty
                / contacts.len().max(1) as f32,
            is_run: duty < RUNNING_DUTY * contacts.len() as f32,
            contacts,
        })
    }

    pub fn reversed(&self) -> Self {
        let contacts = self.contacts.iter().map(|&[middle, duty]| [-middle, duty]).collect();
        Self { heading: wrap(self.heading + PI), sign: -1.0, contacts, ..*self }
    }

    /// Whether it goes the way of `other`, at about its speed.
    pub fn replaces(&self, other: &Self) -> bool {
        wrap(self.heading - other.heading).abs() < OPPOSITE_DIRECTION
            && self.speed.max(other.speed) < SPEED_RANGE * self.speed.min(other.speed)
    }
}

/// Wraps an angle from within a turn of that range to the range from −π to π.
#[inline]
pub(super) fn wrap(angle: f32) -> f32 {
    if angle.abs() > PI { angle - TAU * angle.signum() } else { angle }
}
