//! How long steps are, how long they take, and whose turn it is.

use super::leg::{Leg, Phase};
use super::{Walker, WalkerLeg};
use crate::math::smoothstep;
use crate::reflect::record;

/// Under this many leg lengths a second, the body is at rest.
const AT_REST: f32 = 0.01;
/// Metres from neutral within which a resting foot is left in peace; for a small leg, its share.
const NEAR_NEUTRAL: (f32, f32) = (0.005, 0.02);
/// Seconds of a swing, for a leg of a metre. As with a pendulum, they go by the root of its length.
const SLOWEST_SWING: f32 = 0.4;
const QUICKEST_SWING: f32 = 0.1;
/// Over these speeds, in legs a second, it breaks into a gallop: swings of twice the quickest time.
const GALLOP: [f32; 2] = [1.8, 3.0];
/// Seconds of standing that a foot is put ahead for at most, so that its lead fades as the body stops.
const LONGEST_LEAD: f32 = 3.0;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Gait {
    /// Whole groups step, instead of one foot at a time.
    is_fast: bool,
    /// Of the neutral place that moves fastest.
    speed: f32,
    pub is_resting: bool,
    /// How many feet or groups share a cycle.
    turns: u32,
}

record!(Gait { is_fast, speed, is_resting, turns });

/// One leg's steps at this speed.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Pace {
    pub group: u32,
    pub swing_time: f32,
    /// Seconds from a footfall until the foot is at neutral.
    pub lead: f32,
    /// It steps once its foothold is this far away.
    pub stride: f32,
    /// The share of its swing after which others may start theirs: under 1 only at a gallop.
    pub yields_at: f32,
}

record!(Pace { group, swing_time, lead, stride, yields_at });

impl Gait {
    /// `length` is that of the mean leg.
    pub fn shift(&mut self, walker: &Walker, legs: &mut [Leg], speed: f32, length: f32) {
        let limit =
            if self.is_fast { walker.slow_speed.min(walker.fast_speed) } else { walker.fast_speed };
        (self.is_fast, self.speed, self.is_resting) =
            (speed > limit * length, speed, speed < AT_REST * length);
        let count = legs.len() as u32;
        for (index, (leg, own)) in (0..).zip(legs.iter_mut().zip(&walker.legs)) {
            let rank = leg.build.rank;
            // Neighbours take turns. With an odd number of legs, the last has two neighbours to avoid.
            let usual = if rank + 1 == count && count % 2 == 1 { 2 } else { rank % 2 };
            let group =
                own.group.unwrap_or(walker.groups.map_or(usual, |groups| rank % groups.max(1)));
            leg.pace.group = if self.is_fast { group } else { index };
        }
        let is_first_of_group = |&index: &usize| {
            legs[..index].iter().all(|leg| leg.pace.group != legs[index].pace.group)
        };
        self.turns = (0..legs.len()).filter(is_first_of_group).count().max(2) as u32;
    }

    /// `stride` is the default, in metres.
    pub fn pace(
        &self,
        walker: &Walker,
        own: &WalkerLeg,
        leg: &Leg,
        stride: f32,
        length_scale: f32,
    ) -> Pace {
        let (speed, length) = (self.speed.max(1e-9), leg.shape.length);
        let stride = own
            .stride
            .or(walker.stride)
            .map_or(stride, |given| given * length_scale)
            .max(length * 0.01);
        // A little short of its share of the cycle, so that a late foot can catch up.
        let fitting = 0.9 * stride / (speed * self.turns as f32);
        let gallop = smoothstep((speed / length - GALLOP[0]) / (GALLOP[1] - GALLOP[0]));
        let quickest = if self.is_fast { QUICKEST_SWING * (1.0 + gallop) } else { 0.0 };
        let fitting = fitting.clamp(quickest * length.sqrt(), SLOWEST_SWING * length.sqrt());
        let swing_time = own.swing_time.or(walker.swing_time).unwrap_or(fitting).max(1e-3);
        // Where the swing leaves no time to stand, the step grows instead.
        let standing =
            (stride - speed * swing_time).max(stride * (0.5 + 0.4 * gallop)).min(leg.room * 1.6);
        let step = standing + speed * swing_time;
        Pace {
            group: leg.pace.group,
            swing_time,
            lead: if self.is_resting { 0.0 } else { (standing * 0.5 / speed).min(LONGEST_LEAD) },
            stride: if self.is_resting {
                (NEAR_NEUTRAL.0 * length_scale).min(NEAR_NEUTRAL.1 * length)
            } else {
                step
            },
            yields_at: (0.95 * step / (speed * swing_time * self.turns as f32)).min(1.0),
        }
    }
}

/// The group that is most overdue, if no other is in its way.
pub(super) fn next_group(legs: &[Leg]) -> Option<u32> {
    let overdue = legs
        .iter()
        .filter_map(|leg| Some((leg.overdue().filter(|&share| share > 1.0)?, leg.pace.group)));
    let (_, group) = overdue.reduce(|most, other| if other.0 > most.0 { other } else { most })?;
    let is_in_the_way = |leg: &Leg| {
        leg.pace.group != group
            && matches!(&leg.phase, Phase::Swinging(swing) if swing.progress < leg.pace.yields_at)
    };
    (!legs.iter().any(is_in_the_way)).then_some(group)
}
