//! Saves and restores running state, for rollback, replays and saved games.

mod bytes;
mod error;

use hecs::World;
use ik_core::AnimationPlayer;
use ik_core::integration::CharacterExt;

pub use bytes::Snapshot;
use bytes::{Entries, write_entry};
pub use error::SnapshotError;

use crate::bind::Bound;

/// The key of a character's level of detail. Those of its other parts are hashes.
const LOD: u64 = 0;

pub(crate) fn save(bound: &Bound, world: &World, into: &mut Snapshot) {
    into.write_character(bound.root, |out| {
        write_entry(LOD, out, |out| bound.character.save_lod(out));
        for holder in &bound.holders {
            if let Ok(player) = world.get::<&AnimationPlayer>(holder.entity) {
                write_entry(holder.key, out, |out| player.save(out));
            }
        }
        for (held, id) in bound.running() {
            write_entry(held.key, out, |out| bound.character.save_constraint(id, out));
        }
    });
}

pub(crate) fn restore(
    bound: &mut Bound,
    world: &mut World,
    parts: Entries,
) -> Result<(), SnapshotError> {
    let Bound { character, constraints, holders, root, .. } = bound;
    let (mut outcome, mut next) = (Ok(()), 0);
    for (key, saved) in parts {
        // They mostly come in the order that they are held in.
        let mut likeliest_first = (next..constraints.len()).chain(0..next);
        let restored = if key == LOD {
            character.restore_lod(saved)
        } else if let Some(holder) = holders.iter().find(|holder| holder.key == key) {
            let player = world.query_one_mut::<&mut AnimationPlayer>(holder.entity);
            player.map_or(Ok(()), |player| player.restore(saved))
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
    // What a `Lod` would have it hold is the pose of another time.
    character.make_due();
    outcome
}
