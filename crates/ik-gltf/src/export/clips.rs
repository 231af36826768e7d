//! Adds clips, from values that were sampled at shared times.

use std::collections::BTreeSet;

use ik_core::glam::{Quat, Vec4};
use ik_core::{ModelError, Name, Transform};
use serde_json::{Value, json};

use super::Export;
use super::json::{items, push};
use super::properties::{KeyFormat, bounds_of};
use crate::document::Document;
use crate::import::target::{POINTER, Part, Target};
use crate::{Cause, Error};

/// Keys that differ by less than this fraction of their largest component differ only by rounding.
const NOISE: f32 = 3.0 * f32::EPSILON;

/// What a clip does to one node's transform, or to all the other properties.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Curve {
    /// Moves a node.
    Transform {
        /// An index into [`Export::nodes`].
        node: usize,
        /// The node's local transform at each time.
        keys: Vec<Transform>,
    },
    /// Animates the [`Properties`](crate::Properties), with one list of values for each time.
    /// Values past the end of a list stay at rest.
    Properties(Vec<Vec<f32>>),
}

/// The keys of one target.
struct Channel {
    target: Target,
    format: KeyFormat,
    /// The count of numbers in one key.
    width: usize,
    numbers: Vec<f32>,
    /// Whether every key equals the rest value, so that leaving the channel out looks the same.
    is_at_rest: bool,
}

impl Export {
    /// Appends a clip with linear interpolation, and returns its name: `name`, with a number added
    /// if another clip has it. Times are in seconds, and must increase.
    ///
    /// A constant channel gets only a first and a last key. If it stays at rest it is left out,
    /// unless an earlier clip animates it: viewers would keep the value that clip left.
    pub fn add_clip(&mut self, name: &str, times: &[f32], curves: &[Curve]) -> Result<Name, Error> {
        let (Some(&start), Some(&end)) = (times.first(), times.last()) else {
            return Err(Cause::Invalid("a clip needs a node and a key").into());
        };
        if !(start >= 0.0 && end.is_finite() && times.is_sorted_by(|a, b| a < b)) {
            return Err(Cause::Invalid("key times must be finite, and rise from 0 or later").into());
        }
        let channels = self.channels(curves, times.len())?;

        let ends = if start < end { vec![start, end] } else { vec![start] };
        let mut all_times = None;
        let mut end_times = None;
        let mut targets = Vec::new();
        let mut samplers = Vec::new();
        for mut channel in channels {
            let (input, times) = if channel.is_constant() {
                channel.numbers = channel.numbers[..channel.width].repeat(ends.len());
                (&mut end_times, &ends[..])
            } else {
                (&mut all_times, times)
            };
            let input = *input
                .get_or_insert_with(|| self.glb.bounded_accessor::<1>(times.as_chunks().0, None));
            let target = self.declare(&channel.target);
            targets.push(json!({ "sampler": samplers.len(), "target": target }));
            let mut sampler = json!({ "input": input, "output": self.write_output(&channel) });
            if channel.format.is_stepped {
                sampler["interpolation"] = "STEP".into();
            }
            samplers.push(sampler);
        }
        let name = self.unused_clip_name(name);
        let clip = json!({ "name": name, "channels": targets, "samplers": samplers });
        self.glb.push("animations", clip);
        Ok(name.as_str().into())
    }

    /// The channels that have to be written for these curves.
    fn channels(&self, curves: &[Curve], count: usize) -> Result<Vec<Channel>, Error> {
        let mut channels = Vec::new();
        for curve in curves {
            match curve {
                Curve::Transform { node, keys } => {
                    let rest = self.nodes.get(*node).ok_or(ModelError::NoSuchNode(*node))?.rest;
                    channels.extend(Channel::of_transforms(*node, &rest, keys));
                }
                Curve::Properties(lists) if lists.len() != count => {
                    return Err(
                        Cause::Invalid("the lists of properties do not fit the times").into()
                    );
                }
                Curve::Properties(lists) => channels.extend(self.property_channels(lists)),
            }
        }
        if channels.is_empty() {
            return Err(Cause::Invalid("a clip needs a node and a key").into());
        }
        let mut seen = BTreeSet::new();
        for channel in &channels {
            channel.check(count)?;
            let is_new = seen.insert(&channel.target);
            if !is_new {
                return Err(Cause::Invalid("two curves drive the same node").into());
            }
        }
        let is_needed =
            |channel: &Channel| !channel.is_at_rest || self.driven.contains(&channel.target);
        if channels.iter().any(is_needed) {
            channels.retain(is_needed);
        } else {
            // glTF forbids an empty clip, so keep one channel to carry the duration.
            channels.truncate(1);
        }
        Ok(channels)
    }

    fn property_channels(&self, lists: &[Vec<f32>]) -> impl Iterator<Item = Channel> {
        self.properties.by_target.iter().map(|(target, property)| {
            let rest = &self.properties.rest()[property.numbers.clone()];
            let keys = lists.iter().map(|list| list.get(property.numbers.clone()).unwrap_or(rest));
            // An additive layer may overshoot.
            let (min, max) = bounds_of(target);
            let numbers = keys.flatten().map(|number| number.clamp(min, max));
            Channel::new(target.clone(), property.format, rest, numbers.collect())
        })
    }

