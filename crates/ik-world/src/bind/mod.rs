//! Keeps one `ik-core` character for each scope that has a constraint or a player, and binds
//! again only those that an edit touches.

mod bound;
mod build;
mod install;
mod joints;
mod keys;
mod listing;
mod movers;
mod names;
mod read;
mod readings;
mod relink;
mod state;
mod suggest;
mod sync;
mod unmatched;
mod watch;

use std::collections::{BTreeMap, BTreeSet};

use hecs::{Entity, World};
use ik_core::{Character, CharacterSettings, ConstraintId, ConstraintKind, RigCache};

use bound::Held;
pub(crate) use bound::{Bound, Holder};
pub use listing::{Activity, BoundCharacter, BoundConstraint};
use movers::Movers;
pub(crate) use names::{find_target, is_skin_joint};
pub(crate) use readings::Reading;
use readings::Readings;
use state::Carried;
pub(crate) use sync::capture_rests;
pub(crate) use unmatched::Unmatched;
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

/// What planning needs of a character, apart from it so that a crowd's lie close together.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Brief {
    pub rig: usize,
    /// Those that are entities.
    pub joints: u32,
    pub holders: u32,
}

/// An entity's index among its character's holders.
#[derive(Clone, Copy, Debug)]
pub(crate) struct HolderRank {
    pub rank: u32,
    /// Whether its model's nodes are all joints in a row.
    pub is_whole: bool,
}

/// What catching up with the world came to.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Rebound {
    Nothing,
    Links,
    Characters,
}

/// By the root of each scope, its entities with a constraint or a player.
type Scopes = BTreeMap<Id, BTreeSet<Id>>;

#[derive(Debug, Default)]
pub(crate) struct Bindings {
    pub hierarchy: Hierarchy,
    /// By entity id.
    pub roles: Vec<Role>,
    pub holder_ranks: Vec<Option<HolderRank>>,
    pub slots: Vec<Option<Box<Bound>>>,
    pub briefs: Vec<Option<Brief>>,
    /// What constraints read outside their characters, and what characters hang on.
    pub targets: Readings,
    pub mounts: Readings,
    free: Vec<Slot>,
    pub rigs: RigCache,
    link_watchers: Watchers,
    rig_watchers: Watchers,
    /// Characters that no longer match the world.
    outdated: BTreeSet<Slot>,
    /// Characters whose links may lead elsewhere now.
    retargeted: BTreeSet<Slot>,
    /// Constraints that name something else now, each by its index in its character.
    edited: Vec<(Slot, usize)>,
    /// Entities with a constraint or a player that no character holds.
    unbound: Vec<Entity>,
    copies: sync::LastSeen,
    /// The characters that had `CharacterSettings` in the last frame, by the depth and id of those.
    pub tuned: Vec<(Slot, (u32, Id), CharacterSettings)>,
    movers: Movers,
    /// How often a character has been bound.
    pub binds: u64,
}

impl Bindings {
    /// Catches up with the world.
    pub fn refresh(&mut self, world: &mut World, changes: Vec<Change>) -> Rebound {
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
        self.holder_ranks.resize(self.roles.len(), None);
        self.sync(world);
        let relinks = !(self.retargeted.is_empty() && self.edited.is_empty());
        let binds = relinks || !(self.outdated.is_empty() && self.unbound.is_empty());
        let rebound = if binds { self.rebind(world) } else { Rebound::Nothing };
        if binds || !touched.is_empty() {
            self.movers.forget(self.hierarchy.id_limit());
        }
        // A prop needs the place of the joint that it hangs on.
        for id in touched {
            if self.hierarchy.is_alive(id)
                && !matches!(self.roles[id.index()], Role::Joint { .. })
                && let Some(parent) = self.hierarchy.parent(id)
            {
                self.watch(parent);
            }
        }
        rebound
    }

    fn rebind(&mut self, world: &World) -> Rebound {
        let (mut lookups, mut carried) = (names::Lookups::default(), Carried::default());
        let (mut scopes, free) = (Scopes::new(), self.free.len());
        for slot in std::mem::take(&mut self.outdated) {
            self.release(slot, &mut carried);
        }
        self.sort_unbound(world, &mut scopes, &mut carried);
        for edited @ (slot, _) in std::mem::take(&mut self.edited) {
            if !self.retargeted.contains(&slot)
                && self.relink_one(edited, world, &mut lookups).is_none()
            {
                self.retargeted.insert(slot);
            }
        }
        for slot in std::mem::take(&mut self.retargeted) {
            if self.relink(slot, world, &mut lookups).is_none() {
                self.release(slot, &mut carried);
            }
        }
        self.sort_unbound(world, &mut scopes, &mut carried);
        for actors in scopes.values() {
            let mut bound =
                build::bind(world, &self.hierarchy, actors, &mut self.rigs, &mut lookups);
            carried.give(&mut bound);
            self.install(Box::new(bound), world);
        }
        if scopes.is_empty() && self.free.len() == free {
            return Rebound::Links;
        }
        self.rigs.prune();
        Rebound::Characters
    }

    /// Files each unbound actor under its scope, and releases the character that is there.
    fn sort_unbound(&mut self, world: &World, scopes: &mut Scopes, carried: &mut Carried) {
        while let Some(entity) = self.unbound.pop() {
            let Some(id) = self.hierarchy.id_of(entity).filter(|_| read::is_actor(world, entity))
            else {
                continue;
            };
            let scope = self.hierarchy.scope(id);
            if let Role::Joint { slot, .. } = self.roles[scope.index()] {
                self.release(slot, carried);
            }
            scopes.entry(scope).or_default().insert(id);
        }
    }

    #[inline]
    pub fn role(&self, id: Id) -> Role {
        let (role, Some(node)) = (self.roles[id.index()], id.node()) else {
            return self.roles[id.index()];
        };
        let Role::Joint { slot, joint } = role else { return Role::None };
        let first = self.slots[slot as usize].as_ref().and_then(|it| it.holder(joint)?.first_node);
        first.map_or(Role::None, |first| Role::Joint { slot, joint: first + node as u32 })
    }

    pub fn characters(&self) -> impl Iterator<Item = (Slot, &Bound)> {
        (0..).zip(&self.slots).filter_map(|(slot, bound)| Some((slot, bound.as_deref()?)))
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
        &mut self.bound_mut(slot).character
    }

    /// The constraint of that kind on an entity or a packed bone, if it could be set up.
    pub fn running(&self, on: Id, kind: ConstraintKind) -> Option<(Slot, ConstraintId)> {
        let (slot, held) = self.held(on, kind)?;
        Some((slot, *held.id.as_ref().ok()?))
    }

    fn held(&self, on: Id, kind: ConstraintKind) -> Option<(Slot, &Held)> {
        let Role::Joint { slot, joint } = self.role(on) else { return None };
        Some((slot, self.bound(slot).held(joint, kind)?))
    }

    pub fn start_afresh(&mut self, member: Entity) {
        if let Some(slot) = self.slot_of(member) {
            self.character(slot).reset();
        }
    }

    /// The character that an entity is part of, joint or not.
    pub fn slot_of(&self, entity: Entity) -> Option<Slot> {
        match self.roles[self.hierarchy.scope(self.hierarchy.id_of(entity)?).index()] {
            Role::Joint { slot, .. } => Some(slot),
            _ => None,
        }
    }
}
