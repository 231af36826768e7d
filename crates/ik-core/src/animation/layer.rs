//! Animation layers: clips that override or add to a player's base clip, optionally masked.

use super::cursor::{ClipLookup, Cursor};
use super::mask::ResolvedMask;
use super::mix::{ClipSample, blend};
use super::{BoneMask, BoneNames, ClipLibrary, ClipRef};
use crate::math::{Quat, Transform};
use crate::reflect::{named_variants, record, record_variants, serde_settings};

/// How a layer combines with the pose under it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize, serde::Serialize))]
#[non_exhaustive]
pub enum LayerBlend {
    /// Replaces the pose: a wave over a walk.
    #[default]
    Override,
    /// Adds the clip's difference from its own first frame: a breath, a flinch or a recoil.
    Additive,
}

named_variants!(LayerBlend: Override, Additive);
record_variants!(LayerBlend: Override, Additive);

serde_settings! {
    /// A clip that plays over an [`AnimationPlayer`](crate::AnimationPlayer)'s base clip. Channels
    /// that it does not drive are unchanged.
    ///
    /// ```
    /// use ik_core::{AnimationLayer, AnimationPlayer, LayerBlend};
    ///
    /// let mut player = AnimationPlayer::new().clip("Walk").layers([
    ///     AnimationLayer::new().clip("Wave").mask(["RightShoulder"]),
    ///     AnimationLayer::new().clip("Breathe").blend(LayerBlend::Additive),
    /// ]);
    /// player.layers[0].weight = 0.5;
    /// ```
    pub struct AnimationLayer {
        /// What is playing. Setting it cuts to that clip.
        clip: ClipRef as impl Into<ClipRef> = ClipRef::None,
        /// The blend weight, from 0 to 1. At 0 the pose is unchanged bit for bit, but time still
        /// advances.
        weight: f32 = 1.0,
        /// The playback rate. Negative plays backward.
        speed: f32 = 1.0,
        /// The playback position, in seconds of clip time.
        time: f32 = 0.0,
        /// Whether the clip loops. Otherwise it holds its last pose.
        looping: bool = true,
        /// The bones that it plays on, with their descendants. Empty means the whole body.
        mask: BoneMask as impl Into<BoneMask> = BoneMask::default(),
        /// How it combines with the pose under it.
        blend: LayerBlend = LayerBlend::Override,
    }
}

record!(AnimationLayer { clip, weight, speed, time, looping, mask, blend });

/// One character's evaluation of a layer in this frame. Only the cached name lookups persist
/// between frames.
#[derive(Clone, Debug, Default)]
pub(super) struct LayerState {
    lookup: ClipLookup,
    sample: ClipSample,
    resolved_mask: ResolvedMask,
    blend: LayerBlend,
}

impl LayerState {
    /// Advances `layer` by `dt` and records what to sample. Returns false if the model lacks its
    /// clip or one of its bones.
    pub fn advance(
        &mut self,
        layer: &mut AnimationLayer,
        library: &ClipLibrary,
        names: &dyn BoneNames,
        dt: f32,
        strips_root_motion: bool,
    ) -> bool {
        self.resolved_mask.resolve(&layer.mask, library, names);
        let AnimationLayer { time, speed, looping, weight, .. } = *layer;
        let clip = self.lookup.find(library, &layer.clip);
        let weight = if weight.is_finite() { weight.clamp(0.0, 1.0) } else { 0.0 };
        let (time, _loops) = Cursor { clip, time, speed, looping }.after(library, dt);
        layer.time = time;
        self.sample = ClipSample { clip, time, weight, strips_root_motion, skips_fingers: false };
        self.blend = layer.blend;
        (clip.is_some() || layer.clip == ClipRef::None) && !self.resolved_mask.has_missing_bone
    }

    /// Blends the layer into `pose`. `joints` maps the model's nodes to indices in `pose`, and
    /// `scratch` has the same length as `pose`.
    pub fn apply(
        &self,
        library: &ClipLibrary,
        joints: &[u32],
        pose: &mut [Transform],
        scratch: &mut [Transform],
    ) {
        let Some(clip) = self.sample.clip.filter(|_| self.sample.weight > 0.0) else {
            return;
        };
        let joint_count = pose.len();
        let bones = (library.clips[clip].first_frame.iter())
            .filter(|&&(node, _)| self.resolved_mask.contains(node))
            .map(|(node, reference)| (joints[*node] as usize, reference))
            .filter(|&(joint, _)| joint < joint_count);
        // A channel that the clip does not drive keeps this value, and so changes nothing.
        for (joint, reference) in bones.clone() {
            scratch[joint] = match self.blend {
                LayerBlend::Override => pose[joint],
                LayerBlend::Additive => *reference,
            };
        }
        self.sample.write(library, joints, scratch);
        for (joint, reference) in bones {
            let base = &mut pose[joint];
            let sampled = &scratch[joint];
            match self.blend {
                LayerBlend::Override => blend(base, sampled, self.sample.weight),
                LayerBlend::Additive => add(base, reference, sampled, self.sample.weight),
            }
        }
    }
}

/// Adds `weight` times the difference from `reference` to `sampled`. The rotation is applied in the
/// bone's own axes.
fn add(base: &mut Transform, reference: &Transform, sampled: &Transform, weight: f32) {
    base.translation += (sampled.translation - reference.translation) * weight;
    base.scale += (sampled.scale - reference.scale) * weight;
    if sampled.rotation != reference.rotation {
        let unit = |rotation| Quat::from(rotation).sanitize();
        let delta = unit(reference.rotation).inverse() * unit(sampled.rotation);
        base.rotation = (unit(base.rotation) * Quat::identity(weight).blend(delta, weight)).into();
    }
}
