//! The local pose that clips and constraints start from.
//!
//! Most characters leave all but a joint or two at rest. Those share one rest pose, and keep only
//! the joints up to the last that they have changed, so a crowd has far less memory to go through.

use std::sync::Arc;

use super::Character;
use crate::Transform;

#[derive(Clone, Debug)]
pub(crate) struct Authored {
    pub rest: Arc<[Transform]>,
    /// Of the first joints. The others are at rest.
    own: Vec<Transform>,
}

impl Authored {
    pub(super) fn at_rest(rest: Arc<[Transform]>) -> Self {
        Self { rest, own: Vec::new() }
    }

    #[inline]
    pub fn get(&self, joint: usize) -> &Transform {
        self.own.get(joint).unwrap_or_else(|| &self.rest[joint])
    }

    #[inline]
    pub(super) fn own(&self) -> &[Transform] {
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

    fn own_up_to(&mut self, end: usize) {
        if self.own.len() < end {
            self.own.extend_from_slice(&self.rest[self.own.len()..end]);
        }
    }
}

/// The authored pose. It begins as the rest pose, and the solver never writes it.
impl Character {
    /// A joint's local transform before any clip or constraint.
    #[inline]
    pub fn authored(&self, joint: usize) -> &Transform {
        self.authored.get(joint)
    }

    /// All of it, for a host with its own animation system to write in each frame.
    pub fn authored_mut(&mut self) -> &mut [Transform] {
        self.authored.own_up_to(self.authored.rest.len());
        &mut self.authored.own
    }

    /// Replaces the joints from `first` on by `pose`, and puts any after those at rest.
    ///
    /// Joints that are given as they are at rest cost no memory, unless a later one differs.
    #[inline]
    pub fn set_authored_from(&mut self, first: usize, pose: impl IntoIterator<Item = Transform>) {
        let authored = &mut self.authored;
        authored.own.truncate(first);
        for (joint, local) in (first..authored.rest.len()).zip(pose) {
            if !local.has_bits_of(&authored.rest[joint]) {
                authored.own_up_to(joint);
                authored.own.push(local);
            }
        }
    }

    /// Takes the memory for that many of the first joints now, so that writing them allocates nothing.
    pub fn reserve_authored(&mut self, joints: usize) {
        self.authored.own.reserve_exact(joints.saturating_sub(self.authored.own.len()));
    }
}
