//! Snapshot keys for the parts of a character, which stay the same across a respawn or a restart.

use std::collections::HashMap;

use ik_core::{ConstraintKind, Skeleton};
use xxhash_rust::xxh3::xxh3_64_with_seed as hash;

/// For each joint, a hash of the names on the path from the root. The root's own name is left out,
/// and siblings with the same name are told apart by their order.
pub(super) struct SnapshotKeys(Vec<u64>);

impl SnapshotKeys {
    pub fn new(skeleton: &Skeleton) -> Self {
        let mut keys = vec![0; skeleton.nodes().len()];
        let mut path_counts = HashMap::with_capacity(keys.len());
        for &joint in skeleton.parent_first() {
            let node = &skeleton.nodes()[joint];
            let path = node.parent.map_or(0, |parent| hash(node.name.as_bytes(), keys[parent]));
            let earlier_namesakes =
                path_counts.entry(path).and_modify(|count| *count += 1).or_insert(0u64);
            keys[joint] = hash(&earlier_namesakes.to_le_bytes(), path);
        }
        Self(keys)
    }

    pub fn of_player(&self, joint: u32) -> u64 {
        self.0[joint as usize]
    }

    pub fn of_constraint(
        &self,
        joint: u32,
        kind: ConstraintKind,
        moved_bones: impl Iterator<Item = usize>,
    ) -> u64 {
        let moved = moved_bones.map(|joint| self.0[joint]).fold(0, u64::wrapping_add);
        hash(&moved.to_le_bytes(), hash(kind.name().as_bytes(), self.0[joint as usize]))
    }
}
