//! Samples the clips that a character is playing, and blends them.

use std::sync::Arc;

use crate::math::Rot;
use crate::{Model, Transform};

/// One clip at one time, blended over the layers before it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Layer {
    /// `None` is the authored pose.
    pub clip: Option<usize>,
    pub time: f32,
    pub weight: f32,
    pub strips_root_motion: bool,
}

/// A model within a character, and what it plays this frame.
#[derive(Clone, Debug)]
pub(crate) struct Animation {
    pub model: Arc<Model>,
    pub layers: Vec<Layer>,
}

impl Animation {
    /// Writes the blend of the layers over `pose`, which starts as a copy of `authored`.
    ///
    /// `joints` maps the model's nodes into those poses, and `spare` is scratch of their length.
    pub fn sample(
        &self,
        joints: &[u32],
        authored: &[Transform],
        pose: &mut [Transform],
        spare: &mut [Transform],
    ) {
        let Some((base, fades)) = self.layers.split_first() else {
            return;
        };
        self.sample_layer(base, joints, pose);
        for layer in fades {
            spare.copy_from_slice(authored);
            self.sample_layer(layer, joints, spare);
            for &joint in joints {
                if let (Some(from), Some(to)) =
                    (pose.get_mut(joint as usize), spare.get(joint as usize))
                {
                    blend(from, to, layer.weight);
                }
            }
        }
    }

    fn sample_layer(&self, layer: &Layer, joints: &[u32], pose: &mut [Transform]) {
        let Some(clip) = layer.clip.map(|clip| &self.model.clips()[clip]) else {
            return;
        };
        clip.sample_into(layer.time, pose, |node| joints[node as usize] as usize);
        if layer.strips_root_motion
            && let Some(path) = &clip.root_path
            && let Some(root) = pose.get_mut(joints[path.node] as usize)
        {
            path.strip(clip, layer.time, root);
        }
    }
}

fn blend(from: &mut Transform, to: &Transform, share: f32) {
    from.translation += (to.translation - from.translation) * share;
    from.scale += (to.scale - from.scale) * share;
    if from.rotation != to.rotation {
        let unit = |rotation| Rot::from(rotation).sanitize();
        from.rotation = unit(from.rotation).blend(unit(to.rotation), share).into();
    }
}
