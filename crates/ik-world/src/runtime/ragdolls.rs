//! Hands each ragdoll to the physics engine that simulates it.

use hecs::Entity;
use ik_core::ConstraintKind;
use ik_core::integration::{RagdollExt, RagdollLink};

use super::IkRuntime;
use crate::components::Host;

impl<H: Host> IkRuntime<H> {
    /// The ragdoll on an entity, if it ran at the last update. It is for `ik-physics-rapier`, and
    /// not part of the API.
    #[doc(hidden)]
    pub fn ragdoll(&mut self, entity: Entity) -> Option<RagdollLink<'_>> {
        let on = self.bindings.hierarchy.id_of(entity)?;
        let (slot, id) = self.bindings.running(on, ConstraintKind::Ragdoll)?;
        self.bindings.character(slot).ragdoll(id)
    }
}
