//! Physics in a build without rapier: no collider can be made, so there is never anything to do.

use glam::Vec3;
use hecs::{Entity, World};
use ik_core::{Ground, NoPhysics};

use crate::format::Collider;
use crate::models::SceneModel;
use crate::{Cause, ColliderMesh};

pub(crate) enum Solid {}

impl Solid {
    pub fn new(_: &Collider, _: Vec3, _: Option<&SceneModel>) -> Result<Self, Cause> {
        Err(Cause::Needs { what: "`Collider`", needs: "ik-scene's `rapier` feature" })
    }
}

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
