//! Watches: the changes that can invalidate a character's binding, besides changes to its own
//! joints.

use std::collections::BTreeSet;

use super::Slot;
use crate::hierarchy::{Hierarchy, Id};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Watch {
    /// Entities whose names have this key: in the character or under the entity `top`, or in the
    /// whole world.
    Name {
        key: u64,
        top: Option<Id>,
    },
    Entity(Id),
    ChildrenOf(Id),
    /// Entities with colliders, at or under this one.
    PhysicsUnder(Id),
}

pub(super) fn distinct(mut watches: Vec<Watch>) -> Box<[Watch]> {
    watches.sort_unstable();
    watches.dedup();
    watches.into()
}

#[derive(Debug, Default)]
pub(super) struct Watchers(BTreeSet<(Watch, Slot)>);

impl Watchers {
    pub fn add(&mut self, slot: Slot, watches: &[Watch]) {
        self.0.extend(watches.iter().map(|&watch| (watch, slot)));
    }

    pub fn remove(&mut self, slot: Slot, watches: &[Watch]) {
        for &watch in watches {
            self.0.remove(&(watch, slot));
        }
    }

    /// Replaces a character's watches. Both lists must come from [`distinct`].
    pub fn replace(&mut self, slot: Slot, old_watches: &[Watch], new_watches: &[Watch]) {
        for dropped in old_watches.iter().filter(|watch| new_watches.binary_search(watch).is_err())
        {
            self.0.remove(&(*dropped, slot));
        }
        self.0.extend(
            new_watches
                .iter()
                .filter(|watch| old_watches.binary_search(watch).is_err())
                .map(|&watch| (watch, slot)),
        );
    }

    /// Adds to `outdated` the characters that are affected when `id` enters or leaves the hierarchy.
    pub fn notify(&self, hierarchy: &Hierarchy, id: Id, outdated: &mut BTreeSet<Slot>) {
        if self.0.is_empty() {
            return;
        }
        let mut mark = |watch| {
            outdated.extend(self.0.range((watch, 0)..=(watch, Slot::MAX)).map(|&(_, slot)| slot))
        };
        mark(Watch::Entity(id));
        if let Some(parent) = hierarchy.parent(id) {
            mark(Watch::ChildrenOf(parent));
        }
        let is_divided = hierarchy.is_divided(id);
        for key in hierarchy.name_keys(id) {
            mark(Watch::Name { key, top: Some(hierarchy.character(id)) });
            mark(Watch::Name { key, top: None });
            if is_divided {
                for above in hierarchy.self_and_ancestors_in_scope(id) {
                    mark(Watch::Name { key, top: Some(above) });
                }
            }
        }
        if hierarchy.has_physics(id) {
            hierarchy.self_and_ancestors(id).for_each(|above| mark(Watch::PhysicsUnder(above)));
        }
    }
}
