//! Which character's solve moves each entity.

use ik_core::integration::CharacterExt;

use super::{Bindings, Role, Slot};
use crate::hierarchy::Id;

/// The answers so far, without which a long chain would be climbed once from each of its links.
#[derive(Debug, Default)]
pub(super) struct Movers {
    /// By entity id, with the epoch in which it was worked out.
    known: Vec<(u64, Option<Slot>)>,
    epoch: u64,
}

impl Movers {
    pub fn forget(&mut self, id_limit: usize) {
        self.epoch += 1;
        self.known.resize(id_limit, (0, None));
    }
}

impl Bindings {
    /// The character whose solve moves an entity: the nearest that drives it or an ancestor.
    #[inline]
    pub fn mover_of(&mut self, id: Id) -> Option<Slot> {
        self.known_mover(id).unwrap_or_else(|| self.find_mover(id))
    }

    /// Packed bones are not noted: they are few steps from their holder.
    #[inline]
    fn known_mover(&self, id: Id) -> Option<Option<Slot>> {
        let (epoch, mover) = self.movers.known[id.index()];
        (epoch == self.movers.epoch && id.node().is_none()).then_some(mover)
    }

    fn find_mover(&mut self, id: Id) -> Option<Slot> {
        let (mut next, mut climbed) = (Some(id), 0);
        let mover = loop {
            let Some(id) = next else { break None };
            climbed += 1;
            if let Some(known) = self.known_mover(id) {
                break known;
            }
            if let Role::Joint { slot, joint } = self.role(id)
                && self.character(slot).drives(joint as usize)
            {
                break Some(slot);
            }
            next = self.hierarchy.parent(id);
        };
        for id in self.hierarchy.lineage(id).take(climbed).filter(|id| id.node().is_none()) {
            self.movers.known[id.index()] = (self.movers.epoch, mover);
        }
        mover
    }
}
