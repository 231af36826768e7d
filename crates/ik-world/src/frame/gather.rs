//! Reads this frame's inputs from the world, besides the transforms that batches read themselves.

use hecs::{Entity, World};
use ik_core::{AnimationPlayer, ClipRef, Model, Name, PhysicsHandles};

use super::Frame;
use crate::bind::{Bindings, Role};
use crate::{Problem, SolvedTransform};

impl Frame<'_> {
    pub(super) fn gather(&mut self, world: &mut World) {
        self.advance_players(world);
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
            if !(player.speed + player.time).is_finite() {
                self.diagnostics.push(hierarchy.diagnostic(entity.id(), Problem::BadPlayback));
            }
            let has_clip = bound.character().play(animation, player, self.dt);
            let Some(held) = bound.player(joint) else { continue };
            let reported = held.lacks_clip.as_ref().map(|diagnostic| &diagnostic.problem);
            if has_clip {
                held.lacks_clip = None;
            } else if !matches!(reported, Some(Problem::NoSuchClip { clip, .. }) if *clip == player.clip)
            {
                let problem = held
                    .model
                    .as_ref()
                    .map(|(instance, _)| no_such_clip(instance.model(), &player.clip));
                held.lacks_clip =
                    problem.map(|problem| Box::new(hierarchy.diagnostic(entity.id(), problem)));
            }
        }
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

fn no_such_clip(model: &Model, clip: &ClipRef) -> Problem {
    let names = || model.clips().iter().map(|clip| clip.name()).filter(|name| !name.is_empty());
    let mut near = Name::suggest(&clip.to_string(), names());
    if near.is_empty() {
        near.extend(names().take(3).cloned());
    }
    Problem::NoSuchClip { clip: clip.clone(), near, count: model.clips().len() }
}
