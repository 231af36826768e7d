//! Enters a character in the tables that frames go by, and takes it out again.

use hecs::World;
use ik_core::PhysicsHandles;
use ik_core::integration::CharacterExt;

use super::state::Carried;
use super::{Bindings, Bound, Brief, HolderRank, Role, Slot};
use crate::hierarchy::Id;

impl Bindings {
    /// Drops a character, and keeps its running state for whichever takes over its constraints.
    pub(super) fn release(&mut self, slot: Slot, carried: &mut Carried) {
        let Some(bound) = self.slots[slot as usize].take() else { return };
        for id in &bound.joints {
            (self.roles[id.index()], self.holder_ranks[id.index()]) = (Role::None, None);
        }
        self.briefs[slot as usize] = None;
        bound.targets.iter().for_each(|&target| self.targets.remove(target));
        bound.mount.into_iter().for_each(|mount| self.mounts.remove(mount));
        self.link_watchers.remove(slot, &bound.link_watches);
        self.rig_watchers.remove(slot, &bound.rig_watches);
        self.unbound.extend(bound.actors());
        carried.take(&bound);
        self.free.push(slot);
    }

    pub(super) fn install(&mut self, mut bound: Box<Bound>, world: &World) {
        let slot = self.free.pop().unwrap_or_else(|| {
            self.slots.push(None);
            self.briefs.push(None);
            self.slots.len() as Slot - 1
        });
        for (joint, id) in (0..).zip(&bound.joints) {
            self.roles[id.index()] = Role::Joint { slot, joint };
        }
        for (rank, holder) in (0..).zip(&bound.holders) {
            let is_whole = holder.first_node.is_some();
            self.holder_ranks[holder.entity.id() as usize] = Some(HolderRank { rank, is_whole });
        }
        self.briefs[slot as usize] = Some(Brief {
            rig: bound.character.rig_key(),
            joints: bound.joints.len() as u32,
            holders: bound.holders.len() as u32,
        });
        bound.mount = self.hierarchy.parent(Id::of(bound.root)).map(|it| self.mounts.add(it));
        self.link_watchers.add(slot, &bound.link_watches);
        self.rig_watchers.add(slot, &bound.rig_watches);
        let asked_for = self.joints_asked_for(slot, &bound);
        self.slots[slot as usize] = Some(bound);
        asked_for.into_iter().for_each(|id| self.watch(id));
        self.list_targets(slot);
        self.read_own_physics(slot, world);
        self.binds += 1;
    }

    /// Those that an entity outside the rig hangs on, and those of a skin that has no slice of its own.
    fn joints_asked_for(&self, slot: Slot, bound: &Bound) -> Vec<Id> {
        let tree = &self.hierarchy;
        let children = bound.joints.iter().flat_map(|&id| tree.claimed_children(id));
        let is_outside = |child: &Id| !matches!(self.roles[child.index()], Role::Joint { slot: its, .. } if its == slot);
        let parents = children.filter(is_outside).filter_map(|child| tree.parent(child));
        let scattered = bound.holders.iter().filter(|holder| holder.first_node.is_none());
        let nodes =
            scattered.filter_map(|it| tree.instance(Id::of(it.entity))).flat_map(|it| it.nodes());
        parents.chain(nodes.filter_map(|&node| tree.id_of(node))).collect()
    }

    /// Has the character that `id` is a joint of, if any, keep its place.
    pub fn watch(&mut self, id: Id) {
        if let Role::Joint { slot, joint } = self.role(id) {
            self.character(slot).watch(joint as usize);
        }
    }

    /// For a character whose outside inputs are new.
    pub(super) fn list_targets(&mut self, slot: Slot) {
        let Some(bound) = &mut self.slots[slot as usize] else { return };
        let outside = bound.character.outside().iter();
        let targets = outside.map(|&id| self.targets.add(id.into())).collect();
        let before = std::mem::replace(&mut bound.targets, targets);
        before.into_iter().for_each(|target| self.targets.remove(target));
    }

    /// Tells each of a character's constraints which colliders to pass through.
    pub(super) fn read_own_physics(&mut self, slot: Slot, world: &World) {
        let Some(bound) = &mut self.slots[slot as usize] else { return };
        for (constraint, entities) in &bound.own_physics {
            let own = &mut bound.character.caster_mut(*constraint).own;
            own.bodies.clear();
            own.colliders.clear();
            for handles in entities.iter().filter_map(|&it| world.get::<&PhysicsHandles>(it).ok()) {
                own.bodies.extend(&handles.bodies);
                own.colliders.extend(&handles.colliders);
            }
        }
    }
}
