//! Movers in a build without rapier: none can be loaded, so there is never anything to do.

use hecs::{Entity, World};
use ik_world::{DebugDraw, IkRuntime};

use crate::play::physics::Physics;
use crate::play::scripting::Scripting;
use crate::play::warnings::Warnings;

#[derive(Default)]
pub(crate) struct Movers {}

impl Movers {
    pub fn new(_: &mut World, _: &Physics, _: &mut Warnings) -> Self {
        Self {}
    }

    pub fn advance(
        &mut self,
        _: &mut World,
        _: &mut IkRuntime,
        _: &mut Physics,
        _: &mut Warnings,
        _: f32,
    ) {
    }

    pub fn send_events(&self, _: &mut Scripting) {}

    pub fn debug_draw(&self, _: &World, _: Option<Entity>, _: &mut dyn DebugDraw) {}
}
