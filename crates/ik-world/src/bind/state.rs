//! Carries constraints' running state from an old binding to the one that replaces it.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use hecs::Entity;
use ik_core::integration::CharacterExt;
use ik_core::{AnimationId, ConstraintKind};

use super::character::{CharacterBinding, ConstraintBinding, ModelBinding};
use crate::hierarchy::Id;

/// Identifies a piece of state. It includes the moved bones so that a hand put on another arm is
/// reset: the old elbow's hinge would keep bending a straight arm in the wrong direction.
#[derive(PartialEq, Eq, Hash)]
enum StateKey {
    Constraint {
        entity: Entity,
        on: Id,
        kind: ConstraintKind,
        moved_bones: u32,
    },
    Lod {
        root: Entity,
    },
    /// The model is identified by its address.
    Animation {
        entity: Entity,
        model: usize,
    },
}

impl StateKey {
    fn of(&ConstraintBinding { entity, on, kind, moved_bones, .. }: &ConstraintBinding) -> Self {
        Self::Constraint { entity, on, kind, moved_bones }
    }

    fn of_model(binding: &ModelBinding) -> Option<(Self, AnimationId)> {
        let model = Arc::as_ptr(binding.model.as_ref()?).addr();
        Some((Self::Animation { entity: binding.entity, model }, binding.animation?))
    }
}

/// The running state of characters that are being rebound.
#[derive(Default)]
pub(super) struct SavedState {
    bytes: Vec<u8>,
    parts: HashMap<StateKey, Range<usize>>,
}

impl SavedState {
    pub fn save(&mut self, from: &CharacterBinding) {
        for (binding, id) in from.running() {
            self.insert(StateKey::of(binding), |out| from.character.save_constraint(id, out));
        }
        for (key, id) in from.models.iter().filter_map(StateKey::of_model) {
            self.insert(key, |out| from.character.save_animation(id, out));
        }
        self.insert(StateKey::Lod { root: from.root }, |out| from.character.save_lod(out));
    }

    /// Restores the saved state. State that no longer fits is dropped, which resets its constraint.
    pub fn restore(&mut self, to: &mut CharacterBinding) {
        for binding in &to.constraints {
            if let (Ok(id), Some(part)) = (&binding.id, self.parts.remove(&StateKey::of(binding))) {
                _ = to.character.restore_constraint(*id, &self.bytes[part]);
            }
        }
        for (key, id) in to.models.iter().filter_map(StateKey::of_model) {
            if let Some(part) = self.parts.remove(&key) {
                _ = to.character.restore_animation(id, &self.bytes[part]);
            }
        }
        if let Some(part) = self.parts.remove(&StateKey::Lod { root: to.root }) {
            _ = to.character.restore_lod(&self.bytes[part]);
        }
    }

    fn insert(&mut self, key: StateKey, save: impl FnOnce(&mut Vec<u8>)) {
        let start = self.bytes.len();
        save(&mut self.bytes);
        self.parts.insert(key, start..self.bytes.len());
    }
}
