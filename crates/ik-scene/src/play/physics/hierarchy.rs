//! World transforms before the runtime has written this frame's.

use glam::Affine3A;
use hecs::{Entity, ViewBorrow, World};
use ik_world::{PackedModel, Parent, Socket, Transform};

pub(crate) struct Hierarchy<'w> {
    links: ViewBorrow<'w, (&'static Transform, Option<&'static Parent>, Option<&'static Socket>)>,
    world: &'w World,
    entities: usize,
}

impl<'w> Hierarchy<'w> {
    pub fn of(world: &'w World) -> Self {
        Self { links: world.view(), world, entities: world.len() as usize }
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
        let links = self.upward_from(entity).map_while(|entity| self.links.get(entity));
        links.fold(None, |below: Option<Affine3A>, (local, parent, socket)| {
            let own = below.map_or(local.to_affine(), |below| local.to_affine() * below);
            Some(
                parent
                    .zip(socket)
                    .map_or(own, |(parent, socket)| self.through_bones(parent.0, socket.0, own)),
            )
        })
    }

    /// From the space of a packed bone to that of its holder.
    fn through_bones(&self, holder: Entity, node: usize, place: Affine3A) -> Affine3A {
        let Ok(packed) = self.world.get::<&PackedModel>(holder) else { return place };
        let nodes = packed.model().skeleton().nodes();
        let upward = std::iter::successors(Some(node), |&node| nodes.get(node)?.parent);
        upward.map_while(|node| packed.local(node)).fold(place, |below, it| it.to_affine() * below)
    }
}
