//! What one clip does to the [`Properties`](super::Properties).

use std::path::Path;

use ik_core::glam::Vec3;
use ik_core::{Clip, Interpolation, Track, Transform};
use serde_json::Value;

use super::properties::{KeyFormat, morph_target_count};
use super::{Export, counterpart};
use crate::data::Data;
use crate::error::Result;
use crate::import::clips::{Keys, sampler};
use crate::import::target::Target;
use crate::loader::Source;
use crate::schema::{Animation, Channel};
use crate::{Cause, Error, Loader, Loss, Warning};

/// What one clip does to the [`Properties`](super::Properties).
#[derive(Clone, Debug, Default)]
pub struct PropertyClip {
    /// glTF interpolates any number as it does a translation. So each number is played as the X
    /// translation of a dummy node, whose index is the number's index in the list.
    clip: Option<Clip>,
    pub(super) losses: Vec<Warning>,
}

impl PropertyClip {
    /// A copy of the list `under`, with the numbers that the clip animates sampled at `time`.
    pub fn sample(&self, time: f32, under: &[f32]) -> Vec<f32> {
        let mut pose = Vec::from_iter(under.iter().map(|&number| Transform::at(Vec3::X * number)));
        self.clip.iter().for_each(|clip| clip.sample(time, &mut pose));
        pose.iter().map(|dummy_node| dummy_node.translation.x).collect()
    }

    /// The channels that were dropped because they are damaged, unknown, or match nothing in the
    /// model.
    pub fn losses(&self) -> &[Warning] {
        &self.losses
    }
}

impl Export {
    /// The property channels of one of the source's clips.
    pub fn property_clip(&self, clip: usize) -> Option<&PropertyClip> {
        self.property_clips.get(clip)
    }

    /// The property channels of a clip in another file. Its nodes, morph targets and materials are
    /// matched with the source's by name, or by index if they have no name.
    pub fn adopt_property_clip(
        &mut self,
        loader: &Loader,
        file: &Path,
        clip: usize,
    ) -> Result<PropertyClip, Error> {
        let read = |source: Source| self.read_property_clip(&source, clip, Some(&source.json()?));
        let mut adopted = loader.open(file, read)?;
        adopted.losses.iter_mut().for_each(|warning| warning.set_file(file));
        Ok(adopted)
    }

    /// Reads the property channels of one clip. `foreign` is the JSON of the source, if it is not
    /// the file being exported.
    pub(super) fn read_property_clip(
        &mut self,
        &Source { document, data, .. }: &Source,
        index: usize,
        foreign: Option<&Value>,
    ) -> Result<PropertyClip> {
        let animation = document.animations.read(index, Ok)?;
        let mut tracks = Vec::new();
        let mut losses = Vec::new();
        let mut warn = |error: Error| {
            losses.push(Loss::Property.because(document.animations.locate(index, error)));
        };
        for (index, channel) in animation.channels.iter().enumerate() {
            let keyed = PropertyChannel::read(animation, channel, data);
            let added = keyed.and_then(|keyed| match keyed {
                Some(keyed) => Ok(self.add_tracks(&keyed, foreign, &mut tracks)?),
                None => Ok(()),
            });
            added.unwrap_or_else(|error| warn(error.within(format_args!("channels[{index}]"))));
        }
        let clip = (!tracks.is_empty()).then(|| {
            let clip = Clip::new("", &tracks)?;
            data.budget.spend(clip.size_in_bytes(), 1)?;
            Ok(clip)
        });
        Ok(PropertyClip { clip: clip.and_then(|clip| clip.map_err(warn).ok()), losses })
    }

    /// Adds a track for each of the channel's numbers that has a match in this file. Fails if any
    /// has none.
    fn add_tracks(
        &mut self,
        keyed: &PropertyChannel,
        foreign: Option<&Value>,
        tracks: &mut Vec<Track>,
    ) -> Result<(), Cause> {
        let json = &mut self.glb.json;
        let target = match foreign {
            Some(foreign) => counterpart::of_target(&keyed.target, foreign, json)?,
            None => keyed.target.clone(),
        };
        let first = keyed.only_weight.unwrap_or(0);
        let mut width = keyed.width;
        let mut slots = Vec::from_iter((0..width).map(|number| Ok(first.saturating_add(number))));
        if let (&Target::Weights(foreign_node), &Target::Weights(exported_node)) =
            (&keyed.target, &target)
        {
            width = morph_target_count(json, exported_node);
            let by_name = foreign.and_then(|foreign| {
                counterpart::of_morphs(foreign, foreign_node, json, exported_node)
            });
            if let Some(by_name) = by_name {
                slots = by_name.into_iter().skip(first).take(keyed.width).collect();
            } else if first >= width || keyed.only_weight.is_none() && keyed.width != width {
                return Err(Cause::Invalid("the keys are for another number of morph targets"));
            }
        }
        let numbers = self.properties.register(json, &target, width, keyed.format)?;
        for (number, slot) in slots.iter().enumerate() {
            let Ok(slot) = slot else { continue };
            let values = keyed.values.iter().skip(number).step_by(keyed.width);
            let values = Vec::from_iter(values.map(|&value| Vec3::X * value));
            let Keys { interpolation, times, .. } = &keyed.keys;
            let dummy_node = numbers.start + slot;
            tracks.push(Track::translation(dummy_node, *interpolation, times.clone(), &values));
        }
        let unmatched = slots.into_iter().filter_map(Result::err).collect::<Vec<&str>>();
        if unmatched.is_empty() {
            Ok(())
        } else {
            Err(Cause::no_counterpart(&unmatched.join(", ")))
        }
    }
}

/// A channel, with its keys read.
struct PropertyChannel {
    target: Target,
    /// The index of the morph target, if the channel animates only one.
    only_weight: Option<usize>,
    keys: Keys,
    /// The count of numbers in one value.
    width: usize,
    values: Vec<f32>,
    format: KeyFormat,
}

impl PropertyChannel {
    /// `None` for a transform, which the runtime plays.
    fn read(animation: &Animation, channel: &Channel, data: &Data) -> Result<Option<Self>> {
        let unknown = || Cause::unexpected("path", &channel.target.path, "a known target");
        let (target, only_weight) = Target::parse(&channel.target).ok_or_else(unknown)?;
        if matches!(target, Target::Transform(..)) || target.is_unplayable_transform() {
            return Ok(None);
        }
        let keys = Keys::read(sampler(animation, channel)?, data)?;
        let (values, components) = data.numbers(keys.output)?;
        let is_stepped = keys.interpolation == Interpolation::Step;
        let format = KeyFormat {
            components,
            is_stepped,
            is_byte: is_stepped && data.holds_bytes(keys.output)?,
        };

        let per_key = if keys.interpolation == Interpolation::CubicSpline { 3 } else { 1 };
        let count = keys.times.len() * per_key;
        let width = values.len().checked_div(count).unwrap_or(0);
        let is_array = components == 1 && only_weight.is_none();
        let has_morph_form = components == 1 || !matches!(target, Target::Weights(_));
        if width == 0
            || width * count != values.len()
            || !(is_array || width == components)
            || !has_morph_form
        {
            return Err(Cause::Invalid("the values do not fit the keys").into());
        }
        data.budget.spend(values.len(), size_of::<Vec3>() + size_of::<f32>())?;
        data.budget.spend(width, size_of::<Track>())?;
        Ok(Some(Self { target, only_weight, keys, width, values, format }))
    }
}
