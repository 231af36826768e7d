//! Helpers for walking up a world's hierarchy, through entities and packed bones alike.

use std::iter::successors;

use hecs::{Entity, World};
use ik_core::{Name, Transform};
use ik_scene::ik_world::{BoneRef, PackedModel, Parent, Socket};

pub(crate) fn parent(world: &World, entity: Entity) -> Option<Entity> {
    world.get::<&Parent>(entity).ok().map(|parent| parent.0)
}

/// Iterates over an entity and then its ancestors. Ends even if the parents form a cycle.
pub(crate) fn self_and_ancestors(world: &World, entity: Entity) -> impl Iterator<Item = Entity> {
    successors(Some(entity), move |&child| parent(world, child)).take(world.len() as usize)
}

pub(crate) fn parent_bone(world: &World, BoneRef { entity, node }: BoneRef) -> Option<BoneRef> {
    let Some(node) = node else {
        let (entity, socket) = (parent(world, entity)?, world.get::<&Socket>(entity).ok());
        let node =
            socket.filter(|_| world.satisfies::<&PackedModel>(entity)).map(|socket| socket.0);
        return Some(BoneRef { entity, node });
    };
    let packed = world.get::<&PackedModel>(entity).ok()?;
    Some(BoneRef { entity, node: packed.model().skeleton().nodes().get(node)?.parent })
}

/// As [`self_and_ancestors`], with the packed bones on the way.
pub(crate) fn bone_and_ancestors(world: &World, bone: BoneRef) -> impl Iterator<Item = BoneRef> {
    let mut entities = 0..world.len();
    let upward = successors(Some(bone), move |&child| parent_bone(world, child));
    upward.take_while(move |bone| bone.node.is_some() || entities.next().is_some())
}

pub(crate) fn name(world: &World, BoneRef { entity, node }: BoneRef) -> Name {
    let of_node = |node: usize| {
        let packed = world.get::<&PackedModel>(entity).ok()?;
        Some(packed.model().skeleton().nodes().get(node)?.name.clone())
    };
    let own = || world.get::<&Name>(entity).ok().map(|name| Name::clone(&name));
    node.map_or_else(own, of_node).unwrap_or_default()
}

/// Its local transform before any clip or constraint.
pub(crate) fn authored(world: &World, BoneRef { entity, node }: BoneRef) -> Transform {
    let of_node = |node| world.get::<&PackedModel>(entity).ok()?.local(node);
    let own = || world.get::<&Transform>(entity).ok().map(|local| *local);
    node.map_or_else(own, of_node).unwrap_or(Transform::IDENTITY)
}
