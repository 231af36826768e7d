//! Helpers for walking up a world's hierarchy.

use std::iter::successors;

use hecs::{Entity, World};
use ik_core::Name;
use ik_scene::ik_world::Parent;

pub(crate) fn parent(world: &World, entity: Entity) -> Option<Entity> {
    world.get::<&Parent>(entity).ok().map(|parent| parent.0)
}

/// Iterates over an entity and then its ancestors. Ends even if the parents form a cycle.
pub(crate) fn self_and_ancestors(world: &World, entity: Entity) -> impl Iterator<Item = Entity> {
    successors(Some(entity), move |&child| parent(world, child)).take(world.len() as usize)
}

pub(crate) fn name(world: &World, entity: Entity) -> Name {
    world.get::<&Name>(entity).map(|name| Name::clone(&name)).unwrap_or_default()
}
