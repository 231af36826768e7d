//! Physics in a build without rapier: no collider can be made, so there is never anything to do.

use hecs::{Entity, World};
use ik_core::{Ground, NoPhysics};

use crate::load::Solid;
use crate::play::ColliderMesh;

#[derive(Default)]
pub(crate) struct Physics {}

impl Physics {
    pub fn add(&mut self, _: &mut World, _: Entity, solid: &Solid) {
        match *solid {}
    }

    pub fn keep_on_ground(&mut self, _: Entity) {}

    pub fn start(&mut self, _: &World) {}

    pub fn has_colliders(&self) -> bool {
        false
    }

    pub fn follow(&mut self, _: &mut World) {}

    pub fn with_ground<T>(&self, ask: impl FnOnce(&dyn Ground) -> T) -> T {
        ask(&NoPhysics)
    }

    pub fn meshes(&self, _: &World) -> impl Iterator<Item = ColliderMesh> {
        std::iter::empty()
    }

    pub fn note_solved_poses(&mut self, _: &World) {}
}
