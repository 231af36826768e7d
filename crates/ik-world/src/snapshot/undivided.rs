//! Restores state that was saved while all the bodies under one top-level entity were one
//! character, as they always were in release 0.1.0.

use std::collections::BTreeMap;

use hecs::World;
use ik_core::integration::CharacterExt;

use super::bytes::{Entries, write_entry};
use super::{LOD, SnapshotError, restore};
use crate::bind::{Bindings, Slot};
use crate::hierarchy::Id;

/// Gives each character in the scope of `member` its share of `parts`, if it `is_wanted`.
pub(crate) fn restore_undivided(
    bindings: &mut Bindings,
    world: &mut World,
    member: Id,
    parts: Entries,
    is_wanted: impl Fn(Slot) -> bool,
) -> Result<(), SnapshotError> {
    let whole = bindings.undivided(bindings.hierarchy.scope(member));
    let mut shares: BTreeMap<Slot, Vec<u8>> = BTreeMap::new();
    for (key, saved) in parts.clone() {
        if let Some(&(slot, key)) = whole.keys.get(&key).filter(|&&(slot, _)| is_wanted(slot)) {
            write_entry(key, shares.entry(slot).or_default(), |out| out.extend_from_slice(saved));
        }
    }
    let lod = parts.clone().find(|&(key, _)| key == LOD);
    let mut outcome = Ok(());
    for (slot, share) in shares {
        let bound = bindings.bound_mut(slot);
        if let Some((_, saved)) = lod {
            let restored = bound.character.restore_lod_from_whole(saved, &whole.joints[&slot]);
            outcome = outcome.and(restored.map_err(|_| SnapshotError::BadState(bound.root)));
        }
        outcome = outcome.and(restore(bound, world, Entries(&share)));
    }
    outcome
}
