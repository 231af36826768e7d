//! The local pose that clips and constraints start from.
//!
//! Most characters leave all but a joint or two at rest. They share one rest pose, and store only
//! the joints up to the last changed one, so that a crowd touches far less memory.

use std::sync::Arc;

use crate::math::Transform;

/// A local pose, stored as a shared rest pose and a prefix of overrides.
#[derive(Clone, Debug)]
pub(crate) struct Authored {
    pub rest: Arc<[Transform]>,
    /// The local transforms of the first joints. Later joints are at rest.
    own: Vec<Transform>,
}

impl Authored {
    pub fn at_rest(rest: Arc<[Transform]>) -> Self {
        Self { rest, own: Vec::new() }
    }

    #[inline]
    pub fn get(&self, joint: usize) -> &Transform {
        self.own.get(joint).unwrap_or_else(|| &self.rest[joint])
    }

    #[inline]
    pub fn own(&self) -> &[Transform] {
        &self.own
    }

    /// Copies the first `pose.len()` joints. `pose` must be at least as long as the overrides.
    #[inline]
    pub fn copy_to(&self, pose: &mut [Transform]) {
        let end = pose.len();
        let (first, others) = pose.split_at_mut(self.own.len());
        first.copy_from_slice(&self.own);
        // Above 2 KB `memcpy` uses string instructions, which are slow to start, so copy in chunks.
        let pieces = others.chunks_mut(32).zip(self.rest[self.own.len()..end].chunks(32));
        pieces.for_each(|(piece, rest)| piece.copy_from_slice(rest));
    }

    /// Mutable access to every joint.
    pub fn all_mut(&mut self) -> &mut [Transform] {
        self.own_up_to(self.rest.len());
        &mut self.own
    }

    /// Replaces the joints from `first` on with `pose`, and resets any later ones to rest.
    #[inline]
    pub fn set_from(&mut self, first: usize, pose: impl IntoIterator<Item = Transform>) {
        self.own.truncate(first);
        for (joint, local) in (first..self.rest.len()).zip(pose) {
            if !local.has_bits_of(&self.rest[joint]) {
                self.own_up_to(joint);
                self.own.push(local);
            }
        }
    }

    /// Reserves overrides for the first `joints` joints, so that writing them does not allocate.
    pub fn reserve(&mut self, joints: usize) {
        self.own.reserve_exact(joints.saturating_sub(self.own.len()));
    }

    fn own_up_to(&mut self, end: usize) {
        if self.own.len() < end {
            self.own.extend_from_slice(&self.rest[self.own.len()..end]);
        }
    }
}
