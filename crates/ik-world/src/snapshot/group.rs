//! Restores all the characters that one entity holds.

use std::collections::{BTreeSet, HashMap};

use hecs::{Entity, World};

use super::{Snapshot, SnapshotError, fits, restore, restore_undivided};
use crate::bind::Bindings;
use crate::hierarchy::Id;

/// Each character takes the state of the one with its root. If there are none and `saved` has as
/// many characters, they are matched in order.
pub(crate) fn restore_group(
    bindings: &mut Bindings,
    world: &mut World,
    holder: Entity,
    saved: &Snapshot,
) -> Result<(), SnapshotError> {
    let slots = Vec::from_iter(bindings.slots_of(holder));
    let in_order = Vec::from_iter(saved.characters());
    let by_root: HashMap<_, _> = in_order.iter().cloned().collect();
    let tree = &bindings.hierarchy;
    let scope = tree.scope(Id::of(holder));
    let whole = match &in_order[..] {
        [(_, only)] => Some(only),
        _ => by_root.get(&tree.entity(scope)).filter(|&parts| {
            !bindings.slot_at(scope).is_some_and(|slot| fits(bindings.bound(slot), parts.clone()))
        }),
    };
    let has_own_root = slots.iter().any(|&slot| by_root.contains_key(&bindings.bound(slot).root));
    if whole.is_none() && !has_own_root && in_order.len() != slots.len() {
        return Err(SnapshotError::NotSaved(holder));
    }
    slots.iter().for_each(|&slot| bindings.character(slot).reset());
    if let Some(parts) = whole {
        let slots = BTreeSet::from_iter(slots);
        return restore_undivided(bindings, world, scope, parts.clone(), |slot| {
            slots.contains(&slot)
        });
    }
    let mut outcome = Ok(());
    for (index, slot) in slots.into_iter().enumerate() {
        let bound = bindings.bound_mut(slot);
        let parts = if has_own_root { by_root.get(&bound.root) } else { Some(&in_order[index].1) };
        if let Some(parts) = parts {
            outcome = outcome.and(restore(bound, world, parts.clone()));
        }
    }
    outcome
}
