//! Notices edits to constraints and players. New numbers are copied over; anything that changes
//! what they refer to has the character linked or bound again.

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
    /// Their revisions.
    packs: Copies<u64>,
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
                if self.adopt(entity, constraint_type.kind(), settings).is_none() {
                    self.unbound.push(entity);
                }
            });
            self.outdate(lost);
        }
        let lost = compare(world, &mut copies.players, |entity, _: &AnimationPlayer, copy| {
            if copy.is_none() && self.holds_player(entity).is_none() {
                self.unbound.push(entity);
            }
            *copy = Some(());
        });
        self.outdate(lost);
        let lost = compare(world, &mut copies.packs, |entity, packed: &PackedModel, copy| {
            if copy.replace(packed.revision()) != Some(packed.revision())
                && self.adopt_packed(entity, packed).is_none()
            {
                self.unbound.push(entity);
            }
        });
        self.outdate(lost);
        let lost = compare(world, &mut copies.physics, |entity, handles: &PhysicsHandles, copy| {
            if copy.as_ref() != Some(handles) {
                let PhysicsHandles { bodies, colliders, .. } = copy.get_or_insert_default();
                bodies.clone_from(&handles.bodies);
                colliders.clone_from(&handles.colliders);
                copies.new_physics.push(entity);
            }
        });
        self.outdate(lost);
        copies.new_physics.drain(..).for_each(|entity| self.note_new_physics(entity, world));
        self.copies = copies;
    }

    /// Marks the characters of entities that have lost a component, to be bound again.
    fn outdate(&mut self, entities: Vec<Entity>) {
        for entity in entities {
            if let Role::Joint { slot, .. } = self.roles[entity.id() as usize] {
                self.outdated.insert(slot);
            }
        }
    }

    /// Colliders are the own of each character that they are in or under.
    fn note_new_physics(&mut self, entity: Entity, world: &World) {
        let mut next = Some(Id::of(entity));
        while let Some(scope) = next.map(|id| self.hierarchy.scope(id)) {
            if let Role::Joint { slot, .. } = self.roles[scope.index()] {
                self.read_own_physics(slot, world);
            }
            next = self.hierarchy.parent(scope);
        }
    }

    /// `None` if no character holds this constraint, or the one that does must be bound again.
    fn adopt(&mut self, entity: Entity, kind: ConstraintKind, settings: &dyn Any) -> Option<()> {
        let Role::Joint { slot, joint } = self.roles[entity.id() as usize] else { return None };
        let bound = self.slots[slot as usize].as_mut()?;
        let index =
            bound.index_of(joint, kind).filter(|&it| bound.constraints[it].entity == entity)?;
        match &mut bound.constraints[index].id {
            Ok(id) if bound.character.tune(*id, settings) => {}
            Ok(_) => self.edited.push((slot, index)),
            Err(broken) => broken.tune(settings).then_some(())?,
        }
        Some(())
    }

    /// As `adopt`, for all of a packed model's constraints.
    fn adopt_packed(&mut self, entity: Entity, packed: &PackedModel) -> Option<()> {
        let Role::Joint { slot, joint } = self.roles[entity.id() as usize] else { return None };
        let bound = self.slots[slot as usize].as_mut()?;
        bound.holder(joint).filter(|holder| holder.is_packed && holder.entity == entity)?;
        let known = bound.constraints.iter_mut().enumerate();
        let mut known = known.filter(|(_, it)| it.entity == entity && it.on.node().is_some());
        for (node, constraint) in packed.constraints() {
            let (index, held) = known
                .next()
                .filter(|(_, it)| (it.on.node(), it.kind) == (Some(node), constraint.kind()))?;
            let mut constraint = constraint.clone();
            constraint.fill_rest(packed.local(node)?.rotation);
            match &mut held.id {
                Ok(id) if bound.character.tune(*id, constraint.as_any()) => {}
                Ok(_) => self.edited.push((slot, index)),
                Err(broken) => broken.tune(constraint.as_any()).then_some(())?,
            }
        }
        known.next().is_none().then_some(())
    }

    fn holds_player(&self, entity: Entity) -> Option<()> {
        let Role::Joint { slot, joint } = self.roles[entity.id() as usize] else { return None };
        let holder = self.bound(slot).holder(joint)?;
        (holder.has_player && holder.entity == entity).then_some(())
    }
}

/// Fills each constraint's empty `rest` field with the rotation that its bone has now.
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
