//! What a physics engine reads from a ragdoll, and writes back to it, between two solves.

use std::any::Any;
use std::sync::Arc;

use glam::{Quat, Vec3};

use super::layout::{BodyDesc, Layout};
use super::parts::masses;
use super::solve::{SimulatedPart, State};
use super::{Ragdoll, RagdollState};
use crate::body::{Segment, SegmentKind};
use crate::math::{self, Mat3, Rigid, Transform};
use crate::query::Caster;

/// A part at its character's size, in the space of its body: its bone's, with no scale or mirror.
#[derive(Clone, Copy, Debug)]
pub struct PartShape {
    /// The model's node.
    pub node: usize,
    /// The centres of its capsule's ends.
    pub ends: [Vec3; 2],
    /// In metres.
    pub radius: f32,
    /// In kilograms.
    pub mass: f32,
    /// Whether it is part of an arm or a leg.
    pub is_limb: bool,
    /// Whether it is the last part of a leg. Its first end is then the heel.
    pub is_foot: bool,
    /// `None` for the hips.
    pub joint: Option<PartJoint>,
}

/// The joint by which a part hangs on an earlier one. It is at the part's origin.
#[derive(Clone, Copy, Debug)]
pub struct PartJoint {
    /// The index of the earlier part.
    pub parent: usize,
    /// The middle of its range, in the parent's space and in the part's own.
    pub frames: [Quat; 2],
    /// How far it turns to either side about each axis of those, in radians. A hinge has only Z.
    pub half_ranges: Vec3,
}

/// One ragdoll of a character that has been solved. Parts are listed parents first.
pub struct RagdollLink<'a> {
    pub(crate) settings: &'a Ragdoll,
    pub(crate) layout: &'a Layout,
    pub(crate) state: &'a mut State,
    /// The colliders that are the character's own.
    pub caster: &'a Caster,
}

impl RagdollLink<'_> {
    /// An opaque value that the parts are built from.
    pub fn body_desc(&self) -> Arc<dyn Any + Send + Sync> {
        self.layout.desc.clone()
    }

    /// Whether its parts are built from a [`body_desc`](Self::body_desc) that is like this one.
    pub fn is_built_from(&self, body_desc: &dyn Any) -> bool {
        let ours = &*self.layout.desc;
        body_desc
            .downcast_ref()
            .is_some_and(|it: &BodyDesc| std::ptr::eq(it, ours) || ours.is_like(it))
    }

    /// The body's height or length in metres, which is negative if the character is mirrored.
    pub fn signed_size(&self) -> f32 {
        let (axes, hips) = (self.axes(0), &self.layout.parts()[0]);
        let scale = axes.scales().dot(hips.per_rest_scale) / 3.0;
        self.layout.desc.size * if self.is_mirrored() { -scale } else { scale }
    }

    /// Every part.
    pub fn shapes(&self) -> Vec<PartShape> {
        let parts = self.layout.parts();
        let capsule = |index: usize| {
            let axes = self.axes(index);
            let (ends, radius) = parts[index].capsule(axes);
            (if axes.is_mirrored() { ends.map(math::Vec3::mirrored) } else { ends }, radius)
        };
        let capsules = Vec::from_iter((0..parts.len()).map(capsule));
        let height = self.layout.desc.is_humanoid.then(|| self.signed_size().abs());
        let masses = masses(parts, &capsules, self.layout.desc.mass, height);
        let shapes =
            parts.iter().zip(capsules).zip(masses).map(|((part, (ends, radius)), mass)| {
                let limit =
                    part.limit.map(|it| if self.is_mirrored() { it.mirrored() } else { it });
                let joint = part.segment.parent.zip(limit).map(|(parent, limit)| PartJoint {
                    parent,
                    frames: limit.frames.map(Into::into),
                    half_ranges: limit.half_ranges.into(),
                });
                let Segment { kind, capsule, .. } = part.segment;
                let is_limb =
                    matches!(kind, SegmentKind::Limb | SegmentKind::Hand | SegmentKind::Foot);
                let (node, is_foot) = (capsule.node, kind == SegmentKind::Foot);
                PartShape {
                    node,
                    ends: ends.map(Into::into),
                    radius,
                    mass,
                    is_limb,
                    is_foot,
                    joint,
                }
            });
        shapes.collect()
    }

    /// The body's up and forward directions, in the space of its first part.
    pub fn up_and_forward(&self) -> [Vec3; 2] {
        let directions = self.layout.desc.up_and_forward;
        directions.map(|it| if self.is_mirrored() { it.mirrored() } else { it }.into())
    }

    /// A part as the animation has it, in world space.
    pub fn target(&self, part: usize) -> Transform {
        self.state.targets[part].into()
    }

    /// A part in the frame's final pose, in world space.
    pub fn shown(&self, part: usize) -> Transform {
        Rigid::from_affine(self.state.shown[part]).into()
    }

    /// A part's strength, from 0 to 1.
    pub fn strength(&self, part: usize) -> f32 {
        let entries = self.layout.parts()[part].strengths.iter();
        let strengths = entries.map(|&entry| self.settings.bones[entry].strength);
        strengths
            .chain([self.settings.strength])
            .map(|it| if it > 0.0 { it.min(1.0) } else { 0.0 })
            .product()
    }

    /// The impulse that a part has yet to take, in world space. The next call gives zero.
    pub fn take_hit(&mut self, part: usize) -> Vec3 {
        std::mem::take(&mut self.state.hits[part])
    }

    /// The seconds that have been solved since the last call, or `None` if no frame has been.
    pub fn take_elapsed(&mut self) -> Option<f32> {
        self.state.elapsed.take()
    }

    /// Whether it has started from scratch since the last call.
    pub fn take_restart(&mut self) -> bool {
        std::mem::take(&mut self.state.is_new)
    }

    /// What the next solve shows.
    pub fn current_state(&self) -> RagdollState {
        self.state.current
    }

    /// Whether it has got up, or has faded from `Powered` into the animation.
    pub fn is_blended(&self) -> bool {
        self.state.progress >= 1.0
    }

    /// Enters a new state. A body gets up from its last simulated pose.
    pub fn begin(&mut self, next: RagdollState) {
        (self.state.current, self.state.progress, self.state.lift) = (next, 0.0, 0.0);
        self.state.fallen.copy_from_slice(&self.state.held);
    }

    /// The results that the next solve shows.
    pub fn simulated_mut(&mut self) -> &mut [SimulatedPart] {
        &mut self.state.simulated
    }

    fn axes(&self, part: usize) -> Mat3 {
        self.state.shown[part].axes
    }

    fn is_mirrored(&self) -> bool {
        self.axes(0).is_mirrored() != self.layout.desc.is_mirrored
    }
}

impl State {
    /// Adds an impulse to the part on the first of these joints that has one, or else to the hips.
    pub fn hit(&mut self, layout: &Layout, upward: impl Iterator<Item = usize>, impulse: Vec3) {
        let mut parts =
            upward.filter_map(|it| layout.parts().iter().position(|part| part.joint == it));
        self.hits.resize(layout.parts().len(), Vec3::ZERO);
        self.hits[parts.next().unwrap_or(0)] += impulse;
    }
}
