//! Detects edits to constraints and players. New values are copied into the character; an edit that
//! changes what they refer to causes a relink or a rebind.

use std::any::Any;

use hecs::{Component, Entity, World};
use ik_core::integration::{CharacterExt, ConstraintExt};
use ik_core::{
    AnimationPlayer, Character, CharacterSettings, ConstraintKind, Lod, Mover, PhysicsHandles,
    Settings, with_constraints,
};

use super::character::ConstraintBinding;
use super::{Bindings, ConstraintIndex, NeedsRebind, Role};
use crate::components::{Host, PackedModel};
use crate::hierarchy::Id;
use crate::registry::{Column, Copies, Presence, compare, constraint_types};

/// The components that binding depends on, as they were in the last frame.
#[derive(Debug, Default)]
pub(super) struct LastSeen {
    /// One for each entry of the registry.
    constraints: Vec<Box<dyn Column>>,
    players: Copies<()>,
    lods: Copies<()>,
    settings: Copies<()>,
    movers: Copies<()>,
    /// The revision of each packed model.
    packed: Copies<u64>,
    physics: Copies<PhysicsHandles>,
    /// Entities whose handles have changed in this frame.
    changed_physics: Vec<Entity>,
}

impl Bindings {
    /// Compares the components with those of the last frame, and queues the relinks and rebinds
    /// that the differences need.
    pub(super) fn sync(&mut self, world: &mut World) {
        let mut last_seen = std::mem::take(&mut self.last_seen);
        let types = constraint_types();
        let new_types = &types[last_seen.constraints.len()..];
        last_seen.constraints.extend(new_types.iter().map(|new_type| (new_type.new_column)()));
        for (constraint_type, column) in types.iter().zip(&mut last_seen.constraints) {
            if !self.presence.may_have_type(constraint_type.component.type_id) && column.is_empty()
            {
                continue;
            }
            let former_owners = column.sync(world, &mut |entity, settings| {
                let outcome = self.update_constraint(entity, constraint_type.kind(), settings);
                if let Err(NeedsRebind) = outcome {
                    self.unbound.push(entity);
                }
            });
            self.mark_outdated(former_owners);
        }

        let former_owners =
            compare(world, &mut last_seen.players, |entity, _: &AnimationPlayer, copy| {
                if copy.is_none() && !self.is_player_bound(entity) {
                    self.unbound.push(entity);
                }
                *copy = Some(());
            });
        self.mark_outdated(former_owners);

        let former_owners =
            compare(world, &mut last_seen.packed, |entity, packed: &PackedModel, revision| {
                if *revision == Some(packed.revision()) {
                    return;
                }
                *revision = Some(packed.revision());
                if let Err(NeedsRebind) = self.update_packed_constraints(entity, packed) {
                    self.unbound.push(entity);
                }
            });
        self.mark_outdated(former_owners);

        let former_owners =
            compare(world, &mut last_seen.physics, |entity, handles: &PhysicsHandles, copy| {
                if copy.as_ref() != Some(handles) {
                    let PhysicsHandles { bodies, colliders, .. } = copy.get_or_insert_default();
                    bodies.clone_from(&handles.bodies);
                    colliders.clone_from(&handles.colliders);
                    last_seen.changed_physics.push(entity);
                }
            });
        self.mark_outdated(former_owners);
        for entity in last_seen.changed_physics.drain(..) {
            self.update_ignored_colliders(entity, world);
        }
        self.sync_presence::<Lod>(world, &mut last_seen.lods);
        self.sync_presence::<CharacterSettings>(world, &mut last_seen.settings);
        self.sync_presence::<Mover>(world, &mut last_seen.movers);
        self.last_seen = last_seen;
    }

    /// Notes who has gained or lost a component that can make an entity a character's root.
    fn sync_presence<C: Component>(&mut self, world: &mut World, copies: &mut Copies<()>) {
        if !self.presence.may_have::<C>() && copies.is_empty() {
            return;
        }
        let former_owners = compare(world, copies, |entity, _: &C, copy| {
            if copy.replace(()).is_none() {
                self.bodies.note_edits([entity]);
            }
        });
        self.bodies.note_edits(former_owners);
    }

    /// Marks the characters of entities that have lost a component, to be bound again.
    fn mark_outdated(&mut self, entities: Vec<Entity>) {
        if entities.is_empty() {
            return;
        }
        self.bodies.note_edits(entities.iter().copied());
        for entity in entities {
            if let Role::Joint { slot, .. } = self.roles[entity.id() as usize] {
                self.outdated.insert(slot);
            }
        }
    }

