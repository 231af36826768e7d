//! The morph weights that a player would show, blended as it blends the bones.

use hecs::{Entity, World};
use ik_core::{AnimationLayer, AnimationPlayer, ClipRef, LayerBlend, Model};
use ik_gltf::Morphs;
use ik_scene::ModelFile;
use ik_scene::ik_world::ModelInstance;

/// The whole list of [`Morphs`], in the latest frame.
pub(super) fn showing(world: &World, character: Entity, morphs: &Morphs) -> Vec<f32> {
    let mut weights = morphs.rest().to_vec();
    let mut query = world.query_one::<(&AnimationPlayer, &ModelInstance, &ModelFile)>(character);
    let (Ok((player, instance, file)), false) = (query.get(), weights.is_empty()) else {
        return weights;
    };
    let model = instance.model();
    let sample = |clip: &ClipRef, time: f32, under: &[f32]| {
        let own = model.find_clip(clip).filter(|&at| !file.borrows_clip(model.clips()[at].name()));
        own.map_or_else(|| under.to_vec(), |clip| morphs.sample(clip, time, under))
    };

    for (index, (clip, time, share)) in player.showing().enumerate() {
        let share = if index == 0 { 1.0 } else { share };
        for (weight, shown) in weights.iter_mut().zip(sample(clip, time, morphs.rest())) {
            *weight = *weight * (1.0 - share) + shown * share;
        }
    }
    for layer in player.layers.iter().filter(|layer| layer.weight.is_finite()) {
        let to = sample(&layer.clip, layer.time, &weights);
        let from = match layer.blend {
            LayerBlend::Additive => sample(&layer.clip, 0.0, &weights),
            _ => weights.clone(),
        };
        let covered = morphs.nodes().filter(|&node| covers(layer, model, node));
        for target in covered.flat_map(|node| morphs.targets(node)) {
            weights[target] += (to[target] - from[target]) * layer.weight.clamp(0.0, 1.0);
        }
    }
    weights
}

fn covers(layer: &AnimationLayer, model: &Model, node: usize) -> bool {
    let is_at_or_above = |top| top == node || model.skeleton().ancestors(node).any(|it| it == top);
    let mut tops = layer.mask.iter().filter_map(|bone| model.find_node(bone));
    layer.mask.is_empty() || tops.any(is_at_or_above)
}
