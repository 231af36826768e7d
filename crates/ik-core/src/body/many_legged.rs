//! The legs of a creature that stands on three or more.

use super::anatomy::Anatomy;
use super::{Facing, Limb};
use crate::skeleton::HumanBone;

/// A limb is a leg if it ends within this fraction of its length from the floor.
const MAX_FOOT_HEIGHT: f32 = 0.2;
/// A fraction of the limb's length. A shorter first bone is only a hip offset, and a joint lower
/// than this is a toe.
const NEGLIGIBLE_LENGTH: f32 = 0.11;
/// A leg must be over this fraction of the longest leg's length.
const MIN_LEG_LENGTH: f32 = 0.45;

/// A body and its legs, as a `Walker` takes them.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ManyLegged {
    /// The common ancestor of the legs and the rest of the creature.
    pub body: usize,
    /// The legs: three or more.
    pub legs: Vec<StandingLeg>,
}

/// A chain of two or more bones, from the body to the floor.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct StandingLeg {
    /// The first joint to rotate.
    pub root: usize,
    /// The joint to place on the ground: the tip, or the ankle if toes lie flat beyond it.
    pub foot: usize,
    /// The length from `root` to `foot`, along the bones.
    pub length: f32,
}

impl ManyLegged {
    /// The hindmost foot on its left, and on its right.
    pub(super) fn hind_feet(&self, anatomy: &Anatomy, facing: Facing) -> [Option<usize>; 2] {
        let along = |foot: usize, axis| anatomy.position(foot).dot(axis);
        let feet = self.legs.iter().map(|leg| leg.foot);
        [facing.left(), -facing.left()].map(|side| {
            let middle = feet.clone().map(|foot| along(foot, side)).sum::<f32>();
            let on_side =
                feet.clone().filter(|&foot| along(foot, side) * self.legs.len() as f32 > middle);
            on_side.min_by(|&a, &b| along(a, facing.forward).total_cmp(&along(b, facing.forward)))
        })
    }
}

/// Also finds a pair of legs. They are in the order of their nodes. Up is +Y, unless it is corrected.
pub(super) fn find(anatomy: &Anatomy, limbs: &[Limb]) -> Option<ManyLegged> {
    let up = anatomy.default_up();
    let (floor, _) = anatomy.extent(up);
    let height = |joint: usize| anatomy.position(joint).dot(up) - floor;
    let mut legs: Vec<_> = limbs.iter().filter_map(|limb| leg(anatomy, limb, height)).collect();
    // Palps and fangs may touch the floor too.
    let longest = legs.iter().map(|leg| leg.length).fold(0.0, f32::max);
    legs.retain(|leg| leg.length > MIN_LEG_LENGTH * longest);
    legs.sort_by_key(|leg| leg.root);

    let parents: Option<Vec<_>> = legs.iter().map(|leg| anatomy.parent(leg.root)).collect();
    let between_legs = anatomy.common_ancestor(&parents?).filter(|_| legs.len() >= 2)?;
    // An abdomen or a tail may be attached above that joint, and must move with the body.
    let deforming =
        anatomy.bones.iter().copied().filter(|&bone| anatomy.skin.total_weight(bone) > 0.0);
    let whole = anatomy.common_ancestor(&Vec::from_iter(deforming.chain([between_legs])));
    let corrected = anatomy.model.corrected.roles.get(&HumanBone::Hips).copied().flatten();
    Some(ManyLegged { body: corrected.or(whole).unwrap_or(between_legs), legs })
}

fn leg(anatomy: &Anatomy, limb: &Limb, height: impl Fn(usize) -> f32) -> Option<StandingLeg> {
    let negligible = NEGLIGIBLE_LENGTH * limb.length;
    let mut joints = &limb.joints[..];
    while joints.len() > 3 && height(joints[joints.len() - 2]) < negligible {
        joints = &joints[..joints.len() - 1];
    }
    while joints.len() > 3 && anatomy.distance(joints[0], joints[1]) < negligible {
        joints = &joints[1..];
    }
    let &[root, _, .., foot] = joints else { return None };
    let is_raised = joints.iter().any(|&joint| height(joint) > height(foot) + negligible);
    let length = anatomy.chain_length(root) - anatomy.chain_length(foot);
    (is_raised && height(foot) < MAX_FOOT_HEIGHT * limb.length).then_some(StandingLeg {
        root,
        foot,
        length,
    })
}
