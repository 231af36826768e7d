//! Advances a clip or a blend space by one frame, and lists what there is to sample.

mod space;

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
    /// In a blend space: whether any of its clips has steps, once that has been looked up.
    has_steps: Option<bool>,
}

record!(Clock { precise, cycles, seconds, leader, has_steps } where |clock| clock.seconds.is_finite());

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
}
