//! The local pose that clips and constraints start from.
//!
//! Most characters leave all but a joint or two at rest. Those share one rest pose, and keep only
//! the joints up to the last that they have changed, so a crowd has far less memory to go through.

use std::sync::Arc;

use crate::math::Transform;

#[derive(Clone, Debug)]
pub(crate) struct Authored {
    pub rest: Arc<[Transform]>,
    /// Of the first joints. The others are at rest.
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

    /// Fills `pose`, which reaches at least as far as the joints that are its own.
    #[inline]
    pub fn copy_to(&self, pose: &mut [Transform]) {
        let end = pose.len();
        let (first, others) = pose.split_at_mut(self.own.len());
        first.copy_from_slice(&self.own);
        // Past 2 KB, `memcpy` takes to string instructions, which are slow to start.
        let pieces = others.chunks_mut(32).zip(self.rest[self.own.len()..end].chunks(32));
        pieces.for_each(|(piece, rest)| piece.copy_from_slice(rest));
    }

    /// Every joint, to write.
    pub fn all_mut(&mut self) -> &mut [Transform] {
        self.own_up_to(self.rest.len());
        &mut self.own
    }

    /// Replaces the joints from `first` on by `pose`, and puts any after those at rest.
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

    /// Allocates room for that many of the first joints, so that writing them does not.
    pub fn reserve(&mut self, joints: usize) {
        self.own.reserve_exact(joints.saturating_sub(self.own.len()));
    }

    fn own_up_to(&mut self, end: usize) {
        if self.own.len() < end {
            self.own.extend_from_slice(&self.rest[self.own.len()..end]);
        }
    }
}
