//! One character, and how it maps onto entities.

use std::sync::Arc;

use hecs::Entity;
use ik_core::integration::{CharacterExt, prefetch};
use ik_core::{AnimationId, Character, Constraint, ConstraintId, ConstraintKind, Field, Model};

use super::Unmatched;
use super::readings::Reading;
use super::watch::Watch;
use crate::diagnostics::Diagnostic;
use crate::hierarchy::Id;

#[derive(Debug)]
pub(crate) struct Bound {
    pub character: Character,
    /// The root of its scope, and the joint that that is.
    pub root: Entity,
    pub root_joint: u32,
    /// The entity of each of the first joints. The bones of packed models follow them.
    pub joints: Box<[Id]>,
    /// Sorted by joint and kind.
    pub constraints: Box<[Held]>,
    /// Sorted by joint.
    pub holders: Box<[Holder]>,
    /// Which of those is a packed model, if only one is. The solver writes its matrices itself.
    pub lone_pack: Option<u32>,
    /// Each of the character's outside inputs, and what its root hangs on.
    pub targets: Box<[Reading]>,
    pub mount: Option<Reading>,
    /// For each constraint that asks the ground, the entities with colliders that are its own.
    pub own_physics: Box<[(ConstraintId, Box<[Entity]>)]>,
    /// What is wrong with how it is set up, and what was in the last frame alone.
    pub diagnostics: Vec<Diagnostic>,
    pub mishaps: Vec<Diagnostic>,
    /// Whether it is solved in this frame.
    pub is_due: bool,
    /// What could change where its links lead.
    pub(super) link_watches: Box<[Watch]>,
    /// How often one constraint has been linked alone since all were.
    pub(super) edits: u8,
    /// What could change its rig or its own colliders, besides its joints.
    pub(super) rig_watches: Box<[Watch]>,
}

#[derive(Debug)]
pub(crate) struct Held {
    /// The entity that it is on, or whose packed bone that is.
    pub entity: Entity,
    pub on: Id,
    pub joint: u32,
    pub kind: ConstraintKind,
    /// A constraint that could not be set up is kept to notice when it is edited.
    pub id: Result<ConstraintId, Box<Constraint>>,
    /// A hash of the bones that it turns or shifts, which its running state is about.
    pub(super) moves: u64,
    /// What a snapshot calls it.
    pub key: u64,
    /// What each field that is set leads to; `None` if it matches nothing.
    pub(super) links: Box<[(Field, Option<Entity>)]>,
}

/// A joint with a player, or with a model whose nodes are joints too.
#[derive(Debug)]
pub(crate) struct Holder {
    pub entity: Entity,
    pub joint: u32,
    /// What a snapshot calls its player.
    pub key: u64,
    pub model: Option<Arc<Model>>,
    /// The joint of the model's first node, if all its nodes are joints in a row.
    pub first_node: Option<u32>,
    pub node_count: u32,
    pub is_packed: bool,
    pub has_player: bool,
    pub animation: Option<AnimationId>,
    pub unmatched: Option<Box<Unmatched>>,
}

impl Holder {
    /// The joints of its model's nodes, if they are all in a row.
    #[inline]
    pub fn nodes(&self) -> Option<std::ops::Range<usize>> {
        let first = self.first_node? as usize;
        Some(first..first + self.node_count as usize)
    }
}

impl Bound {
    #[inline]
    pub fn held(&self, joint: u32, kind: ConstraintKind) -> Option<&Held> {
        Some(&self.constraints[self.index_of(joint, kind)?])
    }

    #[inline]
    pub fn index_of(&self, joint: u32, kind: ConstraintKind) -> Option<usize> {
        self.constraints.binary_search_by_key(&(joint, kind), |held| (held.joint, held.kind)).ok()
    }

    #[inline]
    pub fn holder(&self, joint: u32) -> Option<&Holder> {
        Some(&self.holders[self.holders.binary_search_by_key(&joint, |it| it.joint).ok()?])
    }

    #[inline]
    pub fn prefetch(&self) {
        prefetch(std::slice::from_ref(self));
    }

    #[inline]
    pub fn prefetch_inputs(&self) {
        prefetch(&self.holders[..]);
        prefetch(&self.targets[..]);
        self.character.prefetch_inputs();
    }

    #[inline]
    pub fn prefetch_places(&self) {
        prefetch(&self.holders[..]);
        self.character.prefetch_places();
    }

    pub fn joint_count(&self) -> usize {
        let packs = self.holders.iter().filter(|holder| holder.is_packed);
        self.joints.len() + packs.filter_map(Holder::nodes).map(|it| it.len()).sum::<usize>()
    }

    /// The entities with a constraint, a player or a packed model, once for each.
    pub fn actors(&self) -> impl Iterator<Item = Entity> {
        let holders = self.holders.iter().filter(|holder| holder.has_player || holder.is_packed);
        self.constraints.iter().map(|held| held.entity).chain(holders.map(|holder| holder.entity))
    }

    pub fn running(&self) -> impl Iterator<Item = (&Held, ConstraintId)> {
        self.constraints.iter().filter_map(|held| Some((held, *held.id.as_ref().ok()?)))
    }
}
