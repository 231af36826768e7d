//! Constraints' running state, on its way from one binding to another or back from a snapshot.

use std::collections::HashMap;
use std::sync::Arc;

use hecs::Entity;
use ik_core::{ConstraintKind, ConstraintState};

use super::Bindings;
use super::bound::{Bound, Held};

/// Whose state it is. A hand that is put on another arm starts afresh: the old elbow's hinge would
/// bend a straight arm the wrong way for ever.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Owner {
    entity: Entity,
    kind: ConstraintKind,
    moves: Arc<[Entity]>,
}

impl Owner {
    fn of(held: &Held) -> Self {
        Self { entity: held.entity, kind: held.kind, moves: Arc::clone(&held.moves) }
    }
}

fn states_of(bound: &Bound) -> impl Iterator<Item = (Owner, ConstraintState)> {
    let character = bound.lock();
    bound.running().map(move |(held, id)| (Owner::of(held), character.state(id)))
}

/// The state of characters that are being bound again.
#[derive(Default)]
pub(super) struct Carried(HashMap<Owner, ConstraintState>);

impl Carried {
    pub fn take(&mut self, from: &Bound) {
        self.0.extend(states_of(from));
    }

    pub fn give(&mut self, to: &Bound) {
        for (held, id) in to.running() {
            to.lock().set_state(id, &self.0.remove(&Owner::of(held)).unwrap_or_default());
        }
    }
}

/// A copy of the state of one character's constraints.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Memories {
    /// An entity of the character.
    member: Entity,
    states: Arc<[(Owner, ConstraintState)]>,
}

impl Memories {
    pub fn of(member: Entity, bound: &Bound) -> Self {
        Self { member, states: states_of(bound).collect() }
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
        for memories in &self.restored {
            self.start_afresh(memories.member);
        }
        // Only now, since two that were saved apart may be one character by now.
        for memories in &self.restored {
            self.recall(memories);
        }
        self.restored.clear();
    }

    pub fn start_afresh(&self, member: Entity) {
        let Some(bound) = self.slot_of(member).map(|slot| self.bound(slot)) else { return };
        bound.running().for_each(|(_, id)| bound.lock().set_state(id, &ConstraintState::default()));
    }

    fn recall(&self, memories: &Memories) {
        for (owner, state) in &*memories.states {
            if let Some((bound, held)) = self.held(owner.entity, owner.kind)
                && let Ok(id) = held.id
                && held.moves == owner.moves
            {
                bound.lock().set_state(id, state);
            }
        }
    }
}
