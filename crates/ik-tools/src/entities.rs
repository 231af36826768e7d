//! Finds the way up a world's hierarchy.

use std::iter::successors;

use hecs::{Entity, World};
use ik_core::Name;
use ik_scene::ik_world::Parent;

pub(crate) fn parent(world: &World, entity: Entity) -> Option<Entity> {
    world.get::<&Parent>(entity).ok().map(|parent| parent.0)
}

/// An entity and its ancestors. It ends even if a host has made a cycle of parents.
pub(crate) fn lineage(world: &World, entity: Entity) -> impl Iterator<Item = Entity> {
    successors(Some(entity), move |&below| parent(world, below)).take(world.len() as usize)
}

pub(crate) fn name(world: &World, entity: Entity) -> Name {
    world.get::<&Name>(entity).map(|name| Name::clone(&name)).unwrap_or_default()
}
