//! What a character holds for one animated model: this frame's samples, and what blends remember.

use std::sync::Arc;

use super::inertia::Inertia;
use super::layer::LayerState;
use super::mix::{Mixer, base_weight, groups, unit};
use super::playback::{ClipLookup, ClipSample};
use super::{
    AnimationPlayer, BasePose, ClipEvent, ClipEvents, ClipLibrary, ClipRef, ModelLookup,
    SingleClip, Stripping,
};
use crate::math::Transform;
use crate::pose::BlendHistory;
use crate::reflect::{Record, record};

/// The `group` of the first layer. Those of fades are below it.
const FIRST_LAYER: u32 = 1 << 8;
/// The blends between far rotations that a model has room for from the start.
const USUAL_WIDE_BLENDS: usize = 4;

/// The playback state of one animated model in a character.
#[derive(Clone, Debug)]
pub(crate) struct Animation {
    library: Arc<ClipLibrary>,
    model: Arc<dyn ModelLookup>,
    lookup: ClipLookup,
    frame: Frame,
    /// One for each of the player's layers.
    layers: Vec<LayerState>,
    /// Boxed, since most frames of a crowd never touch it.
    memory: Box<BlendMemory>,
    /// Whether `memory` holds anything that this frame must apply or forget.
    uses_memory: bool,
}

/// What the player has played in this frame.
#[derive(Clone, Debug, Default)]
struct Frame {
    /// The clips that have just been replaced, those that show, oldest first, and then the layers'.
    samples: Vec<ClipSample>,
    first_shown: usize,
    first_of_layers: usize,
    stripping: Stripping,
}

record!(Frame { samples, first_shown, first_of_layers, stripping } where |frame| {
    frame.first_shown <= frame.first_of_layers && frame.first_of_layers <= frame.samples.len()
});

#[derive(Clone, Debug, Default)]
struct BlendMemory {
    history: BlendHistory,
    inertia: Inertia,
    /// The seconds played since the last pose was made.
    unseen_time: f32,
}

record!(BlendMemory { history, inertia, unseen_time } where |memory| memory.unseen_time >= 0.0);

impl Frame {
    #[inline]
    fn shown(&self) -> &[ClipSample] {
        &self.samples[self.first_shown..self.first_of_layers]
    }
}

impl Animation {
    /// The version of its saved form. Raise it with any change to what is recorded, and read the
    /// older form too.
    pub const VERSION: u8 = 1;

    pub fn new(model: Arc<dyn ModelLookup>) -> Self {
        Self {
            library: Arc::clone(model.library()),
            model,
            lookup: ClipLookup::default(),
            frame: Frame::default(),
            layers: Vec::new(),
            memory: Box::new(BlendMemory {
                history: BlendHistory::with_room(USUAL_WIDE_BLENDS),
                ..BlendMemory::default()
            }),
            uses_memory: false,
        }
    }

    /// The samples of this frame, exposed only so that they can be prefetched.
    #[inline]
    pub fn samples(&self) -> &[impl Sized] {
        &self.frame.samples
    }

    /// Whether it has more than one clip, a transition or a partial finger weight, and so needs
    /// [`sample`](Self::sample).
    #[inline]
    pub fn needs_blending(&self, finger_weight: f32) -> bool {
        self.frame.samples.len() > self.frame.first_shown + 1
            || self.uses_memory
            || (0.0 < finger_weight && finger_weight < 1.0)
    }

