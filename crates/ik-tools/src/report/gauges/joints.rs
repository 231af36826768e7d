//! Measures pops: joints that move or rotate too much in one frame.

use std::collections::HashSet;

use glam::{Mat3A, Vec3A};
use ik_scene::Measure;
use ik_scene::ik_world::BoneRef;

use super::Readings;
use crate::entities::parent_bone;
use crate::report::frame::Poses;

pub(in crate::report) struct Joints(Vec<Joint>);

struct Joint {
    bone: BoneRef,
    parent: Option<BoneRef>,
    position: Option<Vec3A>,
    /// The joint's world-space displacement in the previous frame.
    step: Option<Vec3A>,
    /// The joint's unit axes in its parent's space. `None` if a scale is zero.
    axes: Option<Mat3A>,
}

impl Joints {
    pub const MEASURES: [Measure; 2] = [Measure::JointJump, Measure::JointTurn];

    pub fn new(poses: &Poses, bones: &[BoneRef]) -> Self {
        let joint = |&bone| {
            let parent = parent_bone(poses.world, bone);
            Joint { bone, parent, position: None, step: None, axes: None }
        };
        Self(bones.iter().map(joint).collect())
    }

    /// Starts afresh with what is above `body`, as a root has jumped to a ragdoll that gets up.
    pub fn forget_all_but(&mut self, body: &HashSet<BoneRef>) {
        for joint in &mut self.0 {
            if !body.contains(&joint.bone) {
                (joint.position, joint.step) = (None, None);
            }
            joint.axes = joint.axes.filter(|_| joint.parent.is_some_and(|it| body.contains(&it)));
        }
    }

    pub fn read(&mut self, poses: &Poses, readings: &mut Readings) {
        for joint in &mut self.0 {
            let transform = poses.world_transform(joint.bone);
            let step = joint.position.map(|previous| transform.translation - previous);
            joint.position = Some(transform.translation);
            if let Some((step, last)) = step.zip(joint.step) {
                readings.add(Measure::JointJump, step.distance(last), joint.bone);
            }
            let parent_axes = joint
                .parent
                .map_or(Mat3A::IDENTITY, |parent| poses.world_transform(parent).matrix3);
            let axes = unit_axes(parent_axes.inverse() * transform.matrix3);
            if !transform.is_finite() {
                readings.add(Measure::JointTurn, f32::NAN, joint.bone);
            } else if let Some((axes, last)) = axes.zip(joint.axes) {
                readings.add(Measure::JointTurn, degrees_apart(axes, last), joint.bone);
            }
            joint.step = step;
            joint.axes = axes;
        }
    }
}

fn unit_axes(Mat3A { x_axis, y_axis, z_axis }: Mat3A) -> Option<Mat3A> {
    let (x, y, z) = (x_axis.try_normalize()?, y_axis.try_normalize()?, z_axis.try_normalize()?);
    Some(Mat3A::from_cols(x, y, z))
}

/// The matrices of two rotations that are θ apart differ by a Frobenius norm of √8 sin(θ / 2).
fn degrees_apart(a: Mat3A, b: Mat3A) -> f32 {
    let squares: f32 = (0..3).map(|axis| a.col(axis).distance_squared(b.col(axis))).sum();
    2.0 * (squares / 8.0).sqrt().min(1.0).asin().to_degrees()
}
