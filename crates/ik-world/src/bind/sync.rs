//! Detects edits to constraints and players. New values are copied into the character; an edit that
//! changes what they refer to causes a relink or a rebind.

use std::any::Any;

use hecs::{Entity, World};
use ik_core::integration::{CharacterExt, ConstraintExt};
use ik_core::{AnimationPlayer, ConstraintKind, PhysicsHandles, Settings, with_constraints};

use super::{Bindings, Role};
use crate::components::{Host, PackedModel};
use crate::hierarchy::Id;
use crate::registry::{Column, Copies, compare, constraint_types};

/// The components that binding depends on, as they were in the last frame.
#[derive(Debug, Default)]
pub(super) struct LastSeen {
    /// One for each entry of the registry.
    constraints: Vec<Box<dyn Column>>,
    players: Copies<()>,
    /// The revision of each packed model.
    packed: Copies<u64>,
    physics: Copies<PhysicsHandles>,
    /// Entities whose handles have changed in this frame.
    new_physics: Vec<Entity>,
}

impl Bindings {
    pub(super) fn sync(&mut self, world: &mut World) {
        let mut copies = std::mem::take(&mut self.copies);
        let types = constraint_types();
        let added = &types[copies.constraints.len()..];
        copies.constraints.extend(added.iter().map(|added| (added.new_column)()));
        for (constraint_type, column) in types.iter().zip(&mut copies.constraints) {
            let lost = column.sync(world, &mut |entity, settings| {
                if self.update_constraint(entity, constraint_type.kind(), settings).is_none() {
                    self.unbound.push(entity);
                }
            });
            self.mark_outdated(lost);
        }
        let lost = compare(world, &mut copies.players, |entity, _: &AnimationPlayer, copy| {
            if copy.is_none() && self.find_player(entity).is_none() {
                self.unbound.push(entity);
            }
            *copy = Some(());
        });
        self.mark_outdated(lost);
        let lost = compare(world, &mut copies.packed, |entity, packed: &PackedModel, copy| {
            if copy.replace(packed.revision()) != Some(packed.revision())
                && self.update_packed_constraints(entity, packed).is_none()
            {
                self.unbound.push(entity);
            }
        });
        self.mark_outdated(lost);
        let lost = compare(world, &mut copies.physics, |entity, handles: &PhysicsHandles, copy| {
            if copy.as_ref() != Some(handles) {
                let PhysicsHandles { bodies, colliders, .. } = copy.get_or_insert_default();
                bodies.clone_from(&handles.bodies);
                colliders.clone_from(&handles.colliders);
                copies.new_physics.push(entity);
            }
        });
        self.mark_outdated(lost);
        copies.new_physics.drain(..).for_each(|entity| self.note_new_physics(entity, world));
        self.copies = copies;
    }

    /// Marks the characters of entities that have lost a component, to be bound again.
    fn mark_outdated(&mut self, entities: Vec<Entity>) {
        for entity in entities {
            if let Role::Joint { slot, .. } = self.roles[entity.id() as usize] {
                self.outdated.insert(slot);
            }
        }
    }

    /// Updates the colliders ignored by each character that the entity is in or under.
    fn note_new_physics(&mut self, entity: Entity, world: &World) {
        let mut next = Some(Id::of(entity));
        while let Some(scope) = next.map(|id| self.hierarchy.scope(id)) {
            if let Role::Joint { slot, .. } = self.roles[scope.index()] {
                self.read_own_physics(slot, world);
            }
            next = self.hierarchy.parent(scope);
        }
    }

    /// Copies edited settings into the character. Returns `None` if no character has this
    /// constraint, or if its character must be rebound.
    fn update_constraint(
        &mut self,
        entity: Entity,
        kind: ConstraintKind,
        settings: &dyn Any,
    ) -> Option<()> {
        let Role::Joint { slot, joint } = self.roles[entity.id() as usize] else { return None };
        let bound = self.slots[slot as usize].as_mut()?;
        let index = bound
            .index_of(joint, kind)
            .filter(|&index| bound.constraints[index].entity == entity)?;
        match &mut bound.constraints[index].id {
            Ok(id) if bound.character.try_update(*id, settings) => {}
            Ok(_) => self.edited.push((slot, index)),
            Err(broken) => broken.try_update(settings).then_some(())?,
        }
        Some(())
    }

    /// As `update_constraint`, for all of a packed model's constraints.
    fn update_packed_constraints(&mut self, entity: Entity, packed: &PackedModel) -> Option<()> {
        let Role::Joint { slot, joint } = self.roles[entity.id() as usize] else { return None };
        let bound = self.slots[slot as usize].as_mut()?;
        bound.model(joint).filter(|model| model.is_packed && model.entity == entity)?;
        let known = bound.constraints.iter_mut().enumerate();
        let mut known =
            known.filter(|(_, binding)| binding.entity == entity && binding.on.node().is_some());
        for (node, constraint) in packed.constraints() {
            let (index, binding) = known.next().filter(|(_, binding)| {
                (binding.on.node(), binding.kind) == (Some(node), constraint.kind())
            })?;
            let mut constraint = constraint.clone();
            constraint.fill_rest(packed.local(node)?.rotation);
            match &mut binding.id {
                Ok(id) if bound.character.try_update(*id, constraint.as_any()) => {}
                Ok(_) => self.edited.push((slot, index)),
                Err(broken) => broken.try_update(constraint.as_any()).then_some(())?,
            }
        }
        known.next().is_none().then_some(())
    }

    fn find_player(&self, entity: Entity) -> Option<()> {
        let Role::Joint { slot, joint } = self.roles[entity.id() as usize] else { return None };
        let model = self.bound(slot).model(joint)?;
        (model.has_player && model.entity == entity).then_some(())
    }
}

/// Fills each constraint's empty `rest` field with its bone's current rotation.
pub(crate) fn capture_rests<H: Host>(world: &mut World) {
    macro_rules! capture_each {
        ($($kind:ident: $solver:ident,)+) => { $(capture_rest::<H, ik_core::$kind>(world);)+ };
    }
    with_constraints!(capture_each);
}

fn capture_rest<H: Host, C: Settings>(world: &mut World) {
    if let Some(rest) = const { C::REST } {
        for (settings, local) in world.query_mut::<(&mut C, &H::Local)>() {
            rest(settings).get_or_insert_with(|| H::local(local).rotation);
        }
    }
}
