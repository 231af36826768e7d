//! Computes world transforms from local ones, before the runtime has updated them for this frame.

use glam::Affine3A;
use hecs::{Entity, ViewBorrow, World};
use ik_world::{PackedModel, Parent, Socket, Transform};

/// Every collider and grounded entity asks in each frame, so it borrows the components once, where
/// [`parent_to_world`](ik_world::parent_to_world) looks each one up.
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
        let (_, parent, _) = self.links.get(entity)?;
        parent.map(|parent| parent.0)
    }

    /// The entity and its ancestors. It terminates even if the parents form a cycle.
    pub fn upward_from(&self, entity: Entity) -> impl Iterator<Item = Entity> {
        std::iter::successors(Some(entity), |&entity| self.parent(entity)).take(self.entities)
    }

    /// The world transform from local transforms alone, with no clip or constraint. `None` if the
    /// entity is despawned.
    pub fn authored_world(&self, entity: Entity) -> Option<Affine3A> {
        let links = self.upward_from(entity).map_while(|entity| self.links.get(entity));
        links.fold(None, |below: Option<Affine3A>, (local, parent, socket)| {
            let in_parent = below.map_or(local.to_affine(), |below| local.to_affine() * below);
            Some(parent.zip(socket).map_or(in_parent, |(parent, socket)| {
                self.through_bones(parent.0, socket.0, in_parent)
            }))
        })
    }

    /// Converts a transform from a packed bone's space to the space of the entity that holds the
    /// model.
    fn through_bones(&self, holder: Entity, node: usize, transform: Affine3A) -> Affine3A {
        let Ok(packed) = self.world.get::<&PackedModel>(holder) else { return transform };
        packed.locals_upward(node).fold(transform, |below, local| local.to_affine() * below)
    }
}
