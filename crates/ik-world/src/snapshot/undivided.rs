//! Restores state that was saved while all the bodies under one top-level entity were one
//! character, as they always were in release 0.1.0.

use std::collections::BTreeMap;

use hecs::World;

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
    let keys = bindings.keys_if_undivided(bindings.hierarchy.scope(member));
    let lod = parts.clone().find(|&(key, _)| key == LOD);
    let mut shares: BTreeMap<Slot, Vec<u8>> = BTreeMap::new();
    for (key, saved) in parts {
        let Some(&(slot, key)) = keys.get(&key).filter(|&&(slot, _)| is_wanted(slot)) else {
            continue;
        };
        let share = shares.entry(slot).or_default();
        // They all had the one level of detail.
        for (key, saved) in lod.filter(|_| share.is_empty()).into_iter().chain([(key, saved)]) {
            write_entry(key, share, |out| out.extend_from_slice(saved));
        }
    }
    shares.into_iter().fold(Ok(()), |outcome, (slot, share)| {
        outcome.and(restore(bindings.bound_mut(slot), world, Entries(&share)))
    })
}
