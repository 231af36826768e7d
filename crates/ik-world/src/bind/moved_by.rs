//! Finds the character whose solve moves an entity.

use ik_core::integration::CharacterExt;

use super::{Bindings, Role, Slot};
use crate::hierarchy::Id;

/// Cached results, without which a long chain would be walked once from each of its links.
#[derive(Debug, Default)]
pub(super) struct MovedByCache {
    /// Indexed by entity id. An entry is valid if its epoch is the current one.
    entries: Vec<(u64, Option<Slot>)>,
    epoch: u64,
}

impl MovedByCache {
    pub fn invalidate(&mut self, id_limit: usize) {
        self.epoch += 1;
        self.entries.resize(id_limit, (0, None));
    }
}

impl Bindings {
    /// The character whose solve moves an entity: the nearest that drives it or an ancestor.
    #[inline]
    pub fn moved_by(&mut self, id: Id) -> Option<Slot> {
        self.cached_moved_by(id).unwrap_or_else(|| self.find_moved_by(id))
    }

    /// The outer `None` is a cache miss. Packed bones are not cached, since they are only a few
    /// steps from their owner.
    #[inline]
    fn cached_moved_by(&self, id: Id) -> Option<Option<Slot>> {
        let (epoch, moved_by) = self.moved_by.entries[id.index()];
        (epoch == self.moved_by.epoch && id.node().is_none()).then_some(moved_by)
    }

    fn find_moved_by(&mut self, id: Id) -> Option<Slot> {
        let mut next = Some(id);
        let mut steps = 0;
        let moved_by = loop {
            let Some(id) = next else { break None };
            steps += 1;
            if let Some(moved_by) = self.cached_moved_by(id) {
                break moved_by;
            }
            if let Role::Joint { slot, joint } = self.role(id)
                && self.character(slot).drives(joint as usize)
            {
                break Some(slot);
            }
            next = self.hierarchy.parent(id);
        };
        for id in self.hierarchy.self_and_ancestors(id).take(steps).filter(|id| id.node().is_none())
        {
            self.moved_by.entries[id.index()] = (self.moved_by.epoch, moved_by);
        }
        moved_by
    }
}
