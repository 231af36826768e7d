//! One character, and how it maps onto entities.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use hecs::Entity;
use ik_core::{AnimationId, Character, Constraint, ConstraintId, ConstraintKind, Field};

use super::watch::Watch;
use crate::hierarchy::Id;
use crate::unmatched::Unmatched;
use crate::{Diagnostic, ModelInstance, entity_of};

#[derive(Debug)]
pub(crate) struct Bound {
    /// Never contended: the lock is what lets a batch be any list of slots, with no `unsafe`.
    pub(super) character: Mutex<Character>,
    /// The root of its scope.
    pub root: Id,
    /// The entity of each joint.
    pub joints: Vec<Id>,
    /// Sorted by joint and kind.
    pub constraints: Vec<Held>,
    /// Sorted by joint.
    pub players: Vec<Player>,
    /// The entity of each of the character's outside inputs.
    pub outside: Vec<Id>,
    /// For each constraint that asks the ground, the entities with colliders that are its own.
    pub own_physics: Vec<(ConstraintId, Vec<Entity>)>,
    pub diagnostics: Vec<Diagnostic>,
    /// What could change where its links lead.
    pub(super) link_watches: Vec<Watch>,
    /// What could change its rig or its own colliders, besides its joints.
    pub(super) rig_watches: Vec<Watch>,
}

#[derive(Debug)]
pub(crate) struct Held {
    pub entity: Entity,
    pub joint: u32,
    pub kind: ConstraintKind,
    /// A constraint that could not be set up is kept to notice when it is edited.
    pub id: Result<ConstraintId, Box<Constraint>>,
    /// The bones that it turns or shifts, which its running state is about.
    pub(super) moves: Arc<[Entity]>,
    /// What each field that is set leads to; `None` if it matches nothing.
    pub(super) links: Box<[(Field, Option<Entity>)]>,
}

#[derive(Debug)]
pub(crate) struct Player {
    pub entity: Entity,
    pub joint: u32,
    pub model: Option<(ModelInstance, AnimationId)>,
    pub unmatched: Option<Box<Unmatched>>,
}

impl Bound {
    // A panic in a host's ground poisons the lock, but every frame rewrites what it interrupted.
    #[inline]
    pub fn character(&mut self) -> &mut Character {
        self.character.get_mut().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn lock(&self) -> MutexGuard<'_, Character> {
        self.character.lock().unwrap_or_else(PoisonError::into_inner)
    }

    #[inline]
    pub fn held(&self, joint: u32, kind: ConstraintKind) -> Option<&Held> {
        let index =
            self.constraints.binary_search_by_key(&(joint, kind), |held| (held.joint, held.kind));
        Some(&self.constraints[index.ok()?])
    }

    #[inline]
    pub fn player(&mut self, joint: u32) -> Option<&mut Player> {
        let index = self.players.binary_search_by_key(&joint, |player| player.joint);
        Some(&mut self.players[index.ok()?])
    }

    pub(super) fn list_outside(&mut self) {
        let outside = self.character().outside().iter().filter_map(|&id| entity_of(id));
        self.outside = outside.map(Entity::id).collect();
    }

    /// The entities with a constraint or a player.
    pub fn actors(&self) -> impl Iterator<Item = Entity> {
        self.constraints
            .iter()
            .map(|held| held.entity)
            .chain(self.players.iter().map(|player| player.entity))
    }

    pub fn running(&self) -> impl Iterator<Item = (&Held, ConstraintId)> {
        self.constraints.iter().filter_map(|held| Some((held, *held.id.as_ref().ok()?)))
    }
}
