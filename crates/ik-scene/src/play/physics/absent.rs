//! Physics in a build without rapier: no collider can be made, so there is never anything to do.

use hecs::{Entity, World};
use ik_core::{Ground, NoPhysics};
use ik_world::IkRuntime;

use crate::load::ColliderShape;
use crate::play::ColliderMesh;

#[derive(Default)]
pub(crate) struct Physics {}

impl Physics {
    pub fn add(&mut self, _: &mut World, _: Entity, shape: &ColliderShape) {
        match *shape {}
    }

    pub fn keep_on_ground(&mut self, _: Entity) {}

    pub fn start(&mut self, _: &mut World) {}

    pub fn has_colliders(&self) -> bool {
        false
    }

    pub fn update(&mut self, _: &mut World) {}

    pub fn with_ground<T>(&self, query: impl FnOnce(&dyn Ground) -> T) -> T {
        query(&NoPhysics)
    }

    pub fn meshes(&self, _: &World) -> impl Iterator<Item = ColliderMesh> {
        std::iter::empty()
    }

    pub fn follow_solved_poses(&mut self, _: &World) {}

    pub fn simulate(&mut self, _: &mut World, _: &mut IkRuntime, _: f64) {}
}
