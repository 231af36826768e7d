use std::collections::BTreeSet;

use glam::{Quat, Vec4};

use super::resample::resample;
use super::root_motion::RootPath;
use super::timeline::Timeline;
use super::track::{Channel, Track, rotation};
use crate::{ModelError, Name, Skeleton, Transform};

const CHANNELS: [Channel; 3] = [Channel::Rotation, Channel::Translation, Channel::Scale];

/// An animation, resampled so that playing it is one straight blend of two rows.
///
/// It stays within 0.1° of its tracks' exact interpolation, however far apart their keys are.
#[derive(Clone, Debug)]
pub struct Clip {
    name: Name,
    duration: f32,
    timeline: Timeline,
    /// The node of each column: rotations, then translations, then scales.
    columns: [Vec<u32>; 3],
    rows: Vec<Vec4>,
    /// Tracks that never change, by channel as the columns are. Exporters write many.
    constants: [Vec<(u32, Vec4)>; 3],
    /// Each node that it drives, at time 0: what an additive layer measures from.
    pub(super) first_frame: Vec<(usize, Transform)>,
    pub(super) root_path: Option<RootPath>,
}

impl Clip {
    /// Resamples the tracks. The clip runs from time 0 to the last key of any of them.
    pub fn new(name: impl Into<Name>, tracks: &[Track]) -> Result<Self, ModelError> {
        tracks.iter().try_for_each(Track::check)?;
        if let Some(track) = tracks.iter().find(|track| u32::try_from(track.node).is_err()) {
            return Err(ModelError::NoSuchNode(track.node));
        }
        let (constant, moving): (Vec<_>, Vec<_>) =
            tracks.iter().partition(|track| track.is_constant());
        let of = |channel, tracks: &[_]| -> Vec<&Track> {
            tracks.iter().copied().filter(|track: &&Track| track.channel == channel).collect()
        };
        let moving = CHANNELS.map(|channel| of(channel, &moving));
        let rows = resample(&moving.concat())?;
        Ok(Self {
            name: name.into(),
            duration: tracks
                .iter()
                .flat_map(|track| track.times.last().copied())
                .fold(0.0, f32::max),
            timeline: Timeline::new(rows.times),
            columns: moving.map(|tracks| tracks.iter().map(|track| track.node as u32).collect()),
            rows: rows.values,
            constants: CHANNELS.map(|channel| {
                of(channel, &constant)
                    .iter()
                    .map(|track| (track.node as u32, track.at(0.0)))
                    .collect()
            }),
            first_frame: Vec::new(),
            root_path: None,
        })
    }

    /// The same clip, holding its last pose until `duration` if it ends sooner.
    #[must_use]
    pub fn lasting(self, duration: f32) -> Self {
        let is_longer = duration.is_finite() && duration > self.duration;
        if is_longer { Self { duration, ..self } } else { self }
    }

    /// The memory that its resampled keys take.
    pub fn size_in_bytes(&self) -> usize {
        size_of_val(&self.rows[..])
    }

    /// Empty if the file gave none.
    pub fn name(&self) -> &Name {
        &self.name
    }

    /// In seconds.
    pub fn duration(&self) -> f32 {
        self.duration
    }

    /// Writes what the clip drives into `pose`, a local transform for each node, and leaves the
    /// rest. A time outside the clip gives its first or last pose.
    pub fn sample(&self, time: f32, pose: &mut [Transform]) {
        self.sample_into(time, pose, |node| node as usize);
        for &node in &self.columns[0] {
            if let Some(local) = pose.get_mut(node as usize) {
                local.rotation = rotation(local.rotation.into()).into();
            }
        }
    }

    /// As `sample`, but to the joint that each node maps to, and with rotations left a little
    /// short of unit length: normalising is cheaper once they are in lanes.
    #[inline]
    pub(super) fn sample_into(
        &self,
        time: f32,
        pose: &mut [Transform],
        joint: impl Fn(u32) -> usize + Copy,
    ) {
        let span = self.timeline.span(time);
        let width = self.columns.iter().map(Vec::len).sum::<usize>();
        let row = |row: usize| &self.rows[row * width..][..width];
        let mut rows = (row(span.from), row(span.to));
        let mut write = |channel: usize, set: fn(&mut Transform, Vec4)| {
            let nodes = &self.columns[channel];
            let moving = nodes.iter().zip(rows.0).zip(rows.1);
            let moving =
                moving.map(|((&node, &from), &to)| (node, from + (to - from) * span.share));
            moving.chain(self.constants[channel].iter().copied()).for_each(|(node, value)| {
                if let Some(local) = pose.get_mut(joint(node)) {
                    set(local, value);
                }
            });
            rows = (&rows.0[nodes.len()..], &rows.1[nodes.len()..]);
        };
        write(0, |local, value| local.rotation = Quat::from_vec4(value));
        write(1, |local, value| local.translation = value.truncate());
        write(2, |local, value| local.scale = value.truncate());
    }

    /// One node's translation, if the clip moves it.
    pub(super) fn translation_of(&self, node: usize, time: f32) -> Option<glam::Vec3> {
        let column =
            self.columns[0].len() + self.columns[1].iter().rposition(|&n| n as usize == node)?;
        let (span, width) =
            (self.timeline.span(time), self.columns.iter().map(Vec::len).sum::<usize>());
        let (from, to) =
            (self.rows[span.from * width + column], self.rows[span.to * width + column]);
        Some((from + (to - from) * span.share).truncate())
    }

    /// The node of each track.
    pub(crate) fn nodes(&self) -> impl Iterator<Item = usize> {
        let constant = self.constants.iter().flatten().map(|(node, _)| node);
        self.columns.iter().flatten().chain(constant).map(|&node| node as usize)
    }

    /// A copy whose tracks drive `targets[node]`, without those that have no target.
    pub(crate) fn rebound(&self, name: Name, targets: &[Option<usize>]) -> Self {
        let target = |node: u32| targets[node as usize].map(|target| target as u32);
        let cells = self.rows.iter().zip(self.columns.iter().flatten().cycle());
        Self {
            name,
            duration: self.duration,
            timeline: self.timeline.clone(),
            columns: (self.columns.each_ref())
                .map(|nodes| nodes.iter().filter_map(|&node| target(node)).collect()),
            rows: cells.filter_map(|(&value, &node)| target(node).and(Some(value))).collect(),
            constants: self.constants.each_ref().map(|tracks| {
                tracks.iter().filter_map(|&(node, value)| Some((target(node)?, value))).collect()
            }),
            first_frame: Vec::new(),
            root_path: None,
        }
    }

    /// Works out what depends on the skeleton, which has every node that the clip drives.
    pub(crate) fn fit_to(&mut self, skeleton: &Skeleton) {
        let mut pose = skeleton.rest_pose();
        self.sample_into(0.0, &mut pose, |node| node as usize);
        let driven: BTreeSet<_> = self.nodes().collect();
        self.first_frame = driven.into_iter().map(|node| (node, pose[node])).collect();
        self.root_path = RootPath::find(self, skeleton);
    }
}
