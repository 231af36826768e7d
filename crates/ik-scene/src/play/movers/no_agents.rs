//! Agents in a build without `ik-nav`: none can be loaded, so an AI stands still.

use glam::Vec3;
use hecs::Entity;
use ik_core::{DebugDraw, MoveInput, Mover, NavState};

use super::MoverContext;

#[derive(Default)]
pub(super) struct NavMeshes {}

#[derive(Default)]
pub(super) struct Agent {}

impl Agent {
    pub fn steer(
        &mut self,
        _: Entity,
        _: &Mover,
        _: Vec3,
        _: &mut MoverContext,
        _: &mut NavMeshes,
    ) -> MoveInput {
        MoveInput::new()
    }

    pub fn stand_by(&mut self, _: Vec3) {}

    pub fn state(&self) -> NavState {
        NavState::Idle
    }

    pub fn debug_draw(&self, _: &mut dyn DebugDraw) {}
}
