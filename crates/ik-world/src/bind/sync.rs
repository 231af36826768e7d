//! Notices edits to constraints and players. New numbers are copied over; anything that changes
//! what they refer to has the character linked or bound again.

use hecs::{Component, Entity, World};
use ik_core::{AnimationPlayer, Constraint, RotationLimit, Settings, TwistBones};

use super::kinds::KINDS;
use super::{Bindings, Role};
use crate::Host;

/// Copies of one type of component as they were last seen, in the order that its query gives.
///
/// Comparing two columns is several times as quick as finding each constraint in its character.
pub(super) type Column<T> = Vec<(Entity, Option<T>)>;

#[derive(Debug, Default)]
pub(super) struct Copies {
    constraints: [Column<Constraint>; KINDS.len()],
    players: Column<()>,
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
        self.copies = copies;
    }

    pub(super) fn sync_constraints<C: Settings>(
        &mut self,
        world: &mut World,
        copies: &mut Column<Constraint>,
    ) {
        self.compare(world, copies, |bindings, entity, settings: &C, copy| {
            match copy.as_mut().and_then(C::within_mut) {
                Some(known) if known == settings => return,
                Some(known) => known.clone_from(settings),
                None => *copy = Some(settings.clone().into()),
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
        meet: impl Fn(&mut Self, Entity, &C, &mut Option<T>),
    ) {
        let rows = world.query_mut::<(Entity, &C)>().into_iter();
        let mut displaced =
            Vec::from_iter(copies.drain(rows.len().min(copies.len())..).map(|(entity, _)| entity));
        copies.resize_with(rows.len(), || (Entity::DANGLING, None));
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
        let id = match &bound.held(joint, C::KIND).filter(|held| held.entity == entity)?.id {
            Ok(id) => *id,
            Err(broken) => return C::within(broken)?.binds_like(settings).then_some(()),
        };
        let known = bound.character().settings_mut::<C>(id)?;
        if known.binds_like(settings) {
            known.clone_from(settings);
        } else {
            self.retargeted.insert(slot);
        }
        Some(())
    }

    fn holds_player(&mut self, entity: Entity) -> Option<()> {
        let Role::Joint { slot, joint } = self.roles[entity.id() as usize] else { return None };
        (self.bound_mut(slot).player(joint)?.entity == entity).then_some(())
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
