//! Constraints' running state, on its way from one binding to another.

use std::collections::HashMap;
use std::ops::Range;

use hecs::Entity;
use ik_core::ConstraintKind;
use ik_core::integration::CharacterExt;

use super::bound::{Bound, Held};
use crate::hierarchy::Id;

/// Whose state it is. A hand that is put on another arm starts afresh: the old elbow's hinge would
/// bend a straight arm the wrong way for ever.
#[derive(PartialEq, Eq, Hash)]
enum Owner {
    Constraint { entity: Entity, on: Id, kind: ConstraintKind, moves: u64 },
    Lod { root: Entity },
}

impl Owner {
    fn of(&Held { entity, on, kind, moves, .. }: &Held) -> Self {
        Self::Constraint { entity, on, kind, moves }
    }
}

/// The state of characters that are being bound again.
#[derive(Default)]
pub(super) struct Carried {
    bytes: Vec<u8>,
    parts: HashMap<Owner, Range<usize>>,
}

impl Carried {
    pub fn take(&mut self, from: &Bound) {
        for (held, id) in from.running() {
            self.keep(Owner::of(held), |out| from.character.save_constraint(id, out));
        }
        self.keep(Owner::Lod { root: from.root }, |out| from.character.save_lod(out));
    }

    /// State that no longer fits is dropped, and its constraint starts afresh.
    pub fn give(&mut self, to: &mut Bound) {
        for held in &to.constraints {
            if let (Ok(id), Some(part)) = (&held.id, self.parts.remove(&Owner::of(held))) {
                _ = to.character.restore_constraint(*id, &self.bytes[part]);
            }
        }
        if let Some(part) = self.parts.remove(&Owner::Lod { root: to.root }) {
            _ = to.character.restore_lod(&self.bytes[part]);
        }
    }

    fn keep(&mut self, owner: Owner, save: impl FnOnce(&mut Vec<u8>)) {
        let start = self.bytes.len();
        save(&mut self.bytes);
        self.parts.insert(owner, start..self.bytes.len());
    }
}
