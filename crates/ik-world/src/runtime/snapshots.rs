//! Saves and restores the state of whole worlds and of single characters.

use hecs::{Entity, World};

use super::IkRuntime;
use crate::components::Host;
use crate::snapshot::{Snapshot, SnapshotError, restore, save};

/// Snapshots. Transforms, constraints' settings and physics are inputs, which the host must roll
/// back.
///
/// ```
/// # use ik_world::*;
/// # let (mut world, mut ik) = (hecs::World::new(), IkRuntime::new());
/// let mut saved = Snapshot::new();
/// ik.save(&world, &mut saved);
/// ik.update(&mut world, &NoPhysics, 1.0 / 60.0);
/// // Roll the world back, and then:
/// ik.restore(&mut world, &Snapshot::from_bytes(&saved.to_bytes())?)?;
/// assert_eq!(ik.frame(), 0);
/// # Ok::<(), SnapshotError>(())
/// ```
impl<H: Host> IkRuntime<H> {
    /// Overwrites `into` with the state of every character of the last update, and the frame's
    /// number.
    ///
    /// It allocates only if `into` has to grow.
    pub fn save(&self, world: &World, into: &mut Snapshot) {
        into.start(self.frame());
        self.bindings.characters().for_each(|(_, bound)| save(bound, world, into));
    }

    /// As [`save`](Self::save), for the one character that `entity` is part of.
    pub fn save_character(
        &self,
        world: &World,
        entity: Entity,
        into: &mut Snapshot,
    ) -> Result<(), SnapshotError> {
        let slot = self.bindings.slot_of(entity).ok_or(SnapshotError::NoCharacter(entity))?;
        into.start(self.frame());
        save(self.bindings.bound(slot), world, into);
        Ok(())
    }

    /// Restores all running state, so that the same inputs give the same bits again.
    ///
    /// Roll the world back first. Characters and constraints that the snapshot lacks are reset, and
    /// saved ones that the world lacks are skipped. After an error, all the rest has been restored.
    pub fn restore(&mut self, world: &mut World, saved: &Snapshot) -> Result<(), SnapshotError> {
        self.restore_onto(world, saved, Some)
    }

    /// As [`restore`](Self::restore), for characters that have been respawned. `root_now` maps each
    /// of [`Snapshot::roots`] to an entity of the character that takes its state.
    pub fn restore_onto(
        &mut self,
        world: &mut World,
        saved: &Snapshot,
        mut root_now: impl FnMut(Entity) -> Option<Entity>,
    ) -> Result<(), SnapshotError> {
        self.sync_bindings(world);
        self.set_frame(saved.frame());
        self.reset_characters();
        let mut outcome = Ok(());
        for (root, parts) in saved.characters() {
            if let Some(slot) = root_now(root).and_then(|root| self.bindings.slot_of(root)) {
                outcome = outcome.and(restore(self.bindings.bound_mut(slot), world, parts));
            }
        }
        outcome
    }

    /// Restores the character that `entity` is part of, from the only character in `saved` or else
    /// from the one with the same root. Other characters and the frame's number do not change.
    pub fn restore_character(
        &mut self,
        world: &mut World,
        entity: Entity,
        saved: &Snapshot,
    ) -> Result<(), SnapshotError> {
        self.sync_bindings(world);
        let slot = self.bindings.slot_of(entity).ok_or(SnapshotError::NoCharacter(entity))?;
        let bound = self.bindings.bound_mut(slot);
        let has_one_character = saved.roots().nth(1).is_none();
        let found = saved.characters().find(|&(root, _)| has_one_character || root == bound.root);
        let (_, parts) = found.ok_or(SnapshotError::NotSaved(entity))?;
        bound.character.reset();
        restore(bound, world, parts)
    }
}
