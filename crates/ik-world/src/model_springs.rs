//! The spring chains and colliders that come with a model, as components.

use std::collections::HashMap;

use hecs::{Entity, NoSuchEntity, World};
use ik_core::{CharacterSettings, Name, SpringBones, SpringCollider, Transform};

use crate::{CharacterRoot, GlobalTransform, ModelInstance, Parent};

/// Beside a [`ModelInstance`] whose model has springs: what [`add_model_springs`] put where.
///
/// It is a record for tools and for despawning. Edit the components on the entities themselves.
#[derive(Clone, Debug, Default)]
pub struct ModelSprings {
    chains: Vec<(Entity, SpringBones)>,
    colliders: Vec<(Entity, SpringCollider)>,
    mounts: Vec<Entity>,
}

impl ModelSprings {
    /// Each chain's first bone, and the settings that it was given.
    pub fn chains(&self) -> &[(Entity, SpringBones)] {
        &self.chains
    }

    /// Each collider's entity, and the settings that it was given.
    pub fn colliders(&self) -> &[(Entity, SpringCollider)] {
        &self.colliders
    }

    /// The entities that were spawned under nodes with several colliders. Despawn them with the nodes.
    pub fn mounts(&self) -> &[Entity] {
        &self.mounts
    }
}

/// Gives the nodes of `instance`, which hang under `on`, the model's chains and colliders.
///
/// A node that already has a [`SpringBones`] or a [`SpringCollider`] keeps it in place of the
/// model's. A node with several colliders gets a child for each. Lengths are fitted to the scale
/// that `on` has now, counting any [`CharacterSettings::length_scale`] toward it.
///
/// It fails, and changes nothing, if `on` or a node is gone. Where `on` already has
/// [`ModelSprings`], it does nothing.
pub fn add_model_springs(
    world: &mut World,
    on: Entity,
    instance: &ModelInstance,
) -> Result<(), NoSuchEntity> {
    let model = instance.model();
    let has_none = model.spring_chains().is_empty() && model.spring_colliders().is_empty();
    if world.entity(on)?.has::<ModelSprings>() || has_none {
        return Ok(());
    }
    let nodes = instance.nodes();
    if nodes.len() < model.skeleton().nodes().len()
        || !nodes.iter().all(|&node| world.contains(node))
    {
        return Err(NoSuchEntity);
    }
    let (scale, mut given) = (length_factor(world, on), ModelSprings::default());

    // Chains call a collider that is on its node by that node's name.
    let mut renamed = HashMap::new();
    for collider in model.spring_colliders() {
        let node = nodes[collider.node];
        let is_replaced = world.satisfies::<&SpringCollider>(node);
        let on_same_node =
            model.spring_colliders().iter().filter(|other| other.node == collider.node);
        let entity = if is_replaced || on_same_node.count() == 1 {
            renamed.insert(&collider.name, model.node_label(collider.node));
            node
        } else {
            let name = collider.name.clone();
            let mount =
                world.spawn((name, Transform::IDENTITY, GlobalTransform::default(), Parent(node)));
            given.mounts.push(mount);
            mount
        };
        if !is_replaced {
            given.colliders.push((entity, scaled_collider(&collider.settings, scale)));
        }
    }
    for chain in model.spring_chains() {
        if !world.satisfies::<&SpringBones>(nodes[chain.node]) {
            let mut settings = scaled_chain(&chain.settings, scale);
            settings.colliders.iter_mut().for_each(|names| rename(names, &renamed));
            given.chains.push((nodes[chain.node], settings));
        }
    }

    for (entity, collider) in &given.colliders {
        world.insert_one(*entity, collider.clone())?;
    }
    for (entity, chain) in &given.chains {
        world.insert_one(*entity, chain.clone())?;
    }
    world.insert_one(on, given)
}

fn rename(names: &mut Vec<Name>, renamed: &HashMap<&Name, Name>) {
    for name in names.iter_mut() {
        *name = renamed.get(&*name).unwrap_or(name).clone();
    }
    names.dedup();
}

/// From metres in the model to lengths in settings, which the runtime multiplies by `length_scale`.
fn length_factor(world: &World, on: Entity) -> f32 {
    let parent = |&entity: &Entity| Some(world.get::<&Parent>(entity).ok()?.0);
    let (mut scale, mut length_scale, mut is_in_character) = (1.0, 1.0, true);
    // Parents may form a cycle.
    for entity in std::iter::successors(Some(on), parent).take(world.len() as usize) {
        if let Ok(local) = world.get::<&Transform>(entity) {
            scale *= local.scale.abs().max_element();
        }
        if is_in_character && let Ok(settings) = world.get::<&CharacterSettings>(entity) {
            length_scale = settings.length_scale;
        }
        is_in_character &= !world.satisfies::<&CharacterRoot>(entity);
    }
    // A model that is spawned with no size is about to grow to its own.
    Some(scale / length_scale).filter(|factor: &f32| factor.is_normal()).unwrap_or(1.0)
}

fn scaled_collider(collider: &SpringCollider, scale: f32) -> SpringCollider {
    let SpringCollider { radius, offset, tail, .. } = *collider;
    collider
        .clone()
        .radius(radius * scale)
        .offset(offset * scale)
        .tail(tail.map(|tail| tail * scale))
}

fn scaled_chain(chain: &SpringBones, scale: f32) -> SpringBones {
    let mut chain = chain.clone();
    chain.gravity *= scale;
    chain.radius *= scale;
    chain.tip_length *= scale;
    chain.teleport_distance *= scale;
    for joint in &mut chain.joints {
        joint.gravity = joint.gravity.map(|gravity| gravity * scale);
        joint.radius = joint.radius.map(|radius| radius * scale);
    }
    chain
}
