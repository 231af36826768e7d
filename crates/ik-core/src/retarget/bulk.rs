//! Rests a humanoid's trunk and head on the floor where the clip's do, and keeps them out of it.

use super::RestRig;
use super::pose::Pose;
use crate::body::Humanoid;
use crate::math::{DEGREE, Quat, Vec3, smoothstep};
use crate::skeleton::HumanBone;

/// A trunk that is lower than this lies or sits on the floor, in lengths of the leg.
const LYING_HEIGHT: f32 = 0.2;
/// A large head props the upper body up by at most this angle. The whole body rises for the rest.
const MAX_PROP_ANGLE: f32 = 30.0 * DEGREE;
/// Propping fades in between these cosines of the trunk's slope. It does nothing for a headstand.
const PROP_SLOPES: [f32; 2] = [0.5, 0.9];

pub(super) struct Bulk {
    hips: usize,
    leg_length: f32,
    /// Points of the outline, each after its joint.
    head: Vec<(usize, Vec3)>,
    trunk: Vec<(usize, Vec3)>,
    /// The first joint of the spine, and all under it.
    upper_body: Vec<usize>,
}

impl Bulk {
    pub fn new(rig: &RestRig, body: &Humanoid, hips: usize, leg_length: f32) -> Self {
        let head = rig.body.bone(HumanBone::Head);
        let in_head = rig.nearest(|node| Some(node) == head);
        let outline = rig.body.outline.iter().map(|&(joint, vertex)| (joint, Vec3::from(vertex)));
        let (head, trunk) = outline.partition(|&(joint, _)| in_head[joint].is_some());
        let in_upper_body = rig.nearest(|node| body.spine.first() == Some(&node));
        let nodes = rig.skeleton.parent_first().iter().copied();
        Self {
            hips,
            leg_length,
            head,
            trunk,
            upper_body: nodes.filter(|&node| in_upper_body[node].is_some()).collect(),
        }
    }

    /// `height` is that of the clip's own trunk above its floor, scaled to this body, if known.
    pub fn settle(&self, pose: &mut Pose, height: Option<f32>) {
        let rise_for = |lowest: f32| {
            let to_lie = height.map_or(0.0, |height| {
                (height.max(0.0) - lowest)
                    * (1.0 - smoothstep(height / (LYING_HEIGHT * self.leg_length)))
            });
            Vec3::UP * to_lie.max(-lowest)
        };
        if let Some(point) = lowest(pose, &self.trunk) {
            pose.shift(self.hips, rise_for(point.y));
        }
        self.prop_up_head(pose);
        if !self.head.is_empty() {
            let heights = [&self.trunk, &self.head]
                .map(|points| lowest(pose, points).map_or(f32::MAX, |point| point.y));
            pose.shift(self.hips, rise_for(heights[0].min(heights[1])));
        }
    }

    /// Bends at the waist, so that a body that lies with a large head does not hover level with it.
    fn prop_up_head(&self, pose: &mut Pose) {
        let sunk = lowest(pose, &self.head).filter(|point| point.y < 0.0);
        let (Some(point), Some(&waist), Some(&(head, _))) =
            (sunk, self.upper_body.first(), self.head.first())
        else {
            return;
        };
        let lever = pose.positions[head] - pose.positions[waist];
        let [steep, level] = PROP_SLOPES;
        let share = smoothstep(
            (lever.normalize_or(Vec3::UP).horizontal().length() - steep) / (level - steep),
        );
        let reach = (point - pose.positions[waist]).length();
        let axis = lever.cross(Vec3::UP).normalize_or(Vec3::LEFT);
        let turn = Quat::from_axis_angle(axis, (-point.y / reach).min(MAX_PROP_ANGLE) * share);
        self.upper_body.iter().for_each(|&node| pose.rotations[node] = turn * pose.rotations[node]);
        pose.update_positions();
    }
}

fn lowest(pose: &Pose, points: &[(usize, Vec3)]) -> Option<Vec3> {
    points
        .iter()
        .map(|&(joint, at_rest)| pose.carry(joint, at_rest))
        .min_by(|a, b| a.y.total_cmp(&b.y))
}
