//! Finds the limbs of any creature: branches of the skeleton that resemble one or more siblings.
//!
//! Branches are compared by the lengths of their bones, so names, axes and the pose do not matter.

use glam::Vec3;

use super::anatomy::Anatomy;

/// Of the branches at one joint, only this many of the longest are compared with each other.
const MAX_BRANCHES: usize = 64;
/// The fraction by which matching bones of two limbs may differ in length.
const LENGTH_TOLERANCE: f32 = 0.12;
/// Added to that tolerance for the sake of tiny bones, as a fraction of the shorter limb's length.
const LENGTH_SLACK: f32 = 0.01;
/// Two limbs are alike if they match along this fraction of the shorter one...
const MIN_MATCH_OF_SHORTER: f32 = 0.6;
/// ...and along this fraction of the longer one.
const MIN_MATCH_OF_LONGER: f32 = 0.35;
/// A branch may split into limbs at a joint that has this fraction of its length still ahead.
const MIN_LENGTH_AFTER_SPLIT: f32 = 0.75;
/// Each of those limbs must be over this fraction of the branch's length.
const MIN_SPLIT_LIMB_LENGTH: f32 = 0.5;

/// A chain that leaves the trunk and resembles another: a leg, an arm or a wing, but also a
/// pigtail.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Limb {
    /// The joints from the trunk to the farthest tip, each the parent of the next. Never empty.
    pub joints: Vec<usize>,
    /// The position of the limb's end, in model space.
    pub tip: Vec3,
    /// The length from the first joint to the tip, along the bones.
    pub length: f32,
    /// The first joint of the most similar limb. `None` if this limb is left unpaired.
    pub twin: Option<usize>,
}

impl Limb {
    fn new(anatomy: &Anatomy, first: usize, twin: Option<usize>) -> Self {
        let joints: Vec<_> = anatomy.longest_chain(first).collect();
        let last = joints[joints.len() - 1];
        // A very short chain has too few joints to show its direction, so use its mesh.
        let centre = anatomy.skin.centre(last).filter(|_| joints.len() < 3);
        let beyond = centre.map_or(Vec3::ZERO, |centre| (centre - anatomy.position(last)) * 2.0);
        let length = anatomy.chain_length(first) + beyond.length();
        Self { joints, tip: anatomy.position(last) + beyond, length, twin }
    }
}

/// Returns the limbs, longest first.
pub(super) fn find(anatomy: &Anatomy) -> Vec<Limb> {
    let mut limbs = Vec::new();
    let mut forks = vec![&anatomy.roots];
    while let Some(branches) = forks.pop() {
        let branches = longest_first(anatomy, branches.clone());
        let twins = match_similar(anatomy, &branches[..branches.len().min(MAX_BRANCHES)]);
        for (index, &branch) in branches.iter().enumerate() {
            let Some(&Some(twin)) = twins.get(index) else {
                forks.push(&anatomy.children[branch]);
                continue;
            };
            let is_mutual = twins[twin] == Some(index);
            let twin_roots =
                if is_mutual { limb_roots(anatomy, branches[twin]) } else { Vec::new() };
            let roots = limb_roots(anatomy, branch).into_iter().enumerate();
            limbs.extend(
                roots.map(|(index, first)| {
                    Limb::new(anatomy, first, twin_roots.get(index).copied())
                }),
            );
        }
    }
    limbs.retain(|limb| limb.length.is_normal());
    limbs.sort_by(|a, b| b.length.total_cmp(&a.length));
    limbs
}

fn longest_first(anatomy: &Anatomy, mut branches: Vec<usize>) -> Vec<usize> {
    branches.sort_by(|&a, &b| anatomy.chain_length(b).total_cmp(&anatomy.chain_length(a)));
    branches
}

/// For each branch, the index of a similar one. The most similar are paired first.
fn match_similar(anatomy: &Anatomy, branches: &[usize]) -> Vec<Option<usize>> {
    let mut twins = vec![None; branches.len()];
    if branches.len() < 2 {
        return twins;
    }
    let lengths: Vec<_> = branches.iter().map(|&branch| bone_lengths(anatomy, branch)).collect();
    let pairs = (0..branches.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
    let mut alike: Vec<_> =
        pairs.filter_map(|(a, b)| Some((dissimilarity(&lengths[a], &lengths[b])?, a, b))).collect();
    alike.sort_by(|(a, ..), (b, ..)| a.total_cmp(b));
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

/// Each joint's distance from its parent, along the longest chain from `first`.
fn bone_lengths(anatomy: &Anatomy, first: usize) -> Vec<f32> {
    let parent_position =
        |joint| anatomy.parent(joint).map_or(Vec3::ZERO, |parent| anatomy.position(parent));
    anatomy
        .longest_chain(first)
        .map(|joint| anatomy.position(joint).distance(parent_position(joint)))
        .collect()
}

/// 0 for equal chains, and `None` unless they match for most of their length. They may end
/// differently, as when one hand has a bone for a sword.
fn dissimilarity(a: &[f32], b: &[f32]) -> Option<f32> {
    let totals = [a, b].map(|lengths| lengths.iter().sum::<f32>());
    let (shorter, longer) = (totals[0].min(totals[1]), totals[0].max(totals[1]));
    let agree = |(a, b): &(&f32, &f32)| {
        (*a - *b).abs() <= LENGTH_TOLERANCE * a.max(**b) + LENGTH_SLACK * shorter
    };
    let shared: f32 = a.iter().zip(b).take_while(agree).map(|(a, b)| a.min(*b)).sum();
    // A lone node, such as a camera's target, is no twin of a body that starts as far away.
    let is_lone_node = a.len().min(b.len()) == 1 && a.len().max(b.len()) > 2;
    (!is_lone_node
        && shared > MIN_MATCH_OF_SHORTER * shorter
        && shared > MIN_MATCH_OF_LONGER * longer)
        .then(|| 1.0 - shared / longer)
}

/// The first joints of the limbs in a branch. There are several if it soon splits into long chains,
/// as one side of a spider does.
fn limb_roots(anatomy: &Anatomy, branch: usize) -> Vec<usize> {
    let branch_length = anatomy.chain_length(branch);
    let near = anatomy
        .longest_chain(branch)
        .take_while(|&joint| anatomy.chain_length(joint) > MIN_LENGTH_AFTER_SPLIT * branch_length);
    let long_children = |joint: usize| {
        let children = anatomy.children[joint].iter().copied();
        children
            .filter(|&child| anatomy.chain_length(child) > MIN_SPLIT_LIMB_LENGTH * branch_length)
            .collect::<Vec<_>>()
    };
    let split = near.map(long_children).find(|long| long.len() > 1);
    longest_first(anatomy, split.unwrap_or_else(|| vec![branch]))
}
