//! Keeps one `ik-core` character for each scope that has a constraint or a player, and binds
//! again only those that an edit touches.

mod bound;
mod build;
mod joints;
mod kinds;
mod listing;
mod movers;
mod names;
mod relink;
mod state;
mod suggest;
mod sync;
mod watch;

use std::collections::{BTreeMap, BTreeSet};

use hecs::{Entity, World};
use ik_core::{Character, CharacterSettings, ConstraintId, ConstraintKind, RigCache};

pub(crate) use bound::Bound;
use bound::Held;
pub use listing::{Activity, BoundCharacter, BoundConstraint};
use movers::Movers;
pub(crate) use names::{find_target, is_skin_joint};
use state::Carried;
pub(crate) use state::Memories;
pub(crate) use sync::capture_rests;
use watch::Watchers;

use crate::hierarchy::{Change, Hierarchy, Id};

/// A character's index among the bindings.
pub(crate) type Slot = u32;

/// What an entity is to the runtime.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Role {
    /// In no rig, and with no transform read in this frame.
    #[default]
    None,
    /// In no rig; the index of its transform among this frame's passive ones.
    Passive(u32),
    Joint {
        slot: Slot,
        joint: u32,
    },
}

/// By the root of each scope, its entities with a constraint or a player.
type Scopes = BTreeMap<Id, BTreeSet<Id>>;

#[derive(Debug, Default)]
pub(crate) struct Bindings {
    pub hierarchy: Hierarchy,
    /// By entity id.
    pub roles: Vec<Role>,
    pub slots: Vec<Option<Bound>>,
    free: Vec<Slot>,
    pub rigs: RigCache,
    link_watchers: Watchers,
    rig_watchers: Watchers,
    /// Characters that no longer match the world.
    outdated: BTreeSet<Slot>,
    /// Characters whose links may lead elsewhere now.
    retargeted: BTreeSet<Slot>,
    /// Entities with a constraint or a player that no character holds.
    unbound: Vec<Entity>,
    copies: sync::Copies,
    /// The characters that had `CharacterSettings` in the last frame, by the depth and id of those.
    pub tuned: Vec<(Slot, (u32, Id), CharacterSettings)>,
    movers: Movers,
    /// What was restored since the last update.
    restored: Vec<Memories>,
    /// How often a character has been bound.
    pub binds: u64,
}

impl Bindings {
    /// Catches up with the world, and says whether any character was bound or dropped.
    pub fn refresh(&mut self, world: &mut World, changes: Vec<Change>) -> bool {
        let was_rearranged = !changes.is_empty();
        let Self { hierarchy, roles, link_watchers, rig_watchers, outdated, retargeted, .. } = self;
        hierarchy.apply(changes, |hierarchy, id| {
            roles.resize(hierarchy.id_limit(), Role::None);
            match roles[id as usize] {
                Role::Joint { slot, .. } => _ = outdated.insert(slot),
                _ => roles[id as usize] = Role::None,
            }
            link_watchers.notify(hierarchy, id, retargeted);
            rig_watchers.notify(hierarchy, id, outdated);
        });
        self.sync(world);
        let binds =
            !(self.outdated.is_empty() && self.retargeted.is_empty() && self.unbound.is_empty());
        if binds {
            self.rebind(world);
        }
        if binds || was_rearranged {
            self.movers.forget(self.hierarchy.id_limit());
        }
        self.finish_restoring();
        binds
    }

    fn rebind(&mut self, world: &World) {
        let (mut lookups, mut carried) = (names::Lookups::default(), Carried::default());
        let mut scopes = Scopes::new();
        for slot in std::mem::take(&mut self.outdated) {
            self.release(slot, &mut carried);
        }
        self.sort_unbound(world, &mut scopes, &mut carried);
        for slot in std::mem::take(&mut self.retargeted) {
            if self.relink(slot, world, &mut lookups).is_none() {
                self.release(slot, &mut carried);
            }
        }
        self.sort_unbound(world, &mut scopes, &mut carried);
        for actors in scopes.values() {
            let bound = build::bind(world, &self.hierarchy, actors, &mut self.rigs, &mut lookups);
            carried.give(&bound);
            self.install(bound);
        }
        self.rigs.prune();
    }

    /// Files each unbound actor under its scope, and releases the character that is there.
    fn sort_unbound(&mut self, world: &World, scopes: &mut Scopes, carried: &mut Carried) {
        while let Some(entity) = self.unbound.pop() {
            let Some(id) = self.hierarchy.id_of(entity).filter(|_| kinds::is_actor(world, entity))
            else {
                continue;
            };
            let scope = self.hierarchy.scope(id);
            if let Role::Joint { slot, .. } = self.roles[scope as usize] {
                self.release(slot, carried);
            }
            scopes.entry(scope).or_default().insert(id);
        }
    }

    /// Drops a character, and keeps its running state for whichever takes over its constraints.
    fn release(&mut self, slot: Slot, carried: &mut Carried) {
        let Some(bound) = self.slots[slot as usize].take() else { return };
        bound.joints.iter().for_each(|&id| self.roles[id as usize] = Role::None);
        self.link_watchers.remove(slot, &bound.link_watches);
        self.rig_watchers.remove(slot, &bound.rig_watches);
        self.unbound.extend(bound.actors());
        carried.take(&bound);
        self.free.push(slot);
    }

    fn install(&mut self, bound: Bound) {
        let slot = self.free.pop().unwrap_or_else(|| {
            self.slots.push(None);
            self.slots.len() as Slot - 1
        });
        for (joint, &id) in (0..).zip(&bound.joints) {
            self.roles[id as usize] = Role::Joint { slot, joint };
        }
        self.link_watchers.add(slot, &bound.link_watches);
        self.rig_watchers.add(slot, &bound.rig_watches);
        self.slots[slot as usize] = Some(bound);
        self.binds += 1;
    }

    pub fn characters(&self) -> impl Iterator<Item = (Slot, &Bound)> {
        (0..).zip(&self.slots).filter_map(|(slot, bound)| Some((slot, bound.as_ref()?)))
    }

    #[inline]
    pub fn bound(&self, slot: Slot) -> &Bound {
        self.slots[slot as usize].as_ref().expect("roles and plans name living slots")
    }

    #[inline]
    pub fn bound_mut(&mut self, slot: Slot) -> &mut Bound {
        self.slots[slot as usize].as_mut().expect("roles and plans name living slots")
    }

    #[inline]
    pub fn character(&mut self, slot: Slot) -> &mut Character {
        self.bound_mut(slot).character()
    }

    /// The constraint of that kind on an entity, if it could be set up.
    pub fn running(&self, entity: Entity, kind: ConstraintKind) -> Option<(&Bound, ConstraintId)> {
        let (bound, held) = self.held(entity, kind)?;
        Some((bound, *held.id.as_ref().ok()?))
    }

    fn held(&self, entity: Entity, kind: ConstraintKind) -> Option<(&Bound, &Held)> {
        let Role::Joint { slot, joint } = self.roles[self.hierarchy.id_of(entity)? as usize] else {
            return None;
        };
        let bound = self.bound(slot);
        Some((bound, bound.held(joint, kind)?))
    }

    /// The character that an entity is part of, joint or not.
    pub fn slot_of(&self, entity: Entity) -> Option<Slot> {
        match self.roles[self.hierarchy.scope(self.hierarchy.id_of(entity)?) as usize] {
            Role::Joint { slot, .. } => Some(slot),
            _ => None,
        }
    }
}
