//! Finds a scene's characters and constraints, and which of them are copies of one another.

use std::collections::{BTreeMap, HashMap};

use hecs::{Entity, World};
use ik_core::{BodyId, ConstraintKind, PhysicsHandles};
use ik_scene::Scene;

use super::section::Ledger;
use super::watch::Watch;
use crate::entities::{lineage, name, parent};

/// What the copies of a character or a constraint share. It sorts in the scene's order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    tree: usize,
    character: usize,
    constraint: Option<(usize, ConstraintKind)>,
}

/// Where an entity is in the scene's file.
#[derive(Clone, Copy, Default)]
struct Seat {
    /// The number of its top-level entity.
    tree: usize,
    copy: usize,
    /// Among the entities of that copy.
    index: usize,
}

/// A character or a constraint, with each of its copies by number.
pub(super) struct Subject {
    pub ledger: Ledger,
    pub watches: BTreeMap<usize, Watch>,
}

pub(super) struct Census {
    seats: HashMap<Entity, Seat>,
    subjects: BTreeMap<Key, Subject>,
    /// The runtime's count of bindings when it was last taken.
    binds: Option<u64>,
}

impl Census {
    pub fn new(scene: &Scene) -> Self {
        let mut last = Seat::default();
        let seats = scene.entities().map(|entity| {
            last = match parent(scene.world(), entity.entity) {
                Some(_) => Seat { index: last.index + 1, ..last },
                None => Seat {
                    tree: last.tree + usize::from(entity.copy == 0),
                    copy: entity.copy,
                    index: 0,
                },
            };
            (entity.entity, last)
        });
        Self { seats: seats.collect(), subjects: BTreeMap::new(), binds: None }
    }

    /// Adds what has been bound since the last call, and says whether anything may have been.
    /// What is gone stays, so that it shows as inactive.
    pub fn update(&mut self, scene: &Scene) -> bool {
        let binds = scene.runtime().stats().binds;
        if self.binds.replace(binds) == Some(binds) {
            return false;
        }
        for character in scene.runtime().characters() {
            let (world, root) = (scene.world(), character.root());
            self.add(world, root, root, None, character.joints().collect());
            // A collider moves nothing, and shows in the figures of the chains that meet it.
            for of in
                character.constraints().filter(|of| of.kind() != ConstraintKind::SpringCollider)
            {
                self.add(world, root, of.entity(), Some(of.kind()), of.moved_bones().collect());
            }
        }
        true
    }

    fn add(
        &mut self,
        world: &World,
        root: Entity,
        on: Entity,
        kind: Option<ConstraintKind>,
        bones: Vec<Entity>,
    ) {
        let (Some(character), Some(seat)) = (self.seats.get(&root), self.seats.get(&on)) else {
            return;
        };
        let constraint = kind.map(|kind| (seat.index, kind));
        let key = Key { tree: character.tree, character: character.index, constraint };
        let subject = self.subjects.entry(key).or_insert_with(|| {
            let names = lineage(world, on).map(|above| name(world, above)).collect();
            let depth = lineage(world, on).take_while(|&above| above != root).count();
            Subject { ledger: Ledger::new(names, depth, kind), watches: BTreeMap::new() }
        });
        subject.watches.entry(seat.copy).or_insert_with(|| Watch::new(on, kind)).follow(bones);
        subject.ledger.heading.copies = subject.watches.len();
    }

    pub fn subjects(&self) -> impl Iterator<Item = &Subject> {
        self.subjects.values()
    }

    pub fn subjects_mut(&mut self) -> impl Iterator<Item = &mut Subject> {
        self.subjects.values_mut()
    }
}

/// The entity that each rigid body follows.
pub(super) fn bodies_in(world: &World) -> HashMap<BodyId, Entity> {
    let mut owners = world.query::<(Entity, &PhysicsHandles)>();
    let bodies =
        owners.iter().flat_map(|(owner, own)| own.bodies.iter().map(move |&it| (it, owner)));
    bodies.collect()
}
