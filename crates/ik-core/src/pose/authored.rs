//! The local pose that clips and constraints start from.
//!
//! Most characters leave all but a joint or two at rest. They share one rest pose, and store only
//! the joints up to the last changed one, so that a crowd touches far less memory.

use std::sync::Arc;

use crate::math::Transform;

/// Keeps each copy under 2 KB. Above that `memcpy` uses string instructions, which are slow to
/// start.
const JOINTS_PER_COPY: usize = 32;

/// A local pose, stored as a shared rest pose and a prefix of overrides.
#[derive(Clone, Debug)]
pub(crate) struct AuthoredPose {
    pub rest: Arc<[Transform]>,
    /// The local transforms of the first joints. Later joints are at rest.
    overrides: Vec<Transform>,
}

impl AuthoredPose {
    pub fn at_rest(rest: Arc<[Transform]>) -> Self {
        Self { rest, overrides: Vec::new() }
    }

    #[inline]
    pub fn get(&self, joint: usize) -> &Transform {
        self.overrides.get(joint).unwrap_or_else(|| &self.rest[joint])
    }

    #[inline]
    pub fn overrides(&self) -> &[Transform] {
        &self.overrides
    }

    /// Copies the first `pose.len()` joints. `pose` must be at least as long as the overrides.
    #[inline]
    pub fn copy_to(&self, pose: &mut [Transform]) {
        let end = pose.len();
        let (first, others) = pose.split_at_mut(self.overrides.len());
        first.copy_from_slice(&self.overrides);
        let rest = &self.rest[self.overrides.len()..end];
        let chunks = others.chunks_mut(JOINTS_PER_COPY).zip(rest.chunks(JOINTS_PER_COPY));
        chunks.for_each(|(chunk, rest)| chunk.copy_from_slice(rest));
    }

    /// Mutable access to every joint.
    pub fn all_mut(&mut self) -> &mut [Transform] {
        self.extend_overrides(self.rest.len());
        &mut self.overrides
    }

    /// Replaces the joints from `first` on with `pose`, and resets any later ones to rest.
    #[inline]
    pub fn set_from(&mut self, first: usize, pose: impl IntoIterator<Item = Transform>) {
        self.overrides.truncate(first);
        for (joint, local) in (first..self.rest.len()).zip(pose) {
            if !local.bitwise_eq(&self.rest[joint]) {
                self.extend_overrides(joint);
                self.overrides.push(local);
            }
        }
    }

    /// Reserves overrides for the first `joints` joints, so that writing them does not allocate.
    pub fn reserve(&mut self, joints: usize) {
        self.overrides.reserve_exact(joints.saturating_sub(self.overrides.len()));
    }

    fn extend_overrides(&mut self, end: usize) {
        if self.overrides.len() < end {
            self.overrides.extend_from_slice(&self.rest[self.overrides.len()..end]);
        }
    }
}
