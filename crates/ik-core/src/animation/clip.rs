//! An animation clip, stored as rows of keys at shared times.

use glam::{Quat, Vec4};

use super::resample::resample;
use super::root_motion::RootTracks;
use super::seam::closing_row;
use super::timeline::{RowSpan, Timeline};
use super::track::{Channel, Track, rotation};
use crate::math::Transform;
use crate::query::Name;
use crate::skeleton::{ModelError, Skeleton};

const CHANNELS: [Channel; 3] = [Channel::Rotation, Channel::Translation, Channel::Scale];

/// Indices into `CHANNELS`, and into the arrays that have an entry for each channel.
const ROTATIONS: usize = 0;
const TRANSLATIONS: usize = 1;
const SCALES: usize = 2;

/// An animation, resampled so that sampling it is one linear interpolation between two rows of
/// keys.
///
/// It stays within 0.1° of its tracks' exact interpolation, however far apart their keys are.
#[derive(Clone, Debug)]
pub struct Clip {
    name: Name,
    start: f32,
    duration: f32,
    /// The seconds after `duration` in which a loop returns to its first pose, with a row of their own.
    seam: f32,
    timeline: Timeline,
    /// The node of each column: rotations, then translations, then scales.
    columns: [Vec<u32>; 3],
    /// The keys in row-major order: a row for each time, and a column for each moving track.
    rows: Vec<Vec4>,
    /// Tracks that never change, grouped by channel like `columns`. Exporters write many.
    constants: [Vec<(u32, Vec4)>; 3],
    /// How many rotation tracks are not fingers. Fingers sort last.
    body_counts: TrackCounts,
    pub(super) root_tracks: RootTracks,
}

/// How many of a channel's tracks to use, from the first on.
#[derive(Clone, Copy, Debug)]
struct TrackCounts {
    moving: usize,
    constant: usize,
}

impl TrackCounts {
    const ALL: Self = Self { moving: usize::MAX, constant: usize::MAX };
}

/// The two rows around a time, and the time's fraction of the interval between them.
#[derive(Clone, Copy)]
pub(super) struct KeyRows<'a> {
    pub from: &'a [Vec4],
    pub to: &'a [Vec4],
    pub fraction: f32,
}

