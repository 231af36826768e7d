//! Copies of a character's running state, for rollback.

use hecs::{Entity, World};
use ik_core::AnimationPlayer;

use crate::bind::Memories;
use crate::{Host, IkRuntime};

/// All that one character carries from frame to frame: its constraints' memory and its players.
///
/// Transforms and constraints' settings are inputs, and stay the host's to roll back.
#[derive(Clone, Debug, PartialEq)]
pub struct CharacterState {
    constraints: Memories,
    players: Vec<(Entity, AnimationPlayer)>,
}

impl<H: Host> IkRuntime<H> {
    /// Copies the state of the character that `entity` was part of at the last update, if any.
    pub fn save(&self, world: &World, entity: Entity) -> Option<CharacterState> {
        let bound = self.bindings.bound(self.bindings.slot_of(entity)?);
        let player = |entity| {
            Some((entity, AnimationPlayer::clone(&*world.get::<&AnimationPlayer>(entity).ok()?)))
        };
        let players = bound.holders.iter().filter_map(|held| player(held.entity)).collect();
        Some(CharacterState { constraints: Memories::of(entity, bound), players })
    }

    /// Puts a saved state back, so that the same inputs give the same bits again.
    ///
    /// Put back any players that were removed first; other components may be rolled back before or
    /// after. Constraints that were added since the save, or now move other bones, start afresh.
    pub fn restore(&mut self, world: &mut World, state: &CharacterState) {
        self.bindings.restore(&state.constraints);
        for (entity, saved) in &state.players {
            if let Ok(player) = world.query_one_mut::<&mut AnimationPlayer>(*entity) {
                player.clone_from(saved);
            }
        }
    }
}
