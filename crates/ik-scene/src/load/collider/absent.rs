//! Colliders in a build without rapier: loading one is an error.

use glam::Vec3;

use crate::diagnostics::Cause;
use crate::format::Collider;
use crate::load::models::SceneModel;

pub(crate) enum ColliderShape {}

impl ColliderShape {
    pub fn new(_: &Collider, _: Vec3, _: Option<&SceneModel>) -> Result<Self, Cause> {
        Err(Cause::Needs { what: "`Collider`", needs: "ik-scene's `rapier` feature" })
    }
}