    /// The clip to sample in lanes. Valid only if [`needs_blending`](Self::needs_blending) is
    /// false.
    #[inline]
    pub fn single_clip(&self, finger_weight: f32) -> Option<SingleClip<'_>> {
        let sample = self.frame.samples.last()?;
        Some(SingleClip {
            clip: &self.library.clips[sample.clip?],
            time: sample.span.to,
            includes_fingers: finger_weight != 0.0,
            stripping: self.frame.stripping,
        })
    }

    /// Advances `player` by `dt` and records what to sample. Returns false if the model lacks a
    /// clip or a bone that the player names.
    pub fn play(&mut self, player: &mut AnimationPlayer, dt: f32) -> bool {
        let Self { library, model, lookup, frame, layers, .. } = self;
        let samples = &mut frame.samples;
        samples.clear();
        // Room for a cross-fade, so that the first one allocates nothing here.
        samples.reserve_exact(2 + player.layers.len());
        let advanced =
            player.advance(library, &**model, |clip| lookup.find(library, clip), dt, samples);
        let mut found_all = advanced.is_found;
        (frame.first_shown, frame.first_of_layers) = (advanced.first_shown, samples.len());
        frame.stripping = player.stripping();
        layers.resize_with(player.layers.len(), LayerState::default);
        for ((state, layer), group) in layers.iter_mut().zip(&mut player.layers).zip(FIRST_LAYER..)
        {
            found_all &= state.advance(layer, group, &player.spaces, &**model, dt, samples);
        }
        if self.uses_memory || samples.len() > 1 {
            self.update_memory(advanced.inertia, dt);
        }
        found_all
    }

    fn update_memory(&mut self, inertia: Option<f32>, dt: f32) {
        let memory = &mut *self.memory;
        memory.unseen_time += dt;
        memory.inertia.advance(dt);
        if let Some(duration) = inertia {
            memory.inertia.switch(&self.frame.samples[..self.frame.first_shown], duration, dt);
        }
        let is_blending = self.frame.samples.len() > self.frame.first_shown + 1;
        if !is_blending && !memory.inertia.is_switching() {
            memory.history.clear();
        }
        self.uses_memory = is_blending || memory.inertia.is_active();
        if !self.uses_memory {
            memory.unseen_time = 0.0;
        }
    }

    /// Calls `on_event` for each of `events` that the last [`play`](Self::play) crossed, with the
    /// weight of its clip. There are none unless it plays the clips of `library`.
    pub fn events(
        &self,
        library: &Arc<ClipLibrary>,
        events: &ClipEvents,
        on_event: &mut dyn FnMut(&ClipEvent, f32),
    ) {
        let has_events = |sample: &&ClipSample| sample.event_weight > 0.0;
        for sample in self.frame.samples.iter().filter(has_events) {
            if let Some(clip) = sample.clip.filter(|_| Arc::ptr_eq(library, &self.library)) {
                events.crossed(library, clip, sample.span, &mut |event| {
                    on_event(event, sample.event_weight)
                });
            }
        }
    }

    /// The weight that its clips leave to the pose under them, if they are those of `library`.
    pub fn base_weight(&self, library: &Arc<ClipLibrary>) -> f32 {
        if Arc::ptr_eq(library, &self.library) { base_weight(self.frame.shown()) } else { 1.0 }
    }

    fn mixer<'a>(
        library: &'a ClipLibrary,
        joints: &'a [u32],
        history: &'a mut BlendHistory,
        stripping: Stripping,
    ) -> Mixer<'a> {
        Mixer { library, joints, stripping, includes_fingers: true, history, spare: &mut [] }
    }

    /// Samples the first frame of a clip into `pose`. Returns false if the model lacks the clip.
    pub fn sample_start(&self, clip: &ClipRef, joints: &[u32], pose: &mut [Transform]) -> bool {
        let clip = self.library.find_clip(clip);
        let history = &mut BlendHistory::default();
        let mixer = Self::mixer(&self.library, joints, history, Stripping::default());
        mixer.write(&ClipSample::still(clip, 0.0), 0.0, pose);
        clip.is_some()
    }

    /// Returns the blend of its clips over `base`, in one of the `scratch` poses.
    ///
    /// `joints` maps the model's nodes to indices in a pose. `finger_weight` is the weight of the
    /// clips on finger bones.
    pub fn sample<'s>(
        &mut self,
        joints: &[u32],
        base: &BasePose,
        finger_weight: f32,
        scratch: [&'s mut [Transform]; 7],
    ) -> &'s [Transform] {
        let [pose, spare, a, b, c, d, base_later] = scratch;
        let BlendMemory { history, inertia, unseen_time } = &mut *self.memory;
        history.begin(std::mem::take(unseen_time));
        let includes_fingers = finger_weight != 0.0;
        let mixer = Self::mixer(&self.library, joints, history, self.frame.stripping);
        let mixer = &mut Mixer { includes_fingers, spare, ..mixer };
        if inertia.is_switching() {
            base.extrapolate(mixer, base_later, [a, b]);
            inertia.measure(mixer, self.frame.shown(), [base.now, base_later], [pose, a, b, c, d]);
        }
        mixer.write_fades(self.frame.shown(), 0.0, base.now, pose, a);
        inertia.apply(joints, 0.0, pose);
        let base_weight = base_weight(self.frame.shown()) + inertia.base_weight();
        for (state, samples) in
            self.layers.iter().zip(groups(&self.frame.samples[self.frame.first_of_layers..]))
        {
            state.apply(samples, mixer, (base, base_weight), pose, [a, b]);
        }
        mixer.history.end();
        if finger_weight < 1.0 {
            for joint in self.library.fingers.iter().map(|&node| joints[node] as usize) {
                let authored = pose.get(joint).map(|_| base.authored.get(joint));
                if let Some(authored) = authored.filter(|it| it.rotation != pose[joint].rotation) {
                    pose[joint].rotation =
                        unit(&pose[joint]).blend(unit(authored), 1.0 - finger_weight).into();
                }
            }
        }
        pose
    }

    /// Forgets its blends and its events.
    pub fn reset(&mut self) {
        self.frame.samples.iter_mut().for_each(|sample| sample.event_weight = 0.0);
        self.forget_blends();
    }

    fn forget_blends(&mut self) {
        self.uses_memory = false;
        self.memory.unseen_time = 0.0;
        self.memory.history.clear();
        self.memory.inertia.clear();
    }
}

impl Record for Animation {
    fn save(&self, out: &mut Vec<u8>) {
        self.frame.save(out);
        self.uses_memory.save(out);
        if self.uses_memory {
            self.memory.save(out);
        }
    }

    /// On failure it is left as if nothing had played.
    fn load(&mut self, from: &mut &[u8]) -> Option<()> {
        self.forget_blends();
        let mut read = || {
            self.frame.load(from)?;
            self.uses_memory.load(from)?;
            if self.uses_memory {
                self.memory.load(from)?;
            }
            let switched_from = self.memory.inertia.clips();
            let mut clips =
                self.frame.samples.iter().chain(switched_from).filter_map(|sample| sample.clip);
            clips.all(|clip| clip < self.library.clips.len()).then_some(())
        };
        let outcome = read();
        if outcome.is_none() {
            self.frame = Frame::default();
            self.forget_blends();
        }
        outcome
    }
}
