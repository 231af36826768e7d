//! A clip for each take. ufbx bakes its layers, Euler curves and pivots into linear keys.

use ik_core::Interpolation::Linear;
use ik_core::{Clip, Model, ModelError, Track};
use ufbx::{AnimStack, BakeOpts, BakeStepHandling, ExtrapolationMode, Scene};

use crate::convert::{node_index, transform};
use crate::limits::{self, Budget, MAX_TAKES_TIMES_NODES};
use crate::span::{SAMPLES_PER_SECOND, Span};
use crate::{Cause, Error};

/// The most samples between two keys.
const MAX_SAMPLES: usize = 1024;

pub(crate) fn add_clips(
    model: &mut Model,
    scene: &Scene,
    budget: &mut Budget,
) -> Result<(), Error> {
    let work = scene.anim_stacks.len().saturating_mul(model.skeleton().nodes().len());
    limits::check(work, MAX_TAKES_TIMES_NODES, "takes times nodes")?;
    for take in &scene.anim_stacks {
        add_clip(model, scene, take, budget).map_err(|cause| cause.at("take", &take.element))?;
    }
    Ok(())
}

fn add_clip(
    model: &mut Model,
    scene: &Scene,
    take: &AnimStack,
    budget: &mut Budget,
) -> Result<(), Cause> {
    let options = BakeOpts {
        temp_allocator: budget.allocator(),
        result_allocator: budget.allocator(),
        resample_rate: SAMPLES_PER_SECOND,
        max_keyframe_segments: MAX_SAMPLES,
        step_handling: BakeStepHandling::IdenticalTime,
        ..BakeOpts::default()
    };
    let baked =
        ufbx::bake_anim(scene, &take.anim, options).map_err(|error| budget.explain(&error))?;
    budget.spend(baked.metadata.result_memory_used, 1)?;
    // Mixamo, for one, writes an empty take before the real one.
    if baked.nodes.is_empty() {
        return Ok(());
    }

    let span = Span::of(&baked);
    let mut tracks = Vec::new();
    let mut is_keyed = vec![false; model.skeleton().nodes().len()];
    let is_cycled = has_extrapolation(take);
    for keys in &baked.nodes {
        if let Some(node) = node_index(keys.typed_id) {
            is_keyed[node] = true;
            tracks.extend(match is_cycled {
                true => span.sampled_tracks(node, &scene.nodes[node + 1], take, budget)?,
                false => span.tracks(node, keys),
            });
        }
    }
    // A node without keys stands as the file stores it, even if it rests in its bind pose.
    let nodes = model.skeleton().nodes().iter().zip(scene.nodes.iter().skip(1));
    for (index, (node, in_file)) in nodes.enumerate() {
        let stored = transform(&in_file.local_transform);
        if !is_keyed[index] && stored != node.rest {
            tracks.push(Track::translation(index, Linear, vec![0.0], &[stored.translation]));
            tracks.push(Track::rotation(index, Linear, vec![0.0], &[stored.rotation]));
        }
    }

    budget.spend(tracks.len(), size_of::<Track>())?;
    let clip = Clip::new(&*take.element.name, &tracks).map_err(|error| match error {
        ModelError::KeysNotFinite(_) => Cause::NotFinite,
        error => error.into(),
    })?;
    budget.spend(clip.size_in_bytes(), 1)?;
    model.add_clip(clip.lasting(span.duration() as f32))?;
    Ok(())
}

/// Whether any curve goes on outside its keys, as a cycle does. ufbx bakes only between keys.
fn has_extrapolation(take: &AnimStack) -> bool {
    let values = take.layers.iter().flat_map(|layer| layer.anim_values.iter());
    let curves = values.flat_map(|value| value.curves.iter().flatten());
    let mut modes =
        curves.flat_map(|curve| [curve.pre_extrapolation.mode, curve.post_extrapolation.mode]);
    modes.any(|mode| mode != ExtrapolationMode::Constant)
}
