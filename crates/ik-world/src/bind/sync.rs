//! Notices edits to constraints and players. New numbers are copied over; anything that changes
//! what they refer to has the character bound again.

use hecs::{Entity, World};
use ik_core::{AnimationPlayer, Settings};

use super::kinds::KINDS;
use super::{Bindings, Role};

impl Bindings {
    pub(super) fn sync(&mut self, world: &mut World) {
        for kind in &KINDS {
            (kind.sync)(self, world);
        }
        self.sync_players(world);
        for (slot, bound) in (0..).zip(&mut self.slots) {
            // A component that was removed shows only by not being met.
            if let Some(bound) = bound
                && std::mem::take(&mut bound.met) != bound.constraints.len() + bound.players.len()
            {
                self.outdated.insert(slot);
            }
        }
    }

    pub(super) fn sync_constraints<C: Settings>(&mut self, world: &mut World) {
        for (entity, settings) in world.query_mut::<(Entity, &C)>() {
            if self.adopt(entity, settings).is_none() {
                self.unbound.push(entity);
            }
        }
    }

    /// `None` if no character holds this constraint, or the one that does must be bound again.
    fn adopt<C: Settings>(&mut self, entity: Entity, settings: &C) -> Option<()> {
        let Role::Joint { slot, joint } = self.roles[entity.id() as usize] else { return None };
        let bound = self.slots[slot as usize].as_mut()?;
        let held = bound.held(joint, C::KIND).filter(|held| held.entity == entity)?;
        match &held.id {
            Err(broken) => {
                C::within(broken).filter(|known| known.binds_like(settings)).map(|_| ())?
            }
            &Ok(id) => {
                let known = bound.character().settings_mut::<C>(id)?;
                if known != settings {
                    if known.binds_like(settings) {
                        known.clone_from(settings);
                    } else {
                        self.retargeted.insert(slot);
                    }
                }
            }
        }
        bound.met += 1;
        Some(())
    }

    fn sync_players(&mut self, world: &mut World) {
        for entity in world.query_mut::<Entity>().with::<&AnimationPlayer>() {
            if self.adopt_player(entity).is_none() {
                self.unbound.push(entity);
            }
        }
    }

    fn adopt_player(&mut self, entity: Entity) -> Option<()> {
        let Role::Joint { slot, joint } = self.roles[entity.id() as usize] else { return None };
        let bound = self.bound_mut(slot);
        bound.player(joint).filter(|player| player.entity == entity)?;
        bound.met += 1;
        Some(())
    }
}
