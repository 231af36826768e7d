//! The inputs that gauges read in one frame.

use std::collections::HashMap;

use glam::{Affine3A, Vec3};
use hecs::{Component, Entity, ViewBorrow, World};
use ik_core::{BodyId, Ground, Transform};
use ik_scene::ik_world::{BoundConstraint, GlobalTransform};

use crate::entities::self_and_ancestors;

pub(super) struct FrameContext<'a> {
    pub solved: Poses<'a>,
    /// The poses of the scene run without constraints, if a gauge needs them. Scripts may have
    /// moved its characters elsewhere, so compare only transforms within one character.
    pub animated: Option<Poses<'a>>,
    pub ground: &'a dyn Ground,
    pub bodies: &'a HashMap<BodyId, Entity>,
    pub time: f64,
    /// Time since the previous frame, in seconds.
    pub dt: f32,
}

/// Read access to the world transforms of a scene's entities.
pub(super) struct Poses<'a> {
    pub world: &'a World,
    globals: ViewBorrow<'a, &'static GlobalTransform>,
}

impl<'a> Poses<'a> {
    pub fn new(world: &'a World) -> Self {
        Self { world, globals: world.view() }
    }

    /// The entity's local-to-world transform.
    pub fn world_transform(&self, entity: Entity) -> Affine3A {
        match self.globals.get(entity) {
            Some(global) => global.0,
            // A socket's mount has no `GlobalTransform`, and no constraint moves it.
            None => self.parent_transform(entity) * self.local(entity),
        }
    }

    pub fn position(&self, entity: Entity) -> Vec3 {
        self.world_transform(entity).translation.into()
    }

    /// The local-to-world transform of the entity's parent.
    pub fn parent_transform(&self, entity: Entity) -> Affine3A {
        let mut relative = Affine3A::IDENTITY;
        for ancestor in self_and_ancestors(self.world, entity).skip(1) {
            match self.globals.get(ancestor) {
                Some(global) => return global.0 * relative,
                None => relative = self.local(ancestor) * relative,
            }
        }
        relative
    }

    /// The entity's world transform with no clip and no constraint applied.
    pub fn rest_transform(&self, entity: Entity) -> Affine3A {
        self_and_ancestors(self.world, entity)
            .fold(Affine3A::IDENTITY, |relative, ancestor| self.local(ancestor) * relative)
    }

    /// Converts an offset along an entity's unscaled axes, as constraints give it, to a world
    /// position.
    pub fn offset_to_world(&self, entity: Entity, offset: Vec3) -> Vec3 {
        let transform = self.world_transform(entity);
        let along = |axis: usize| transform.matrix3.col(axis).normalize_or_zero() * offset[axis];
        (transform.translation + along(0) + along(1) + along(2)).into()
    }

    pub fn settings<C: Component>(&self, bound: BoundConstraint) -> Option<hecs::Ref<'a, C>> {
        self.world.get::<&C>(bound.entity()).ok()
    }

    fn local(&self, entity: Entity) -> Affine3A {
        self.world.get::<&Transform>(entity).map_or(Affine3A::IDENTITY, |local| {
            Affine3A::from_scale_rotation_translation(
                local.scale,
                local.rotation,
                local.translation,
            )
        })
    }
}

/// The angle between two vectors. Unlike an arc cosine, this is precise for small angles.
pub(super) fn degrees_between(a: Vec3, b: Vec3) -> f32 {
    a.cross(b).length().atan2(a.dot(b)).to_degrees()
}
