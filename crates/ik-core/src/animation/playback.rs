//! Advances a clip or a blend space by one frame, and lists what there is to sample.
//!
//! The clips of a space share one phase, whose period is the weighted mean of theirs. Clips with
//! steps are aligned on the middle of the first foot's stance.

use arrayvec::ArrayVec;

use super::{BlendSpace, ClipLibrary, ClipRef, ModelLookup, Span};
use crate::reflect::record;

/// What a [`ClipRef`] names.
#[derive(Clone, Copy)]
pub(super) enum Source<'a> {
    /// The pose underneath.
    Nothing,
    Clip(usize),
    Space(&'a BlendSpace),
}

impl<'a> Source<'a> {
    /// A space of that name, or else the clip that `find_clip` gives.
    #[inline]
    pub fn find(
        clip: &ClipRef,
        spaces: &'a [BlendSpace],
        find_clip: impl FnOnce(&ClipRef) -> Option<usize>,
    ) -> Self {
        match BlendSpace::find(spaces, clip) {
            Some(space) => Self::Space(space),
            None => find_clip(clip).map_or(Self::Nothing, Self::Clip),
        }
    }

    /// Whether `clip`, which this was found for, names something that is not there.
    #[inline]
    pub fn is_missing(self, clip: &ClipRef, samples: &[ClipSample]) -> bool {
        match self {
            Self::Nothing => *clip != ClipRef::None,
            Self::Clip(_) => false,
            Self::Space(_) => samples.iter().any(|sample| sample.clip.is_none()),
        }
    }
}

impl BlendSpace {
    /// The space that `clip` names, if it is one of these.
    #[inline]
    pub fn find<'a>(spaces: &'a [Self], clip: &ClipRef) -> Option<&'a Self> {
        spaces.iter().find(|space| matches!(clip, ClipRef::Name(name) if *name == space.name))
    }
}

/// Caches the last clip lookup, so that a name is searched for only when it changes.
#[derive(Clone, Debug, Default)]
pub(super) struct ClipLookup {
    requested: ClipRef,
    clip: Option<usize>,
}

impl ClipLookup {
    /// `library` must be the same in every call.
    #[inline]
    pub fn find(&mut self, library: &ClipLibrary, clip: &ClipRef) -> Option<usize> {
        if self.requested != *clip {
            *self = Self { requested: clip.clone(), clip: library.find_clip(clip) };
        }
        self.clip
    }
}

/// One clip's part in a frame.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct ClipSample {
    /// `None` drives nothing.
    pub clip: Option<usize>,
    pub span: Span,
    /// Clip seconds for each second.
    pub rate: f32,
    pub looping: bool,
    /// The index of its point in a blend space.
    pub point: u8,
    /// Its weight among the clips of its group.
    pub share: f32,
    /// Identifies its fade or layer. The clips of one blend space have the same.
    pub group: u32,
    /// The weight of its group over the groups before it.
    pub weight: f32,
    /// The weight that its events report. At 0 it has none.
    pub event_weight: f32,
}

record!(ClipSample { clip, span, rate, looping, point, share, group, weight, event_weight });

impl ClipSample {
    /// A clip that is held at one time.
    pub fn still(clip: Option<usize>, time: f32) -> Self {
        let span = Span { from: time, to: time, loops: 0 };
        Self { clip, span, share: 1.0, weight: 1.0, ..Self::default() }
    }

    /// The seconds until it reaches the end that it is heading for.
    pub fn time_left(&self, library: &ClipLibrary) -> f32 {
        let Some(clip) = self.clip.map(|clip| &library.clips[clip]) else { return 0.0 };
        let end = if self.rate < 0.0 { clip.start() } else { clip.duration() };
        if end == self.span.to { 0.0 } else { (end - self.span.to) / self.rate }
    }
}

/// The settings and the progress of a player, a layer or a clip that is fading out.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Playback {
    pub time: f32,
    pub speed: f32,
    pub looping: bool,
    pub clock: Clock,
}

record!(Playback { time, speed, looping, clock });

/// The progress that the public `time` has no room for.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Clock {
    /// `time` with all its digits, so that small steps add up. It is ignored once `time` is set.
    precise: f64,
    /// In a blend space: the whole cycles that have passed.
    cycles: i32,
    /// In a blend space: the time of the clips that stand still while others step.
    seconds: f64,
    /// In a blend space: the point whose events are reported.
    leader: Option<u8>,
}

record!(Clock { precise, cycles, seconds, leader } where |clock| clock.seconds.is_finite());

