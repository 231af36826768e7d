//! What a constraint draws its gizmos from.

use glam::{Affine3A, Vec3};

use super::{ResultContext, SolveLanes, SolveScalar, Source};
use crate::math::{Lanewise, Transform};
use crate::pose::Pose;
use crate::query::{DebugDraw, Gizmo};

/// Positions and matrices are in world space, in the final pose.
pub(crate) struct GizmoContext<'a, 'p> {
    pub result: ResultContext<'a>,
    pub parents: &'a [Option<usize>],
    /// The pose as the constraint found it.
    pub before: &'a Pose<'p, f32>,
    /// A length for cones and pointers that suits the character.
    pub size: f32,
    pub draw: &'a mut dyn DebugDraw,
}

impl<'a> GizmoContext<'a, '_> {
    pub fn memory<C: SolveLanes<Memory<f32>: Lanewise<f32>>>(&self) -> Option<C::Memory<f32>> {
        self.result.memory::<C>()
    }

    pub fn state<C: SolveScalar>(&self) -> Option<&'a C::State> {
        self.result.state::<C>()
    }

    /// What the places in a constraint's memory are measured from.
    pub fn origin(&self) -> Vec3 {
        self.result.pose().origin
    }

    pub fn length_scale(&self) -> f32 {
        self.result.character.settings.length_scale
    }

    pub fn transform(&self, joint: usize) -> Affine3A {
        self.result.pose().world(joint)
    }

    pub fn position(&self, joint: usize) -> Vec3 {
        self.transform(joint).translation.into()
    }

    /// The place of a joint's parent, or of the character for a root joint.
    pub fn parent_transform(&self, joint: usize) -> Affine3A {
        let parent = self.parents[joint];
        parent.map_or(self.result.character.placement.world(), |parent| self.transform(parent))
    }

    /// A joint's local transform as this step found it.
    pub fn local_before(&self, joint: usize) -> Transform {
        self.before.local(joint).into()
    }

    /// Where a joint's first child is in its space; zero if it has none.
    pub fn bone_of(&self, joint: usize) -> Vec3 {
        let child = self.parents.iter().position(|&parent| parent == Some(joint));
        child.map_or(Vec3::ZERO, |child| self.local_before(child).translation)
    }

    /// Where a link leads, if it is set.
    pub fn linked(&self, source: Source) -> Option<Vec3> {
        match source {
            Source::Joint(joint) => Some(self.position(joint)),
            Source::Input(link) => Some(
                self.result
                    .character
                    .outside_place(self.result.slot, link)?
                    .world()
                    .translation
                    .into(),
            ),
        }
    }

    /// Lines through these joints.
    pub fn chain(&mut self, joints: &[usize]) {
        for bone in joints.windows(2) {
            self.draw.line(Gizmo::Chain, self.position(bone[0]), self.position(bone[1]));
        }
    }

    /// A target, and the gap to it if `end` is over a millimetre away.
    pub fn reach(&mut self, end: usize, target: Vec3) {
        self.draw.point(Gizmo::Target, target);
        if self.position(end).distance(target) > 1e-3 {
            self.draw.line(Gizmo::Miss, self.position(end), target);
        }
    }

    /// What `joint` bends toward: the entity that `pole` leads to, or else a direction in the
    /// space that `root` is in.
    pub fn pole(&mut self, root: usize, joint: usize, pole: Source, direction: Vec3) {
        let from = self.position(joint);
        if let Some(pole) = self.linked(pole) {
            self.draw.line(Gizmo::Pole, from, pole);
            self.draw.point(Gizmo::Pole, pole);
        } else if let Some(way) =
            self.parent_transform(root).transform_vector3(direction).try_normalize()
        {
            self.draw.line(Gizmo::Pole, from, from + way * self.size);
        }
    }
}
