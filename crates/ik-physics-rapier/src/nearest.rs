//! Picks the nearest of many hits, whatever order they are found in.

use std::cell::Cell;

use ik_core::Hit;
use rapier3d::parry::partitioning::Bvh;

use crate::sweep::Sweep;

/// The nearest hit so far, and the collider, part or triangle that gave it.
#[derive(Clone, Copy)]
pub(crate) struct Nearest {
    pub hit: Option<Hit>,
    pub index: u32,
}

impl Nearest {
    pub const NONE: Self = Self { hit: None, index: 0 };

    /// Keeps `hit` if it is nearer. A tie goes to the lower index, because the order of a BVH's
    /// leaves depends on its history.
    #[inline]
    pub fn keep_nearer(&mut self, index: u32, hit: Option<Hit>) {
        let Some(new) = hit else { return };
        if self.hit.is_none_or(|old| (new.distance, index) < (old.distance, self.index)) {
            *self = Self { hit, index };
        }
    }
}

/// Tries the leaves of `tree` that lie along `sweep`, skipping branches beyond the nearest hit.
pub(crate) fn nearest_leaf(
    tree: &Bvh,
    sweep: &Sweep,
    mut cast_on_leaf: impl FnMut(u32) -> Option<Hit>,
) -> Nearest {
    let mut nearest = Nearest::NONE;
    let remaining = Cell::new(sweep.volume());
    for leaf in tree.leaves(|node| remaining.get().intersects(&node.aabb())) {
        nearest.keep_nearer(leaf, cast_on_leaf(leaf));
        if let Some(hit) = nearest.hit {
            remaining.set(sweep.section(0.0, hit.distance).volume());
        }
    }
    nearest
}
