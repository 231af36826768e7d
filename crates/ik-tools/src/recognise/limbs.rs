//! The limbs of any creature: branches of the skeleton that come in twos or more.
//!
//! Branches are compared by the lengths of their bones, so names, axes and the pose do not matter.

use glam::Vec3;

use super::anatomy::Anatomy;

/// Of the branches at one joint, only this many of the longest are compared with each other.
const MOST_BRANCHES: usize = 64;
/// The share by which a bone may be longer than its twin.
const UNEVEN: f32 = 0.12;

/// A chain that leaves the trunk and has a lookalike: a leg, an arm, a wing, but also a pigtail.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Limb {
    /// From the trunk to the farthest tip, each the parent of the next. Never empty.
    pub joints: Vec<usize>,
    /// Where it ends, in the model's space.
    pub tip: Vec3,
    /// From the first joint to the tip, along the bones.
    pub length: f32,
    /// The first joint of the limb that is most like it, unless it is the odd one out.
    pub twin: Option<usize>,
}

impl Limb {
    fn new(anatomy: &Anatomy, first: usize, twin: Option<usize>) -> Self {
        let joints: Vec<_> = anatomy.way_down(first).collect();
        let last = joints[joints.len() - 1];
        // A stub has too few joints to show where it goes, but its mesh does.
        let centre = anatomy.flesh.centre(last).filter(|_| joints.len() < 3);
        let beyond = centre.map_or(Vec3::ZERO, |centre| (centre - anatomy.at(last)) * 2.0);
        let length = anatomy.reach(first) + beyond.length();
        Self { joints, tip: anatomy.at(last) + beyond, length, twin }
    }
}

/// The longest first.
pub(super) fn find(anatomy: &Anatomy) -> Vec<Limb> {
    let mut limbs = Vec::new();
    let mut forks = vec![&anatomy.roots];
    while let Some(branches) = forks.pop() {
        let branches = longest_first(anatomy, branches.clone());
        let twins = lookalikes(anatomy, &branches[..branches.len().min(MOST_BRANCHES)]);
        for (index, &branch) in branches.iter().enumerate() {
            let Some(&Some(twin)) = twins.get(index) else {
                forks.push(&anatomy.children[branch]);
                continue;
            };
            let is_mutual = twins[twin] == Some(index);
            let others = if is_mutual { fan(anatomy, branches[twin]) } else { Vec::new() };
            let own = fan(anatomy, branch).into_iter().enumerate();
            limbs.extend(own.map(|(k, first)| Limb::new(anatomy, first, others.get(k).copied())));
        }
    }
    limbs.retain(|limb| limb.length.is_normal());
    limbs.sort_by(|a, b| b.length.total_cmp(&a.length));
    limbs
}

fn longest_first(anatomy: &Anatomy, mut branches: Vec<usize>) -> Vec<usize> {
    branches.sort_by(|&a, &b| anatomy.reach(b).total_cmp(&anatomy.reach(a)));
    branches
}

/// For each branch, the index of one that is like it. The likest are paired off first.
fn lookalikes(anatomy: &Anatomy, branches: &[usize]) -> Vec<Option<usize>> {
    let mut twins = vec![None; branches.len()];
    if branches.len() < 2 {
        return twins;
    }
    let lengths: Vec<_> = branches.iter().map(|&branch| bone_lengths(anatomy, branch)).collect();
    let pairs = (0..branches.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
    let mut alike: Vec<_> =
        pairs.filter_map(|(a, b)| Some((unlikeness(&lengths[a], &lengths[b])?, a, b))).collect();
    alike.sort_by(|x, y| x.0.total_cmp(&y.0));
    for &(_, a, b) in &alike {
        if twins[a].is_none() && twins[b].is_none() {
            (twins[a], twins[b]) = (Some(b), Some(a));
        }
    }
    for &(_, a, b) in &alike {
        (twins[a], twins[b]) = (twins[a].or(Some(b)), twins[b].or(Some(a)));
    }
    twins
}

/// Each joint's distance from the one above, down the longest way.
fn bone_lengths(anatomy: &Anatomy, first: usize) -> Vec<f32> {
    let above = |joint| anatomy.parent(joint).map_or(Vec3::ZERO, |parent| anatomy.at(parent));
    anatomy.way_down(first).map(|joint| anatomy.at(joint).distance(above(joint))).collect()
}

/// 0 for equal chains, and `None` unless they agree for most of the way. They may end
/// differently, as when one hand holds a bone for a sword.
fn unlikeness(a: &[f32], b: &[f32]) -> Option<f32> {
    let totals = [a, b].map(|lengths| lengths.iter().sum::<f32>());
    let (shorter, longer) = (totals[0].min(totals[1]), totals[0].max(totals[1]));
    let agree = |(a, b): &(&f32, &f32)| (*a - *b).abs() <= UNEVEN * a.max(**b) + 0.01 * shorter;
    let shared: f32 = a.iter().zip(b).take_while(agree).map(|(a, b)| a.min(*b)).sum();
    (shared > 0.6 * shorter && shared > 0.35 * longer).then(|| 1.0 - shared / longer)
}

/// The first joints of the limbs in a branch: several where it soon forks into long chains, as
/// one side of a spider does.
fn fan(anatomy: &Anatomy, branch: usize) -> Vec<usize> {
    let whole = anatomy.reach(branch);
    let near = anatomy.way_down(branch).take_while(|&joint| anatomy.reach(joint) > 0.75 * whole);
    let long_children = |joint: usize| {
        let children = anatomy.children[joint].iter().copied();
        children.filter(|&child| anatomy.reach(child) > 0.5 * whole).collect::<Vec<_>>()
    };
    let fanned = near.map(long_children).find(|long| long.len() > 1);
    longest_first(anatomy, fanned.unwrap_or_else(|| vec![branch]))
}
