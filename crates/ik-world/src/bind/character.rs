//! The binding of one character: how its joints, constraints and models map onto entities.

use std::sync::Arc;

use hecs::Entity;
use ik_core::integration::{CharacterExt, prefetch};
use ik_core::{AnimationId, Character, Constraint, ConstraintId, ConstraintKind, Field, Model};

use super::MissingNames;
use super::external_inputs::InputIndex;
use super::watch::Watch;
use crate::components::BoneRef;
use crate::diagnostics::Diagnostic;
use crate::hierarchy::Id;

/// An `ik-core` character, and the entities that it reads and writes.
#[derive(Debug)]
pub(crate) struct CharacterBinding {
    pub character: Character,
    pub root: Entity,
    /// The ancestors of its root that are in the same scope.
    pub(super) above: Box<[Id]>,
    /// The joints that are entities. The bones of packed models follow them in the rig.
    pub joints: Box<[Id]>,
    /// Sorted by joint and kind.
    pub constraints: Box<[ConstraintBinding]>,
    /// Sorted by joint.
    pub models: Box<[ModelBinding]>,
    /// The index in `models` of the packed model, if there is exactly one. The solver writes that
    /// model's matrices directly.
    pub only_packed: Option<u32>,
    /// The character's inputs from outside itself: its targets, and the parent of its root.
    pub targets: Box<[InputIndex]>,
    pub root_parent: Option<InputIndex>,
    /// One for each constraint that casts at the ground.
    pub own_physics: Box<[OwnPhysics]>,
    /// Set-up problems, which last until the character is bound again.
    pub diagnostics: Vec<Diagnostic>,
    /// Problems of the last frame only.
    pub frame_diagnostics: Vec<Diagnostic>,
    /// Whether it is solved in this frame.
    pub is_due: bool,
    /// Changes that could make its links resolve differently.
    pub(super) link_watches: Box<[Watch]>,
    /// The number of single constraints that were relinked since the last full relink.
    pub(super) single_relinks: u8,
    /// Changes that could affect its rig or its own colliders, besides changes to its joints.
    pub(super) rig_watches: Box<[Watch]>,
}

/// The entities whose colliders fill a constraint's `Caster::own` and `Caster::above`.
#[derive(Debug)]
pub(crate) struct OwnPhysics {
    pub constraint: ConstraintId,
    pub own: Box<[Entity]>,
    pub above: Box<[Entity]>,
}

/// A constraint of a bound character.
#[derive(Debug)]
pub(crate) struct ConstraintBinding {
    /// The entity that it is on, or that owns the packed bone that it is on.
    pub entity: Entity,
    pub on: Id,
    pub joint: u32,
    pub kind: ConstraintKind,
    pub casts_at_ground: bool,
    /// Its id in the character. One that could not be set up keeps its settings, to detect edits.
    pub id: Result<ConstraintId, Box<Constraint>>,
    /// A hash of the bones that it moves. Its running state is valid only for those bones.
    pub(super) moved_bones: u32,
    /// Its key in snapshots.
    pub key: u64,
    /// What each non-empty field resolves to; `None` if it matches nothing.
    pub(super) links: Box<[(Field, Option<BoneRef>)]>,
}

/// A joint with a player, or with a model whose nodes are joints too.
#[derive(Debug)]
pub(crate) struct ModelBinding {
    pub entity: Entity,
    pub joint: u32,
    /// The key of its player in snapshots.
    pub key: u64,
    pub model: Option<Arc<Model>>,
    /// The joint of the model's first node, if its nodes are consecutive joints.
    pub first_node: Option<u32>,
    pub node_count: u32,
    pub is_packed: bool,
    pub has_player: bool,
    pub animation: Option<AnimationId>,
    pub missing_names: Option<Box<MissingNames>>,
}

impl ModelBinding {
    /// The key in snapshots of what its blends remember.
    pub fn animation_key(&self) -> u64 {
        !self.key
    }

    /// The joints of the model's nodes, if they are consecutive.
    #[inline]
    pub fn nodes(&self) -> Option<std::ops::Range<usize>> {
        let first = self.first_node? as usize;
        Some(first..first + self.node_count as usize)
    }
}

impl CharacterBinding {
    #[inline]
    pub fn constraint(&self, joint: u32, kind: ConstraintKind) -> Option<&ConstraintBinding> {
        Some(&self.constraints[self.index_of(joint, kind)?])
    }

    #[inline]
    pub fn index_of(&self, joint: u32, kind: ConstraintKind) -> Option<usize> {
        self.constraints
            .binary_search_by_key(&(joint, kind), |binding| (binding.joint, binding.kind))
            .ok()
    }

    #[inline]
    pub fn model(&self, joint: u32) -> Option<&ModelBinding> {
        Some(&self.models[self.models.binary_search_by_key(&joint, |model| model.joint).ok()?])
    }

    #[inline]
    pub fn prefetch(&self) {
        prefetch(std::slice::from_ref(self));
    }

    #[inline]
    pub fn prefetch_inputs(&self) {
        prefetch(&self.models[..]);
        prefetch(&self.targets[..]);
        self.character.prefetch_inputs();
    }

    #[inline]
    pub fn prefetch_placements(&self) {
        prefetch(&self.models[..]);
        self.character.prefetch_watched();
    }

    /// Whether one of its players or constraints has this key in snapshots.
    pub fn has_key(&self, key: u64) -> bool {
        self.models.iter().any(|model| [model.key, model.animation_key()].contains(&key))
            || self.constraints.iter().any(|binding| binding.key == key)
    }

    /// The entity or the packed bone that a joint is.
    pub fn id_of(&self, joint: usize) -> Option<Id> {
        self.joints.get(joint).copied().or_else(|| {
            self.models.iter().find_map(|model| {
                let nodes = model.nodes().filter(|nodes| nodes.contains(&joint))?;
                Some(Id::of(model.entity).bone(joint - nodes.start))
            })
        })
    }

    pub fn joint_count(&self) -> usize {
        let packed = self.models.iter().filter(|model| model.is_packed);
        self.joints.len()
            + packed.filter_map(ModelBinding::nodes).map(|nodes| nodes.len()).sum::<usize>()
    }

    /// The entities with a constraint, a player or a packed model, once for each.
    pub fn actors(&self) -> impl Iterator<Item = Entity> {
        let models = self.models.iter().filter(|model| model.has_player || model.is_packed);
        self.constraints
            .iter()
            .map(|binding| binding.entity)
            .chain(models.map(|model| model.entity))
    }

    /// The constraints that could be set up, with their ids.
    pub fn running(&self) -> impl Iterator<Item = (&ConstraintBinding, ConstraintId)> {
        self.constraints.iter().filter_map(|binding| Some((binding, *binding.id.as_ref().ok()?)))
    }
}