    /// Updates the colliders ignored by each character that the entity is in, under or above.
    fn update_ignored_colliders(&mut self, entity: Entity, world: &World) {
        let mut next = Some(Id::of(entity));
        while let Some(root) = next.map(|id| self.hierarchy.character(id)) {
            if let Some(slot) = self.slot_at(root) {
                self.read_own_physics(slot, world);
            }
            next = self.hierarchy.parent(root);
        }
        for slot in Vec::from_iter(self.slots_held_by(Id::of(entity))) {
            self.read_own_physics(slot, world);
        }
    }

    /// Copies edited settings into the character, and queues a relink if that is not enough. Fails
    /// if no character has this constraint, or if its character must be rebound.
    fn update_constraint(
        &mut self,
        entity: Entity,
        kind: ConstraintKind,
        settings: &dyn Any,
    ) -> Result<(), NeedsRebind> {
        let Role::Joint { slot, joint } = self.roles[entity.id() as usize] else {
            return Err(NeedsRebind);
        };
        let bound = self.slots[slot as usize].as_mut().ok_or(NeedsRebind)?;
        let index = bound
            .index_of(joint, kind)
            .filter(|&index| bound.constraints[index].entity == entity)
            .ok_or(NeedsRebind)?;
        let update = copy_settings(&mut bound.constraints[index], &mut bound.character, settings)?;
        if update == Update::NeedsRelink {
            self.edited.push(ConstraintIndex { slot, index });
        }
        Ok(())
    }

    /// Updates each of a packed model's constraints as `update_constraint` does, after filling an
    /// empty `rest` with the bone's rotation. Also fails if a constraint was added or removed.
    fn update_packed_constraints(
        &mut self,
        entity: Entity,
        packed: &PackedModel,
    ) -> Result<(), NeedsRebind> {
        let Role::Joint { slot, joint } = self.roles[entity.id() as usize] else {
            return Err(NeedsRebind);
        };
        let bound = self.slots[slot as usize].as_mut().ok_or(NeedsRebind)?;
        if !bound.model(joint).is_some_and(|model| model.is_packed && model.entity == entity) {
            return Err(NeedsRebind);
        }
        // The bindings and the model's constraints are both sorted by node and kind.
        let mut bindings = bound
            .constraints
            .iter_mut()
            .enumerate()
            .filter(|(_, binding)| binding.entity == entity && binding.on.node().is_some());
        for (node, constraint) in packed.constraints() {
            let (index, binding) = bindings.next().ok_or(NeedsRebind)?;
            if binding.on.node() != Some(node) || binding.kind != constraint.kind() {
                return Err(NeedsRebind);
            }
            let mut constraint = constraint.clone();
            constraint.fill_rest(packed.local(node).ok_or(NeedsRebind)?.rotation);
            let update = copy_settings(binding, &mut bound.character, constraint.as_any())?;
            if update == Update::NeedsRelink {
                self.edited.push(ConstraintIndex { slot, index });
            }
        }
        if bindings.next().is_some() { Err(NeedsRebind) } else { Ok(()) }
    }

    /// Whether a character already has this entity's player.
    fn is_player_bound(&self, entity: Entity) -> bool {
        let Role::Joint { slot, joint } = self.roles[entity.id() as usize] else { return false };
        self.bound(slot)
            .model(joint)
            .is_some_and(|model| model.has_player && model.entity == entity)
    }
}

/// The result of copying edited settings into a bound constraint.
#[derive(PartialEq)]
enum Update {
    Copied,
    /// More than plain values changed, so nothing was copied.
    NeedsRelink,
}

/// Fails if the constraint could not be set up, and the edit may have fixed that.
#[inline]
fn copy_settings(
    binding: &mut ConstraintBinding,
    character: &mut Character,
    settings: &dyn Any,
) -> Result<Update, NeedsRebind> {
    match &mut binding.id {
        Ok(id) => {
            let is_copied = character.try_update(*id, settings);
            Ok(if is_copied { Update::Copied } else { Update::NeedsRelink })
        }
        Err(broken) => {
            let is_copied = broken.try_update(settings);
            if is_copied { Ok(Update::Copied) } else { Err(NeedsRebind) }
        }
    }
}

/// Fills each constraint's empty `rest` field with its bone's current rotation.
pub(crate) fn capture_rests<H: Host>(world: &mut World, presence: &Presence) {
    macro_rules! capture_each {
        ($($kind:ident: $solver:ident,)+) => { $(capture_rest::<H, ik_core::$kind>(world, presence);)+ };
    }
    with_constraints!(capture_each);
}

fn capture_rest<H: Host, C: Settings>(world: &mut World, presence: &Presence) {
    if let Some(rest) = const { C::REST }
        && presence.may_have::<C>()
    {
        for (settings, local) in world.query_mut::<(&mut C, &H::Local)>() {
            rest(settings).get_or_insert_with(|| H::local(local).rotation);
        }
    }
}
