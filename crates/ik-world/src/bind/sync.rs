//! Notices edits to constraints and players. New numbers are copied over; anything that changes
//! what they refer to has the character linked or bound again.

use hecs::{Component, Entity, World};
use ik_core::{AnimationPlayer, Constraint, Settings};

use super::kinds::KINDS;
use super::{Bindings, Role};

/// Copies of one type of component as they were last seen, in the order that its query gives.
///
/// Comparing two columns is several times as quick as finding each constraint in its character.
pub(super) type Column<T> = Vec<(Entity, T)>;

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
        self.compare::<AnimationPlayer, _>(
            world,
            &mut copies.players,
            |_, _| true,
            |bindings, entity, _| {
                if bindings.holds_player(entity).is_none() {
                    bindings.unbound.push(entity);
                }
            },
        );
        self.copies = copies;
    }

    pub(super) fn sync_constraints<C: Settings>(
        &mut self,
        world: &mut World,
        copies: &mut Column<Constraint>,
    ) {
        let is_same = |copy: &Constraint, settings: &C| C::within(copy) == Some(settings);
        self.compare(world, copies, is_same, |bindings, entity, settings| {
            if bindings.adopt(entity, settings).is_none() {
                bindings.unbound.push(entity);
            }
            settings.clone().into()
        });
    }

    /// Has `take_in` copy each component that is new, edited or in another row, and outdates the
    /// characters that lost one.
    fn compare<C: Component, T>(
        &mut self,
        world: &mut World,
        copies: &mut Column<T>,
        is_same: impl Fn(&T, &C) -> bool,
        take_in: impl Fn(&mut Self, Entity, &C) -> T,
    ) {
        let (mut rows, mut displaced) = (0, Vec::new());
        for (entity, component) in world.query_mut::<(Entity, &C)>() {
            match copies.get_mut(rows) {
                Some((known, copy)) if *known == entity && is_same(copy, component) => {}
                Some(row) => {
                    let (known, _) =
                        std::mem::replace(row, (entity, take_in(self, entity, component)));
                    displaced.extend((known != entity).then_some(known));
                }
                None => copies.push((entity, take_in(self, entity, component))),
            }
            rows += 1;
        }
        displaced.extend(copies.drain(rows..).map(|(entity, _)| entity));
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
