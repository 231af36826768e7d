//! Constraints' running state, on its way from one binding to another or back from a snapshot.

use std::collections::HashMap;
use std::sync::Arc;

use hecs::Entity;
use ik_core::{ConstraintKind, ConstraintState, LodState};

use super::Bindings;
use super::bound::{Bound, Held};
use crate::hierarchy::Id;

/// Whose state it is. A hand that is put on another arm starts afresh: the old elbow's hinge would
/// bend a straight arm the wrong way for ever.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Owner {
    entity: Entity,
    on: Id,
    kind: ConstraintKind,
    moves: u64,
}

impl Owner {
    fn of(held: &Held) -> Self {
        Self { entity: held.entity, on: held.on, kind: held.kind, moves: held.moves }
    }
}

fn states_of(bound: &Bound) -> impl Iterator<Item = (Owner, ConstraintState)> {
    bound.running().map(|(held, id)| (Owner::of(held), bound.character.state(id)))
}

/// The state of characters that are being bound again.
#[derive(Default)]
pub(super) struct Carried {
    constraints: HashMap<Owner, ConstraintState>,
    /// By their roots.
    lods: HashMap<Entity, LodState>,
}

impl Carried {
    pub fn take(&mut self, from: &Bound) {
        self.constraints.extend(states_of(from));
        self.lods.insert(from.root, from.character.lod_state().clone());
    }

    pub fn give(&mut self, to: &mut Bound) {
        for held in &to.constraints {
            if let (Ok(id), Some(state)) = (&held.id, self.constraints.remove(&Owner::of(held))) {
                to.character.set_state(*id, &state);
            }
        }
        to.character.set_lod_state(&self.lods.remove(&to.root).unwrap_or_default());
    }
}

/// A copy of the state of one character's constraints.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Memories {
    /// An entity of the character.
    member: Entity,
    states: Arc<[(Owner, ConstraintState)]>,
    lod: LodState,
}

impl Memories {
    pub fn of(member: Entity, bound: &Bound) -> Self {
        Self {
            member,
            states: states_of(bound).collect(),
            lod: bound.character.lod_state().clone(),
        }
    }
}

impl Bindings {
    /// Acts at once, for a save that follows, and again after the next binding: a constraint that
    /// the host has just put back has no place for its state until then.
    pub fn restore(&mut self, memories: &Memories) {
        self.start_afresh(memories.member);
        self.recall(memories);
        self.restored.push(memories.clone());
    }

    pub(super) fn finish_restoring(&mut self) {
        let mut restored = std::mem::take(&mut self.restored);
        restored.iter().for_each(|memories| self.start_afresh(memories.member));
        // Only now, since two that were saved apart may be one character by now.
        restored.drain(..).for_each(|memories| self.recall(&memories));
        self.restored = restored;
    }

    pub fn start_afresh(&mut self, member: Entity) {
        if let Some(slot) = self.slot_of(member) {
            self.character(slot).reset();
        }
    }

    fn recall(&mut self, memories: &Memories) {
        for (owner, state) in &*memories.states {
            if self.hierarchy.id_of(owner.entity).is_some()
                && let Some((slot, held)) = self.held(owner.on, owner.kind)
                && let Ok(id) = held.id
                && held.moves == owner.moves
            {
                self.character(slot).set_state(id, state);
            }
        }
        if let Some(slot) = self.slot_of(memories.member) {
            self.character(slot).set_lod_state(&memories.lod);
        }
    }
}
