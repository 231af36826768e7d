//! Imports animations as clips.

use std::collections::BTreeMap;

use ik_core::glam::{Quat, Vec3};
use ik_core::{Clip, Interpolation, Model, Track};

use super::target::{Part, Target};
use crate::data::Data;
use crate::document::Document;
use crate::error::{Result, Within};
use crate::limits::MAX_CLIPS_TIMES_NODES;
use crate::schema::{Animation, Channel, Sampler};
use crate::{Cause, Error, Loss, Warning};

/// A sampler, with its times read.
pub(crate) struct Keys {
    pub interpolation: Interpolation,
    pub times: Vec<f32>,
    pub output: usize,
}

pub(super) fn add_clips(
    model: &mut Model,
    document: &Document,
    data: &Data,
    warnings: &mut Vec<Warning>,
) -> Result<()> {
    if document.animations.len().saturating_mul(document.nodes.len()) > MAX_CLIPS_TIMES_NODES {
        let cause = Cause::TooLarge { limit: MAX_CLIPS_TIMES_NODES, of: "clips times nodes" };
        return Err(cause).within("animations");
    }
    document.animations.read_all(|index, animation| {
        let warn =
            |error| warnings.push(Loss::Channel.because(document.animations.locate(index, error)));
        Ok(model.add_clip(clip(animation, data, warn)?)?)
    })?;
    Ok(())
}

fn clip(animation: &Animation, data: &Data, mut warn: impl FnMut(Error)) -> Result<Clip> {
    let mut duration = 0.0_f32;
    // Of two channels with one target, which glTF forbids, the later wins.
    let mut driven = BTreeMap::new();
    for (index, channel) in animation.channels.iter().enumerate() {
        let keys = sampler(animation, channel).and_then(|sampler| Keys::read(sampler, data));
        let keys = keys.within(format_args!("channels[{index}]"))?;
        duration = duration.max(keys.end());
        match Target::parse(&channel.target) {
            Some((Target::Transform(node, part), _)) => {
                _ = driven.insert((node, part), (index, keys))
            }
            Some((target, _)) if target.is_unplayable_transform() => {
                let cause = Cause::Invalid(
                    "a pointer moves a node only by its whole translation, rotation or scale",
                );
                warn(Error::from(cause).within(format_args!("channels[{index}]")));
            }
            _ => {}
        }
    }
    let tracks = driven.into_iter().map(|((node, part), (index, keys))| {
        keys.into_track(node, part, data).within(format_args!("channels[{index}]"))
    });
    let clip = Clip::new(animation.name.as_str(), &tracks.collect::<Result<Vec<_>>>()?)?;
    data.budget.spend(clip.size_in_bytes(), 1)?;
    // A skipped channel may be the one that runs longest.
    Ok(clip.lasting(duration))
}

pub(crate) fn sampler<'a>(animation: &'a Animation, channel: &Channel) -> Result<&'a Sampler> {
    let index = channel.sampler;
    Ok(animation.samplers.get(index).ok_or(Cause::NoSuchEntry { list: "samplers", index })?)
}

impl Keys {
    pub fn read(sampler: &Sampler, data: &Data) -> Result<Self> {
        let interpolation = match sampler.interpolation.as_deref() {
            Some("STEP") => Interpolation::Step,
            Some("LINEAR") | None => Interpolation::Linear,
            Some("CUBICSPLINE") => Interpolation::CubicSpline,
            Some(other) => {
                let expected = "STEP, LINEAR or CUBICSPLINE";
                return Err(Cause::unexpected("interpolation", other, expected).into());
            }
        };
        let times = data.floats::<1>(sampler.input)?.into_flattened();
        Ok(Self { interpolation, times, output: sampler.output })
    }

    fn end(&self) -> f32 {
        self.times.last().copied().unwrap_or(0.0)
    }

    fn into_track(self, node: usize, part: Part, data: &Data) -> Result<Track> {
        let Self { interpolation, times, output } = self;
        let vectors = || -> Result<Vec<_>> {
            Ok(data.floats::<3>(output)?.into_iter().map(Vec3::from_array).collect())
        };
        Ok(match part {
            Part::Translation => Track::translation(node, interpolation, times, &vectors()?),
            Part::Scale => Track::scale(node, interpolation, times, &vectors()?),
            Part::Rotation => {
                let values: Vec<_> =
                    data.floats::<4>(output)?.into_iter().map(Quat::from_array).collect();
                Track::rotation(node, interpolation, times, &values)
            }
        })
    }
}
