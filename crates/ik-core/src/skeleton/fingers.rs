//! Finds the small bones (fingers, toes, face) that a level of detail may skip.

use glam::Vec3A;

use super::Skeleton;

/// A joint counts as a hand or a face if it has at least this many children, and only short chains.
const MIN_CHILDREN: usize = 3;
/// The limit on the length of those chains, as a fraction of the skeleton's size.
const MAX_CHAIN_FRACTION: f32 = 0.15;

/// The descendants of every hand-like joint, sorted by index.
pub(crate) fn find_fingers(skeleton: &Skeleton) -> Vec<usize> {
    let nodes = skeleton.nodes();
    let positions = Vec::from_iter(skeleton.model_pose(&[]).iter().map(|node| node.translation));
    let bound = |pick: fn(Vec3A, Vec3A) -> Vec3A| positions.iter().copied().reduce(pick);
    let size = bound(Vec3A::max).zip(bound(Vec3A::min)).map_or(0.0, |(a, b)| (a - b).max_element());

    // For each node: its number of children, and the length of its longest chain of descendants.
    let mut below = vec![(0, 0.0f32); nodes.len()];
    for &node in skeleton.parent_first().iter().rev() {
        if let Some(parent) = nodes[node].parent {
            let length = below[node].1 + positions[node].distance(positions[parent]);
            below[parent] = (below[parent].0 + 1, below[parent].1.max(length));
        }
    }
    let mut is_finger = vec![false; nodes.len()];
    for &node in skeleton.parent_first() {
        is_finger[node] = nodes[node].parent.is_some_and(|parent| {
            is_finger[parent]
                || below[parent].0 >= MIN_CHILDREN && below[parent].1 < MAX_CHAIN_FRACTION * size
        });
    }
    (0..nodes.len()).filter(|&node| is_finger[node]).collect()
}
