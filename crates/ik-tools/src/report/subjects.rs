//! Finds a scene's characters and constraints, and which of them are copies of one another.

use std::collections::{BTreeMap, HashMap};

use hecs::{Entity, World};
use ik_core::{BodyId, ConstraintKind, PhysicsHandles};
use ik_scene::Scene;
use ik_scene::ik_world::BoneRef;

use super::section::SectionBuilder;
use super::tracker::Tracker;
use crate::entities::{bone_and_ancestors, name, parent_bone};

/// Identifies a character or a constraint across its copies. Keys sort in scene order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    top_level: usize,
    character: usize,
    constraint: Option<(usize, ConstraintKind)>,
}

/// Where an entity is in the scene's file.
#[derive(Clone, Copy, Default)]
struct EntityIndex {
    /// Index of its top-level entity.
    top_level: usize,
    copy: usize,
    /// Index among the entities of that copy.
    index: usize,
}

/// A character or a constraint that is measured, with a tracker for each copy, by copy number.
pub(super) struct Subject {
    pub builder: SectionBuilder,
    pub trackers: BTreeMap<usize, Tracker>,
}

/// Every subject that has been bound during the run.
pub(super) struct Subjects {
    /// That of a packed bone is its owner's, plus one for each node up to it.
    indices: HashMap<Entity, EntityIndex>,
    subjects: BTreeMap<Key, Subject>,
    /// The runtime's bind count at the last update.
    binds: Option<u64>,
}

impl Subjects {
    pub fn new(scene: &Scene) -> Self {
        let mut last = EntityIndex::default();
        let indices = scene.entities().filter_map(|entity| {
            last = match parent_bone(
                scene.world(),
                BoneRef { entity: entity.entity, node: entity.node },
            ) {
                Some(_) => EntityIndex { index: last.index + 1, ..last },
                None => EntityIndex {
                    top_level: last.top_level + usize::from(entity.copy == 0),
                    copy: entity.copy,
                    index: 0,
                },
            };
            entity.node.is_none().then_some((entity.entity, last))
        });
        Self { indices: indices.collect(), subjects: BTreeMap::new(), binds: None }
    }

    /// Adds the subjects bound since the last call, and returns whether the bindings may have
    /// changed. Subjects that were unbound are kept, so that they are reported as inactive.
    pub fn update(&mut self, scene: &Scene) -> bool {
        let binds = scene.runtime().stats().binds;
        if self.binds == Some(binds) {
            return false;
        }
        self.binds = Some(binds);
        for character in scene.runtime().characters() {
            let world = scene.world();
            let root = character.root().into();
            self.add(world, root, root, None, character.joints().collect());
            // A collider moves no bones. It is measured through the chains that collide with it.
            for bound in character.constraints().filter(|bound| !bound.kind().is_data_only()) {
                self.add(
                    world,
                    root,
                    bound.bone(),
                    Some(bound.kind()),
                    bound.moved_bones().collect(),
                );
            }
        }
        true
    }

    fn add(
        &mut self,
        world: &World,
        root: BoneRef,
        holder: BoneRef,
        kind: Option<ConstraintKind>,
        bones: Vec<BoneRef>,
    ) {
        let (Some(character), Some(holder_index)) =
            (self.indices.get(&root.entity), self.indices.get(&holder.entity))
        else {
            return;
        };
        let index = holder_index.index + holder.node.map_or(0, |node| node + 1);
        let constraint = kind.map(|kind| (index, kind));
        let key = Key { top_level: character.top_level, character: character.index, constraint };
        let subject = self.subjects.entry(key).or_insert_with(|| {
            let names =
                bone_and_ancestors(world, holder).map(|ancestor| name(world, ancestor)).collect();
            let depth =
                bone_and_ancestors(world, holder).take_while(|&ancestor| ancestor != root).count();
            Subject { builder: SectionBuilder::new(names, depth, kind), trackers: BTreeMap::new() }
        });
        subject
            .trackers
            .entry(holder_index.copy)
            .or_insert_with(|| Tracker::new(holder, kind))
            .set_bones(bones);
        subject.builder.header.copies = subject.trackers.len();
    }

    pub fn iter(&self) -> impl Iterator<Item = &Subject> {
        self.subjects.values()
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Subject> {
        self.subjects.values_mut()
    }
}

/// The entity that each rigid body follows.
pub(super) fn body_owners(world: &World) -> HashMap<BodyId, BoneRef> {
    let mut owners = world.query::<(Entity, &PhysicsHandles)>();
    let bodies = owners
        .iter()
        .flat_map(|(owner, handles)| handles.bodies.iter().map(move |&body| (body, owner.into())));
    bodies.collect()
}
