//! Morph weights, which the runtime does not play, but a baked clip should still hold.

use std::collections::BTreeMap;
use std::ops::Range;

use ik_core::glam::Vec3;
use ik_core::{Clip, ModelError, Track, Transform};
use serde_json::Value;

use super::json::{integer, items};
use crate::data::Data;
use crate::document::Document;
use crate::error::{Result, Within};
use crate::import::clips::{Keys, sampler};
use crate::schema::{Animation, Channel};
use crate::{Loss, Warning};

/// The morph weights that a file's clips drive. Those of all its nodes make one list.
#[derive(Clone, Debug, Default)]
pub struct Morphs {
    /// Each node's part of the list.
    nodes: BTreeMap<usize, Range<usize>>,
    rest: Vec<f32>,
    /// glTF interpolates a weight as it does a translation. So each weight is played as the X of a
    /// node, whose index is its place in the list.
    clips: BTreeMap<usize, Clip>,
}

impl Morphs {
    /// The nodes whose weights any clip drives.
    pub fn nodes(&self) -> impl Iterator<Item = usize> {
        self.nodes.keys().copied()
    }

    /// A node's part of the list: a weight for each morph target. Empty for any other node.
    pub fn targets(&self, node: usize) -> Range<usize> {
        self.nodes.get(&node).cloned().unwrap_or_default()
    }

    /// The list, when no clip plays.
    pub fn rest(&self) -> &[f32] {
        &self.rest
    }

    /// A copy of `under`, with the weights that the file's clip of this index drives at `time`.
    pub fn sample(&self, clip: usize, time: f32, under: &[f32]) -> Vec<f32> {
        let mut pose: Vec<_> =
            under.iter().map(|&weight| Transform::at(Vec3::X * weight)).collect();
        if let Some(clip) = self.clips.get(&clip) {
            clip.sample(time, &mut pose);
        }
        pose.iter().map(|stand_in| stand_in.translation.x).collect()
    }

    pub(super) fn read(
        json: &Value,
        document: &Document,
        data: &Data,
        warnings: &mut Vec<Warning>,
    ) -> Self {
        let mut morphs = Self::default();
        for index in 0..document.animations.len() {
            match document.animations.read(index, |clip| morphs.read_clip(json, clip, data)) {
                Ok(clip) => morphs.clips.extend(clip.map(|clip| (index, clip))),
                Err(error) => warnings.push(Loss::MorphWeights.because(error)),
            }
        }
        morphs
    }

    fn read_clip(&mut self, json: &Value, clip: &Animation, data: &Data) -> Result<Option<Clip>> {
        let mut tracks = Vec::new();
        for (index, channel) in clip.channels.iter().enumerate() {
            if let (Some(node), "weights") = (channel.target.node, channel.target.path.as_str()) {
                let targets = self.enlist(json, node);
                let read = read_tracks(clip, channel, node, targets, data);
                tracks.extend(read.within(format_args!("channels[{index}]"))?);
            }
        }
        if tracks.is_empty() {
            return Ok(None);
        }
        let clip = Clip::new("", &tracks)?;
        data.budget.spend(clip.size_in_bytes(), 1)?;
        Ok(Some(clip))
    }

    /// Gives a node its part of the list, unless it has one, or has no morph targets.
    fn enlist(&mut self, json: &Value, node: usize) -> Range<usize> {
        let entry = &json["nodes"][node];
        let mesh = integer(&entry["mesh"]).map_or(&Value::Null, |mesh| &json["meshes"][mesh]);
        let count = items(&mesh["primitives"][0]["targets"]).len();
        if count > 0 && !self.nodes.contains_key(&node) {
            let stated = if entry["weights"].is_array() { entry } else { mesh };
            let weight = |target: usize| stated["weights"][target].as_f64().unwrap_or(0.0) as f32;
            self.nodes.insert(node, self.rest.len()..self.rest.len() + count);
            self.rest.extend((0..count).map(weight));
        }
        self.targets(node)
    }
}

fn read_tracks(
    clip: &Animation,
    channel: &Channel,
    node: usize,
    targets: Range<usize>,
    data: &Data,
) -> Result<Vec<Track>> {
    let Keys { interpolation, times, output } = Keys::read(sampler(clip, channel)?, data)?;
    let (weights, count) = (data.floats::<1>(output)?, targets.len());
    if !weights.len().is_multiple_of(count.saturating_mul(times.len())) {
        return Err(ModelError::UnevenKeys(node).into());
    }
    data.budget.spend(count.saturating_mul(times.len()), size_of::<f32>())?;
    let track = |(target, place)| {
        let values = weights.iter().skip(target).step_by(count).map(|&[weight]| Vec3::X * weight);
        Track::translation(place, interpolation, times.clone(), &Vec::from_iter(values))
    };
    Ok(targets.enumerate().map(track).collect())
}
