//! Notices edits to constraints and players. New numbers are copied over; anything that changes
//! what they refer to has the character linked or bound again.

use std::any::Any;

use hecs::{Component, Entity, World};
use ik_core::{AnimationPlayer, PhysicsHandles, RotationLimit, Settings, TwistBones};

use super::kinds::KINDS;
use super::{Bindings, Role};
use crate::hierarchy::Id;
use crate::{Host, PackedModel};

/// Copies of one type of component as they were last seen, in the order that its query gives.
///
/// Comparing two columns is several times as quick as finding each constraint in its character.
type Column<T> = Vec<(Entity, Option<T>)>;

/// The [`Column`] of one kind of constraint, once that has been looked for.
pub(super) type AnyColumn = Option<Box<dyn Any + Send + Sync>>;

#[derive(Debug, Default)]
pub(super) struct Copies {
    constraints: [AnyColumn; KINDS.len()],
    players: Column<()>,
    /// Their revisions.
    packs: Column<u64>,
    physics: Column<PhysicsHandles>,
    /// Entities whose handles have changed in this frame.
    new_physics: Vec<Entity>,
}

impl Bindings {
    pub(super) fn sync(&mut self, world: &mut World) {
        let mut copies = std::mem::take(&mut self.copies);
        for (kind, copies) in KINDS.iter().zip(&mut copies.constraints) {
            (kind.sync)(self, world, copies);
        }
        self.compare(world, &mut copies.players, |bindings, entity, _: &AnimationPlayer, copy| {
            if copy.is_none() && bindings.holds_player(entity).is_none() {
                bindings.unbound.push(entity);
            }
            *copy = Some(());
        });
        self.compare(world, &mut copies.packs, |bindings, entity, packed: &PackedModel, copy| {
            if copy.replace(packed.revision()) != Some(packed.revision())
                && bindings.adopt_packed(entity, packed).is_none()
            {
                bindings.unbound.push(entity);
            }
        });
        self.compare(world, &mut copies.physics, |_, entity, handles: &PhysicsHandles, copy| {
            if copy.as_ref() != Some(handles) {
                let PhysicsHandles { bodies, colliders, .. } = copy.get_or_insert_default();
                bodies.clone_from(&handles.bodies);
                colliders.clone_from(&handles.colliders);
                copies.new_physics.push(entity);
            }
        });
        copies.new_physics.drain(..).for_each(|entity| self.note_new_physics(entity, world));
        self.copies = copies;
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

    pub(super) fn sync_constraints<C: Settings>(
        &mut self,
        world: &mut World,
        copies: &mut AnyColumn,
    ) {
        let copies = copies.get_or_insert_with(|| Box::new(Column::<C>::new()));
        let copies = copies.downcast_mut().expect("each kind has a column of its own");
        self.compare(world, copies, |bindings, entity, settings: &C, copy: &mut Option<C>| {
            match copy {
                Some(known) if known == settings => return,
                Some(known) => known.clone_from(settings),
                None => *copy = Some(settings.clone()),
            }
            if bindings.adopt(entity, settings).is_none() {
                bindings.unbound.push(entity);
            }
        });
    }

    /// Shows `meet` each component with its copy, which is `None` for one that is new to its row,
    /// and outdates the characters that lost one.
    fn compare<C: Component, T>(
        &mut self,
        world: &mut World,
        copies: &mut Column<T>,
        mut meet: impl FnMut(&mut Self, Entity, &C, &mut Option<T>),
    ) {
        let rows = world.query_mut::<(Entity, &C)>().into_iter();
        let mut displaced = Vec::new();
        if rows.len() != copies.len() {
            displaced
                .extend(copies.drain(rows.len().min(copies.len())..).map(|(entity, _)| entity));
            copies.resize_with(rows.len(), || (Entity::DANGLING, None));
        }
        for ((entity, component), (known, copy)) in rows.zip(copies) {
            if *known != entity {
                displaced.extend(copy.take().map(|_| *known));
                *known = entity;
            }
            meet(self, entity, component, copy);
        }
        for entity in displaced.into_iter().filter(|&entity| !world.satisfies::<&C>(entity)) {
            if let Role::Joint { slot, .. } = self.roles[entity.id() as usize] {
                self.outdated.insert(slot);
            }
        }
    }

    /// `None` if no character holds this constraint, or the one that does must be bound again.
    fn adopt<C: Settings>(&mut self, entity: Entity, settings: &C) -> Option<()> {
        let Role::Joint { slot, joint } = self.roles[entity.id() as usize] else { return None };
        let bound = self.slots[slot as usize].as_mut()?;
        let index =
            bound.index_of(joint, C::KIND).filter(|&it| bound.constraints[it].entity == entity)?;
        let id = match &bound.constraints[index].id {
            Ok(id) => *id,
            Err(broken) => return C::within(broken)?.binds_like(settings).then_some(()),
        };
        let known = bound.character.settings_mut::<C>(id)?;
        if known.binds_like(settings) {
            known.clone_from(settings);
        } else {
            self.edited.push((slot, index));
        }
        Some(())
    }

    /// As `adopt`, for all of a packed model's constraints.
    fn adopt_packed(&mut self, entity: Entity, packed: &PackedModel) -> Option<()> {
        let Role::Joint { slot, joint } = self.roles[entity.id() as usize] else { return None };
        let bound = self.slots[slot as usize].as_mut()?;
        bound.holder(joint).filter(|holder| holder.is_packed && holder.entity == entity)?;
        let known = bound.constraints.iter().enumerate();
        let mut known = known.filter(|(_, it)| it.entity == entity && it.on.node().is_some());
        for (node, constraint) in packed.constraints() {
            let (index, held) = known
                .next()
                .filter(|(_, it)| (it.on.node(), it.kind) == (Some(node), constraint.kind()))?;
            let mut constraint = constraint.clone();
            constraint.fill_rest(packed.local(node)?.rotation);
            match &held.id {
                Ok(id) if bound.character.tune(*id, &constraint) => {}
                Ok(_) => self.edited.push((slot, index)),
                Err(broken) => broken.binds_like(&constraint).then_some(())?,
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

/// Gives each `RotationLimit` and `TwistBones` that has no `rest` the rotation that its bone has now.
pub(crate) fn capture_rests<H: Host>(world: &mut World) {
    for (limit, local) in world.query_mut::<(&mut RotationLimit, &H::Local)>() {
        limit.rest.get_or_insert_with(|| H::local(local).rotation);
    }
    for (twist, local) in world.query_mut::<(&mut TwistBones, &H::Local)>() {
        twist.rest.get_or_insert_with(|| H::local(local).rotation);
    }
}
