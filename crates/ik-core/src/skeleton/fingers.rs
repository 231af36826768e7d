//! Finds the small bones (fingers, toes, face) that a level of detail may skip.

use glam::Vec3A;

use super::Skeleton;

/// A joint counts as a hand or a face if it has at least this many children, and only short chains.
const FAN: usize = 3;
/// The limit on the length of those chains, as a fraction of the skeleton's size.
const SMALL: f32 = 0.15;

/// The descendants of every hand-like joint, sorted by index.
pub(crate) fn find_fingers(skeleton: &Skeleton) -> Vec<usize> {
    let nodes = skeleton.nodes();
    let places = Vec::from_iter(skeleton.model_pose(&[]).iter().map(|node| node.translation));
    let bound = |pick: fn(Vec3A, Vec3A) -> Vec3A| places.iter().copied().reduce(pick);
    let size = bound(Vec3A::max).zip(bound(Vec3A::min)).map_or(0.0, |(a, b)| (a - b).max_element());

    // For each node: its number of children, and the length of its longest chain of descendants.
    let mut below = vec![(0, 0.0f32); nodes.len()];
    for &node in skeleton.parent_first().iter().rev() {
        if let Some(parent) = nodes[node].parent {
            let way = below[node].1 + places[node].distance(places[parent]);
            below[parent] = (below[parent].0 + 1, below[parent].1.max(way));
        }
    }
    let mut is_finger = vec![false; nodes.len()];
    for &node in skeleton.parent_first() {
        is_finger[node] = nodes[node].parent.is_some_and(|parent| {
            is_finger[parent] || below[parent].0 >= FAN && below[parent].1 < SMALL * size
        });
    }
    (0..nodes.len()).filter(|&node| is_finger[node]).collect()
}