/// Players and layers are compared by what a host can see of them.
impl PartialEq for Clock {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Playback {
    /// Advances by `dt` seconds, and passes at least one sample to `add`. A time or a speed that is
    /// not finite counts as 0.
    #[inline(always)]
    pub fn advance(
        &mut self,
        source: Source,
        library: &ClipLibrary,
        model: &dyn ModelLookup,
        dt: f32,
        add: &mut impl FnMut(ClipSample),
    ) {
        let index = match source {
            Source::Nothing => return add(ClipSample::still(None, self.time)),
            Source::Space(space) => {
                let samples;
                (*self, samples) = self.advance_space(space, model, dt);
                return samples.into_iter().for_each(add);
            }
            Source::Clip(index) => index,
        };
        let (clip, looping) = (&library.clips[index], self.looping);
        let (from, _) = clip.time_after(self.precise_time(), 0.0, looping);
        let (to, loops) = clip.time_after(from, f64::from(self.rate()) * f64::from(dt), looping);
        self.set_time(to);
        add(ClipSample {
            span: Span { from: from as f32, to: self.time, loops },
            rate: self.rate(),
            looping,
            event_weight: 1.0,
            ..ClipSample::still(Some(index), 0.0)
        });
    }

    #[inline]
    fn rate(&self) -> f32 {
        if self.speed.is_finite() { self.speed } else { 0.0 }
    }

    #[inline]
    fn precise_time(&self) -> f64 {
        match self.time {
            time if !time.is_finite() => 0.0,
            time if self.clock.precise as f32 == time => self.clock.precise,
            time => time.into(),
        }
    }

    #[inline]
    fn set_time(&mut self, time: f64) {
        (self.time, self.clock.precise) = (time as f32, time);
    }

    #[inline(never)]
    fn advance_space(
        mut self,
        space: &BlendSpace,
        model: &dyn ModelLookup,
        dt: f32,
    ) -> (Self, ArrayVec<ClipSample, 4>) {
        let mut samples = ArrayVec::new();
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
            samples.push(ClipSample::still(None, self.time));
            return (self, samples);
        };
        let has_steps = heaviest.steps.is_some();
        let is_synced =
            |member: &Member| member.length > 0.0 && member.steps.is_some() == has_steps;
        let synced = || members.iter().filter(|member| is_synced(member));
        let period: f32 = synced().map(|member| member.period() * member.share).sum();
        let cadence = synced().map(|member| member.share).sum::<f32>() / period;
        let cadence = if period > 0.0 { cadence * self.rate() } else { 0.0 };

        // The leader changes only in mid-stance, so that no footstep is reported twice or never.
        let leader = self.clock.leader.and_then(|point| member((point.into(), 0.0)));
        let leader =
            leader.filter(|leader| has_steps && leader.steps.is_some()).unwrap_or(heaviest);
        if !members.iter().any(|member| member.point == leader.point) {
            members.push(leader);
        }
        let [from, to] = self.advance_phase(f64::from(cadence) * f64::from(dt));
        let is_mid_stance = (2.0 * from).floor() != (2.0 * to).floor();
        self.clock.leader = Some(if is_mid_stance { heaviest.point } else { leader.point });
        let seconds = self.clock.seconds;
        self.clock.seconds += f64::from(self.rate()) * f64::from(dt);

        for member in &members {
            let mut sample = ClipSample::still(member.clip, 0.0);
            (sample.point, sample.share, sample.looping) =
                (member.point, member.share, self.looping);
            if let Some(clip) = member.clip.map(|clip| &library.clips[clip]) {
                let length = f64::from(member.length);
                if is_synced(member) && self.looping {
                    let (cycles, offset) = member.steps.unwrap_or((1, 0.0));
                    let loops = |phase: f64| (phase + f64::from(offset)) / f64::from(cycles);
                    sample.span = clip.span_between(loops(from), loops(to));
                } else if is_synced(member) {
                    let time = |phase: f64| {
                        clip.duration() - (1.0 - phase as f32) * (clip.duration() - clip.start())
                    };
                    sample.span = Span { from: time(from), to: time(to), loops: 0 };
                } else if length > 0.0 {
                    sample.span = clip.span_between(seconds / length, self.clock.seconds / length);
                }
                sample.rate =
                    if is_synced(member) { cadence * member.period() } else { self.rate() };
                sample.event_weight = match is_synced(member) {
                    true => f32::from(member.point == leader.point),
                    false => member.share,
                };
            }
            samples.push(sample);
        }
        (self, samples)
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
    /// The seconds of one cycle.
    fn period(&self) -> f32 {
        self.length / self.steps.map_or(1, |(cycles, _)| cycles) as f32
    }
}
