//! The control API, checked through the pose and the components themselves.

mod bones;
mod calls;
mod paths;

use ik_world::hecs::{Component, Entity};
use ik_world::{ControlError, Controller};

use crate::support::TestApp;

impl TestApp {
    /// Makes calls on behalf of an entity, as a game would between two updates.
    fn on<T>(&mut self, entity: Entity, calls: impl FnOnce(&mut Controller) -> T) -> T {
        calls(&mut self.ik.control(&mut self.world).on(entity))
    }

    #[track_caller]
    pub fn call(&mut self, entity: Entity, call: impl FnOnce(&mut Controller) -> Outcome) {
        self.on(entity, call).unwrap();
    }

    /// The message of a call that must fail.
    #[track_caller]
    fn refusal(&mut self, entity: Entity, call: impl FnOnce(&mut Controller) -> Outcome) -> String {
        self.on(entity, call).unwrap_err().to_string()
    }

    fn read<C: Component + Clone>(&self, entity: Entity) -> C {
        C::clone(&self.world.get::<&C>(entity).unwrap())
    }
}

type Outcome = Result<(), ControlError>;
