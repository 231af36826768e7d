//! Clips on other skeletons, measured from the positions of their joints.

mod animals;
mod contacts;
mod humanoids;
mod mirror;
mod refusals;

use glam::{Affine3A, Vec3};
use ik_core::{Clip, Interpolation, Model, Track, Transform};

use crate::init::rig::{Rig, sides};

/// A model that plays a clip, with the tags of its joints.
struct Performer {
    rig: Rig,
    model: Model,
    clip: usize,
}

impl Performer {
    /// The mannequin, with one of its own clips.
    fn mannequin(clip: &str) -> Self {
        let model = ik_samples::mannequin();
        Self { rig: Rig::mannequin(), clip: model.find_clip(&clip.into()).unwrap(), model }
    }

    /// Another body that plays this one's clip.
    #[track_caller]
    fn onto(&self, rig: Rig) -> Self {
        self.onto_model(rig.model(), rig)
    }

    #[track_caller]
    fn onto_model(&self, mut model: Model, rig: Rig) -> Self {
        let (clip, mismatches) = model.adopt_clip("Taken", &self.model, self.clip).unwrap();
        assert_eq!(mismatches, []);
        Self { rig, model, clip }
    }

    /// The same with another clip, in which `change` edits each local pose, given its time.
    fn edited(mut self, change: impl Fn(f32, &mut [Transform])) -> Self {
        let times = Vec::from_iter(self.times());
        let mut poses = Vec::from_iter(times.iter().map(|&time| self.local(time)));
        times.iter().zip(&mut poses).for_each(|(&time, pose)| change(time, pose));
        self.clip = self.model.add_clip(clip_of(&times, &poses)).unwrap();
        self
    }

    fn times(&self) -> impl Iterator<Item = f32> + use<> {
        let duration = self.model.clips()[self.clip].duration();
        (0..=60).map(move |step| duration * step as f32 / 60.0)
    }

    fn local(&self, time: f32) -> Vec<Transform> {
        let mut pose = self.model.skeleton().rest_pose();
        self.model.clips()[self.clip].sample(time, &mut pose);
        pose
    }

    fn transform(&self, tag: &str, time: f32) -> Affine3A {
        self.model.skeleton().model_pose(&self.local(time))[self.rig.index(tag)]
    }

    fn at(&self, tag: &str, time: f32) -> Vec3 {
        self.transform(tag, time).translation.into()
    }

    fn at_rest(&self, tag: &str) -> Vec3 {
        self.model.skeleton().model_pose(&[])[self.rig.index(tag)].translation.into()
    }

    fn direction(&self, [from, to]: &[String; 2], time: f32) -> Vec3 {
        (self.at(to, time) - self.at(from, time)).normalize()
    }

    fn leg_length(&self) -> f32 {
        let [hip, knee, ankle] = ["LeftUpLeg", "LeftLeg", "LeftFoot"].map(|tag| self.at_rest(tag));
        hip.distance(knee) + knee.distance(ankle)
    }

    /// The largest angle between the bones of two performers, in degrees. `turn` takes this one's
    /// space to the other's.
    fn worst_angle(&self, other: &Self, bones: &[[&str; 2]], turn: glam::Quat) -> f32 {
        let both = |[from, to]: &[&str; 2]| {
            sides(from).into_iter().zip(sides(to)).map(<[String; 2]>::from)
        };
        let angles = bones.iter().flat_map(both).flat_map(|bone| {
            self.times().map(move |time| {
                degrees(turn * self.direction(&bone, time), other.direction(&bone, time))
            })
        });
        largest(angles)
    }
}

const ARMS: [[&str; 2]; 2] = [["Arm", "ForeArm"], ["ForeArm", "Hand"]];
const LEGS: [[&str; 2]; 2] = [["UpLeg", "Leg"], ["Leg", "Foot"]];

fn degrees(a: Vec3, b: Vec3) -> f32 {
    a.cross(b).length().atan2(a.dot(b)).to_degrees()
}

/// NaN is larger than any number.
fn largest(values: impl IntoIterator<Item = f32>) -> f32 {
    values.into_iter().map(f32::abs).max_by(f32::total_cmp).unwrap()
}

/// A clip that keys the rotation and translation of every node.
pub fn clip_of(times: &[f32], poses: &[Vec<Transform>]) -> Clip {
    let tracks = (0..poses[0].len()).flat_map(|node| {
        let (rotations, translations): (Vec<_>, Vec<_>) =
            poses.iter().map(|pose| (pose[node].rotation, pose[node].translation)).unzip();
        [
            Track::rotation(node, Interpolation::Linear, times.into(), &rotations),
            Track::translation(node, Interpolation::Linear, times.into(), &translations),
        ]
    });
    Clip::new("", &Vec::from_iter(tracks)).unwrap()
}

/// Scales the bone that ends at a joint, on both sides.
fn lengthen(rig: &mut Rig, tag: &str, factor: f32) {
    for tag in sides(tag) {
        let parent = rig.joint(&tag).parent.clone().unwrap();
        let bone = rig.joint(&tag).at - rig.joint(&parent).at;
        rig.shift(&tag, bone * (factor - 1.0));
    }
}
