//! Binding: keeps one `ik-core` character for each scope that has a constraint or a player, and
//! rebinds only the characters that an edit touches.
//!
//! A *scope* is a character's root and its descendants, without nested characters. An *actor* is an
//! entity with a constraint, a player or a packed model.

mod build;
mod character;
mod external_inputs;
mod install;
mod joints;
mod keys;
mod missing_names;
mod moved_by;
mod names;
mod read;
mod relink;
mod role_names;
mod state;
mod suggest;
mod sync;
mod views;
mod watch;

use std::collections::{BTreeMap, BTreeSet};

use hecs::{Entity, World};
use ik_core::{Character, CharacterSettings, ConstraintId, ConstraintKind, RigCache};

use character::ConstraintBinding;
pub(crate) use character::{CharacterBinding, ModelBinding};
pub(crate) use external_inputs::{ExternalInputs, InputIndex};
pub(crate) use missing_names::MissingNames;
use moved_by::MovedByCache;
pub(crate) use names::{find_target, is_skin_joint};
use state::SavedState;
pub(crate) use sync::capture_rests;
pub use views::{Activity, BoundCharacter, BoundConstraint};
use watch::Watchers;

use crate::hierarchy::{Change, DepthRank, Hierarchy, Id};

/// A character's index among the bindings.
pub(crate) type Slot = u32;

/// What an entity is to the runtime.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Role {
    /// Not in a rig, and its transform was not read in this frame.
    #[default]
    None,
    /// Not in a rig. Holds the index of its transform among this frame's passive entities.
    Passive(u32),
    Joint {
        slot: Slot,
        joint: u32,
    },
}

/// What planning needs of a character. It is stored apart from the binding, so that the summaries
/// of a crowd are contiguous in memory.
#[derive(Clone, Copy, Debug)]
pub(crate) struct CharacterSummary {
    pub rig: usize,
    /// The number of joints that are entities.
    pub joints: u32,
    pub models: u32,
}

/// An entity's index in its character's `models`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ModelIndex {
    pub index: u32,
    /// Whether the model's nodes are consecutive joints.
    pub is_contiguous: bool,
}

/// What had to be rebound to match the world.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum RebindOutcome {
    Nothing,
    Links,
    Characters,
}

/// An edit cannot be applied to a character in place, so the character must be bound again.
struct NeedsRebind;

/// A constraint's character, and its index in that character's `constraints`.
#[derive(Clone, Copy, Debug)]
struct ConstraintIndex {
    slot: Slot,
    index: usize,
}

/// A `CharacterSettings` component, with the character and the rank of its entity.
#[derive(Debug)]
pub(crate) struct AppliedSettings {
    pub slot: Slot,
    pub rank: DepthRank,
    pub settings: CharacterSettings,
}

/// Each scope's actors, keyed by the scope's root.
type Scopes = BTreeMap<Id, BTreeSet<Id>>;

/// All bound characters, and the tables that keep them in step with the world.
#[derive(Debug, Default)]
pub(crate) struct Bindings {
    pub hierarchy: Hierarchy,
    /// Indexed by entity id, as is `model_indices`.
    pub roles: Vec<Role>,
    pub model_indices: Vec<Option<ModelIndex>>,
    pub slots: Vec<Option<Box<CharacterBinding>>>,
    pub summaries: Vec<Option<CharacterSummary>>,
    /// The targets that constraints read outside their characters, and the parents of characters'
    /// roots.
    pub targets: ExternalInputs,
    pub root_parents: ExternalInputs,
    free: Vec<Slot>,
    pub rigs: RigCache,
    link_watchers: Watchers,
    rig_watchers: Watchers,
    /// Characters that no longer match the world.
    outdated: BTreeSet<Slot>,
    /// Characters whose links may resolve differently.
    retargeted: BTreeSet<Slot>,
    /// Constraints whose links were edited.
    edited: Vec<ConstraintIndex>,
    /// Actors that are not yet part of a character.
    unbound: Vec<Entity>,
    last_seen: sync::LastSeen,
    /// Each `CharacterSettings` of the last frame.
    pub applied_settings: Vec<AppliedSettings>,
    moved_by: MovedByCache,
    /// The number of times that a character has been bound.
    pub binds: u64,
}

impl Bindings {
    /// Applies the hierarchy's changes, and rebinds what they or edited components affect.
    pub fn refresh(&mut self, world: &mut World, changes: Vec<Change>) -> RebindOutcome {
        let Self { hierarchy, roles, link_watchers, rig_watchers, outdated, retargeted, .. } = self;
        let mut touched = Vec::new();
        hierarchy.apply(changes, |hierarchy, id| {
            roles.resize(hierarchy.id_limit(), Role::None);
            match roles[id.index()] {
                Role::Joint { slot, .. } => _ = outdated.insert(slot),
                _ => roles[id.index()] = Role::None,
            }
            link_watchers.notify(hierarchy, id, retargeted);
            rig_watchers.notify(hierarchy, id, outdated);
            touched.push(id);
        });
        self.model_indices.resize(self.roles.len(), None);
        self.sync(world);
        let needs_relink = !(self.retargeted.is_empty() && self.edited.is_empty());
        let needs_rebind = needs_relink || !(self.outdated.is_empty() && self.unbound.is_empty());
        let outcome = if needs_rebind { self.rebind(world) } else { RebindOutcome::Nothing };
        if needs_rebind || !touched.is_empty() {
            self.moved_by.invalidate(self.hierarchy.id_limit());
        }
        // A prop needs the world transform of the joint that it is attached to.
        for id in touched {
            if self.hierarchy.is_alive(id)
                && !matches!(self.roles[id.index()], Role::Joint { .. })
                && let Some(parent) = self.hierarchy.parent(id)
            {
                self.watch(parent);
            }
        }
        outcome
    }

