//! A clip's poses and the paths of its feet at each of its keys, before they become a table.

use super::figure::Figure;
use crate::animation::{Clip, ClipLibrary, Gait, Timeline};
use crate::math::{Local, Transform, Vec3};

/// A leg may straighten by this share of what its clip leaves. A straighter knee would snap.
const SLACK_SHARE: f32 = 0.5;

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
    /// At each key, the top of each leg.
    pub thighs: Vec<Vec<Vec3>>,
    /// At each key, how far the hips sink for each added length of the stride.
    pub sags: Vec<f32>,
}

impl Keys {
    pub fn sample(clip: &Clip, library: &ClipLibrary, figure: &Figure) -> Self {
        let skeleton = &library.skeleton;
        let mut times = [&[clip.start()], clip.key_times(), &[clip.loop_end()]].concat();
        times.dedup();
        let (mut poses, mut hips, mut feet) = (Vec::new(), Vec::new(), Vec::new());
        let mut thighs = Vec::new();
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
            thighs.push(figure.legs.iter().map(|leg| at(leg.upper)).collect());
            poses.push(pose);
        }
        Self {
            sags: vec![0.0; times.len()],
            timeline: Timeline::new(times),
            poses,
            hips,
            feet,
            thighs,
        }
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
        Self {
            timeline: Timeline::new(vec![0.0]),
            poses: vec![pose],
            hips,
            feet: vec![feet],
            thighs: Vec::new(),
            sags: vec![0.0],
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
}
