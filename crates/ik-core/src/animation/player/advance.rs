//! One frame of a player: its clip, its fades and its root motion.

use super::{AnimationPlayer, Fade};
use crate::animation::playback::{ClipSample, Playback, Source};
use crate::animation::root_delta::RootDelta;
use crate::animation::{ClipLibrary, ClipRef, ModelLookup};
use crate::math::{Transform, usable_dt};

/// What a frame of a player has led to.
pub(in crate::animation) struct Advanced {
    /// The index of the first sample that shows. Those before it were replaced in this frame.
    pub first_shown: usize,
    /// The duration of the inertialized transition that replaced them, if one did.
    pub inertia: Option<f32>,
    /// Whether the model has the clip.
    pub is_found: bool,
}

impl AnimationPlayer {
    /// Advances the clip and its fades by `dt`, and fills the empty `samples`, oldest first.
    #[inline]
    pub(in crate::animation) fn advance(
        &mut self,
        library: &ClipLibrary,
        model: &dyn ModelLookup,
        find_clip: impl FnOnce(&ClipRef) -> Option<usize>,
        dt: f32,
        samples: &mut Vec<ClipSample>,
    ) -> Advanced {
        if !self.outgoing.is_empty() || self.overridden.is_some() {
            let clip = find_clip(&self.clip);
            return self.advance_transitions(model, clip, dt, samples);
        }
        let source = Source::find(&self.clip, &self.spaces, find_clip);
        let (mut playback, group) = (self.playback(), self.fade_in.number.into());
        playback.advance(source, library, model, dt, &mut |sample| {
            samples.push(ClipSample { group, ..sample })
        });
        let is_found = !source.is_missing(&self.clip, samples);
        self.set_playback(playback);
        Advanced { first_shown: 0, inertia: None, is_found }
    }

    /// The general case of [`advance`](Self::advance). `clip` is the index of the current clip.
    #[inline(never)]
    fn advance_transitions(
        &mut self,
        model: &dyn ModelLookup,
        clip: Option<usize>,
        dt: f32,
        samples: &mut Vec<ClipSample>,
    ) -> Advanced {
        let library = model.library();
        self.end_stale_override();
        let mut advanced = Advanced { first_shown: 0, inertia: None, is_found: true };
        let mut replaced_count = 0;
        let mut advance = |index: usize,
                           source: Source,
                           playback: &mut Playback,
                           fade: &mut Fade| {
            let first = samples.len();
            let weight = fade.weight_after(dt);
            if weight >= 1.0 {
                (advanced.first_shown, replaced_count) = (first, index);
                advanced.inertia = fade.is_inertial.then_some(fade.duration);
            }
            // The clips under it have events for as long as they showed when the frame began.
            let covered = if weight < 1.0 { weight } else { fade.weight_after(0.0) };
            samples.iter_mut().for_each(|under| under.event_weight *= 1.0 - covered);
            // A transition that is itself replaced before its first frame never shows.
            let shown = if fade.is_inertial { 0.0 } else { weight };
            playback.advance(source, library, model, dt, &mut |sample| {
                let is_copy =
                    |old: &&mut ClipSample| (old.clip, old.span) == (sample.clip, sample.span);
                samples[..first].iter_mut().filter(is_copy).for_each(|old| old.event_weight = 0.0);
                let (group, event_weight) = (fade.number.into(), sample.event_weight * weight);
                samples.push(ClipSample { group, weight: shown, event_weight, ..sample });
            });
            fade.elapsed = if fade.is_inertial {
                fade.duration
            } else {
                (fade.elapsed + dt).min(fade.duration)
            };
            fade.is_inertial = false;
            first
        };
        for (index, old) in self.outgoing.iter_mut().enumerate() {
            let source = Source::find(&old.clip, &self.spaces, |clip| library.find_clip(clip));
            advance(index, source, &mut old.playback, &mut old.fade_in);
        }
        let source = Source::find(&self.clip, &self.spaces, |_| clip);
        let mut playback = self.playback();
        let first = advance(self.outgoing.len(), source, &mut playback, &mut self.fade_in);
        advanced.is_found = !source.is_missing(&self.clip, &samples[first..]);
        self.set_playback(playback);
        if replaced_count > 0 {
            self.outgoing.drain(..replaced_count);
        }
        if self.overridden.is_some() {
            self.go_back_if_due(model, &samples[first..], dt);
        }
        advanced
    }

    /// Runs the clip that waits under one that plays once, and resumes it in time.
    fn go_back_if_due(&mut self, model: &dyn ModelLookup, playing: &[ClipSample], dt: f32) {
        let library = model.library();
        let Some(waiting) = self.overridden.as_mut().and_then(|own| own.resume.as_mut()) else {
            return;
        };
        let source = Source::find(&waiting.clip, &self.spaces, |clip| library.find_clip(clip));
        waiting.playback.advance(source, library, model, dt, &mut |_| {});
        // A cross-fade back ends with the clip, but waits until the clip has fully faded in.
        let time_left = playing.iter().map(|sample| sample.time_left(library)).fold(0.0, f32::max);
        let is_fading_back = !waiting.fade_in.is_inertial && time_left <= waiting.fade_in.duration;
        if time_left == 0.0 || (is_fading_back && self.outgoing.is_empty()) {
            self.resume();
        }
    }

    /// The root motion in the next `dt` seconds.
    pub(crate) fn root_motion_over(&self, model: &dyn ModelLookup, dt: f32) -> Transform {
        let (library, dt) = (model.library(), usable_dt(dt));
        let mut whole = RootDelta::default();
        let mut deltas = self.stack().map(|(clip, mut playback, fade)| {
            let source = Source::find(clip, &self.spaces, |clip| library.find_clip(clip));
            let (mut mean, mut total) = (RootDelta::default(), 0.0);
            playback.advance(source, library, model, dt, &mut |sample| {
                let clip = sample.clip.map(|clip| &library.clips[clip]);
                let delta = clip.map(|clip| clip.travel_over(sample.span, self.root_height));
                total += sample.share;
                mean = mean.blend(delta.unwrap_or_default(), sample.share / total);
            });
            if fade.keeps_travel {
                whole = whole.then(std::mem::take(&mut mean));
            }
            (mean, fade.weight_after(dt))
        });
        let oldest = deltas.next().map(|(delta, _)| delta).unwrap_or_default();
        deltas
            .fold(oldest, |sum, (delta, weight)| sum.blend(delta, weight))
            .then(whole)
            .to_transform()
    }
}
