//! Read-only views of bound characters and constraints, for tools that measure or show them.

use std::fmt;

use hecs::Entity;
use ik_core::integration::CharacterExt;
use ik_core::{Caster, CharacterSettings, ConstraintKind, CustomMeasure, Field, Reach, Status};

use super::character::{CharacterBinding, ConstraintBinding};
use super::{Bindings, Slot};
use crate::components::BoneRef;
use crate::hierarchy::Hierarchy;

/// A character as the last update bound it.
#[derive(Clone, Copy)]
pub struct BoundCharacter<'a> {
    hierarchy: &'a Hierarchy,
    bound: &'a CharacterBinding,
}

/// A constraint as the last update bound it, with its names resolved to entities.
#[derive(Clone, Copy)]
pub struct BoundConstraint<'a> {
    character: BoundCharacter<'a>,
    binding: &'a ConstraintBinding,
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

    /// The entity at its root.
    pub fn root(self) -> Entity {
        self.bound.root
    }

    /// Its joints: its models' nodes, what its constraints read or move, and their ancestors.
    pub fn joints(self) -> impl Iterator<Item = BoneRef> + 'a {
        (0..self.bound.joint_count()).filter_map(move |joint| self.bone(joint))
    }

    fn bone(self, joint: usize) -> Option<BoneRef> {
        Some(self.hierarchy.bone_ref(self.bound.id_of(joint)?))
    }

    /// Its constraints, including those that cannot be set up.
    pub fn constraints(self) -> impl Iterator<Item = BoundConstraint<'a>> {
        self.bound
            .constraints
            .iter()
            .map(move |binding| BoundConstraint { character: self, binding })
    }

    /// The settings that applied to it in the last update.
    pub fn settings(self) -> CharacterSettings {
        self.bound.character.character_settings().clone()
    }
}

impl<'a> BoundConstraint<'a> {
    pub(crate) fn find(bindings: &'a Bindings, on: BoneRef, kind: ConstraintKind) -> Option<Self> {
        let owner = bindings.hierarchy.id_of(on.entity)?;
        let id = on.node.map_or(Some(owner), |node| bindings.hierarchy.node(owner, node))?;
        let (slot, binding) = bindings.constraint(id, kind)?;
        Some(Self { character: BoundCharacter::new(bindings, slot), binding })
    }

    /// The entity that it is on, which holds its settings.
    pub fn entity(self) -> Entity {
        self.binding.entity
    }

    /// The node that it is on, if its settings are in that entity's `PackedModel`.
    pub fn node(self) -> Option<usize> {
        self.binding.on.node()
    }

    /// That entity and that node.
    pub fn bone(self) -> BoneRef {
        BoneRef { entity: self.entity(), node: self.node() }
    }

    /// The kind of constraint.
    pub fn kind(self) -> ConstraintKind {
        self.binding.kind
    }

    /// The character that it is part of.
    pub fn character(self) -> BoundCharacter<'a> {
        self.character
    }

    /// Whether it acted, or why not. A data-only one, such as a collider, always counts as active.
    pub fn activity(self) -> Activity {
        let lacks_target = self.binding.links.iter().any(|(_, entity)| entity.is_none());
        let Ok(id) = &self.binding.id else { return Activity::Unbound };
        if lacks_target {
            return Activity::Unbound;
        }
        match self.character.bound.character.status(*id) {
            Status::Solved => Activity::Active,
            Status::BadInput => Activity::BadInput,
            _ if self.kind().is_data_only() => Activity::Active,
            _ => Activity::Off,
        }
    }

    /// What a field resolves to: nothing if it is empty or matches nothing, and several for a list.
    pub fn linked(self, field: Field) -> impl Iterator<Item = BoneRef> + 'a {
        self.binding
            .links
            .iter()
            .filter_map(move |&(other, entity)| entity.filter(|_| other == field))
    }

    /// As [`IkRuntime::reach`](crate::IkRuntime::reach).
    pub fn reach(self) -> Option<Reach> {
        self.character.bound.character.reach(*self.binding.id.as_ref().ok()?)
    }

    /// The value of one of a custom constraint's measures, if it ran in the last update.
    pub fn measure(self, measure: CustomMeasure) -> Option<f32> {
        self.character.bound.character.measure(*self.binding.id.as_ref().ok()?, measure)
    }

    /// The bones that it rotates or translates, ancestors first.
    pub fn moved_bones(self) -> impl Iterator<Item = BoneRef> + 'a {
        let character = &self.character.bound.character;
        let joints = self.binding.id.iter().flat_map(|&id| character.joints_moved_by(id));
        joints.filter_map(move |&joint| self.character.bone(joint))
    }

    /// The bones of each leg that it puts on the ground, from the thigh down to the ankle.
    pub fn legs(self) -> Vec<Vec<BoneRef>> {
        let legs =
            self.binding.id.iter().flat_map(|&id| self.character.bound.character.legs_of(id));
        legs.map(|leg| leg.iter().filter_map(|&joint| self.character.bone(joint)).collect())
            .collect()
    }

    /// The caster of its ground casts: its entity, and the colliders that they ignore.
    pub fn caster(self) -> Caster {
        let caster = |&id| self.character.bound.character.caster(id).clone();
        self.binding.id.as_ref().map(caster).unwrap_or_default()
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
