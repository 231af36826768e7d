//! The component that plays clips and cross-fades between them.

use super::cursor::Cursor;
use super::mix::ClipSample;
use super::{AnimationLayer, ClipLibrary, ClipRef, RootMotion};
use crate::math::{Transform, usable_dt};
use crate::reflect::{BadState, Record, read_versioned, record, serde_settings, write_versioned};

/// The limit on clips that are fading out at once. Interrupted fades stack up, and past this many
/// the oldest is dropped.
const MAX_FADES: usize = 7;
/// The version of a saved player. Raise it with any change to what is recorded, and have
/// [`AnimationPlayer::restore`] read the older form too.
const STATE_VERSION: u8 = 1;

serde_settings! {
    /// Plays a model's clips. It never writes the authored pose: what a clip does not drive stays
    /// as authored.
    ///
    /// All of its running state is in this value, so a clone is a snapshot.
    pub struct AnimationPlayer {
        /// What is playing. Setting it cuts to that clip; [`play`](Self::play) fades to it.
        clip: ClipRef as impl Into<ClipRef> = ClipRef::None,
        /// The playback rate. Negative plays backward.
        speed: f32 = 1.0,
        /// The playback position, in seconds of clip time.
        time: f32 = 0.0,
        /// Whether the clip loops. Otherwise it holds its last pose.
        looping: bool = true,
        /// What to do with the clip's root motion.
        root_motion: RootMotion = RootMotion::Keep,
        /// Clips that play over `clip` and its fades, in order.
        layers: Vec<AnimationLayer> as impl Into<Vec<AnimationLayer>> = Vec::new(),
    }
    private {
        /// The index at which `clip` was last found, which saves `travel` and later fades a search.
        #[cfg_attr(feature = "serde", serde(skip))]
        index_hint: usize,
        #[cfg_attr(feature = "serde", serde(skip))]
        fade_in: Fade,
        /// The clips that it is fading from, the oldest first.
        #[cfg_attr(feature = "serde", serde(skip))]
        outgoing: Vec<OutgoingClip>,
    }
}

record!(AnimationPlayer {
    clip, speed, time, looping, root_motion, layers, index_hint, fade_in, outgoing
} where |player| player.outgoing.len() <= MAX_FADES);

/// A clip that keeps playing while a newer one fades in over it.
#[derive(Clone, Debug, Default, PartialEq)]
struct OutgoingClip {
    clip: ClipRef,
    index_hint: usize,
    time: f32,
    speed: f32,
    looping: bool,
    fade_in: Fade,
}

record!(OutgoingClip { clip, index_hint, time, speed, looping, fade_in });

#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Fade {
    elapsed: f32,
    duration: f32,
}

record!(Fade { elapsed, duration });

impl Fade {
    fn weight_after(self, dt: f32) -> f32 {
        let elapsed = self.elapsed + dt;
        if elapsed < self.duration { elapsed / self.duration } else { 1.0 }
    }
}

impl AnimationPlayer {
    /// Cross-fades from the current blend to the start of `clip`, over `fade` seconds.
    ///
    /// Asking for the clip that is already looping does nothing, so it can be called every frame.
    pub fn play(&mut self, clip: impl Into<ClipRef>, fade: f32) {
        let clip = clip.into();
        if clip == self.clip && self.looping {
            return;
        }
        if self.outgoing.len() == MAX_FADES {
            self.outgoing.remove(0);
        }
        let Self { index_hint, time, speed, looping, fade_in, .. } = *self;
        let clip = std::mem::replace(&mut self.clip, clip);
        self.outgoing.push(OutgoingClip { clip, index_hint, time, speed, looping, fade_in });
        self.time = 0.0;
        self.fade_in = Fade { elapsed: 0.0, duration: fade };
    }

    /// Ends any cross-fade at once, so that only the newest clip plays.
    pub fn finish_fade(&mut self) {
        self.outgoing.clear();
        self.fade_in = Fade::default();
    }

