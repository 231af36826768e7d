//! Advances playback time in a clip.

use super::root_motion::RootDelta;
use super::{ClipLibrary, ClipRef};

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

/// The playback position of a player or a layer, with its clip resolved to an index.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Cursor {
    pub clip: Option<usize>,
    pub time: f32,
    pub speed: f32,
    pub looping: bool,
}

impl Cursor {
    /// The clip time after `dt` seconds, and the signed number of loops. A time or a speed that is
    /// not finite counts as 0.
    #[inline]
    pub fn after(self, library: &ClipLibrary, dt: f32) -> (f32, i32) {
        let Some(clip) = self.clip else {
            return (self.time, 0);
        };
        let duration = library.clips[clip].duration();
        let or_zero = |x: f32| if x.is_finite() { f64::from(x) } else { 0.0 };
        let time = or_zero(self.time) + or_zero(self.speed) * f64::from(dt);
        let duration = f64::from(duration);
        if !self.looping || duration == 0.0 {
            (time.clamp(0.0, duration) as f32, 0)
        } else if (0.0..duration).contains(&time) {
            (time as f32, 0)
        } else {
            (time.rem_euclid(duration) as f32, time.div_euclid(duration) as i32)
        }
    }

    /// The root motion over the next `dt` seconds, including any whole loops.
    pub fn root_delta(self, library: &ClipLibrary, dt: f32) -> RootDelta {
        let clip = self.clip.map(|clip| &library.clips[clip]);
        let Some((clip, root_track)) =
            clip.and_then(|clip| Some((clip, clip.root_track.as_ref()?)))
        else {
            return RootDelta::default();
        };
        let (from, loops_before) = self.after(library, 0.0);
        let (to, loops) = self.after(library, dt);
        let whole_loops =
            root_track.travel(clip, clip.duration()).repeated(loops.saturating_sub(loops_before));
        root_track.travel(clip, from).inverse().then(whole_loops).then(root_track.travel(clip, to))
    }
}
