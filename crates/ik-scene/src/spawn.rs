//! Blueprints into entities.

use std::sync::Arc;

use hecs::{Entity, World};
use ik_core::Model;
use ik_world::{
    BoneMatrices, GlobalTransform, ModelInstance, PackedModel, Parent, Socket, add_model_springs,
    add_packed_springs, spawn_bare_model,
};

use crate::blueprint::{Blueprint, Member, Part, Site};
use crate::format::Component;
use crate::physics::Physics;
use crate::roster::Roster;
use crate::scripting::Scripting;
use crate::spot::Spot;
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
    /// Empty for a packed model.
    nodes: Vec<Entity>,
    pub model: Option<Arc<Model>>,
    /// Its overridden components as they would be otherwise, each before any later form of it.
    pub originals: Vec<(Spot, Component)>,
}

impl Spawned {
    pub fn node(&self, node: usize) -> Spot {
        self.nodes.get(node).map_or(Spot { entity: self.entity, node: Some(node) }, |&it| it.into())
    }
}

impl Spawner<'_> {
    /// Returns the parts of the first copy.
    pub fn spawn(&mut self, blueprint: &Blueprint) -> Vec<Spawned> {
        let Some(root) = blueprint.parts.first() else { return Vec::new() };
        let mut first_copy = None;
        for member in blueprint.grid.members() {
            let mut spawned = Vec::with_capacity(blueprint.parts.len());
            for part in &blueprint.parts {
                let mut new = self.place(part, member, part.parent.map(|parent| &spawned[parent]));
                self.fit(part, member, &mut new);
                let nodes = part.model.iter().flat_map(|model| model.skeleton().nodes());
                let packed = part.model.clone().filter(|_| part.is_packed);
                self.roster.add(new.entity, packed, &part.name, &root.name, member.number);
                for (&entity, node) in new.nodes.iter().zip(nodes) {
                    self.roster.add(entity, None, &node.name, &root.name, member.number);
                }
                spawned.push(new);
            }
            first_copy.get_or_insert(spawned);
        }
        first_copy.unwrap_or_default()
    }

    fn place(&mut self, part: &Part, member: Member, parent: Option<&Spawned>) -> Spawned {
        let parent = parent.map(|parent| match part.socket {
            Some(socket) => match parent.node(socket.node) {
                Spot { entity, node: Some(node) } => {
                    self.world.spawn((socket.mount, Parent(entity), Socket(node)))
                }
                Spot { entity, node: None } => self.world.spawn((socket.mount, Parent(entity))),
            },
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
        let instance = part.model.as_ref().and_then(|model| {
            if part.is_packed {
                _ = self.world.insert(entity, (PackedModel::new(model), BoneMatrices::default()));
                return None;
            }
            spawn_bare_model(self.world, entity, model).ok()
        });
        if let Some(file) = &part.model_file {
            _ = self.world.insert_one(entity, file.clone());
        }
        if let Some(clips) = &part.borrowed_clips {
            _ = self.world.insert_one(entity, clips.clone());
        }
        Spawned {
            entity,
            model: part.model.clone(),
            originals: Vec::new(),
            nodes: instance.map(|instance| instance.nodes().to_vec()).unwrap_or_default(),
        }
    }

    fn fit(&mut self, part: &Part, member: Member, spawned: &mut Spawned) {
        for fitting in &part.fittings {
            let spot = fitting.node.map_or(spawned.entity.into(), |node| spawned.node(node));
            let is_top_level = part.parent.is_none() && fitting.node.is_none();
            (fitting.attach)(Site {
                world: self.world,
                physics: self.physics,
                scripting: self.scripting,
                entity: spot.entity,
                node: spot.node,
                is_top_level,
                member,
            });
            self.warnings.note_origin(spot, fitting.name, &fitting.place);
        }
        // Last, since they give way to what is written.
        if part.is_packed && part.keeps_springs {
            add_packed_springs(self.world, spawned.entity).expect("the entity was just spawned");
        } else if let Some(model) = part.model.as_ref().filter(|_| part.keeps_springs) {
            let instance = ModelInstance::new(model, spawned.nodes.iter().copied());
            add_model_springs(self.world, spawned.entity, &instance)
                .expect("the entities were just spawned");
        }
        for (node, original) in &part.overridden.originals {
            let spot = node.map_or(spawned.entity.into(), |node| spawned.node(node));
            spawned.originals.push((spot, original.clone()));
        }
        for (node, set) in &part.overridden.springs {
            let spot = spawned.node(*node);
            let original = set.component.and_then(|kind| spot.component(self.world, kind));
            spawned.originals.extend(original.map(|original| (spot, original)));
            set.on_spot(self.world, spot);
        }
    }
}
