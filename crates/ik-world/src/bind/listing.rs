//! What is bound, for tools that measure or show it.

use std::fmt;

use hecs::Entity;
use ik_core::integration::CharacterExt;
use ik_core::{Caster, CharacterSettings, ConstraintKind, CustomMeasure, Field, Reach, Status};

use super::bound::{Bound, Held};
use super::{Bindings, Slot};
use crate::hierarchy::Hierarchy;

/// A character as the last update bound it.
#[derive(Clone, Copy)]
pub struct BoundCharacter<'a> {
    hierarchy: &'a Hierarchy,
    bound: &'a Bound,
}

/// A constraint as the last update bound it, with its names resolved to entities.
#[derive(Clone, Copy)]
pub struct BoundConstraint<'a> {
    character: BoundCharacter<'a>,
    held: &'a Held,
}

/// Whether a constraint acted in the last update, or why not. It displays as a phrase.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Activity {
    /// It acted.
    Active,
    /// Its weight or its character's is 0, or the runtime's constraints are switched off.
    Off,
    /// It cannot be set up, or a target matches nothing. A [`Diagnostic`](crate::Diagnostic) says why.
    Unbound,
    /// It left the pose alone, because a number was not finite, or an axis or a scale was zero.
    BadInput,
}

impl<'a> BoundCharacter<'a> {
    pub(crate) fn new(bindings: &'a Bindings, slot: Slot) -> Self {
        Self { hierarchy: &bindings.hierarchy, bound: bindings.bound(slot) }
    }

    /// The top-level entity or [`CharacterRoot`](crate::CharacterRoot) that starts it.
    pub fn root(self) -> Entity {
        self.bound.root
    }

    /// Its models' nodes, what its constraints read or move, and their ancestors, as far as those
    /// are entities.
    pub fn joints(self) -> impl Iterator<Item = Entity> + 'a {
        self.bound.joints.iter().map(move |&id| self.hierarchy.entity(id))
    }

    /// Its constraints, also those that cannot be set up.
    pub fn constraints(self) -> impl Iterator<Item = BoundConstraint<'a>> {
        self.bound.constraints.iter().map(move |held| BoundConstraint { character: self, held })
    }

    /// The dials that held for it.
    pub fn settings(self) -> CharacterSettings {
        self.bound.character.character_settings().clone()
    }
}

impl<'a> BoundConstraint<'a> {
    pub(crate) fn find(bindings: &'a Bindings, on: Entity, kind: ConstraintKind) -> Option<Self> {
        let (slot, held) = bindings.held(bindings.hierarchy.id_of(on)?, kind)?;
        Some(Self { character: BoundCharacter::new(bindings, slot), held })
    }

    /// The entity that it is on, which holds its settings.
    pub fn entity(self) -> Entity {
        self.held.entity
    }

    /// The node that it is on, where its settings are in that entity's `PackedModel`.
    pub fn node(self) -> Option<usize> {
        self.held.on.node()
    }

    /// Which of that entity's components it is.
    pub fn kind(self) -> ConstraintKind {
        self.held.kind
    }

    /// The character that it is part of.
    pub fn character(self) -> BoundCharacter<'a> {
        self.character
    }

    /// Whether it acted, or why not. A passive one, such as a collider, always counts as active.
    pub fn activity(self) -> Activity {
        let lacks_target = self.held.links.iter().any(|(_, entity)| entity.is_none());
        let (Ok(id), false) = (&self.held.id, lacks_target) else { return Activity::Unbound };
        match self.character.bound.character.status(*id) {
            Status::Solved => Activity::Active,
            Status::BadInput => Activity::BadInput,
            _ if self.kind().is_passive() => Activity::Active,
            _ => Activity::Off,
        }
    }

    /// What a field leads to: nothing if it is empty or matches nothing, and several for a list.
    /// A packed bone shows as the entity that holds it.
    pub fn linked(self, field: Field) -> impl Iterator<Item = Entity> + 'a {
        self.held.links.iter().filter_map(move |&(its, entity)| entity.filter(|_| its == field))
    }

    /// As [`IkRuntime::reach`](crate::IkRuntime::reach).
    pub fn reach(self) -> Option<Reach> {
        self.character.bound.character.reach(*self.held.id.as_ref().ok()?)
    }

    /// The value of one of a custom constraint's measures, if it ran in the last update.
    pub fn measure(self, measure: CustomMeasure) -> Option<f32> {
        self.character.bound.character.measure(*self.held.id.as_ref().ok()?, measure)
    }

    /// The bones that it turns or shifts, the highest first, as far as those are entities.
    pub fn moved_bones(self) -> impl Iterator<Item = Entity> + 'a {
        let BoundCharacter { hierarchy, bound } = self.character;
        let joints = self.held.id.iter().flat_map(|&id| bound.character.joints_moved_by(id));
        joints.filter_map(move |&joint| Some(hierarchy.entity(*bound.joints.get(joint)?)))
    }

    /// On whose behalf it asks the ground, and what its casts pass through.
    pub fn caster(self) -> Caster {
        let caster = |&id| self.character.bound.character.caster(id).clone();
        self.held.id.as_ref().map(caster).unwrap_or_default()
    }
}

impl fmt::Debug for BoundCharacter<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("BoundCharacter").field(&self.root()).finish()
    }
}

impl fmt::Debug for BoundConstraint<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("BoundConstraint").field(&self.entity()).field(&self.kind()).finish()
    }
}

impl fmt::Display for Activity {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Active => "active",
            Self::Off => "at weight 0",
            Self::Unbound => "without a bone or a target that it needs",
            Self::BadInput => "stopped by bad input",
        })
    }
}
