//! Spawns and despawns models that have an entity for each node, and applies root motion.

use std::sync::Arc;

use hecs::{Entity, NoSuchEntity, World};
use ik_core::{AnimationPlayer, Model, RootMotion};

use super::model_instance::{AnyModel, model_of};
use super::{DefaultHost, ModelInstance, ModelSprings, WritableHost, add_model_springs_with};

/// Spawns a model's nodes under `on`, in the model's order, and puts a [`ModelInstance`] on it.
///
/// Each node gets a [`Name`](crate::Name), a [`Transform`](crate::Transform) at rest, a
/// [`GlobalTransform`](crate::GlobalTransform) and a [`Parent`](crate::Parent), and any
/// [`NodeConstraint`](crate::NodeConstraint) that the model has for it. The model's springs are
/// added as by [`add_model_springs`](crate::add_model_springs), so set the scale of `on` first.
pub fn spawn_model(
    world: &mut World,
    on: Entity,
    model: &Arc<Model>,
) -> Result<ModelInstance, NoSuchEntity> {
    spawn_model_with::<DefaultHost>(world, on, model)
}

/// As [`spawn_model`], with a game's own components.
pub fn spawn_model_with<H: WritableHost>(
    world: &mut World,
    on: Entity,
    model: &Arc<Model>,
) -> Result<ModelInstance, NoSuchEntity> {
    let instance = spawn_bare_model_with::<H>(world, on, model)?;
    add_model_springs_with::<H>(world, on, &instance)?;
    Ok(instance)
}

/// As [`spawn_model`], without the model's spring chains and colliders.
pub fn spawn_bare_model(
    world: &mut World,
    on: Entity,
    model: &Arc<Model>,
) -> Result<ModelInstance, NoSuchEntity> {
    spawn_bare_model_with::<DefaultHost>(world, on, model)
}

/// As [`spawn_bare_model`], with a game's own components.
pub fn spawn_bare_model_with<H: WritableHost>(
    world: &mut World,
    on: Entity,
    model: &Arc<Model>,
) -> Result<ModelInstance, NoSuchEntity> {
    world.entity(on)?;
    let nodes = model.skeleton().nodes();
    // Reserved first, since a child may come before its parent.
    let instance = ModelInstance::new(model, nodes.iter().map(|_| world.reserve_entity()));
    for (node, &entity) in nodes.iter().zip(instance.nodes()) {
        let parent = node.parent.map_or(on, |parent| instance.nodes()[parent]);
        world.insert(entity, H::node(&node.name, node.rest, parent))?;
    }
    for (node, constraint) in model.node_constraints() {
        world.insert_one(instance.nodes()[*node], constraint.clone())?;
    }
    world.insert_one(on, instance.clone())?;
    // An existing `ModelSprings` belongs to an earlier model.
    _ = world.remove_one::<ModelSprings>(on);
    Ok(instance)
}

/// Despawns the entity that has a model, packed or not, with the model's bones and the entities
/// of its spring colliders. It works with any host's components.
///
/// Entities that the game attached, such as a sword or a rider, are not despawned.
pub fn despawn_model(world: &mut World, on: Entity) -> Result<(), NoSuchEntity> {
    let owner = world.entity(on)?;
    let mut parts = Vec::new();
    parts.extend(owner.get::<&ModelInstance>().iter().flat_map(|model| model.nodes()));
    parts.extend(owner.get::<&ModelSprings>().iter().flat_map(|springs| springs.mounts()));
    world.despawn(on)?;
    // The game may have despawned a bone already.
    parts.into_iter().for_each(|part| _ = world.despawn(part));
    Ok(())
}

/// Moves each entity whose player has [`RootMotion::Apply`] by its clips' travel in the next `dt`.
///
/// Call it before the update with the same `dt`. A host with a character controller passes
/// [`AnimationPlayer::travel`] to the controller instead.
pub fn apply_root_motion(world: &mut World, dt: f32) {
    apply_root_motion_with::<DefaultHost>(world, dt);
}

/// As [`apply_root_motion`], with a game's own components.
pub fn apply_root_motion_with<H: WritableHost>(world: &mut World, dt: f32) {
    for (local, player, any_model) in
        world.query_mut::<(&mut H::Local, &AnimationPlayer, AnyModel)>()
    {
        if player.root_motion == RootMotion::Apply {
            H::set_local(local, H::local(local).stepped(&player.travel(model_of(any_model), dt)));
        }
    }
}
