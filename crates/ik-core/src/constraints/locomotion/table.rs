//! The clips of a set, resampled to the same columns, so that any blend of them is a weighted sum
//! of rows.
//!
//! Root motion is taken out, and each rotation keeps one hemisphere in all of them.

use std::collections::BTreeSet;
use std::ops::Range;

use glam::Vec4;

use super::figure::Figure;
use super::keys::{FootKey, Keys};
use crate::animation::{Channel, ClipLibrary, Timeline};
use crate::math::Quat;
use crate::pose::Quad;

/// What each column of the tables drives.
#[derive(Debug)]
pub(super) struct Columns {
    /// The channels that change: the body's, and then each leg's.
    pub moving: Vec<Column>,
    /// The range of `moving` for the body, and then for each leg.
    pub parts: Vec<Range<usize>>,
    /// The channels that have one value throughout all clips.
    pub constant: Vec<(Column, Quad)>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Column {
    pub channel: Channel,
    pub node: usize,
    pub is_finger: bool,
}

/// One clip, as a row for each of its keys.
#[derive(Debug)]
pub(super) struct Table {
    pub timeline: Timeline,
    /// For each row, a value for each moving column.
    pub values: Vec<Quad>,
    /// For each row, an entry for each leg.
    pub feet: Vec<FootKey>,
    /// For each row, how far the hips sink for each added length of the stride.
    pub sags: Vec<f32>,
}

impl Columns {
    /// The channels that any of `clips` drives. One that lacks a channel has the rest pose there.
    pub fn new(clips: &[usize], keys: &[Keys], library: &ClipLibrary, figure: &Figure) -> Self {
        let channels = clips.iter().flat_map(|&clip| library.clips[clip].channels());
        let channels = channels.chain(figure.hips.map(|hips| (Channel::Translation, hips)));
        let (mut moving, mut constant) = (Vec::new(), Vec::new());
        for (channel, node) in BTreeSet::from_iter(channels) {
            let is_finger =
                channel == Channel::Rotation && library.fingers.binary_search(&node).is_ok();
            let column = Column { channel, node, is_finger };
            let mut values = keys.iter().flat_map(|keys| keys.values(column));
            let first = values.next().unwrap_or_default();
            if values.all(|value| value == first) {
                constant.push((column, first.into()));
            } else {
                let leg = figure.legs.iter().position(|leg| leg.contains(node, &library.skeleton));
                moving.push((leg.map_or(0, |leg| leg + 1), column));
            }
        }
        moving.sort_by_key(|&(part, _)| part);
        let end_of = |part: usize| moving.partition_point(|&(other, _)| other < part);
        let parts = (0..=figure.legs.len()).map(|part| end_of(part)..end_of(part + 1)).collect();
        Self { moving: moving.into_iter().map(|(_, column)| column).collect(), parts, constant }
    }

    /// Each rotation takes the hemisphere that its track as a whole shares with `reference`.
    pub fn table(&self, keys: &Keys, reference: &Keys) -> Table {
        let dot = |a: Vec4, b: Vec4| {
            Quat::from(glam::Quat::from_vec4(a)).dot(glam::Quat::from_vec4(b).into())
        };
        let width = self.moving.len();
        let mut values = vec![Quad::default(); width * keys.poses.len()];
        for (index, &column) in self.moving.iter().enumerate() {
            let towards = reference.values(column).next().unwrap_or_default();
            let agreement: f32 = keys.values(column).map(|value| dot(value, towards)).sum();
            let is_flipped = column.channel == Channel::Rotation && agreement < 0.0;
            for (row, value) in keys.values(column).enumerate() {
                values[row * width + index] = (if is_flipped { -value } else { value }).into();
            }
        }
        Table {
            timeline: keys.timeline.clone(),
            values,
            feet: keys.feet.concat(),
            sags: keys.sags.clone(),
        }
    }
}

impl Keys {
    fn values(&self, column: Column) -> impl Iterator<Item = Vec4> {
        self.poses.iter().map(move |pose| match column.channel {
            Channel::Rotation => pose[column.node].rotation.into(),
            Channel::Translation => pose[column.node].translation.extend(0.0),
            Channel::Scale => pose[column.node].scale.extend(0.0),
        })
    }
}
