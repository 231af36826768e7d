//! Which entities of a character have a type of component.

use std::any::TypeId;
use std::collections::BTreeMap;

use hecs::{Component, Entity, World};

use crate::hierarchy::{Hierarchy, Id};

/// Kept by the runtime only so that its memory is reused from frame to frame.
#[derive(Debug, Default)]
pub(crate) struct Holders {
    /// Sorted pairs of (scope, entity). Each list is made when a call of this frame first needs it.
    by_type: BTreeMap<TypeId, Vec<(Id, Id)>>,
    found: Vec<Entity>,
}

impl Holders {
    pub(super) fn forget(&mut self) {
        self.by_type.values_mut().for_each(Vec::clear);
    }

    /// Those with a `C` at or under `top` in its character, the nearest first.
    pub(super) fn under<C: Component>(
        &mut self,
        world: &mut World,
        tree: &Hierarchy,
        top: Id,
    ) -> &[Entity] {
        let all = self.by_type.entry(TypeId::of::<C>()).or_default();
        if all.is_empty() {
            let ids = world.query_mut::<Entity>().with::<&C>().into_iter().map(Entity::id);
            all.extend(ids.map(|id| (tree.scope(id), id)));
            all.sort_unstable();
        }
        let scope = tree.scope(top);
        let onward = &all[all.partition_point(|&(other, _)| other < scope)..];
        let listed = || onward.iter().map_while(|&(other, id)| (other == scope).then_some(id));
        let found = tree.among(top, listed, |id| world.satisfies::<&C>(tree.record(id).entity));
        self.found.clear();
        self.found.extend(found.map(|id| tree.record(id).entity));
        self.found.sort_unstable_by_key(|entity| (tree.depth(entity.id()), entity.id()));
        &self.found
    }
}
