//! The clips of a set, resampled to the same columns, so that any blend of them is a weighted sum
//! of rows.
//!
//! Root motion is taken out, and each rotation keeps one hemisphere in all of them.

use std::collections::BTreeSet;
use std::ops::Range;

use glam::Vec4;

use super::figure::Figure;
use crate::animation::{Channel, Clip, ClipLibrary, Contact, Gait, RowSpan, Timeline};
use crate::math::{Local, Quat, Transform, Vec3, smoothstep};
use crate::pose::Quad;

/// A leg may straighten by this share of what its clip leaves. A straighter knee would snap.
const SLACK_SHARE: f32 = 0.5;
/// A foot starts or stops to hold the hips down over this share of its swing.
const CONTACT_EASE: f32 = 0.3;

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
}

/// One foot at one time, in body space.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct FootKey {
    /// The ankle's position, without the part that keeps pace with the ground.
    pub position: Vec3,
    /// That part, in lengths of the stance: from 0.5 at touchdown to -0.5 at lift-off.
    pub progress: f32,
    /// The farthest that the ankle may be from the hip.
    pub reach: f32,
    /// 1 on the ground, and 0 in mid-swing.
    pub contact: f32,
    /// From the ankle to a loose foot.
    pub to_loose_end: Vec3,
}

impl FootKey {
    #[inline(always)]
    pub fn add(&mut self, other: &Self, weight: f32) {
        self.position = self.position + other.position * weight;
        self.progress += other.progress * weight;
        self.reach += other.reach * weight;
        self.contact += other.contact * weight;
        self.to_loose_end = self.to_loose_end + other.to_loose_end * weight;
    }
}

/// A clip's local poses at its keys, from which its table is made.
pub(super) struct Keys {
    pub timeline: Timeline,
    pub poses: Vec<Vec<Transform>>,
    /// The hips in body space, at each key.
    pub hips: Vec<Vec3>,
    pub feet: Vec<Vec<FootKey>>,
}

impl Keys {
    pub fn sample(clip: &Clip, library: &ClipLibrary, figure: &Figure) -> Self {
        let skeleton = &library.skeleton;
        let mut times = [&[clip.start()], clip.key_times(), &[clip.duration()]].concat();
        times.dedup();
        let (mut poses, mut hips, mut feet) = (Vec::new(), Vec::new(), Vec::new());
        for &time in &times {
            let mut pose = skeleton.rest_pose();
            clip.sample_in_place(time, &mut pose);
            let model = skeleton.affine_pose(&pose);
            let at = |node: usize| figure.to_body * model[node].position;
            hips.push(figure.hips.map_or(Vec3::ZERO, at));
            feet.push(Vec::from_iter(figure.legs.iter().map(|leg| {
                let extension = (at(leg.end) - at(leg.upper)).length();
                FootKey {
                    position: at(leg.end),
                    reach: extension + (leg.length(&model) - extension) * SLACK_SHARE,
                    contact: 1.0,
                    to_loose_end: leg.loose_end.map_or(Vec3::ZERO, |loose| at(loose) - at(leg.end)),
                    ..FootKey::default()
                }
            })));
            poses.push(pose);
        }
        Self { timeline: Timeline::new(times), poses, hips, feet }
    }

    /// A pose to stand in, for a set with no clip for that: a gait's mean, with each leg in
    /// mid-stance.
    pub fn standing(
        &self,
        clip: &Clip,
        gait: &Gait,
        library: &ClipLibrary,
        figure: &Figure,
    ) -> Self {
        let row_in_stance = |leg: usize| {
            let middle = gait.contacts.get(leg).map_or(0.0, |contact| contact.middle);
            self.timeline.span(clip.start() + middle * clip.loop_length() / gait.cycles as f32).from
        };
        let (mut pose, mut feet) = (self.poses[0].clone(), self.feet[0].clone());
        let rows = Vec::from_iter((0..figure.legs.len().max(1)).map(row_in_stance));
        for (node, local) in pose.iter_mut().enumerate() {
            let leg = figure.legs.iter().position(|leg| leg.contains(node, &library.skeleton));
            let rows = leg.map_or(&rows[..], |leg| &rows[leg..=leg]);
            let mut mean = self.poses[rows[0]][node];
            for (count, &row) in (2_u8..).zip(&rows[1..]) {
                let next = (&self.poses[row][node]).into();
                mean = Local::from(&mean).blend(next, f32::from(count).recip()).into();
            }
            *local = mean;
        }
        feet.iter_mut()
            .zip(&rows)
            .enumerate()
            .for_each(|(leg, (foot, &row))| *foot = self.feet[row][leg]);
        let hips = vec![self.hips[rows[0]]];
        Self { timeline: Timeline::new(vec![0.0]), poses: vec![pose], hips, feet: vec![feet] }
    }

