//! Pops: joints that move or turn too much in one frame.

use glam::{Mat3A, Vec3A};
use hecs::Entity;
use ik_scene::Measure;

use super::Readings;
use crate::entities::parent;
use crate::report::frame::Poses;

pub(in crate::report) struct Joints(Vec<Joint>);

struct Joint {
    entity: Entity,
    parent: Option<Entity>,
    position: Option<Vec3A>,
    /// How far it went in the last frame.
    step: Option<Vec3A>,
    /// Its unit axes in its parent's space, unless a scale of zero hides them.
    axes: Option<Mat3A>,
}

impl Joints {
    pub const MEASURES: [Measure; 2] = [Measure::JointJump, Measure::JointTurn];

    pub fn new(poses: &Poses, bones: &[Entity]) -> Self {
        let joint = |&entity| {
            let parent = parent(poses.world, entity);
            Joint { entity, parent, position: None, step: None, axes: None }
        };
        Self(bones.iter().map(joint).collect())
    }

    pub fn read(&mut self, poses: &Poses, readings: &mut Readings) {
        for joint in &mut self.0 {
            let place = poses.at(joint.entity);
            let step = joint.position.replace(place.translation).map(|was| place.translation - was);
            if let Some((step, last)) = step.zip(joint.step) {
                readings.add(Measure::JointJump, step.distance(last), joint.entity);
            }
            let space = joint.parent.map_or(Mat3A::IDENTITY, |parent| poses.at(parent).matrix3);
            let axes = unit_axes(space.inverse() * place.matrix3);
            if !place.is_finite() {
                readings.add(Measure::JointTurn, f32::NAN, joint.entity);
            } else if let Some((axes, last)) = axes.zip(joint.axes) {
                readings.add(Measure::JointTurn, degrees_apart(axes, last), joint.entity);
            }
            (joint.step, joint.axes) = (step, axes);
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
