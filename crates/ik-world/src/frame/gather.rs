//! Reads this frame's inputs from the world, besides those that batches read themselves.

use hecs::{Entity, World};
use ik_core::{AnimationPlayer, CharacterSettings};

use super::Frame;
use crate::bind::Role;
use crate::components::SolvedTransform;
use crate::hierarchy::Id;

impl Frame<'_> {
    pub(super) fn gather(&mut self, world: &mut World) {
        if self.terms.switches.is_enabled && !self.terms.switches.was_enabled {
            let players = world.query_mut::<&mut AnimationPlayer>();
            players.into_iter().for_each(AnimationPlayer::finish_fade);
        }
        self.gather_character_settings(world);
        self.ask_for_solved_locals(world);
    }

    /// Of several in one character, the one nearest its root counts.
    fn gather_character_settings(&mut self, world: &mut World) {
        let mut tuned = std::mem::take(&mut self.bindings.tuned);
        for (slot, ..) in tuned.drain(..) {
            if let Some(bound) = &mut self.bindings.slots[slot as usize] {
                *bound.character.character_settings_mut() = CharacterSettings::default();
            }
        }
        for (entity, settings) in world.query_mut::<(Entity, &CharacterSettings)>() {
            let rank = (self.bindings.hierarchy.depth(Id::of(entity)), Id::of(entity));
            tuned.extend(self.bindings.slot_of(entity).map(|slot| (slot, rank, settings.clone())));
        }
        tuned.sort_unstable_by_key(|&(slot, rank, _)| (slot, rank));
        for (slot, _, settings) in tuned.iter().rev() {
            self.bindings.character(*slot).character_settings_mut().clone_from(settings);
        }
        self.bindings.tuned = tuned;
    }

    fn ask_for_solved_locals(&mut self, world: &mut World) {
        for entity in world.query_mut::<Entity>().with::<&SolvedTransform>() {
            if let Role::Joint { slot, .. } = self.bindings.roles[entity.id() as usize] {
                self.bindings.character(slot).keep_solved_local();
            }
        }
    }
}