/// A clip's tracks for one channel.
pub(super) struct ChannelTracks<'a> {
    pub first_column: usize,
    /// The node of each column, starting at `first_column`.
    pub moving: &'a [u32],
    pub constants: &'a [(u32, Vec4)],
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
        let of_channel = |channel, tracks: &[_]| -> Vec<&Track> {
            tracks.iter().copied().filter(|track: &&Track| track.channel == channel).collect()
        };
        let moving = CHANNELS.map(|channel| of_channel(channel, &moving));
        let rows = resample(&moving.concat())?;
        let first_keys = tracks.iter().flat_map(|track| track.times.first().copied());
        let first_key = first_keys.reduce(f32::min).unwrap_or(0.0);
        Ok(Self {
            name: name.into(),
            start: first_key.max(0.0),
            seam: 0.0,
            duration: tracks
                .iter()
                .flat_map(|track| track.times.last().copied())
                .fold(0.0, f32::max),
            timeline: Timeline::new(rows.times),
            columns: moving.map(|tracks| tracks.iter().map(|track| track.node as u32).collect()),
            rows: rows.values,
            constants: CHANNELS.map(|channel| {
                of_channel(channel, &constant)
                    .iter()
                    .map(|track| (track.node as u32, track.at(0.0)))
                    .collect()
            }),
            body_counts: TrackCounts::ALL,
            root_tracks: RootTracks::default(),
        })
    }

    /// Extends the clip to `duration` seconds by holding its last pose. A longer clip is unchanged.
    #[must_use]
    pub fn lasting(self, duration: f32) -> Self {
        if !(duration.is_finite() && duration > self.duration) {
            return self;
        }
        let mut clip = Self { duration, ..self };
        if clip.seam > 0.0 {
            clip.rows.truncate(clip.rows.len() - clip.width());
            clip.timeline = Timeline::new(clip.key_times().to_vec());
            clip.seam = 0.0;
        }
        clip
    }

    /// Takes the start and the duration of the clip that it was made from.
    pub(crate) fn timed_as(self, source: &Self) -> Self {
        Self { start: source.start, ..self.lasting(source.duration) }
    }

    /// The memory that its resampled keys take.
    pub fn size_in_bytes(&self) -> usize {
        size_of_val(&self.rows[..])
    }

    /// The clip's name, which is empty if the file gave none.
    pub fn name(&self) -> &Name {
        &self.name
    }

    /// The clip's length, in seconds.
    pub fn duration(&self) -> f32 {
        self.duration
    }

    /// The time of its first key, in seconds. A loop returns to here.
    pub fn start(&self) -> f32 {
        self.start
    }

    /// The time at which a loop returns to its start.
    #[inline]
    pub(crate) fn loop_end(&self) -> f32 {
        self.duration + self.seam
    }

    /// The seconds of one loop.
    pub fn loop_length(&self) -> f32 {
        self.loop_end() - self.start
    }

    /// Samples the clip into `pose`, which has a local transform for each node. Channels that it
    /// does not drive are unchanged. A time outside the clip gives its first or last pose.
    pub fn sample(&self, time: f32, pose: &mut [Transform]) {
        self.sample_loop(if time > self.duration { self.duration } else { time }, pose);
    }

    /// As [`sample`](Self::sample), but up to the end of a loop.
    pub(super) fn sample_loop(&self, time: f32, pose: &mut [Transform]) {
        let includes_fingers = true;
        self.sample_into(time, includes_fingers, pose, |node| node as usize);
        for &node in &self.columns[ROTATIONS] {
            if let Some(local) = pose.get_mut(node as usize) {
                local.rotation = rotation(local.rotation.into()).into();
            }
        }
    }

    /// Like [`sample`](Self::sample), but maps each node to a joint, and leaves rotations
    /// unnormalised: normalising is cheaper once they are in lanes.
    #[inline]
    pub(super) fn sample_into(
        &self,
        time: f32,
        includes_fingers: bool,
        pose: &mut [Transform],
        joint: impl Fn(u32) -> usize + Copy,
    ) {
        let KeyRows { from, to, fraction } = self.rows_at(time);
        for channel in CHANNELS {
            let mut write = |node, value: Vec4| match (pose.get_mut(joint(node)), channel) {
                (Some(local), Channel::Rotation) => local.rotation = Quat::from_vec4(value),
                (Some(local), Channel::Translation) => local.translation = value.truncate(),
                (Some(local), Channel::Scale) => local.scale = value.truncate(),
                (None, _) => {}
            };
            let ChannelTracks { first_column, moving, constants } =
                self.tracks(channel, includes_fingers);
            let rows = from[first_column..].iter().zip(&to[first_column..]);
            for (&node, (&from, &to)) in moving.iter().zip(rows) {
                write(node, from + (to - from) * fraction);
            }
            constants.iter().for_each(|&(node, value)| write(node, value));
        }
    }

    #[inline(always)]
    pub(super) fn rows_at(&self, time: f32) -> KeyRows<'_> {
        let RowSpan { from, to, fraction } = self.timeline.span(time);
        let width = self.width();
        let row = |row: usize| &self.rows[row * width..][..width];
        KeyRows { from: row(from), to: row(to), fraction }
    }

    #[inline(always)]
    pub(super) fn tracks(&self, channel: Channel, includes_fingers: bool) -> ChannelTracks<'_> {
        let (index, TrackCounts { moving, constant }) = match channel {
            Channel::Rotation if !includes_fingers => (ROTATIONS, self.body_counts),
            Channel::Rotation => (ROTATIONS, TrackCounts::ALL),
            Channel::Translation => (TRANSLATIONS, TrackCounts::ALL),
            Channel::Scale => (SCALES, TrackCounts::ALL),
        };
        let nodes = &self.columns[index];
        let constants = &self.constants[index];
        ChannelTracks {
            first_column: self.columns[..index].iter().map(Vec::len).sum(),
            moving: &nodes[..moving.min(nodes.len())],
            constants: &constants[..constant.min(constants.len())],
        }
    }

    #[inline]
    fn width(&self) -> usize {
        self.columns.iter().map(Vec::len).sum()
    }

    /// One node's translation, if the clip moves it.
    pub(super) fn translation_of(&self, node: usize, time: f32) -> Option<glam::Vec3> {
        let column = self.columns[ROTATIONS].len()
            + self.columns[TRANSLATIONS].iter().rposition(|&n| n as usize == node)?;
        let KeyRows { from, to, fraction } = self.rows_at(time);
        Some((from[column] + (to[column] - from[column]) * fraction).truncate())
    }

    /// The time of each row of keys. Two that are equal are a jump.
    pub fn key_times(&self) -> &[f32] {
        &self.timeline.times[..self.timeline.times.len() - usize::from(self.seam > 0.0)]
    }

    /// The node of each track that changes over time.
    pub(crate) fn moving_nodes(&self) -> impl Iterator<Item = usize> {
        self.columns.iter().flatten().map(|&node| node as usize)
    }

    /// The channel and the node of each track.
    pub(crate) fn channels(&self) -> impl Iterator<Item = (Channel, usize)> {
        CHANNELS.into_iter().flat_map(|channel| {
            let ChannelTracks { moving, constants, .. } = self.tracks(channel, true);
            let nodes = moving.iter().chain(constants.iter().map(|(node, _)| node));
            nodes.map(move |&node| (channel, node as usize))
        })
    }

    /// The node of each track.
    pub(crate) fn nodes(&self) -> impl Iterator<Item = usize> {
        self.moving_nodes().chain(self.constants.iter().flatten().map(|&(node, _)| node as usize))
    }

    /// A copy whose tracks drive `targets[node]`. Tracks with no target are dropped, and so are
    /// translations of a target for which `may_move` is false.
    pub(crate) fn remapped(
        &self,
        name: Name,
        targets: &[Option<usize>],
        may_move: impl Fn(usize) -> bool,
    ) -> Self {
        let target = |channel: usize, node: u32| {
            let target = targets[node as usize]
                .filter(|&target| channel != TRANSLATIONS || may_move(target));
            target.map(|target| target as u32)
        };
        let columns = [ROTATIONS, TRANSLATIONS, SCALES].map(|channel| {
            Vec::from_iter(self.columns[channel].iter().map(|&node| target(channel, node)))
        });
        let cells = self.rows.iter().zip(columns.iter().flatten().cycle());
        Self {
            name,
            start: self.start,
            seam: self.seam,
            duration: self.duration,
            timeline: self.timeline.clone(),
            rows: cells.filter_map(|(&value, target)| target.and(Some(value))).collect(),
            columns: columns.map(|targets| targets.into_iter().flatten().collect()),
            constants: [ROTATIONS, TRANSLATIONS, SCALES].map(|channel| {
                let tracks = self.constants[channel].iter();
                tracks.filter_map(|&(node, value)| Some((target(channel, node)?, value))).collect()
            }),
            body_counts: TrackCounts::ALL,
            root_tracks: RootTracks::default(),
        }
    }

    /// Precomputes what depends on the skeleton, which must have every node that the clip drives.
    pub(crate) fn prepare_for(&mut self, skeleton: &Skeleton, fingers: &[usize]) {
        self.sort_fingers_last(|node| fingers.binary_search(&(node as usize)).is_ok());
        self.close_loop();
        self.root_tracks = RootTracks::find(self, skeleton);
    }

    fn close_loop(&mut self) {
        let times = &self.timeline.times;
        if times.last() == Some(&self.duration)
            && let Some(row) =
                closing_row(times, &self.rows, self.columns[ROTATIONS].len(), self.start)
        {
            self.seam = self.start;
            self.timeline = Timeline::new([&times[..], &[self.loop_end()]].concat());
            self.rows.extend(row);
        }
    }

    /// Sorts finger rotations after the others, so that they can be skipped.
    fn sort_fingers_last(&mut self, is_finger: impl Fn(u32) -> bool) {
        let width = self.width();
        let nodes = &mut self.columns[ROTATIONS];
        let constants = &mut self.constants[ROTATIONS];
        let mut order = Vec::from_iter(0..nodes.len());
        order.sort_by_key(|&column| is_finger(nodes[column]));
        for row in self.rows.chunks_mut(width.max(1)) {
            let sorted = Vec::from_iter(order.iter().map(|&column| row[column]));
            row[..sorted.len()].copy_from_slice(&sorted);
        }
        nodes.sort_by_key(|&node| is_finger(node));
        constants.sort_by_key(|&(node, _)| is_finger(node));
        self.body_counts = TrackCounts {
            moving: nodes.partition_point(|&node| !is_finger(node)),
            constant: constants.partition_point(|&(node, _)| !is_finger(node)),
        };
    }
}
