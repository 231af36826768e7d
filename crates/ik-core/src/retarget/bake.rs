//! Samples a mapping from one skeleton to another into a clip.

use std::collections::BTreeSet;

use super::pose::Pose;
use super::smooth::SmoothCurve;
use crate::animation::{Clip, Interpolation, MAX_CLIP_VALUES, Track};
use crate::math::Transform;
use crate::query::Name;
use crate::skeleton::{ModelError, Node};

/// Keys are at most this many seconds apart, so that the feet stay put between them too...
const MAX_KEY_GAP: f32 = 1.0 / 29.0;
/// ...unless that takes more than this many steps between two of the clip's own keys.
const MAX_STEPS: f32 = 32.0;
/// A track whose values differ by less than this fraction is constant, but for rounding.
const ROUNDING: f32 = 1e-5;

/// The nodes of the model that a mapping drives.
pub(super) struct Channels {
    pub rotated: Vec<usize>,
    pub translated: Vec<usize>,
    pub scaled: Vec<usize>,
    /// The nodes of both skeletons, which each key costs.
    pub node_count: usize,
}

pub(super) trait Mapping {
    fn channels(&self) -> Channels;

    /// Poses the model as the clip is at `time`, by its angles alone. Returns how far the hips
    /// should then rise for the feet to reach their contacts.
    fn start_pose(&mut self, time: f32) -> f32;

    /// Raises the hips by `rise`, and puts the feet on their contacts.
    fn finish_pose(&mut self, rise: f32) -> &Pose<'_>;
}

/// `rest` holds the nodes of the model.
pub(super) fn bake(
    name: Name,
    clip: &Clip,
    rest: &[Node],
    mapping: &mut dyn Mapping,
) -> Result<Clip, ModelError> {
    let Channels { rotated, translated, scaled, node_count } = mapping.channels();
    let times = key_times(clip);
    if times.len().saturating_mul(node_count) > 2 * MAX_CLIP_VALUES {
        return Err(ModelError::ClipTooLarge(MAX_CLIP_VALUES));
    }
    let mut nodes = [&rotated[..], &translated, &scaled].concat();
    nodes.sort_unstable();
    nodes.dedup();
    let rise = SmoothCurve::sample(clip.duration(), times.len(), |time| mapping.start_pose(time));
    let mut keys: Vec<Vec<Transform>> = vec![Vec::with_capacity(times.len()); nodes.len()];
    for (index, &time) in times.iter().enumerate() {
        // Two keys at one time are a jump, and the first is from just before it.
        let is_before_jump = times.get(index + 1) == Some(&time);
        mapping.start_pose(if is_before_jump { time.next_down() } else { time });
        let pose = mapping.finish_pose(rise.at(time));
        nodes.iter().zip(&mut keys).for_each(|(&node, keys)| keys.push(pose.local(node)));
    }

    let [rotated, translated, scaled] = [rotated, translated, scaled].map(BTreeSet::from_iter);
    let mut tracks = Vec::new();
    for (&node, keys) in nodes.iter().zip(&keys) {
        let is_near =
            |a: glam::Vec3, b: glam::Vec3| a.abs_diff_eq(b, ROUNDING * b.abs().max_element());
        if rotated.contains(&node) {
            let values = thinned(keys, |key| key.rotation, |a, b| a.abs_diff_eq(b, ROUNDING));
            tracks.push(Track::rotation(
                node,
                Interpolation::Linear,
                times[..values.len()].into(),
                &values,
            ));
        }
        if translated.contains(&node) {
            let values = thinned(keys, |key| key.translation, is_near);
            tracks.push(Track::translation(
                node,
                Interpolation::Linear,
                times[..values.len()].into(),
                &values,
            ));
        }
        if scaled.contains(&node)
            && keys.iter().any(|key| !is_near(key.scale, rest[node].rest.scale))
        {
            let values = thinned(keys, |key| key.scale, is_near);
            tracks.push(Track::scale(
                node,
                Interpolation::Linear,
                times[..values.len()].into(),
                &values,
            ));
        }
    }
    Ok(Clip::new(name, &tracks)?.timed_as(clip))
}

/// One channel of the keys, or only its first value if it is constant.
fn thinned<T: Copy>(
    keys: &[Transform],
    channel: fn(&Transform) -> T,
    is_near: impl Fn(T, T) -> bool,
) -> Vec<T> {
    let is_constant = keys.iter().all(|key| is_near(channel(key), channel(&keys[0])));
    keys.iter().take(if is_constant { 1 } else { keys.len() }).map(channel).collect()
}

/// The times of the clip's own keys, with more between those that are far apart.
fn key_times(clip: &Clip) -> Vec<f32> {
    let own = clip.key_times();
    let mut times = vec![own.first().copied().unwrap_or(0.0)];
    for pair in own.windows(2) {
        let gap = pair[1] - pair[0];
        let steps = (gap / MAX_KEY_GAP).ceil().min(MAX_STEPS);
        times.extend((1..steps as usize).map(|step| pair[0] + gap * (step as f32 / steps)));
        times.push(pair[1]);
    }
    times
}
