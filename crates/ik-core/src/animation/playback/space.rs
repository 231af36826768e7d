//! Advances a blend space.
//!
//! Its clips share one phase, whose period is the weighted mean of theirs. Clips with steps are
//! aligned on the middle of the first foot's stance.

use arrayvec::ArrayVec;

use super::{ClipSample, Playback};
use crate::animation::{BlendSpace, Clip, ModelLookup, Span};

/// A point of a blend space that plays in this frame.
#[derive(Clone, Copy)]
struct Member {
    point: u8,
    clip: Option<usize>,
    share: f32,
    /// The seconds of one loop of its clip.
    length: f32,
    /// If it steps: the gait cycles in its clip, and the phase of the first foot's mid-stance.
    steps: Option<(u32, f32)>,
}

impl Member {
    /// The part of its clip between two phases of the space.
    fn span(&self, clip: &Clip, phases: [f64; 2], looping: bool) -> Span {
        if looping {
            let (cycles, offset) = self.steps.unwrap_or((1, 0.0));
            let [from, to] = phases.map(|phase| (phase + f64::from(offset)) / f64::from(cycles));
            return clip.span_between(from, to);
        }
        let length = clip.duration() - clip.start();
        let [from, to] = phases.map(|phase| clip.duration() - (1.0 - phase as f32) * length);
        Span { from, to, loops: 0 }
    }

    /// The seconds of one cycle.
    fn period(&self) -> f32 {
        self.length / self.steps.map_or(1, |(cycles, _)| cycles) as f32
    }
}

impl Playback {
    /// Returns itself `dt` seconds on, and at least one sample.
    #[inline(never)]
    pub(super) fn advance_space(
        mut self,
        space: &BlendSpace,
        model: &dyn ModelLookup,
        dt: f32,
    ) -> (Self, ArrayVec<ClipSample, 4>) {
        let library = model.library();
        let member = |(point, share): (usize, f32)| {
            let clip = library.find_clip(&space.points.get(point)?.clip);
            let gait = clip.map(|clip| model.gait_of(clip)).filter(|_| self.looping);
            let steps = gait.and_then(|gait| Some((gait.cycles, gait.contacts.first()?.middle)));
            let length = clip.map_or(0.0, |clip| library.clips[clip].loop_length());
            Some(Member { point: point as u8, clip, share, length, steps })
        };
        let mut members: ArrayVec<_, 4> = space.weights().filter_map(member).collect();
        let heaviest = members.iter().copied().reduce(|best, next| {
            let rank = |member: &Member| (member.steps.is_some(), member.share);
            if rank(&next) > rank(&best) { next } else { best }
        });
        let Some(heaviest) = heaviest else {
            return (self, ArrayVec::from_iter([ClipSample::still(None, self.time)]));
        };
        // Asked of all points, or an idle would change clocks as the last gait's weight ends.
        let steps = |point| member((point, 0.0)).is_some_and(|member| member.steps.is_some());
        let known = self.clock.has_steps.filter(|_| self.looping);
        let has_steps =
            heaviest.steps.is_some() || known.unwrap_or_else(|| (0..space.points.len()).any(steps));
        self.clock.has_steps = self.looping.then_some(has_steps);
        let is_synced =
            |member: &Member| member.length > 0.0 && member.steps.is_some() == has_steps;
        let synced = || members.iter().filter(|member| is_synced(member));
        let period: f32 = synced().map(|member| member.period() * member.share).sum();
        let synced_share: f32 = synced().map(|member| member.share).sum();
        let cadence = if period > 0.0 { synced_share / period * self.rate() } else { 0.0 };

        // The leader changes only in mid-stance, so that no footstep is reported twice or never.
        let leader = self.clock.leader.and_then(|point| member((point.into(), 0.0)));
        let leader =
            leader.filter(|leader| has_steps && leader.steps.is_some()).unwrap_or(heaviest);
        if !members.iter().any(|member| member.point == leader.point) {
            members.push(leader);
        }
        let phases = self.advance_phase(f64::from(cadence) * f64::from(dt));
        let is_mid_stance = (2.0 * phases[0]).floor() != (2.0 * phases[1]).floor();
        self.clock.leader = Some(if is_mid_stance { heaviest.point } else { leader.point });
        let seconds = self.clock.seconds;
        self.clock.seconds += f64::from(self.rate()) * f64::from(dt);

        let sample = |member: &Member| {
            let Member { point, share, .. } = *member;
            let mut sample = ClipSample {
                point,
                share,
                looping: self.looping,
                ..ClipSample::still(member.clip, 0.0)
            };
            let Some(clip) = member.clip.map(|clip| &library.clips[clip]) else { return sample };
            if is_synced(member) {
                sample.span = member.span(clip, phases, self.looping);
                (sample.rate, sample.event_weight) =
                    (cadence * member.period(), synced_share * f32::from(point == leader.point));
            } else if member.length > 0.0 {
                let [from, to] =
                    [seconds, self.clock.seconds].map(|it| it / f64::from(member.length));
                (sample.span, sample.rate, sample.event_weight) =
                    (clip.span_between(from, to), self.rate(), share);
            }
            sample
        };
        (self, members.iter().map(sample).collect())
    }

    /// Moves `time`, as the phase of a blend space. Returns the cycles before and after.
    fn advance_phase(&mut self, step: f64) -> [f64; 2] {
        if !self.looping {
            let from = self.precise_time().clamp(0.0, 1.0);
            self.set_time((from + step).clamp(0.0, 1.0));
            return [from, self.clock.precise];
        }
        let from = f64::from(self.clock.cycles) + self.precise_time();
        let to = from + step;
        self.clock.cycles = to.floor() as i32;
        self.set_time(to - to.floor());
        [from, to]
    }
}
