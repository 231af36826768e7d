//! Which entities and packed bones of a character have a type of component.

use std::any::TypeId;
use std::collections::BTreeMap;

use hecs::{Component, Entity, World};

use crate::PackedModel;
use crate::hierarchy::{Hierarchy, Id};

/// Kept by the runtime only so that its memory is reused from frame to frame.
#[derive(Debug, Default)]
pub(crate) struct Holders {
    /// Sorted pairs of (scope, holder). Each list is made when a call of this frame first needs it.
    by_type: BTreeMap<TypeId, Vec<(Id, Id)>>,
    found: Vec<Place>,
}

/// An entity, or one of its packed bones.
#[derive(Clone, Copy, Debug)]
pub(super) struct Place {
    pub entity: Entity,
    pub id: Id,
}

impl Place {
    pub fn of(tree: &Hierarchy, id: Id) -> Self {
        Self { entity: tree.entity(id), id }
    }

    /// Hands `look` the `C` that is there.
    pub fn read<C: Component, T>(self, world: &World, look: impl FnOnce(&C) -> T) -> Option<T> {
        let Some(node) = self.id.node() else {
            return Some(look(&*world.get::<&C>(self.entity).ok()?));
        };
        let packed = world.get::<&PackedModel>(self.entity).ok()?;
        let mut on_node = packed.constraints().filter(|&(on, _)| on == node);
        on_node.find_map(|(_, constraint)| constraint.downcast_ref()).map(look)
    }

    pub fn has<C: Component>(self, world: &World) -> bool {
        self.read(world, |_: &C| ()).is_some()
    }

    pub fn get_mut<C: Component>(self, world: &mut World) -> Option<&mut C> {
        match self.id.node() {
            Some(node) => world.query_one_mut::<&mut PackedModel>(self.entity).ok()?.find_mut(node),
            None => world.query_one_mut::<&mut C>(self.entity).ok(),
        }
    }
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
    ) -> &[Place] {
        let all = self.by_type.entry(TypeId::of::<C>()).or_default();
        if all.is_empty() {
            let ids = world.query_mut::<Entity>().with::<&C>().into_iter().map(Id::of);
            all.extend(ids.map(|id| (tree.scope(id), id)));
            for (entity, packed) in world.query_mut::<(Entity, &PackedModel)>() {
                let holding =
                    packed.constraints().filter(|(_, it)| it.downcast_ref::<C>().is_some());
                let holder = Id::of(entity);
                all.extend(holding.map(|(node, _)| (tree.scope(holder), holder.bone(node))));
            }
            all.sort_unstable();
        }
        let scope = tree.scope(top);
        let onward = &all[all.partition_point(|&(other, _)| other < scope)..];
        let listed = || onward.iter().map_while(|&(other, id)| (other == scope).then_some(id));
        let found = tree.among(top, listed, |id| Place::of(tree, id).has::<C>(world));
        self.found.clear();
        self.found.extend(found.map(|id| Place::of(tree, id)));
        self.found.sort_unstable_by_key(|place| (tree.depth(place.id), place.id));
        &self.found
    }
}
