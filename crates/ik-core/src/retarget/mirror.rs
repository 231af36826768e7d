//! Pairs the nodes of a skeleton's left side with those of its right.

use super::RestRig;
use crate::math::Vec3;

/// Only this many children of a node are compared with each other.
const MAX_SIBLINGS: usize = 64;

/// For each node, the one on the other side. One in the middle, or with no match, is its own.
///
/// Roles decide where there are any. Otherwise a node's twin is the child of its parent's twin whose
/// branch has as many nodes, and lies nearest to its own branch's mirror image. No name is needed.
pub(super) fn twins(rig: &RestRig) -> Vec<usize> {
    let branches = branches(rig);
    let mut children = vec![Vec::new(); rig.len() + 1];
    for &node in rig.skeleton.parent_first() {
        children[rig.parent(node).unwrap_or(rig.len())].push(node);
    }
    let mut by_role = vec![None; rig.len()];
    for (role, node) in rig.body.roles() {
        by_role[node] = rig.body.bone(role.mirrored());
    }
    // A joint with no role that leads to one, such as half of a pelvis, is paired the same way.
    for &node in rig.skeleton.parent_first().iter().rev() {
        if let Some((parent, twin)) = rig.parent(node).zip(by_role[node]) {
            by_role[parent] = by_role[parent].or(rig.parent(twin));
        }
    }

    let mut twins = Vec::from_iter(0..rig.len());
    for &node in rig.skeleton.parent_first() {
        let siblings = &children[rig.parent(node).map_or(rig.len(), |parent| twins[parent])];
        let (count, centre) = branches[node];
        let gap = |other: usize| (branches[other].1 - centre.mirrored()).length();
        let is_alike = |&other: &usize| {
            branches[other].0 == count && rig.body.is_bone[other] == rig.body.is_bone[node]
        };
        let nearest = siblings
            .iter()
            .copied()
            .take(MAX_SIBLINGS)
            .filter(is_alike)
            .min_by(|&a, &b| gap(a).total_cmp(&gap(b)).then((a != node).cmp(&(b != node))));
        twins[node] = by_role[node].or(nearest).unwrap_or(node);
    }
    twins
}

/// For each node, the number of the body's nodes in its branch, and their centre in standard space.
fn branches(rig: &RestRig) -> Vec<(usize, Vec3)> {
    let upright = crate::math::Quat::from(rig.body.facing.correction());
    let own = |node: usize| (1, upright * rig.rest[node].position - rig.origin);
    let mut sums = Vec::from_iter((0..rig.len()).map(own));
    for &node in rig.skeleton.parent_first().iter().rev() {
        if let Some(parent) = rig.parent(node).filter(|_| rig.body.is_bone[node]) {
            sums[parent] = (sums[parent].0 + sums[node].0, sums[parent].1 + sums[node].1);
        }
    }
    sums.into_iter().map(|(count, sum)| (count, sum * (1.0 / count as f32))).collect()
}
