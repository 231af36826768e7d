//! Spawns entities from blueprints.

use std::sync::Arc;

use glam::Vec3;
use hecs::{Entity, World};
use ik_core::{AnimationPlayer, BlendSpace, ClipRef, Model, Transform};
use ik_world::{
    BoneMatrices, GlobalTransform, ModelInstance, PackedModel, Parent, Socket, add_model_springs,
    add_packed_springs, spawn_bare_model,
};

use super::entity_list::EntityList;
use super::movement::RunningMotion;
use super::physics::Physics;
use super::scripting::Scripting;
use super::timeline::Schedule;
use super::tracks::PendingTracks;
use super::warnings::Warnings;
use crate::format::Component;
use crate::load::{Blueprint, ComponentData, CrowdMember, Owner, Part};

/// The world, and the systems that each new entity is registered with.
pub(crate) struct Spawner<'a> {
    pub world: &'a mut World,
    pub physics: &'a mut Physics,
    pub scripting: &'a mut Scripting,
    pub entity_list: &'a mut EntityList,
    pub warnings: &'a mut Warnings,
}

/// The entities of one part of one copy.
pub(crate) struct Spawned {
    pub entity: Entity,
    /// The entity of each model node. Empty for a packed model.
    nodes: Vec<Entity>,
    pub model: Option<Arc<Model>>,
    /// The values of its overridden components before each override, earliest first.
    pub originals: Vec<(Owner, Component)>,
}

impl Spawned {
    pub fn node(&self, node: usize) -> Owner {
        self.nodes
            .get(node)
            .map_or(Owner { entity: self.entity, node: Some(node) }, |&entity| entity.into())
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
                let mut new =
                    self.spawn_part(part, member, part.parent.map(|parent| &spawned[parent]));
                self.add_components(part, member, &mut new);
                let nodes = part.model.iter().flat_map(|model| model.skeleton().nodes());
                let packed = part.model.clone().filter(|_| part.is_packed);
                self.entity_list.start_part();
                self.entity_list.add(new.entity, packed, &part.name, &root.name, member.number);
                for (&entity, node) in new.nodes.iter().zip(nodes) {
                    self.entity_list.add(entity, None, &node.name, &root.name, member.number);
                }
                spawned.push(new);
            }
            first_copy.get_or_insert(spawned);
        }
        first_copy.unwrap_or_default()
    }

    fn spawn_part(
        &mut self,
        part: &Part,
        member: CrowdMember,
        parent: Option<&Spawned>,
    ) -> Spawned {
        let parent = parent.map(|parent| match part.socket {
            Some(socket) => match parent.node(socket.node) {
                Owner { entity, node: Some(node) } => {
                    self.world.spawn((socket.mount, Parent(entity), Socket(node)))
                }
                Owner { entity, node: None } => self.world.spawn((socket.mount, Parent(entity))),
            },
            None => parent.entity,
        });
        let name = part.name.clone();
        let mut transform = part.transform;
        let global = GlobalTransform::default();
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

    fn add_components(&mut self, part: &Part, member: CrowdMember, spawned: &mut Spawned) {
        for component in &part.components {
            let owner = component.node.map_or(spawned.entity.into(), |node| spawned.node(node));
            let is_top_level = part.parent.is_none() && component.node.is_none();
            self.add_component(owner, &component.data, member, is_top_level);
            self.warnings.record_origin(owner, component.name, &component.location);
        }
        // The model's own springs are added last, since written components take precedence.
        if part.is_packed && part.keeps_springs {
            add_packed_springs(self.world, spawned.entity).expect("the entity was just spawned");
        } else if let Some(model) = part.model.as_ref().filter(|_| part.keeps_springs) {
            let instance = ModelInstance::new(model, spawned.nodes.iter().copied());
            add_model_springs(self.world, spawned.entity, &instance)
                .expect("the entities were just spawned");
        }
        for (node, original) in &part.overridden.originals {
            let owner = node.map_or(spawned.entity.into(), |node| spawned.node(node));
            spawned.originals.push((owner, original.clone()));
        }
        for (node, set) in &part.overridden.of_model {
            let owner = spawned.node(*node);
            let original = set.component.and_then(|kind| owner.component(self.world, kind));
            spawned.originals.extend(original.map(|original| (owner, original)));
            set.on_owner(self.world, owner);
        }
    }

    fn add_component(
        &mut self,
        owner: Owner,
        data: &ComponentData,
        member: CrowdMember,
        is_top_level: bool,
    ) {
        let entity = owner.entity;
        match data {
            ComponentData::Runtime(component) => component.clone().insert_into(self.world, entity),
            // The copies share the settings until one of them is edited.
            ComponentData::Packed(constraint) => {
                if let (Ok(mut packed), Some(node)) =
                    (self.world.get::<&mut PackedModel>(entity), owner.node)
                {
                    _ = packed.insert(node, constraint.clone());
                }
            }
            // Staggered, so that the same number of copies is solved in each frame.
            ComponentData::Lod(lod) => {
                self.insert(entity, lod.clone().phase(lod.phase.wrapping_add(member.number as u32)))
            }
            ComponentData::Player(player, model) => {
                self.insert(entity, staggered(player, model, member))
            }
            ComponentData::Locomotion(locomotion) => {
                self.insert(entity, locomotion.clone().phase(locomotion.phase + member.phase()))
            }
            ComponentData::Timeline(cues) => self.insert(entity, Schedule::new(cues.clone())),
            ComponentData::Events(events) => self.insert(entity, Schedule::new(events.clone())),
            ComponentData::Tracks(tracks) => self.insert(entity, PendingTracks(tracks.clone())),
            ComponentData::Script(program) => self.scripting.add(self.world, entity, program),
            ComponentData::Collider(shape) => {
                // A collider needs an entity, so a packed bone gets one on a socket.
                let entity = owner.node.map_or(entity, |node| {
                    let global = GlobalTransform::default();
                    self.world.spawn((Transform::IDENTITY, global, Parent(entity), Socket(node)))
                });
                self.physics.add(self.world, entity, shape);
            }
            ComponentData::Motion(motion) => {
                self.insert(entity, RunningMotion::new(motion.clone()));
                if motion.follow_ground {
                    self.physics.keep_on_ground(entity);
                }
            }
            ComponentData::Keyframes(path) => {
                let offset = if is_top_level { member.offset } else { Vec3::ZERO };
                self.insert(entity, path.shifted(offset));
            }
        }
    }

    fn insert(&mut self, entity: Entity, component: impl hecs::Component) {
        self.world.insert_one(entity, component).expect("the entity was just spawned");
    }
}

/// The player for one copy in a crowd: its clip and looping layers start at that copy's phase.
fn staggered(player: &AnimationPlayer, model: &Model, member: CrowdMember) -> AnimationPlayer {
    let offset = |clip: &ClipRef| {
        let duration = || model.find_clip(clip).map_or(0.0, |clip| model.clips()[clip].duration());
        member.phase() * BlendSpace::find(&player.spaces, clip).map_or_else(duration, |_| 1.0)
    };
    let mut player = player.clone().time(player.time + offset(&player.clip));
    for layer in player.layers.iter_mut().filter(|layer| layer.looping) {
        layer.time += offset(&layer.clip);
    }
    player
}