    /// Appends the player's whole state to `out`, as bytes that later releases can read.
    pub fn save(&self, out: &mut Vec<u8>) {
        write_versioned(STATE_VERSION, out, |out| Record::save(self, out));
    }

    /// Restores what [`save`](Self::save) wrote. If the bytes are invalid, the player is reset to
    /// its default.
    pub fn restore(&mut self, saved: &[u8]) -> Result<(), BadState> {
        read_versioned(STATE_VERSION, saved, |_version, from| self.load(from))
            .inspect_err(|_| *self = Self::default())
    }

    /// The clips being blended, oldest first and without layers. Each comes with its time, and its
    /// blend weight over the clips before it. A host can use this to play morph weights in sync
    /// with the bones.
    pub fn showing(&self) -> impl Iterator<Item = (&ClipRef, f32, f32)> {
        let outgoing = self.outgoing.iter().map(|old| (&old.clip, old.time, old.fade_in));
        let clips = outgoing.chain([(&self.clip, self.time, self.fade_in)]);
        clips.map(|(clip, time, fade)| (clip, time, fade.weight_after(0.0)))
    }

    /// The root motion in the next `dt` seconds.
    pub(crate) fn root_motion_over(&self, library: &ClipLibrary, dt: f32) -> Transform {
        let dt = usable_dt(dt);
        let outgoing = self.outgoing.iter().map(|old| (old.cursor(library), old.fade_in));
        let deltas = outgoing
            .chain([(self.cursor(find(library, &self.clip, self.index_hint)), self.fade_in)]);
        let mut deltas =
            deltas.map(|(cursor, fade)| (cursor.root_delta(library, dt), fade.weight_after(dt)));
        let base = deltas.next().map(|(delta, _)| delta).unwrap_or_default();
        deltas.fold(base, |sum, (delta, weight)| sum.blend(delta, weight)).to_transform()
    }

    /// Advances the clip and its fades by `dt`, and replaces `fades` with the samples to blend.
    /// Returns false if the model lacks the clip.
    pub(super) fn advance(
        &mut self,
        library: &ClipLibrary,
        clip: Option<usize>,
        dt: f32,
        fades: &mut Vec<ClipSample>,
    ) -> bool {
        fades.clear();
        let strips_root_motion = self.root_motion != RootMotion::Keep;
        let mut advance_clip = |cursor: Cursor, fade: &mut Fade| {
            let (time, _loops) = cursor.after(library, dt);
            let weight = fade.weight_after(dt);
            fade.elapsed = (fade.elapsed + dt).min(fade.duration);
            if weight >= 1.0 {
                fades.clear();
            }
            fades.push(ClipSample {
                clip: cursor.clip,
                time,
                weight,
                strips_root_motion,
                skips_fingers: false,
            });
            (time, cursor.clip.unwrap_or_default())
        };
        for outgoing in &mut self.outgoing {
            (outgoing.time, outgoing.index_hint) =
                advance_clip(outgoing.cursor(library), &mut outgoing.fade_in);
        }
        (self.time, self.index_hint) = advance_clip(self.cursor(clip), &mut self.fade_in);
        // Drop the clips that a newer one has fully replaced.
        let replaced_count = self.outgoing.len() + 1 - fades.len();
        self.outgoing.drain(..replaced_count);
        self.clip == ClipRef::None || clip.is_some()
    }

    pub(super) fn cursor(&self, clip: Option<usize>) -> Cursor {
        Cursor { clip, time: self.time, speed: self.speed, looping: self.looping }
    }
}

impl OutgoingClip {
    fn cursor(&self, library: &ClipLibrary) -> Cursor {
        let clip = find(library, &self.clip, self.index_hint);
        Cursor { clip, time: self.time, speed: self.speed, looping: self.looping }
    }
}

fn find(library: &ClipLibrary, clip: &ClipRef, index_hint: usize) -> Option<usize> {
    match (clip, library.clips.get(index_hint)) {
        (ClipRef::Name(name), Some(last)) if last.name() == name => Some(index_hint),
        _ => library.find_clip(clip),
    }
}
