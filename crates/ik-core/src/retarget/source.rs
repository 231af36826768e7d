//! Samples the clip that is being carried over, in standard space.

use super::{RestRig, mirror};
use crate::animation::Clip;
use crate::math::{Affine, Local, Quat, Transform, Vec3};
use crate::skeleton::HumanBone;

/// One node in one frame, in standard space.
#[derive(Clone, Copy)]
pub(super) struct Sample {
    /// The rotation from the reference pose.
    pub turn: Quat,
    pub position: Vec3,
    /// Where rotations alone would put it.
    pub rigid_position: Vec3,
    /// How far its own translation moves it from its place at rest.
    pub shift: Vec3,
    /// The factor on its local scale, along each of its own axes.
    pub stretch: Vec3,
}

pub(super) struct Source<'a> {
    pub rig: RestRig<'a>,
    pub clip: &'a Clip,
    /// Each node in the frame that was last sampled.
    pub nodes: Vec<Sample>,
    /// For a mirrored clip, the node on the other side from each.
    twins: Option<Vec<usize>>,
}

impl<'a> Source<'a> {
    pub fn new(clip: &'a Clip, rig: RestRig<'a>, is_mirrored: bool) -> Self {
        let twins = is_mirrored.then(|| mirror::twins(&rig));
        let mut source = Self { rig, clip, nodes: Vec::new(), twins };
        source.rest();
        source
    }

    pub fn rest(&mut self) {
        self.set_pose(&self.rig.skeleton.rest_pose());
    }

    /// The node whose tracks show on this one: its twin if the clip is mirrored.
    pub fn played_by(&self, node: usize) -> usize {
        self.twins.as_ref().map_or(node, |twins| twins[node])
    }

    pub fn sample(&mut self, time: f32) {
        let mut local = self.rig.skeleton.rest_pose();
        self.clip.sample(time, &mut local);
        self.set_pose(&local);
    }

    /// The share of the clip's net turn that has passed by `time`.
    pub fn heading(&self, time: f32) -> Quat {
        let yaw = self.clip.yaw_at(time);
        let yaw = self.rig.to_standard * yaw * self.rig.to_standard.inverse();
        if self.twins.is_some() { yaw.mirrored() } else { yaw }
    }

    /// The lowest point of the trunk and the head, if a mesh shows them. Thighs do not count: short
    /// ones come near the floor in every stride.
    pub fn lowest_of_trunk(&self) -> Option<f32> {
        let body = self.rig.body;
        let thighs =
            [HumanBone::LeftUpperLeg, HumanBone::RightUpperLeg].map(|role| body.bone(role));
        let height = |&(joint, vertex): &(usize, glam::Vec3)| {
            let offset =
                self.rig.to_reference[joint] * (Vec3::from(vertex) - self.rig.rest[joint].position);
            (self.nodes[joint].position + self.nodes[joint].turn * offset).y
        };
        body.outline
            .iter()
            .filter(|(joint, _)| !thighs.contains(&Some(*joint)))
            .map(height)
            .reduce(f32::min)
    }

    fn set_pose(&mut self, local: &[Transform]) {
        let rig = &self.rig;
        let start = Local {
            translation: -rig.origin,
            rotation: rig.to_standard,
            ..Local::from(&Transform::IDENTITY)
        };
        let start = (start.to_affine(), rig.to_standard, start.translation);
        // For each node its transform, its rotation from rest, and its rigid position.
        let mut solved: Vec<(Affine, Quat, Vec3)> = vec![start; rig.len()];
        for &node in rig.skeleton.parent_first() {
            let (parent, parent_rotation, parent_position) =
                rig.parent(node).map_or(start, |parent| solved[parent]);
            let [now, rest] = [&local[node], &rig.skeleton.nodes()[node].rest].map(Local::from);
            // Rotations are chained apart from the matrices, which animated scale may shear.
            let frame = rig.parent_frames[node];
            let rotation = parent_rotation * frame.to_model(now.rotation * rest.rotation.inverse());
            let rigid_position =
                parent_position + parent_rotation * (frame.axes * rest.translation);
            solved[node] = (parent.then(&now), rotation.normalize(), rigid_position);
        }
        let sample = |node: usize| {
            let (transform, rotation, rigid_position) = solved[node];
            let (_, parent_rotation, _) = rig.parent(node).map_or(start, |parent| solved[parent]);
            let rest = rig.skeleton.nodes()[node].rest;
            let moved = Vec3::from(local[node].translation - rest.translation);
            Sample {
                turn: rotation * rig.to_reference[node].inverse(),
                position: transform.position,
                rigid_position,
                shift: parent_rotation * (rig.parent_frames[node].axes * moved),
                stretch: (local[node].scale / rest.scale)
                    .map(|factor| if factor.is_finite() { factor } else { 1.0 })
                    .into(),
            }
        };
        self.nodes.clear();
        match &self.twins {
            Some(twins) => self.nodes.extend(twins.iter().map(|&twin| sample(twin).mirrored())),
            None => self.nodes.extend((0..rig.len()).map(sample)),
        }
    }
}

impl Sample {
    fn mirrored(self) -> Self {
        Self {
            turn: self.turn.mirrored(),
            position: self.position.mirrored(),
            rigid_position: self.rigid_position.mirrored(),
            shift: self.shift.mirrored(),
            stretch: self.stretch,
        }
    }
}
