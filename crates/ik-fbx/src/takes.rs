//! A clip for each take. ufbx bakes its layers, Euler curves and pivots into linear keys.

use ik_core::{Clip, Interpolation, Model, ModelError, Track};
use ufbx::{AnimStack, BakeOpts, BakeStepHandling, BakedAnim, BakedNode, Scene};

use crate::convert::{node_index, rotation, transform, vector};
use crate::limits::{self, Budget, MAX_TAKES_TIMES_NODES};
use crate::{Cause, Error};

/// The rate at which curves are sampled between keys that are far apart.
const SAMPLES_PER_SECOND: f64 = 60.0;
/// The most samples between two keys.
const MAX_SAMPLES: usize = 1024;
const LINEAR: Interpolation = Interpolation::Linear;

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
    for keys in &baked.nodes {
        if let Some(node) = node_index(keys.typed_id) {
            is_keyed[node] = true;
            tracks.extend(span.tracks(node, keys));
        }
    }
    // A node without keys stands as the file stores it, even if it rests in its bind pose.
    let nodes = model.skeleton().nodes().iter().zip(scene.nodes.iter().skip(1));
    for (index, (node, in_file)) in nodes.enumerate() {
        let stored = transform(&in_file.local_transform);
        if !is_keyed[index] && stored != node.rest {
            tracks.push(Track::translation(index, LINEAR, vec![0.0], &[stored.translation]));
            tracks.push(Track::rotation(index, LINEAR, vec![0.0], &[stored.rotation]));
        }
    }

    budget.spend(tracks.len(), size_of::<Track>())?;
    let clip = Clip::new(&*take.element.name, &tracks).map_err(|error| match error {
        ModelError::KeysNotFinite(_) => Cause::NotFinite,
        error => error.into(),
    })?;
    budget.spend(clip.size_in_bytes(), 1)?;
    model.add_clip(clip.lasting((span.end - span.start) as f32))?;
    Ok(())
}

/// The part of the file's timeline that a take plays, in seconds.
struct Span {
    start: f64,
    end: f64,
}

impl Span {
    /// The range that the take states, or else that of its keys.
    fn of(baked: &BakedAnim) -> Self {
        if baked.playback_duration > 0.0 {
            Self { start: baked.playback_time_begin, end: baked.playback_time_end }
        } else {
            Self { start: baked.key_time_min, end: baked.key_time_max }
        }
    }

    fn tracks(&self, node: usize, baked: &BakedNode) -> [Track; 3] {
        let vectors = |keys: &[ufbx::BakedVec3]| {
            let (times, values) = self.cut(keys.iter().map(|key| (key.time, key.value)), |time| {
                ufbx::evaluate_baked_vec3(keys, time)
            });
            (times, Vec::from_iter(values.into_iter().map(|value| vector(value).as_vec3())))
        };
        let (translation_times, translations) = vectors(&baked.translation_keys);
        let (scale_times, scales) = vectors(&baked.scale_keys);
        let keys = &baked.rotation_keys;
        let (times, rotations) = self.cut(keys.iter().map(|key| (key.time, key.value)), |time| {
            ufbx::evaluate_baked_quat(keys, time)
        });
        let rotations = Vec::from_iter(rotations.into_iter().map(rotation));
        [
            Track::translation(node, LINEAR, translation_times, &translations),
            Track::rotation(node, LINEAR, times, &rotations),
            Track::scale(node, LINEAR, scale_times, &scales),
        ]
    }

    /// The keys within the span, and one at each of its ends, with times from its start.
    fn cut<T>(
        &self,
        keys: impl Iterator<Item = (f64, T)>,
        value_at: impl Fn(f64) -> T,
    ) -> (Vec<f32>, Vec<T>) {
        let inner = keys.filter(|&(time, _)| self.start < time && time <= self.end);
        let [first, last] = [self.start, self.end].map(|time| (time, value_at(time)));
        let mut keys = Vec::from_iter([first].into_iter().chain(inner));
        if keys.last().is_some_and(|&(time, _)| time < self.end) {
            keys.push(last);
        }
        keys.into_iter().map(|(time, value)| ((time - self.start) as f32, value)).unzip()
    }
}
