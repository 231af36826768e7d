//! Samples the clips that a character is playing, and blends them.

use std::sync::Arc;

use super::cursor::{ClipLookup, Cursor};
use super::layer::LayerState;
use super::{AnimationPlayer, BoneNames, ClipLibrary, ClipRef, RootMotion, SingleClip};
use crate::math::{Quat, Transform};
use crate::pose::AuthoredPose;

/// A clip at one time, and its blend weight over the samples before it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct ClipSample {
    /// `None` drives nothing.
    pub clip: Option<usize>,
    pub time: f32,
    pub weight: f32,
    pub strips_root_motion: bool,
    pub skips_fingers: bool,
}

impl ClipSample {
    /// Samples the clip into `pose` and ignores the weight. `joints` maps nodes to indices in
    /// `pose`.
    pub fn write(&self, library: &ClipLibrary, joints: &[u32], pose: &mut [Transform]) {
        let Some(clip) = self.clip.map(|clip| &library.clips[clip]) else {
            return;
        };
        clip.sample_into(self.time, !self.skips_fingers, pose, |node| {
            joints[node as usize] as usize
        });
        if self.strips_root_motion
            && let Some(root_track) = &clip.root_track
            && let Some(root) = pose.get_mut(joints[root_track.node] as usize)
        {
            root_track.strip(clip, self.time, root);
        }
    }
}

/// The playback state of one animated model in a character.
#[derive(Clone, Debug)]
pub(crate) struct Animation {
    library: Arc<ClipLibrary>,
    names: Arc<dyn BoneNames>,
    lookup: ClipLookup,
    /// The clips that are fading out, oldest first, and then the player's current clip.
    fades: Vec<ClipSample>,
    /// The playback position in the current clip.
    cursor: Cursor,
    /// One for each of the player's layers.
    layer_states: Vec<LayerState>,
}

impl Animation {
    pub fn new(library: &Arc<ClipLibrary>, names: Arc<dyn BoneNames>) -> Self {
        // Room for a cross-fade, so that the first one allocates nothing here.
        Self {
            library: Arc::clone(library),
            names,
            lookup: ClipLookup::default(),
            fades: Vec::with_capacity(2),
            cursor: Cursor::default(),
            layer_states: Vec::new(),
        }
    }

    /// The samples of this frame, exposed only so that they can be prefetched.
    #[inline]
    pub fn samples(&self) -> &[impl Sized] {
        &self.fades
    }

    /// Whether it has a fade, a layer or a partial finger weight, and so needs
    /// [`sample`](Self::sample).
    #[inline]
    pub fn needs_blending(&self, finger_weight: f32) -> bool {
        self.fades.len() > 1
            || !self.layer_states.is_empty()
            || (0.0 < finger_weight && finger_weight < 1.0)
    }

    /// The clip to sample in lanes. Valid only if [`needs_blending`](Self::needs_blending) is
    /// false.
    #[inline]
    pub fn single_clip(&self, finger_weight: f32) -> Option<SingleClip<'_>> {
        let &ClipSample { clip, time, strips_root_motion, .. } = self.fades.first()?;
        let clip = &self.library.clips[clip?];
        Some(SingleClip { clip, time, includes_fingers: finger_weight != 0.0, strips_root_motion })
    }

    /// Advances `player` by `dt` and records what to sample. Returns false if the model lacks a
    /// clip or a bone that the player names.
    pub fn play(&mut self, player: &mut AnimationPlayer, dt: f32) -> bool {
        let clip = self.lookup.find(&self.library, &player.clip);
        let mut found_all = player.advance(&self.library, clip, dt, &mut self.fades);
        self.cursor = player.cursor(clip);
        let strips_root_motion = player.root_motion != RootMotion::Keep;
        self.layer_states.resize_with(player.layers.len(), LayerState::default);
        for (state, layer) in self.layer_states.iter_mut().zip(&mut player.layers) {
            found_all &= state.advance(layer, &self.library, &*self.names, dt, strips_root_motion);
        }
        found_all
    }

    /// Samples the first frame of a clip into `pose`. Returns false if the model lacks the clip.
    pub fn sample_start(&self, clip: &ClipRef, joints: &[u32], pose: &mut [Transform]) -> bool {
        let Some(clip) = self.library.find_clip(clip) else { return false };
        ClipSample { clip: Some(clip), ..ClipSample::default() }.write(&self.library, joints, pose);
        true
    }

    /// Samples the current clip `seconds` ahead into `pose`, ignoring fades and layers. Returns
    /// false if no clip is playing.
    pub fn sample_ahead(&self, seconds: f32, joints: &[u32], pose: &mut [Transform]) -> bool {
        let Some(playing) = self.fades.last().filter(|sample| sample.clip.is_some()) else {
            return false;
        };
        let (time, _loops) = self.cursor.after(&self.library, seconds);
        ClipSample { time, ..*playing }.write(&self.library, joints, pose);
        true
    }

    /// Writes the blend of the clips over `pose`, which starts as a copy of `authored`.
    ///
    /// `joints` maps the model's nodes to indices in `pose`, and `scratch` has the same length as
    /// `pose`. `finger_weight` is the weight of the clips on finger bones.
    pub fn sample(
        &self,
        joints: &[u32],
        authored: &AuthoredPose,
        finger_weight: f32,
        pose: &mut [Transform],
        scratch: &mut [Transform],
    ) {
        let Some((oldest, newer)) = self.fades.split_first() else {
            return;
        };
        let skips_fingers = finger_weight == 0.0;
        ClipSample { skips_fingers, ..*oldest }.write(&self.library, joints, pose);
        for fade in newer {
            authored.copy_to(scratch);
            ClipSample { skips_fingers, ..*fade }.write(&self.library, joints, scratch);
            for &joint in joints {
                if let (Some(from), Some(to)) =
                    (pose.get_mut(joint as usize), scratch.get(joint as usize))
                {
                    blend(from, to, fade.weight);
                }
            }
        }
        for state in &self.layer_states {
            state.apply(&self.library, joints, pose, scratch);
        }
        if finger_weight < 1.0 && !(skips_fingers && self.layer_states.is_empty()) {
            for joint in self.library.fingers.iter().map(|&node| joints[node] as usize) {
                if let Some(local) = pose.get_mut(joint) {
                    let unanimated = Transform { rotation: authored.get(joint).rotation, ..*local };
                    blend(local, &unanimated, 1.0 - finger_weight);
                }
            }
        }
    }
}

/// Interpolates `from` toward `to` by `weight`.
pub(super) fn blend(from: &mut Transform, to: &Transform, weight: f32) {
    from.translation += (to.translation - from.translation) * weight;
    from.scale += (to.scale - from.scale) * weight;
    if from.rotation != to.rotation {
        let unit = |rotation| Quat::from(rotation).sanitize();
        from.rotation = unit(from.rotation).blend(unit(to.rotation), weight).into();
    }
}
