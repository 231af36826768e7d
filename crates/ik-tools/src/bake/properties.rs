//! Samples morph weights, colours and other animated properties, blended as the player blends
//! bones.

use std::collections::hash_map::{Entry, HashMap};

use hecs::Entity;
use ik_core::{AnimationLayer, AnimationPlayer, ClipRef, LayerBlend, Model};
use ik_gltf::{Export, Properties, PropertyClip};
use ik_scene::ik_world::ModelInstance;
use ik_scene::{BorrowedClips, ModelFormat, Scene};

use super::layout::Layout;
use super::{BakeError, BakeWarning};

/// Samples the properties of the clips that a character's `AnimationPlayer` is playing.
#[derive(Default)]
pub(super) struct PropertyPlayer {
    /// Keyed by clip index in the model. A clip is read, and its warnings reported, when it first
    /// plays.
    clips: HashMap<usize, PropertyClip>,
}

impl PropertyPlayer {
    /// Returns the values of all [`Properties`] in the latest frame.
    pub fn sample(
        &mut self,
        scene: &Scene,
        character: Entity,
        Layout { export, warnings, .. }: &mut Layout,
    ) -> Result<Vec<f32>, BakeError> {
        type Parts<'a> = (&'a AnimationPlayer, &'a ModelInstance, Option<&'a BorrowedClips>);
        let mut query = scene.world().query_one::<Parts>(character);
        let Ok((player, instance, borrowed)) = query.get() else { return Ok(Vec::new()) };
        let layered = player.layers.iter().flat_map(|layer| [&layer.clip, &layer.reference]);
        let shown = player.showing().map(|(clip, ..)| clip).chain(layered);
        for index in shown.filter_map(|clip| instance.model().find_clip(clip)) {
            if let Entry::Vacant(unread) = self.clips.entry(index) {
                let clip = unread.insert(read(index, borrowed, scene, export)?);
                warnings.extend(clip.losses().iter().cloned().map(BakeWarning::Source));
            }
        }
        Ok(self.blend(player, instance.model(), export.properties()))
    }

    fn blend(&self, player: &AnimationPlayer, model: &Model, properties: &Properties) -> Vec<f32> {
        let sample = |clip, time: f32, base: &[f32]| {
            let clip = model.find_clip(clip).and_then(|index| self.clips.get(&index));
            clip.map_or_else(|| base.to_vec(), |clip| clip.sample(time, base))
        };
        let mut values = properties.rest().to_vec();
        for (index, (clip, time, weight)) in player.showing().enumerate() {
            let weight = if index == 0 { 1.0 } else { weight };
            for (value, shown) in values.iter_mut().zip(sample(clip, time, properties.rest())) {
                *value = *value * (1.0 - weight) + shown * weight;
            }
        }
        for layer in player.layers.iter().filter(|layer| layer.weight.is_finite()) {
            let to = sample(&layer.clip, layer.time, &values);
            let from = match layer.blend {
                LayerBlend::Additive if layer.reference == ClipRef::None => {
                    sample(&layer.clip, layer.reference_time, &values)
                }
                LayerBlend::Additive => sample(&layer.reference, layer.reference_time, &values),
                _ => values.clone(),
            };
            // A mask lists only bones, so it never masks out a material.
            let parts = properties.parts();
            let covered =
                parts.filter(|(node, _)| node.is_none_or(|node| covers(layer, model, node)));
            for index in covered.flat_map(|(_, part)| part) {
                values[index] += (to[index] - from[index]) * layer.weight.clamp(0.0, 1.0);
            }
        }
        values
    }
}

fn read(
    clip: usize,
    borrowed: Option<&BorrowedClips>,
    scene: &Scene,
    export: &mut Export,
) -> Result<PropertyClip, ik_gltf::Error> {
    let Some(borrowed) = borrowed.filter(|borrowed| borrowed.contains(clip)) else {
        return Ok(export.property_clip(clip).cloned().unwrap_or_default());
    };
    let adopt = |(file, index)| export.adopt_property_clip(&scene.options().loader(), file, index);
    let is_gltf = |&(file, _): &(_, _)| ModelFormat::of(file) == ModelFormat::Gltf;
    borrowed.source_of(clip).filter(is_gltf).map_or(Ok(PropertyClip::default()), adopt)
}

fn covers(layer: &AnimationLayer, model: &Model, node: usize) -> bool {
    let is_at_or_above =
        |root| root == node || model.skeleton().ancestors(node).any(|ancestor| ancestor == root);
    let mut mask_roots = layer.mask.iter().filter_map(|bone| model.find_node(bone));
    layer.mask.is_empty() || mask_roots.any(is_at_or_above)
}
