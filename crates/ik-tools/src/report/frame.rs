//! What gauges can see of one frame.

use std::collections::HashMap;

use glam::{Affine3A, Vec3};
use hecs::{Component, Entity, ViewBorrow, World};
use ik_core::{BodyId, Ground, Transform};
use ik_scene::ik_world::{BoundConstraint, GlobalTransform};

use crate::entities::lineage;

pub(super) struct Frame<'a> {
    pub solved: Poses<'a>,
    /// The twin with no constraints, if any gauge has asked for it. Scripts may have taken its
    /// characters elsewhere, so only places within one character are to be compared.
    pub animated: Option<Poses<'a>>,
    pub ground: &'a dyn Ground,
    pub bodies: &'a HashMap<BodyId, Entity>,
    pub time: f64,
    /// Since the frame before.
    pub dt: f32,
}

pub(super) struct Poses<'a> {
    pub world: &'a World,
    globals: ViewBorrow<'a, &'static GlobalTransform>,
}

impl<'a> Poses<'a> {
    pub fn of(world: &'a World) -> Self {
        Self { world, globals: world.view() }
    }

    /// From an entity's space to the world's.
    pub fn at(&self, entity: Entity) -> Affine3A {
        match self.globals.get(entity) {
            Some(global) => global.0,
            // The mount of a socket has no output, and nothing solves it.
            None => self.above(entity) * self.local(entity),
        }
    }

    pub fn position(&self, entity: Entity) -> Vec3 {
        self.at(entity).translation.into()
    }

    /// From the space that an entity is in to the world's.
    pub fn above(&self, entity: Entity) -> Affine3A {
        let mut below = Affine3A::IDENTITY;
        for above in lineage(self.world, entity).skip(1) {
            match self.globals.get(above) {
                Some(global) => return global.0 * below,
                None => below = self.local(above) * below,
            }
        }
        below
    }

    /// Its world transform with no clip and no constraint.
    pub fn at_rest(&self, entity: Entity) -> Affine3A {
        lineage(self.world, entity).fold(Affine3A::IDENTITY, |below, on| self.local(on) * below)
    }

    /// A point in an entity's axes without their scale, as constraints' offsets are given.
    pub fn offset_from(&self, entity: Entity, offset: Vec3) -> Vec3 {
        let place = self.at(entity);
        let along = |axis: usize| place.matrix3.col(axis).normalize_or_zero() * offset[axis];
        (place.translation + along(0) + along(1) + along(2)).into()
    }

    pub fn settings<C: Component>(&self, of: BoundConstraint) -> Option<hecs::Ref<'a, C>> {
        self.world.get::<&C>(of.entity()).ok()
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

/// Unlike an arc cosine, this is precise for small angles.
pub(super) fn degrees_between(a: Vec3, b: Vec3) -> f32 {
    a.cross(b).length().atan2(a.dot(b)).to_degrees()
}
