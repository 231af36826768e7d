//! Measures the pose of legs against their animation: how low, how folded and how fast they are.

use glam::Vec3;
use ik_scene::Measure;
use ik_scene::ik_world::{BoneRef, BoundConstraint};

use super::Readings;
use crate::report::frame::{FrameContext, Poses, degrees_between};

/// A knee may fold this far, in degrees, even if its clip does not.
const NATURAL_FOLD: f32 = 125.0;
/// A bend of fewer degrees does not show which way a joint goes.
const CLEAR_BEND: f32 = 10.0;

pub(super) struct Legs {
    tops: Vec<BoneRef>,
    hinges: Vec<Hinge>,
}

/// A joint between the top of a leg and its ankle.
struct Hinge {
    /// The joint above it, itself, and the joint below it.
    joints: [BoneRef; 3],
    /// The axis of its latest clear bend at rest or in the clip, in the space of the joint above.
    axis: Option<Vec3>,
    /// Its bend in the previous frame, as solved and as animated.
    last: Option<[f32; 2]>,
}

impl Legs {
    pub fn new(poses: &Poses, bound: BoundConstraint) -> Self {
        let legs = bound.legs();
        let hinge = |joints: &[BoneRef]| {
            let joints = [joints[0], joints[1], joints[2]];
            let mut hinge = Hinge { joints, axis: None, last: None };
            hinge.learn_axis(|joint| poses.rest_transform(joint));
            hinge
        };
        Self {
            tops: legs.iter().filter_map(|leg| leg.first().copied()).collect(),
            hinges: legs.iter().flat_map(|leg| leg.windows(3)).map(hinge).collect(),
        }
    }

    /// `root` is the entity that heights are measured from. It does nothing without the animation.
    pub fn read(&mut self, frame: &FrameContext, root: Option<BoneRef>, readings: &mut Readings) {
        let Some(animated) = &frame.animated else { return };
        for &top in &self.tops {
            let height = |poses: &Poses| {
                poses.position(top).y - root.map_or(0.0, |root| poses.position(root).y)
            };
            readings.add(Measure::HipDrop, height(animated) - height(&frame.solved), top);
        }
        for hinge in &mut self.hinges {
            hinge.learn_axis(|joint| animated.world_transform(joint));
            let (joint, bends @ [solved, of_clip]) =
                (hinge.joints[1], [&frame.solved, animated].map(|it| hinge.bend(it)));
            readings.add(
                Measure::JointOverfold,
                solved.abs() - of_clip.abs().max(NATURAL_FOLD),
                joint,
            );
            readings.add(Measure::JointReversal, of_clip.min(0.0) - solved, joint);
            if let Some([last_solved, last_of_clip]) =
                hinge.last.replace(bends).filter(|_| frame.dt > 0.0)
            {
                let turn = |from: f32, to: f32| (to.abs() - from.abs()).abs();
                let excess = turn(last_solved, solved) - turn(last_of_clip, of_clip);
                readings.add(Measure::ExcessJointSpeed, excess / frame.dt, joint);
            }
        }
    }
}

impl Hinge {
    /// Its bend in degrees, and the axis of that bend in the space of the joint above.
    fn measure(&self, transform: impl Fn(BoneRef) -> glam::Affine3A) -> (f32, Vec3) {
        let to_upper = transform(self.joints[0]).inverse();
        let [mid, end] = [1, 2]
            .map(|at| to_upper.transform_point3(transform(self.joints[at]).translation.into()));
        (degrees_between(mid, end - mid), mid.cross(end - mid))
    }

    fn learn_axis(&mut self, transform: impl Fn(BoneRef) -> glam::Affine3A) {
        let (bend, axis) = self.measure(transform);
        if bend > CLEAR_BEND {
            self.axis = Some(axis);
        }
    }

    /// In degrees, and negative against its axis.
    fn bend(&self, poses: &Poses) -> f32 {
        let (bend, axis) = self.measure(|joint| poses.world_transform(joint));
        if self.axis.is_some_and(|known| known.dot(axis) < 0.0) { -bend } else { bend }
    }
}
