//! The head, and which way it looks.

use std::iter;

use glam::Vec3;

use super::anatomy::Anatomy;
use super::facing::snapped;
use super::humanoid::Body;
use super::labels::Labels;
use super::{Facing, Gap};

/// A head, as [`LookAt`](ik_core::LookAt) takes it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Head {
    /// The joint that turns.
    pub bone: usize,
    /// The way it faces, in its own space.
    pub aim_axis: Vec3,
    /// Toward its crown, in its own space.
    pub up_axis: Vec3,
}

impl Head {
    /// `None` where the bone carries the body, as a snake's head may.
    pub(super) fn new(
        anatomy: &Anatomy,
        bone: usize,
        facing: Facing,
        is_humanoid: bool,
        gaps: &mut Vec<Gap>,
    ) -> Option<Self> {
        let whole = anatomy.roots.iter().map(|&root| anatomy.reach(root)).fold(0.0, f32::max);
        if !is_humanoid && anatomy.reach(bone) > 0.5 * whole {
            gaps.push(Gap::HeadCarriesBody { head: anatomy.name(bone).clone() });
            return None;
        }
        let [aim_axis, up_axis] =
            [facing.forward, facing.up].map(|axis| snapped(anatomy.to_local(bone, axis), 3.0));
        Some(Self { bone, aim_axis, up_axis })
    }
}

pub(super) fn find(labels: &Labels, body: Option<&Body>, gaps: &mut Vec<Gap>) -> Option<usize> {
    let anatomy = labels.anatomy;
    let is_apart = |&head: &usize| {
        let mut limbs = body.iter().flat_map(|body| &body.limbs);
        limbs.all(|&limb| !anatomy.carries(head, limb) && !anatomy.carries(limb, head))
    };
    let head = labels.head().filter(is_apart).or_else(|| atop(anatomy, body?, is_apart));
    if head.is_none() {
        gaps.push(Gap::NoHead);
    }
    head
}

/// Of the chain that rises between the arms, the joint that moves most vertices.
fn atop(anatomy: &Anatomy, body: &Body, is_apart: impl Fn(&usize) -> bool) -> Option<usize> {
    let chest = body.chest?;
    let height = |bone: usize| anatomy.at(bone).dot(body.facing.up);
    let aside = |bone: usize| {
        (anatomy.at(bone) - anatomy.at(chest)).reject_from_normalized(body.facing.up).length()
    };
    let rise = |branch: &usize| {
        let rises =
            anatomy.way_down(*branch).map(|bone| height(bone) - height(chest) - aside(bone));
        rises.fold(f32::MIN, f32::max)
    };
    let branches = anatomy.children[chest].iter().copied().filter(is_apart);
    let neck =
        branches.filter(|neck| rise(neck) > 0.0).max_by(|a, b| rise(a).total_cmp(&rise(b)))?;
    // Eyes, a jaw and hair fork from the head.
    let next = |&bone: &usize| match anatomy.children[bone][..] {
        [only] if height(only) > height(bone) => Some(only),
        _ => None,
    };
    let chain: Vec<_> = iter::successors(Some(neck), next).collect();
    let bulk = |bone: &usize| anatomy.flesh.bulk(*bone);
    let bulkiest = chain.iter().copied().max_by(|a, b| bulk(a).total_cmp(&bulk(b)));
    bulkiest.filter(|head| bulk(head) > 0.0).or(match chain[..] {
        [_, .., head, crown] if anatomy.children[crown].is_empty() => Some(head),
        _ => chain.last().copied(),
    })
}
