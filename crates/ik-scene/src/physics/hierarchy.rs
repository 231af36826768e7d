//! World transforms before the runtime has written this frame's.

use glam::Affine3A;
use hecs::{Entity, ViewBorrow, World};
use ik_world::{Parent, Transform};

pub(crate) struct Hierarchy<'w> {
    links: ViewBorrow<'w, (&'static Transform, Option<&'static Parent>)>,
    entities: usize,
}

impl<'w> Hierarchy<'w> {
    pub fn of(world: &'w World) -> Self {
        Self { links: world.view(), entities: world.len() as usize }
    }

    pub fn parent(&self, entity: Entity) -> Option<Entity> {
        Some(self.links.get(entity)?.1?.0)
    }

    /// The entity and its ancestors. It ends even if a host has made a cycle of parents.
    pub fn upward_from(&self, entity: Entity) -> impl Iterator<Item = Entity> {
        std::iter::successors(Some(entity), |&entity| self.parent(entity)).take(self.entities)
    }

    /// Where local transforms put an entity, with no clip or constraint. `None` if it is gone.
    pub fn authored_world(&self, entity: Entity) -> Option<Affine3A> {
        let locals = self.upward_from(entity).map_while(|entity| self.links.get(entity));
        locals.map(|(local, _)| local.to_affine()).reduce(|below, above| above * below)
    }
}
