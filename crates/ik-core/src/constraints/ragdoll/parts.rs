//! One part of a ragdoll, and its capsule and mass at the size that its character has.

use super::RagdollBone;
use super::limits::Limit;
use crate::body::{Segment, SegmentKind};
use crate::math::{Mat3, Vec3};

/// A person's mass in kilograms is this times the square of their height: the body mass index.
const MASS_INDEX: f32 = 22.0;
/// A part's mass goes with its volume to the power ⅔, which keeps a hand heavy enough for a stable
/// joint. For a creature, this is the factor in kilograms.
const MASS_PER_AREA: f32 = 175.0;
/// A part has at least this share of the mass of each part that hangs on it, as a neck must.
const MIN_SHARE_OF_CHILD: f32 = 0.5;
/// A head has at most this share of the mass of the heaviest part of the trunk, however large it is.
const MAX_HEAD_SHARE: f32 = 0.6;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Part {
    /// The character's joint.
    pub joint: usize,
    pub segment: Segment,
    /// The reciprocal of each of its node's scales in the model, at rest.
    pub per_rest_scale: Vec3,
    /// Its joint with its parent.
    pub limit: Option<Limit>,
    /// Its entry in `Ragdoll::bones`, or the defaults. Its `strength` is not kept up to date.
    pub given: RagdollBone,
    /// The entries whose `strength` applies to it.
    pub strengths: Vec<usize>,
}

impl Part {
    /// The ends of its capsule along these axes of its bone, and the radius, in world metres.
    pub fn capsule(&self, axes: Mat3) -> ([Vec3; 2], f32) {
        let scales = axes.scales().mul_elements(self.per_rest_scale);
        let [start, end] = self.segment.capsule.ends.map(|end| scales.mul_elements(end.into()));
        let radius = self.segment.capsule.radius * (scales.dot(Vec3::ONE) / 3.0);
        let RagdollBone { offset, tail, .. } = self.given;
        let ends = [offset.map_or(start, Into::into), tail.map_or(end, Into::into)];
        (ends, self.given.radius.unwrap_or(radius))
    }
}

/// The mass of each part, given their capsules. `total` is for those that have no mass of their own,
/// and `height` is a humanoid's.
pub(super) fn masses(
    parts: &[Part],
    capsules: &[([Vec3; 2], f32)],
    total: Option<f32>,
    height: Option<f32>,
) -> Vec<f32> {
    let by_volume = |&([start, end], radius): &([Vec3; 2], f32)| {
        let length = (end - start).length() + radius * (4.0 / 3.0);
        let side = libm::cbrtf(std::f32::consts::PI * radius * radius * length);
        MASS_PER_AREA * side * side
    };
    let mut masses = Vec::from_iter(capsules.iter().map(by_volume));
    let trunk =
        parts.iter().zip(&masses).filter(|(part, _)| part.segment.kind == SegmentKind::Trunk);
    let max_head = MAX_HEAD_SHARE * trunk.map(|(_, &mass)| mass).fold(0.0, f32::max);
    for (index, part) in parts.iter().enumerate().rev() {
        if part.segment.kind == SegmentKind::Head {
            masses[index] = masses[index].min(max_head);
        }
        if let Some(parent) = part.segment.parent {
            masses[parent] = masses[parent].max(MIN_SHARE_OF_CHILD * masses[index]);
        }
    }
    let shared = parts.iter().zip(&masses).filter(|(part, _)| part.given.mass.is_none());
    let usual = height.map_or(1.0, |it| MASS_INDEX * it * it / masses.iter().sum::<f32>());
    let factor = total.map_or(usual, |total| total / shared.map(|(_, mass)| mass).sum::<f32>());
    parts.iter().zip(masses).map(|(part, mass)| part.given.mass.unwrap_or(mass * factor)).collect()
}
