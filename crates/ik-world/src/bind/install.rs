//! Adds a character to the tables that each frame uses, and removes it again.

use hecs::{Entity, World};
use ik_core::PhysicsHandles;
use ik_core::integration::CharacterExt;

use super::character::OwnPhysics;
use super::state::SavedState;
use super::{Bindings, CharacterBinding, CharacterSummary, ModelIndex, Role, Slot};
use crate::hierarchy::Id;

impl Bindings {
    /// Removes a character, and saves its running state for the one that takes over its
    /// constraints.
    pub(super) fn release(&mut self, slot: Slot, saved_state: &mut SavedState) {
        let Some(bound) = self.slots[slot as usize].take() else { return };
        for id in &bound.joints {
            self.roles[id.index()] = Role::None;
            self.model_indices[id.index()] = None;
        }
        self.summaries[slot as usize] = None;
        bound.targets.iter().for_each(|&target| self.targets.remove(target));
        bound.root_parent.into_iter().for_each(|root_parent| self.root_parents.remove(root_parent));
        bound.above.iter().for_each(|&above| _ = self.nested.remove(&(above, slot)));
        self.link_watchers.remove(slot, &bound.link_watches);
        self.rig_watchers.remove(slot, &bound.rig_watches);
        self.unbound.extend(bound.actors());
        saved_state.save(&bound);
        self.free.push(slot);
    }

    pub(super) fn install(&mut self, mut bound: Box<CharacterBinding>, world: &World) {
        let slot = self.free.pop().unwrap_or_else(|| {
            self.slots.push(None);
            self.summaries.push(None);
            self.slots.len() as Slot - 1
        });
        for (joint, id) in (0..).zip(&bound.joints) {
            self.roles[id.index()] = Role::Joint { slot, joint };
        }
        for (index, model) in (0..).zip(&bound.models) {
            let is_contiguous = model.first_node.is_some();
            self.model_indices[model.entity.id() as usize] =
                Some(ModelIndex { index, is_contiguous });
        }
        self.summaries[slot as usize] = Some(CharacterSummary {
            rig: bound.character.rig_key(),
            joints: bound.joints.len() as u32,
            models: bound.models.len() as u32,
        });
        bound.root_parent =
            self.hierarchy.parent(Id::of(bound.root)).map(|parent| self.root_parents.add(parent));
        self.nested.extend(bound.above.iter().map(|&above| (above, slot)));
        self.link_watchers.add(slot, &bound.link_watches);
        self.rig_watchers.add(slot, &bound.rig_watches);
        let needed = self.joints_needed_outside(slot, &bound);
        self.slots[slot as usize] = Some(bound);
        needed.into_iter().for_each(|id| self.watch(id));
        self.register_targets(slot);
        self.read_own_physics(slot, world);
        self.binds += 1;
    }

    /// The joints whose world transforms are needed after the solve: parents of entities outside
    /// the rig, and the nodes of models that are not consecutive joints.
    fn joints_needed_outside(&self, slot: Slot, bound: &CharacterBinding) -> Vec<Id> {
        let tree = &self.hierarchy;
        let children = bound.joints.iter().flat_map(|&id| tree.declared_children(id));
        let is_outside = |child: &Id| !matches!(self.roles[child.index()], Role::Joint { slot: other, .. } if other == slot);
        let parents = children.filter(is_outside).filter_map(|child| tree.parent(child));
        let scattered = bound.models.iter().filter(|model| model.first_node.is_none());
        let nodes = scattered
            .filter_map(|model| tree.instance(Id::of(model.entity)))
            .flat_map(|instance| instance.nodes());
        parents.chain(nodes.filter_map(|&node| tree.id_of(node))).collect()
    }

    /// If `id` is a joint, makes its character keep that joint's world transform.
    pub fn watch(&mut self, id: Id) {
        if let Role::Joint { slot, joint } = self.role(id) {
            self.character(slot).watch(joint as usize);
        }
    }

    /// Registers a character's outside targets, replacing its previous ones.
    pub(super) fn register_targets(&mut self, slot: Slot) {
        let Some(bound) = &mut self.slots[slot as usize] else { return };
        let outside = bound.character.outside().iter();
        let targets = outside.map(|&id| self.targets.add(id.into())).collect();
        let old_targets = std::mem::replace(&mut bound.targets, targets);
        old_targets.into_iter().for_each(|target| self.targets.remove(target));
    }

    /// Tells each of a character's constraints which colliders to ignore.
    pub(super) fn read_own_physics(&mut self, slot: Slot, world: &World) {
        let Some(bound) = &mut self.slots[slot as usize] else { return };
        let read = |ignored: &mut PhysicsHandles, entities: &[Entity]| {
            ignored.bodies.clear();
            ignored.colliders.clear();
            for handles in
                entities.iter().filter_map(|&entity| world.get::<&PhysicsHandles>(entity).ok())
            {
                ignored.bodies.extend(&handles.bodies);
                ignored.colliders.extend(&handles.colliders);
            }
        };
        for OwnPhysics { constraint, own, above } in &bound.own_physics {
            let caster = bound.character.caster_mut(*constraint);
            read(&mut caster.own, own);
            read(&mut caster.above, above);
        }
    }
}
