//! Blueprints into entities.

use std::sync::Arc;

use hecs::{Entity, World};
use ik_core::Model;
use ik_world::{GlobalTransform, ModelInstance, Parent, add_model_springs, spawn_bare_model};

use crate::blueprint::{Blueprint, Member, Part, Site};
use crate::physics::Physics;
use crate::roster::Roster;
use crate::scripting::Scripting;
use crate::warnings::Warnings;

/// Everything that learns of a new entity.
pub(crate) struct Spawner<'a> {
    pub world: &'a mut World,
    pub physics: &'a mut Physics,
    pub scripting: &'a mut Scripting,
    pub roster: &'a mut Roster,
    pub warnings: &'a mut Warnings,
}

/// The entities of one part of one copy.
pub(crate) struct Spawned {
    pub entity: Entity,
    pub nodes: Vec<Entity>,
    pub model: Option<Arc<Model>>,
}

impl Spawner<'_> {
    /// Returns the parts of the first copy.
    pub fn spawn(&mut self, blueprint: &Blueprint) -> Vec<Spawned> {
        let Some(root) = blueprint.parts.first() else { return Vec::new() };
        let mut first_copy = None;
        for member in blueprint.grid.members() {
            let mut spawned = Vec::with_capacity(blueprint.parts.len());
            for part in &blueprint.parts {
                let new = self.place(part, member, part.parent.map(|parent| &spawned[parent]));
                self.fit(part, member, &new);
                let nodes = part.model.iter().flat_map(|model| model.skeleton().nodes());
                self.roster.add(new.entity, &part.name, &root.name, member.number);
                for (&entity, node) in new.nodes.iter().zip(nodes) {
                    self.roster.add(entity, &node.name, &root.name, member.number);
                }
                spawned.push(new);
            }
            first_copy.get_or_insert(spawned);
        }
        first_copy.unwrap_or_default()
    }

    fn place(&mut self, part: &Part, member: Member, parent: Option<&Spawned>) -> Spawned {
        let parent = parent.map(|parent| match part.socket {
            Some(socket) => self.world.spawn((socket.mount, Parent(parent.nodes[socket.node]))),
            None => parent.entity,
        });
        let (name, mut transform, global) =
            (part.name.clone(), part.transform, GlobalTransform::default());
        let entity = if let Some(parent) = parent {
            self.world.spawn((name, transform, global, Parent(parent)))
        } else {
            transform.translation += member.offset;
            self.world.spawn((name, transform, global))
        };
        let instance =
            part.model.as_ref().and_then(|model| spawn_bare_model(self.world, entity, model).ok());
        if let Some(file) = &part.model_file {
            _ = self.world.insert_one(entity, file.clone());
        }
        Spawned {
            entity,
            model: part.model.clone(),
            nodes: instance.map(|instance| instance.nodes().to_vec()).unwrap_or_default(),
        }
    }

    fn fit(&mut self, part: &Part, member: Member, spawned: &Spawned) {
        for fitting in &part.fittings {
            let entity = fitting.node.map_or(spawned.entity, |node| spawned.nodes[node]);
            let is_top_level = part.parent.is_none() && fitting.node.is_none();
            (fitting.attach)(Site {
                world: self.world,
                physics: self.physics,
                scripting: self.scripting,
                entity,
                is_top_level,
                member,
            });
            self.warnings.note_origin(entity, fitting.name, &fitting.place);
        }
        // Last, since they give way to what is written.
        if let Some(model) = part.model.as_ref().filter(|_| part.keeps_springs) {
            let instance = ModelInstance::new(model, spawned.nodes.iter().copied());
            add_model_springs(self.world, spawned.entity, &instance)
                .expect("the entities were just spawned");
        }
        for (node, set) in &part.spring_overrides {
            set.on_entity(self.world, spawned.nodes[*node]);
        }
    }
}
