//! The clips of a set, resampled to the same columns, so that any blend of them is a weighted sum
//! of rows.
//!
//! Root motion is taken out, and each rotation keeps one hemisphere in all of them.

use std::collections::BTreeSet;
use std::ops::Range;

use super::figure::Figure;
use super::keys::{FootKey, Key};
use crate::animation::{Channel, ClipLibrary};
use crate::math::Vec3;
use crate::pose::Quad;

/// A leg's part of a row starts with these quads: a [`FootKey`]'s position and progress, its reach
/// and contact, and its offset to a loose foot.
pub(super) const FOOT_QUADS: usize = 3;

/// What the quads of a row are. The body's part starts with one for the key's sag.
#[derive(Debug)]
pub(super) struct Columns {
    /// The channels that change, each after its index in a row.
    pub moving: Vec<(usize, Column)>,
    /// The range in a row of the body, and then of each leg. Each fills whole vectors of two quads.
    pub parts: Vec<Range<usize>>,
    pub width: usize,
    /// The channels that have one value throughout all clips.
    pub constant: Vec<(Quad, Column)>,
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
    values: Vec<Quad>,
    /// One less than the number of rows.
    steps: usize,
}

impl Table {
    /// Sets `sums` to `weight` times these columns at a fraction of the loop, or with `ADDS`, adds that.
    #[inline(always)]
    pub fn sample<const ADDS: bool>(
        &self,
        fraction: f32,
        weight: f32,
        columns: Range<usize>,
        sums: &mut [Quad],
    ) {
        let place = fraction * self.steps as f32;
        let row = (place as u32 as usize).min(self.steps - 1);
        let of_to = weight * (place - row as u32 as f32);
        let of_from = weight - of_to;
        let (from, to) = self.values[row * sums.len()..].split_at(sums.len());
        let [from, to] =
            [from, to].map(|row| row[columns.clone()].as_flattened().as_chunks::<8>().0);
        let sums = sums[columns].as_flattened_mut().as_chunks_mut::<8>().0;
        for ((sum, &from), &to) in sums.iter_mut().zip(from).zip(to) {
            let (before, value) = (*sum, |i: usize| from[i] * of_from + to[i] * of_to);
            *sum = std::array::from_fn(|i| if ADDS { before[i] + value(i) } else { value(i) });
        }
    }
}

impl Columns {
    /// The channels that any of `clips` drives. One that lacks a channel has the rest pose there.
    pub fn new(clips: &[usize], keys: &[Vec<Key>], library: &ClipLibrary, figure: &Figure) -> Self {
        let channels = clips.iter().flat_map(|&clip| library.clips[clip].channels());
        let channels = channels.chain(figure.hips.map(|hips| (Channel::Translation, hips)));
        let mut of_parts = vec![Vec::new(); 1 + figure.legs.len()];
        let mut constant = Vec::new();
        for (channel, node) in BTreeSet::from_iter(channels) {
            let is_finger =
                channel == Channel::Rotation && library.fingers.binary_search(&node).is_ok();
            let column = Column { channel, node, is_finger };
            let first = column.value(&keys[0][0]);
            if keys.iter().flatten().all(|key| column.value(key) == first) {
                constant.push((first, column));
            } else {
                let leg = figure.legs.iter().position(|leg| leg.contains(node, &library.skeleton));
                of_parts[leg.map_or(0, |leg| leg + 1)].push(column);
            }
        }
        let (mut moving, mut parts, mut width) = (Vec::new(), Vec::new(), 0);
        for columns in of_parts {
            let first = width + if parts.is_empty() { 1 } else { FOOT_QUADS };
            let end = (first + columns.len()).next_multiple_of(2);
            parts.push(width..end);
            width = end;
            moving.extend((first..).zip(columns));
        }
        Self { moving, parts, width, constant }
    }

    /// Each rotation takes the hemisphere that its track as a whole shares with `reference`. With a
    /// `sign` of -1 it is for reverse play, in which a foot lands where it used to lift off.
    pub fn table(&self, keys: &[Key], reference: &Key, sign: f32) -> Table {
        let mut values = vec![Quad::default(); self.width * keys.len()];
        for &(index, column) in &self.moving {
            let toward = column.value(reference);
            let products = keys.iter().flat_map(|key| column.value(key).into_iter().zip(toward));
            let agreement: f32 = products.map(|(a, b)| a * b).sum();
            let flip =
                if column.channel == Channel::Rotation && agreement < 0.0 { -1.0 } else { 1.0 };
            for (row, key) in values.chunks_mut(self.width).zip(keys) {
                row[index] = column.value(key).map(|number| number * flip);
            }
        }
        let quad = |Vec3 { x, y, z }, w| [x, y, z, w];
        for (row, key) in values.chunks_mut(self.width).zip(keys) {
            row[0][0] = key.sag;
            for (part, foot) in self.parts[1..].iter().zip(&key.feet) {
                let &FootKey { position, progress, reach, contact, to_loose_end, .. } = foot;
                let quads = [
                    quad(position, progress * sign),
                    [reach, contact, 0.0, 0.0],
                    quad(to_loose_end, 0.0),
                ];
                row[part.start..][..FOOT_QUADS].copy_from_slice(&quads);
            }
        }
        Table { values, steps: keys.len() - 1 }
    }
}

impl Column {
    fn value(self, key: &Key) -> Quad {
        let local = &key.pose[self.node];
        match self.channel {
            Channel::Rotation => local.rotation.into(),
            Channel::Translation => local.translation.extend(0.0).into(),
            Channel::Scale => local.scale.extend(0.0).into(),
        }
    }
}
