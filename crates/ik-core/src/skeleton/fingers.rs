//! Finds the small bones (fingers, toes, face) that a level of detail may skip.

use glam::Vec3A;

use super::Skeleton;

/// A joint counts as a hand or a face if it has at least this many children, and only short chains.
const MIN_CHILDREN: usize = 3;
/// The limit on the length of those chains, as a fraction of the skeleton's size.
const MAX_CHAIN_FRACTION: f32 = 0.15;

/// What lies below a node.
#[derive(Clone, Copy, Default)]
struct Subtree {
    child_count: usize,
    /// The length of the longest chain of descendants.
    chain_length: f32,
}

/// The descendants of every hand-like joint, sorted by index.
pub(crate) fn find_fingers(skeleton: &Skeleton) -> Vec<usize> {
    let nodes = skeleton.nodes();
    let positions = Vec::from_iter(skeleton.model_pose(&[]).iter().map(|node| node.translation));
    let bound = |pick: fn(Vec3A, Vec3A) -> Vec3A| positions.iter().copied().reduce(pick);
    let size = bound(Vec3A::max).zip(bound(Vec3A::min)).map_or(0.0, |(a, b)| (a - b).max_element());

    let mut subtrees = vec![Subtree::default(); nodes.len()];
    for &node in skeleton.parent_first().iter().rev() {
        if let Some(parent) = nodes[node].parent {
            let length = subtrees[node].chain_length + positions[node].distance(positions[parent]);
            let subtree = &mut subtrees[parent];
            subtree.child_count += 1;
            subtree.chain_length = subtree.chain_length.max(length);
        }
    }
    let mut is_finger = vec![false; nodes.len()];
    for &node in skeleton.parent_first() {
        is_finger[node] = nodes[node].parent.is_some_and(|parent| {
            let Subtree { child_count, chain_length } = subtrees[parent];
            is_finger[parent]
                || (child_count >= MIN_CHILDREN && chain_length < MAX_CHAIN_FRACTION * size)
        });
    }
    (0..nodes.len()).filter(|&node| is_finger[node]).collect()
}
