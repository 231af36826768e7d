//! Walks up the hierarchy, for the systems that run before an update has solved it.

use std::iter::successors;

use hecs::{Entity, World};
use ik_core::Transform;
use ik_core::glam::{Affine3, Affine3A};

use super::{Host, PackedModel, Socket};

/// An entity, and then each of its ancestors. It ends even if the parents form a cycle.
pub fn ancestry<H: Host>(world: &World, entity: Entity) -> impl Iterator<Item = Entity> {
    successors(Some(entity), |&entity| parent_of::<H>(world, entity)).take(world.len() as usize)
}

/// The transform from the space that an entity's local transform is in to the world. It is made of
/// the present local transforms alone, with no clip or constraint.
pub fn parent_to_world<H: Host>(world: &World, entity: Entity) -> Affine3A {
    parent_to_ancestor::<H>(world, entity, usize::MAX).into()
}

/// The same, through at most this many `levels` of ancestors. Unlike `Affine3A`, `Affine3` gives the
/// same bits on every platform.
pub(super) fn parent_to_ancestor<H: Host>(world: &World, entity: Entity, levels: usize) -> Affine3 {
    let mut transform = Affine3::IDENTITY;
    let mut wrap = |local: Transform| transform = Affine3::from(local.to_affine()) * transform;
    for child in ancestry::<H>(world, entity).take(levels) {
        let Some(parent) = parent_of::<H>(world, child) else { break };
        if let Ok(socket) = world.get::<&Socket>(child)
            && let Ok(packed) = world.get::<&PackedModel>(parent)
        {
            packed.locals_upward(socket.0).for_each(&mut wrap);
        }
        if let Ok(local) = world.get::<&H::Local>(parent) {
            wrap(H::local(&local));
        }
    }
    transform
}

fn parent_of<H: Host>(world: &World, entity: Entity) -> Option<Entity> {
    H::parent(&*world.get::<&H::Parent>(entity).ok()?)
}