    fn rebind(&mut self, world: &World) -> RebindOutcome {
        let mut lookups = names::Lookups::default();
        let mut saved_state = SavedState::default();
        let mut scopes = Scopes::new();
        let free_count = self.free.len();
        for slot in std::mem::take(&mut self.outdated) {
            self.release(slot, &mut saved_state);
        }
        self.group_unbound(world, &mut scopes, &mut saved_state);
        for constraint in std::mem::take(&mut self.edited) {
            if self.retargeted.contains(&constraint.slot) {
                continue;
            }
            let is_relinked = self.try_relink_one(constraint, world, &mut lookups);
            if !is_relinked {
                self.retargeted.insert(constraint.slot);
            }
        }
        for slot in std::mem::take(&mut self.retargeted) {
            if let Err(NeedsRebind) = self.relink(slot, world, &mut lookups) {
                self.release(slot, &mut saved_state);
            }
        }
        self.group_unbound(world, &mut scopes, &mut saved_state);
        for actors in scopes.values() {
            let mut bound =
                build::bind(world, &self.hierarchy, actors, &mut self.rigs, &mut lookups);
            saved_state.restore(&mut bound);
            self.install(Box::new(bound), world);
        }
        if scopes.is_empty() && self.free.len() == free_count {
            return RebindOutcome::Links;
        }
        self.rigs.prune();
        RebindOutcome::Characters
    }

    /// Groups the unbound actors by scope, and releases any character already bound in those
    /// scopes.
    fn group_unbound(&mut self, world: &World, scopes: &mut Scopes, saved_state: &mut SavedState) {
        while let Some(entity) = self.unbound.pop() {
            let Some(id) = self.hierarchy.id_of(entity).filter(|_| read::is_actor(world, entity))
            else {
                continue;
            };
            let scope = self.hierarchy.scope(id);
            if let Role::Joint { slot, .. } = self.roles[scope.index()] {
                self.release(slot, saved_state);
            }
            scopes.entry(scope).or_default().insert(id);
        }
    }

    #[inline]
    pub fn role(&self, id: Id) -> Role {
        let role = self.roles[id.index()];
        let Some(node) = id.node() else { return role };
        // A packed bone has no role of its own: `role` is that of its owner.
        let Role::Joint { slot, joint } = role else { return Role::None };
        let first =
            self.slots[slot as usize].as_ref().and_then(|bound| bound.model(joint)?.first_node);
        first.map_or(Role::None, |first| Role::Joint { slot, joint: first + node as u32 })
    }

    pub fn characters(&self) -> impl Iterator<Item = (Slot, &CharacterBinding)> {
        (0..).zip(&self.slots).filter_map(|(slot, bound)| Some((slot, bound.as_deref()?)))
    }

    #[inline]
    pub fn bound(&self, slot: Slot) -> &CharacterBinding {
        self.slots[slot as usize].as_ref().expect("roles and plans name living slots")
    }

    #[inline]
    pub fn bound_mut(&mut self, slot: Slot) -> &mut CharacterBinding {
        self.slots[slot as usize].as_mut().expect("roles and plans name living slots")
    }

    #[inline]
    pub fn character(&mut self, slot: Slot) -> &mut Character {
        &mut self.bound_mut(slot).character
    }

    /// The constraint of this kind on an entity or a packed bone, if it could be set up.
    pub fn running(&self, on: Id, kind: ConstraintKind) -> Option<(Slot, ConstraintId)> {
        let (slot, binding) = self.constraint(on, kind)?;
        Some((slot, *binding.id.as_ref().ok()?))
    }

    fn constraint(&self, on: Id, kind: ConstraintKind) -> Option<(Slot, &ConstraintBinding)> {
        let Role::Joint { slot, joint } = self.role(on) else { return None };
        Some((slot, self.bound(slot).constraint(joint, kind)?))
    }

    pub fn reset_character(&mut self, member: Entity) {
        if let Some(slot) = self.slot_of(member) {
            self.character(slot).reset();
        }
    }

    /// The character that an entity is part of, whether or not it is a joint.
    pub fn slot_of(&self, entity: Entity) -> Option<Slot> {
        match self.roles[self.hierarchy.scope(self.hierarchy.id_of(entity)?).index()] {
            Role::Joint { slot, .. } => Some(slot),
            _ => None,
        }
    }
}
