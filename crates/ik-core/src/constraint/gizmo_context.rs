//! What a constraint draws its gizmos from.

use glam::{Affine3A, Vec3};

use super::{ResultContext, SolveLanes, SolveScalar, Source};
use crate::math::{Lanewise, Transform};
use crate::pose::Pose;
use crate::query::{DebugDraw, Gizmo};
use crate::solvers::REACH_TOLERANCE;

/// The input of `Bind::draw`. Positions and matrices are in world space, in the final pose.
pub(crate) struct GizmoContext<'a, 'p> {
    pub result: ResultContext<'a>,
    pub parents: &'a [Option<usize>],
    /// The pose just before the constraint ran.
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

    /// The world position that the positions in a constraint's memory are relative to.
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

    /// The world transform of a joint's parent, or of the character for a root joint.
    pub fn parent_transform(&self, joint: usize) -> Affine3A {
        let parent = self.parents[joint];
        parent.map_or(self.result.character.placement.world(), |parent| self.transform(parent))
    }

    /// A joint's local transform just before the constraint ran.
    pub fn local_before(&self, joint: usize) -> Transform {
        self.before.local(joint).into()
    }

    /// The local translation of a joint's first child, or zero if it has none.
    pub fn first_child_offset(&self, joint: usize) -> Vec3 {
        let child = self.parents.iter().position(|&parent| parent == Some(joint));
        child.map_or(Vec3::ZERO, |child| self.local_before(child).translation)
    }

    /// The world position of a link's target, if the link is set.
    pub fn linked(&self, source: Source) -> Option<Vec3> {
        match source {
            Source::Joint(joint) => Some(self.position(joint)),
            Source::Input(link) => Some(
                self.result
                    .character
                    .outside_placement(self.result.slot, link)?
                    .world()
                    .translation
                    .into(),
            ),
        }
    }

    /// Draws lines through these joints.
    pub fn chain(&mut self, joints: &[usize]) {
        for bone in joints.windows(2) {
            self.draw.line(Gizmo::Chain, self.position(bone[0]), self.position(bone[1]));
        }
    }

    /// Draws a target, and a line to it if the joint `end` is over a millimetre away.
    pub fn reach(&mut self, end: usize, target: Vec3) {
        self.draw.point(Gizmo::Target, target);
        if self.position(end).distance(target) > REACH_TOLERANCE {
            self.draw.line(Gizmo::Miss, self.position(end), target);
        }
    }

    /// Draws what `joint` bends toward: the target of `pole` if it is set, or else `direction` in
    /// the space of `root`'s parent.
    pub fn pole(&mut self, root: usize, joint: usize, pole: Source, direction: Vec3) {
        let from = self.position(joint);
        if let Some(pole) = self.linked(pole) {
            self.draw.line(Gizmo::Pole, from, pole);
            self.draw.point(Gizmo::Pole, pole);
        } else if let Some(direction) =
            self.parent_transform(root).transform_vector3(direction).try_normalize()
        {
            self.draw.line(Gizmo::Pole, from, from + direction * self.size);
        }
    }
}
