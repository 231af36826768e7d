//! The calls that move a character's root.

use hecs::Entity;
use ik_core::glam::Vec3;
use ik_core::{Driver, Mover, MoverStatus, NavAgent, NavState, Target};

use super::calls::require_finite;
use super::selection::Controlled;
use super::{ControlError, Controller};
use crate::diagnostics::Diagnostic;

/// Movers. None of these changes who drives, but for `mover_set_driver`.
impl Controller<'_> {
    /// Hands the [`Mover`] to the player or to its [`NavAgent`].
    pub fn mover_set_driver(&mut self, driver: Driver) -> Result<(), ControlError> {
        self.edit("", |mover: &mut Mover| mover.driver = driver)
    }

    /// Sets the velocity that the player wishes for, in world space, until it is set again.
    pub fn mover_set_velocity(&mut self, velocity: Vec3) -> Result<(), ControlError> {
        require_finite("velocity", velocity.is_finite())?;
        self.edit("", |mover: &mut Mover| mover.input.velocity = velocity)
    }

    /// Sets the direction that the player faces, in world space. Zero is the way that it goes.
    pub fn mover_set_facing(&mut self, direction: Vec3) -> Result<(), ControlError> {
        require_finite("direction", direction.is_finite())?;
        self.edit("", |mover: &mut Mover| mover.input.facing = direction)
    }

    /// Has the player jump in this frame, if it stands on something.
    pub fn mover_jump(&mut self) -> Result<(), ControlError> {
        self.edit("", |mover: &mut Mover| mover.input.jump = true)
    }

    /// Sends the [`NavAgent`] to a place in world space, and clears its `target`.
    pub fn nav_set_target(&mut self, position: Vec3) -> Result<(), ControlError> {
        require_finite("position", position.is_finite())?;
        self.set_goal(&Target::None, Some(position))
    }

    /// Has the [`NavAgent`] follow an entity. A name need not match anything yet.
    pub fn nav_set_target_entity(&mut self, target: impl Into<Target>) -> Result<(), ControlError> {
        self.set_goal(&target.into(), None)
    }

    /// Takes the [`NavAgent`]'s goal away.
    pub fn nav_stop(&mut self) -> Result<(), ControlError> {
        self.set_goal(&Target::None, None)
    }

    /// What the first [`MoverStatus`] at or under the entity says of its agent.
    pub fn nav_state(&mut self) -> Result<NavState, ControlError> {
        self.select(&MoverStatus::TYPE, "", |world, all| all[0].get_mut::<MoverStatus>(world).nav)
    }

    /// The entity that a target on this one means, by the rules of a constraint's `target`.
    /// `None` if it is empty. This searches, so keep the answer.
    pub fn find(&self, target: &Target) -> Result<Option<Entity>, Box<Diagnostic>> {
        let tree = &self.control.bindings.hierarchy;
        tree.id_of(self.entity)
            .map_or(Ok(None), |from| crate::bind::find_target(tree, from, target))
    }

    fn set_goal(&mut self, target: &Target, position: Option<Vec3>) -> Result<(), ControlError> {
        self.edit("", |agent: &mut NavAgent| {
            (agent.target, agent.target_position) = (target.clone(), position);
        })
    }
}
