//! Saves and restores running state, for rollback, replays and saved games.

mod bytes;
mod error;
mod group;
mod undivided;

use hecs::World;
use ik_core::AnimationPlayer;
use ik_core::integration::CharacterExt;

pub use bytes::Snapshot;
use bytes::{Entries, write_entry};
pub use error::SnapshotError;
pub(crate) use group::restore_group;
pub(crate) use undivided::restore_undivided;

use crate::bind::CharacterBinding;

/// The entry key of a character's level of detail. The keys of its other parts are hashes.
const LOD: u64 = 0;

pub(crate) fn save(bound: &CharacterBinding, world: &World, into: &mut Snapshot) {
    into.write_character(bound.root, |out| {
        write_entry(LOD, out, |out| bound.character.save_lod(out));
        for model in &bound.models {
            if let Ok(player) = world.get::<&AnimationPlayer>(model.entity) {
                write_entry(model.key, out, |out| player.save(out));
            }
            if let Some(id) = model.animation {
                write_entry(model.animation_key(), out, |out| {
                    bound.character.save_animation(id, out)
                });
            }
        }
        for (binding, id) in bound.running() {
            write_entry(binding.key, out, |out| bound.character.save_constraint(id, out));
        }
    });
}

/// Whether every entry is for a part of this character.
pub(crate) fn fits(bound: &CharacterBinding, mut parts: Entries) -> bool {
    parts.all(|(key, _)| key == LOD || bound.has_key(key))
}

pub(crate) fn restore(
    bound: &mut CharacterBinding,
    world: &mut World,
    parts: Entries,
) -> Result<(), SnapshotError> {
    let CharacterBinding { character, constraints, models, root, .. } = bound;
    let mut outcome = Ok(());
    let mut next = 0;
    for (key, saved) in parts {
        // Entries are usually in the same order as the constraints.
        let mut likeliest_first = (next..constraints.len()).chain(0..next);
        let restored = if key == LOD {
            character.restore_lod(saved)
        } else if let Some(model) = models.iter().find(|model| model.key == key) {
            let player = world.query_one_mut::<&mut AnimationPlayer>(model.entity);
            player.map_or(Ok(()), |player| player.restore(saved))
        } else if let Some(model) = models.iter().find(|model| model.animation_key() == key) {
            model.animation.map_or(Ok(()), |id| character.restore_animation(id, saved))
        } else if let Some(index) = likeliest_first.find(|&index| constraints[index].key == key) {
            next = index + 1;
            constraints[index]
                .id
                .as_ref()
                .map_or(Ok(()), |&id| character.restore_constraint(id, saved))
        } else {
            Ok(())
        };
        outcome = outcome.and(restored.map_err(|_| SnapshotError::BadState(*root)));
    }
    // Otherwise a `Lod` could keep showing the pose from before the restore.
    character.invalidate_outputs();
    outcome
}
