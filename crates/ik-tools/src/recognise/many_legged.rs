//! The legs of a creature that stands on three or more.

use glam::Vec3;

use super::Limb;
use super::anatomy::Anatomy;

/// A limb stands if it ends within this share of its length from the floor.
const STANDING: f32 = 0.2;
/// A bone under this share of its limb only sets the hip aside, and a joint this low is a toe's.
const SLIGHT: f32 = 0.11;

/// A body and its legs, as a `Walker` takes them.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ManyLegged {
    /// The joint that carries the legs and the rest of the creature.
    pub body: usize,
    /// Three or more.
    pub legs: Vec<StandingLeg>,
}

/// A chain of two or more bones, from the body to the floor.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct StandingLeg {
    /// The first joint that turns.
    pub root: usize,
    /// The joint that is put down: the tip, or the ankle if toes lie flat beyond it.
    pub foot: usize,
    /// From the one to the other, along the bones.
    pub length: f32,
}

/// The legs are in the order of their nodes. Up is +Y.
pub(super) fn find(anatomy: &Anatomy, limbs: &[Limb]) -> Option<ManyLegged> {
    let (floor, _) = anatomy.span(Vec3::Y);
    let height = |joint: usize| anatomy.at(joint).y - floor;
    let mut legs: Vec<_> = limbs.iter().filter_map(|limb| leg(anatomy, limb, height)).collect();
    // Palps and fangs may touch the floor too.
    let longest = legs.iter().map(|leg| leg.length).fold(0.0, f32::max);
    legs.retain(|leg| leg.length > 0.45 * longest);
    legs.sort_by_key(|leg| leg.root);

    let mounts: Option<Vec<_>> = legs.iter().map(|leg| anatomy.parent(leg.root)).collect();
    let between_legs = anatomy.fork(&mounts?).filter(|_| legs.len() >= 3)?;
    // An abdomen or a tail may hang above that, and must ride along.
    let fleshy = anatomy.bones.iter().copied().filter(|&bone| anatomy.flesh.bulk(bone) > 0.0);
    let whole = anatomy.fork(&Vec::from_iter(fleshy.chain([between_legs])));
    Some(ManyLegged { body: whole.unwrap_or(between_legs), legs })
}

fn leg(anatomy: &Anatomy, limb: &Limb, height: impl Fn(usize) -> f32) -> Option<StandingLeg> {
    let slight = SLIGHT * limb.length;
    let mut joints = &limb.joints[..];
    while joints.len() > 3 && height(joints[joints.len() - 2]) < slight {
        joints = &joints[..joints.len() - 1];
    }
    while joints.len() > 3 && anatomy.distance(joints[0], joints[1]) < slight {
        joints = &joints[1..];
    }
    let &[root, _, .., foot] = joints else { return None };
    let is_raised = joints.iter().any(|&joint| height(joint) > height(foot) + slight);
    let length = anatomy.reach(root) - anatomy.reach(foot);
    (is_raised && height(foot) < STANDING * limb.length).then_some(StandingLeg {
        root,
        foot,
        length,
    })
}