    /// Prepares the file for a channel, and returns the channel's `target` JSON.
    fn declare(&mut self, target: &Target) -> Value {
        self.driven.insert(target.clone());
        let (node, path) = match *target {
            Target::Transform(node, part) => (node, part.name()),
            Target::Weights(node) => (node, "weights"),
            Target::Pointer(ref pointer) => {
                if !items(&self.glb.json["extensionsUsed"]).contains(&POINTER.into()) {
                    push(&mut self.glb.json, "extensionsUsed", POINTER);
                }
                return json!({ "path": "pointer", "extensions": { POINTER: { "pointer": pointer } } });
            }
        };
        self.make_animatable(node);
        json!({ "node": node, "path": path })
    }

    fn write_output(&mut self, Channel { format, numbers, .. }: &Channel) -> usize {
        match format.components {
            1 if format.is_byte => {
                let bytes = Vec::from_iter(numbers.iter().map(|number| [number.round() as u8]));
                self.glb.accessor(&bytes, None)
            }
            1 => self.glb.accessor::<_, 1>(numbers.as_chunks().0, None),
            2 => self.glb.accessor::<_, 2>(numbers.as_chunks().0, None),
            3 => self.glb.accessor::<_, 3>(numbers.as_chunks().0, None),
            _ => self.glb.accessor::<_, 4>(numbers.as_chunks().0, None),
        }
    }

    /// Adds a number to `wanted` if it is taken, as Blender does. Names that a scene's lookup could
    /// confuse count as the same.
    fn unused_clip_name(&self, wanted: &str) -> String {
        let clips = items(&self.glb.json["animations"]);
        let names = clips.iter().map(|clip| &clip["name"]).filter_map(Value::as_str);
        let names: Vec<_> = names.map(Name::from).collect();
        let mut name = wanted.to_owned();
        let mut number = 0;
        while names.iter().any(|taken| taken.answers_to(&name).is_some()) {
            number += 1;
            name = format!("{wanted}.{number:03}");
        }
        name
    }
}

impl Channel {
    fn new(target: Target, format: KeyFormat, rest: &[f32], numbers: Vec<f32>) -> Self {
        Self { target, format, width: rest.len(), is_at_rest: stays_at(rest, &numbers), numbers }
    }

    fn of_transforms(node: usize, rest: &Transform, keys: &[Transform]) -> [Self; 3] {
        let channel = |part, rest: &[f32], numbers| {
            let format = KeyFormat { components: rest.len(), is_stepped: false, is_byte: false };
            Self::new(Target::Transform(node, part), format, rest, numbers)
        };
        // Keep each key in the same hemisphere as the last, or some viewers rotate the long way
        // round.
        let rotations = keys.iter().scan(Vec4::from(normalized(rest.rotation)), |last, key| {
            let rotation = Vec4::from(normalized(key.rotation));
            *last = if last.dot(rotation) < 0.0 { -rotation } else { rotation };
            Some(last.to_array())
        });
        let translations = keys.iter().flat_map(|key| key.translation.to_array());
        let scales = keys.iter().flat_map(|key| key.scale.to_array());
        [
            channel(Part::Translation, &rest.translation.to_array(), translations.collect()),
            channel(Part::Rotation, &normalized(rest.rotation), rotations.flatten().collect()),
            channel(Part::Scale, &rest.scale.to_array(), scales.collect()),
        ]
    }

    fn check(&self, count: usize) -> Result<(), Cause> {
        let is_finite = self.numbers.iter().all(|number| number.is_finite());
        match self.target {
            Target::Transform(node, _) if self.numbers.len() != self.width * count => {
                Err(Cause::Model(ModelError::UnevenKeys(node)))
            }
            _ if is_finite => Ok(()),
            Target::Transform(node, _) => Err(Cause::Model(ModelError::KeysNotFinite(node))),
            _ => Err(Cause::Invalid("a property's keys hold a number that is not finite")),
        }
    }

    fn is_constant(&self) -> bool {
        stays_at(&self.numbers[..self.width], &self.numbers)
    }
}

fn stays_at(key: &[f32], numbers: &[f32]) -> bool {
    let noise = NOISE * key.iter().fold(0.0, |largest, number| number.abs().max(largest));
    numbers.iter().zip(key.iter().cycle()).all(|(number, held)| (number - held).abs() <= noise)
}

/// Normalises a rotation. The zero quaternion becomes the identity, as in the runtime. NaN is kept,
/// so that a later check finds it.
pub(super) fn normalized(rotation: Quat) -> [f32; 4] {
    let fallback = if rotation.is_finite() { Vec4::W } else { Vec4::NAN };
    Vec4::from(rotation).normalize_or(fallback).into()
}

pub(super) fn driven(document: &Document) -> Result<BTreeSet<Target>, Error> {
    let mut driven = BTreeSet::new();
    document.animations.read_all(|_, animation| {
        let targets =
            animation.channels.iter().filter_map(|channel| Target::parse(&channel.target));
        driven.extend(targets.map(|(target, _)| target));
        Ok(())
    })?;
    Ok(driven)
}
