//! Clips that play over a player's own, on part of the body or added to it.

use super::cursor::{ClipLookup, Cursor};
use super::mask::Coverage;
use super::mix::{Sample, blend};
use super::{BoneMask, ClipLibrary, ClipRef};
use crate::math::{Quat, Transform};
use crate::reflect::{named_variants, record, record_variants, serde_settings};

/// How a layer joins the pose under it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize, serde::Serialize))]
#[non_exhaustive]
pub enum LayerBlend {
    /// Takes its place: a wave over a walk.
    #[default]
    Override,
    /// Adds the clip's difference from its own first frame: a breath, a flinch or a recoil.
    Additive,
}

named_variants!(LayerBlend: Override, Additive);
record_variants!(LayerBlend: Override, Additive);

serde_settings! {
    /// A clip that plays over an [`AnimationPlayer`](crate::AnimationPlayer)'s own. What it does
    /// not drive shows through.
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
        /// From 0, which leaves the pose bit for bit while the clip runs on unseen, to 1.
        weight: f32 = 1.0,
        /// Clip seconds for each second. Negative plays backward.
        speed: f32 = 1.0,
        /// The place in the clip, in the file's own seconds.
        time: f32 = 0.0,
        /// False holds the last pose.
        looping: bool = true,
        /// The bones that it plays on, each with all under it. Empty is the whole body.
        mask: BoneMask as impl Into<BoneMask> = BoneMask::default(),
        /// How it joins the pose under it.
        blend: LayerBlend = LayerBlend::Override,
    }
}

record!(AnimationLayer { clip, weight, speed, time, looping, mask, blend });

/// A layer as one character shows it this frame. It keeps the answers to the layer's names, and
/// nothing else, from frame to frame.
#[derive(Clone, Debug, Default)]
pub(super) struct Overlay {
    lookup: ClipLookup,
    sample: Sample,
    coverage: Coverage,
    blend: LayerBlend,
}

impl Overlay {
    /// Moves `layer` on by `dt`, and shows it. False if the model lacks its clip or a bone.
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

    /// `joints` maps the model's nodes into `pose`, and `spare` is scratch of its length.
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

/// Adds `share` of the change from `first` to `now`. The turn is about the bone's own axes.
fn add(under: &mut Transform, first: &Transform, now: &Transform, share: f32) {
    under.translation += (now.translation - first.translation) * share;
    under.scale += (now.scale - first.scale) * share;
    if now.rotation != first.rotation {
        let unit = |rotation| Quat::from(rotation).sanitize();
        let turn = unit(first.rotation).inverse() * unit(now.rotation);
        under.rotation = (unit(under.rotation) * Quat::identity(share).blend(turn, share)).into();
    }
}
