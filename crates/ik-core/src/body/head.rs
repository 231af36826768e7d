//! Finds the head, and the direction in which it looks.

use std::iter;

use glam::Vec3;

use super::anatomy::Anatomy;
use super::facing::snapped;
use super::humanoid::FoundHumanoid;
use super::labels::Labels;
use super::{Facing, Gap};
use crate::skeleton::HumanBone;

/// A creature's head may carry a chain of at most this fraction of the body's length.
const MAX_HEAD_FRACTION: f32 = 0.5;
/// A direction within this many degrees of one of the head's local axes snaps to it.
const AXIS_SNAP_ANGLE: f32 = 3.0;

/// A head, as [`LookAt`](crate::LookAt) takes it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Head {
    /// The joint to rotate.
    pub bone: usize,
    /// The direction in which the head faces, in its local space.
    pub aim_axis: Vec3,
    /// The direction toward the top of the head, in its local space.
    pub up_axis: Vec3,
}

impl Head {
    /// `None` if most of the body descends from the bone, as it may from a snake's head.
    pub(super) fn new(
        anatomy: &Anatomy,
        bone: usize,
        facing: Facing,
        is_humanoid: bool,
        gaps: &mut Vec<Gap>,
    ) -> Option<Self> {
        let body_length =
            anatomy.roots.iter().map(|&root| anatomy.chain_length(root)).fold(0.0, f32::max);
        let is_certain = is_humanoid || anatomy.model.corrected.has_role(bone);
        if !is_certain && anatomy.chain_length(bone) > MAX_HEAD_FRACTION * body_length {
            gaps.push(Gap::HeadCarriesBody { head: anatomy.name(bone).clone() });
            return None;
        }
        let [aim_axis, up_axis] = [facing.forward, facing.up]
            .map(|axis| snapped(anatomy.to_local(bone, axis), AXIS_SNAP_ANGLE));
        Some(Self { bone, aim_axis, up_axis })
    }
}

pub(super) fn find(
    labels: &Labels,
    body: Option<&FoundHumanoid>,
    gaps: &mut Vec<Gap>,
) -> Option<usize> {
    let anatomy = labels.anatomy;
    let is_outside_limbs = |&head: &usize| {
        let mut limbs = body.iter().flat_map(|body| &body.limbs);
        limbs.all(|&limb| {
            !anatomy.subtree_contains(head, limb) && !anatomy.subtree_contains(limb, head)
        })
    };
    let head = labels.corrected(HumanBone::Head).unwrap_or_else(|| {
        let labelled = labels.head().filter(is_outside_limbs);
        let found = labelled.or_else(|| find_by_shape(anatomy, body?, is_outside_limbs));
        found.filter(|&head| !anatomy.model.corrected.has_role(head))
    });
    if head.is_none() {
        gaps.push(Gap::NoHead);
    }
    head
}

/// Finds the head by shape: in the chain that rises between the arms, the joint that moves the most
/// vertices.
fn find_by_shape(
    anatomy: &Anatomy,
    body: &FoundHumanoid,
    is_outside_limbs: impl Fn(&usize) -> bool,
) -> Option<usize> {
    let chest = body.chest?;
    let height = |bone: usize| anatomy.position(bone).dot(body.facing.up);
    let lateral = |bone: usize| {
        (anatomy.position(bone) - anatomy.position(chest))
            .reject_from_normalized(body.facing.up)
            .length()
    };
    let rise = |branch: &usize| {
        let rises =
            anatomy.longest_chain(*branch).map(|bone| height(bone) - height(chest) - lateral(bone));
        rises.fold(f32::MIN, f32::max)
    };
    let branches = anatomy.children[chest].iter().copied().filter(is_outside_limbs);
    let neck =
        branches.filter(|neck| rise(neck) > 0.0).max_by(|a, b| rise(a).total_cmp(&rise(b)))?;
    // The chain ends at a branch, since eyes, a jaw and hair branch from the head.
    let next = |&bone: &usize| match anatomy.children[bone][..] {
        [only] if height(only) > height(bone) => Some(only),
        _ => None,
    };
    let chain: Vec<_> = iter::successors(Some(neck), next).collect();
    let total_weight = |bone: &usize| anatomy.skin.total_weight(*bone);
    let heaviest = chain.iter().copied().max_by(|a, b| total_weight(a).total_cmp(&total_weight(b)));
    heaviest.filter(|head| total_weight(head) > 0.0).or(match chain[..] {
        [_, .., head, crown] if anatomy.children[crown].is_empty() => Some(head),
        _ => chain.last().copied(),
    })
}