    /// Splits each foot's path into the part that keeps pace with the ground and the rest.
    pub fn separate_strides(&mut self, clip: &Clip, gait: &Gait, to_body: Quat) {
        let velocity = to_body * Vec3::from(gait.velocity);
        let period = clip.loop_length() / gait.cycles as f32;
        let leg_count = self.feet[0].len();
        for (leg, &Contact { middle, duty, .. }) in gait.contacts.iter().enumerate().take(leg_count)
        {
            let stance = velocity * (period * duty);
            let along = |foot: &FootKey| foot.position.dot(stance) / stance.length_squared();
            let path = Vec::from_iter(self.feet.iter().map(|feet| along(&feet[leg])));
            let along_at = |cycles: f32| {
                let time = clip.start() + (cycles * period).rem_euclid(clip.loop_length());
                let RowSpan { from, to, fraction } = self.timeline.span(time);
                path[from] + (path[to] - path[from]) * fraction
            };
            for (row, &time) in self.timeline.times.iter().enumerate() {
                let cycles = (time - clip.start()) / period;
                let since_touchdown = (cycles - middle + 0.5 * duty).rem_euclid(1.0);
                let foot = &mut self.feet[row][leg];
                foot.progress = 0.5 - since_touchdown / duty;
                if since_touchdown > duty {
                    // In swing, what is left over goes evenly from lift-off to touchdown.
                    let swing = (since_touchdown - duty) / (1.0 - duty);
                    let at_lift_off = along_at(cycles - since_touchdown + duty) + 0.5;
                    let at_touchdown = along_at(cycles - since_touchdown + 1.0) - 0.5;
                    foot.progress =
                        path[row] - (at_lift_off + (at_touchdown - at_lift_off) * swing);
                    foot.contact = 1.0 - smoothstep(swing.min(1.0 - swing) / CONTACT_EASE);
                }
                foot.position = foot.position - stance * foot.progress;
            }
        }
    }

    /// Takes out any rise of the hips above `height`, and marks the feet as off the ground. The
    /// controller lifts the body, so a clip that also did would jump twice.
    pub fn hold_down(&mut self, height: f32, library: &ClipLibrary, figure: &Figure) {
        let Some(hips) = figure.hips else { return };
        let skeleton = &library.skeleton;
        for ((pose, at), feet) in self.poses.iter_mut().zip(&self.hips).zip(&mut self.feet) {
            let drop = Vec3::UP * (height - at.y).min(0.0);
            let mut shift = figure.to_body.inverse() * drop;
            if let Some(parent) = skeleton.nodes()[hips].parent {
                shift = skeleton.affine_pose(pose)[parent].axes.inverse_transform_vector(shift);
            }
            pose[hips].translation += glam::Vec3::from(shift);
            feet.iter_mut()
                .for_each(|foot| (foot.position, foot.contact) = (foot.position + drop, 0.0));
        }
    }

    fn values(&self, column: Column) -> impl Iterator<Item = Vec4> {
        self.poses.iter().map(move |pose| match column.channel {
            Channel::Rotation => pose[column.node].rotation.into(),
            Channel::Translation => pose[column.node].translation.extend(0.0),
            Channel::Scale => pose[column.node].scale.extend(0.0),
        })
    }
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
        Table { timeline: keys.timeline.clone(), values, feet: keys.feet.concat() }
    }
}
