//! Animation layers: clips that override or add to a player's base clip, optionally masked.

use super::cursor::{ClipLookup, Cursor};
use super::mask::Coverage;
use super::mix::{Sample, blend};
use super::{BoneMask, ClipLibrary, ClipRef};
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
pub(super) struct Overlay {
    lookup: ClipLookup,
    sample: Sample,
    coverage: Coverage,
    blend: LayerBlend,
}

impl Overlay {
    /// Advances `layer` by `dt` and records what to sample. Returns false if the model lacks its
    /// clip or one of its bones.
    pub fn advance(
        &mut self,
        layer: &mut AnimationLayer,
        library: &ClipLibrary,
        dt: f32,
        strips_root_motion: bool,
    ) -> bool {
        self.coverage.follow(&layer.mask, library);
        let AnimationLayer { time, speed, looping, weight, .. } = *layer;
        let clip = self.lookup.find(library, &layer.clip);
        let weight = if weight.is_finite() { weight.clamp(0.0, 1.0) } else { 0.0 };
        layer.time = Cursor { clip, time, speed, looping }.after(library, dt).0;
        self.sample =
            Sample { clip, time: layer.time, weight, strips_root_motion, skips_fingers: false };
        self.blend = layer.blend;
        (clip.is_some() || layer.clip == ClipRef::None) && !self.coverage.lacks_bone
    }

    /// Blends the layer into `pose`. `joints` maps the model's nodes to indices in `pose`, and
    /// `scratch` has the same length as `pose`.
    pub fn apply(
        &self,
        library: &ClipLibrary,
        joints: &[u32],
        pose: &mut [Transform],
        spare: &mut [Transform],
    ) {
        let Some(clip) = self.sample.clip.filter(|_| self.sample.weight > 0.0) else {
            return;
        };
        let joint_count = pose.len();
        let bones = (library.clips[clip].first_frame.iter())
            .filter(|&&(node, _)| self.coverage.covers(node))
            .map(|(node, first)| (joints[*node] as usize, first))
            .filter(|&(joint, _)| joint < joint_count);
        // A channel that the clip does not drive keeps this value, and so changes nothing.
        for (joint, first) in bones.clone() {
            spare[joint] = match self.blend {
                LayerBlend::Override => pose[joint],
                LayerBlend::Additive => *first,
            };
        }
        self.sample.write(library, joints, spare);
        for (joint, first) in bones {
            let (under, now) = (&mut pose[joint], &spare[joint]);
            match self.blend {
                LayerBlend::Override => blend(under, now, self.sample.weight),
                LayerBlend::Additive => add(under, first, now, self.sample.weight),
            }
        }
    }
}

/// Adds `weight` times the difference from `reference` to `sampled`. The rotation is applied in the
/// bone's own axes.
fn add(under: &mut Transform, first: &Transform, now: &Transform, share: f32) {
    under.translation += (now.translation - first.translation) * share;
    under.scale += (now.scale - first.scale) * share;
    if now.rotation != first.rotation {
        let unit = |rotation| Quat::from(rotation).sanitize();
        let turn = unit(first.rotation).inverse() * unit(now.rotation);
        under.rotation = (unit(under.rotation) * Quat::identity(share).blend(turn, share)).into();
    }
}
