//! Reads this frame's inputs from the world, besides the transforms that batches read themselves.

use hecs::{Entity, World};
use ik_core::{AnimationPlayer, CharacterSettings, PhysicsHandles};

use super::Frame;
use crate::bind::{Bindings, Role};
use crate::unmatched::Unmatched;
use crate::{Problem, SolvedTransform};

impl Frame<'_> {
    pub(super) fn gather(&mut self, world: &mut World) {
        if self.switches.is_enabled {
            if !self.switches.was_enabled {
                world
                    .query_mut::<&mut AnimationPlayer>()
                    .into_iter()
                    .for_each(AnimationPlayer::finish_fade);
            }
            self.advance_players(world);
        }
        self.gather_character_settings(world);
        self.gather_own_physics(world);
        self.ask_for_solved_locals(world);
    }

    fn advance_players(&mut self, world: &mut World) {
        let Bindings { hierarchy, roles, slots, .. } = self.bindings;
        for (entity, player) in world.query_mut::<(Entity, &mut AnimationPlayer)>() {
            let Role::Joint { slot, joint } = roles[entity.id() as usize] else { continue };
            let Some(bound) = &mut slots[slot as usize] else { continue };
            let Some(&(_, animation)) = bound.player(joint).and_then(|held| held.model.as_ref())
            else {
                continue;
            };
            let locate = |problem| hierarchy.diagnostic(entity.id(), problem);
            self.diagnostics.extend(bad_numbers(player).map(locate));
            let found_all = bound.character().play(animation, player, self.dt);
            let Some(held) = bound.player(joint) else { continue };
            if found_all {
                held.unmatched = None;
            } else if !held.unmatched.as_ref().is_some_and(|known| known.holds_for(player))
                && let Some((instance, _)) = &held.model
            {
                held.unmatched = Some(Box::new(Unmatched::new(player, instance.model(), locate)));
            }
        }
    }

    /// Of several in one character, the one nearest its root counts.
    fn gather_character_settings(&mut self, world: &mut World) {
        let mut tuned = std::mem::take(&mut self.bindings.tuned);
        for (slot, ..) in tuned.drain(..) {
            if let Some(bound) = &mut self.bindings.slots[slot as usize] {
                *bound.character().character_settings_mut() = CharacterSettings::default();
            }
        }
        for (entity, settings) in world.query_mut::<(Entity, &CharacterSettings)>() {
            let rank = (self.bindings.hierarchy.depth(entity.id()), entity.id());
            tuned.extend(self.bindings.slot_of(entity).map(|slot| (slot, rank, settings.clone())));
        }
        tuned.sort_unstable_by_key(|&(slot, rank, _)| (slot, rank));
        for (slot, _, settings) in tuned.iter().rev() {
            self.bindings.character(*slot).character_settings_mut().clone_from(settings);
        }
        self.bindings.tuned = tuned;
    }

    fn gather_own_physics(&mut self, world: &World) {
        for bound in self.bindings.slots.iter_mut().flatten() {
            let lists = std::mem::take(&mut bound.own_physics);
            for (constraint, entities) in lists.iter().filter(|(_, entities)| !entities.is_empty())
            {
                let own = &mut bound.character().caster_mut(*constraint).own;
                own.bodies.clear();
                own.colliders.clear();
                for handles in
                    entities.iter().filter_map(|&entity| world.get::<&PhysicsHandles>(entity).ok())
                {
                    own.bodies.extend(&handles.bodies);
                    own.colliders.extend(&handles.colliders);
                }
            }
            bound.own_physics = lists;
        }
    }

    fn ask_for_solved_locals(&mut self, world: &mut World) {
        for entity in world.query_mut::<Entity>().with::<&SolvedTransform>() {
            if let Role::Joint { slot, .. } = self.bindings.roles[entity.id() as usize] {
                self.bindings.character(slot).keep_solved_local();
            }
        }
    }
}

fn bad_numbers(player: &AnimationPlayer) -> impl Iterator<Item = Problem> {
    let own = (!(player.speed + player.time).is_finite()).then_some(Problem::BadPlayback);
    let of_layers = player.layers.iter().enumerate().filter_map(|(index, layer)| {
        (!(layer.weight + layer.speed + layer.time).is_finite()).then_some(Problem::BadLayer(index))
    });
    own.into_iter().chain(of_layers)
}
