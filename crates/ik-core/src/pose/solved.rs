//! The result of a character's last solve.

use glam::{Affine3A, Vec3};

use crate::math::{Placement, Transform};

/// The solved joint matrices, in world axes and relative to `origin`.
#[derive(Clone, Debug, Default)]
pub(crate) struct SolvedPose {
    /// The world position of the first root joint before any constraint.
    pub origin: Vec3,
    /// Every joint's matrix, or empty if the character does not keep its pose.
    pub relative: Vec<Affine3A>,
    /// When `relative` is empty: the matrices of individually watched joints, sorted by index.
    pub watched: Vec<(usize, Affine3A)>,
    /// Every joint's local transform, or empty if nobody asked for them.
    pub local: Vec<Transform>,
}

impl SolvedPose {
    /// A joint's placement, or `None` if its matrix is not stored.
    #[inline]
    pub fn placement(&self, joint: usize) -> Option<Placement> {
        let watched = || {
            let index = self.watched.binary_search_by_key(&joint, |&(joint, _)| joint).ok()?;
            let (_, matrix) = &self.watched[index];
            Some(matrix)
        };
        let relative = *self.relative.get(joint).or_else(watched)?;
        Some(Placement { origin: self.origin, relative })
    }

    /// A joint's world transform. Panics if its matrix is not stored.
    #[inline]
    pub fn world(&self, joint: usize) -> Affine3A {
        self.placement(joint).expect("the character keeps this joint").world()
    }
}
