//! What the runtime reports of its last update.

use hecs::Entity;
use ik_core::{ConstraintKind, DebugDraw, FootEvent, Ground, Reach};

use super::IkRuntime;
use crate::bind::{Bound, BoundCharacter, BoundConstraint, Role};
use crate::components::Host;
use crate::diagnostics::Diagnostic;

/// The size of the work, as of the last update.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// Those with a constraint or a player.
    pub characters: usize,
    /// In all their rigs: models' nodes, what constraints read or move, and their ancestors.
    pub joints: usize,
    /// Different shapes of character. Only characters of one shape share SIMD lanes.
    pub rigs: usize,
    /// Groups of characters that are solved one after another, because they need each other.
    pub waves: usize,
    /// How often a character has been bound, since the runtime was made.
    pub binds: u64,
}

/// Results.
impl<H: Host> IkRuntime<H> {
    /// Every character, in no particular order.
    pub fn characters(&self) -> impl Iterator<Item = BoundCharacter<'_>> {
        self.bindings.characters().map(|(slot, _)| BoundCharacter::new(&self.bindings, slot))
    }

    /// The character that an entity is part of.
    pub fn character(&self, member: Entity) -> Option<BoundCharacter<'_>> {
        Some(BoundCharacter::new(&self.bindings, self.bindings.slot_of(member)?))
    }

    /// The constraint of that kind on an entity.
    pub fn constraint(&self, on: Entity, kind: ConstraintKind) -> Option<BoundConstraint<'_>> {
        BoundConstraint::find(&self.bindings, on, kind)
    }

    /// What was wrong at the last update. A problem is listed for as long as it lasts.
    pub fn diagnostics(&self) -> impl Iterator<Item = &Diagnostic> {
        let of_characters = self.bindings.characters().flat_map(|(_, bound)| {
            let unmatched = bound.holders.iter().filter_map(|holder| holder.unmatched.as_ref());
            let lasting = bound.diagnostics.iter().chain(unmatched.flat_map(|it| &it.diagnostics));
            lasting.chain(&bound.mishaps)
        });
        self.bindings.hierarchy.faults().chain(&self.bad_time_step).chain(of_characters)
    }

    /// How close the `TwoBoneIk` or `ChainIk` on this entity came, or its `WeaponRig`'s farther
    /// hand, if it ran at the last update.
    pub fn reach(&self, entity: Entity) -> Option<Reach> {
        let id = self.bindings.hierarchy.id_of(entity)?;
        let Role::Joint { slot, joint } = self.bindings.role(id) else { return None };
        let bound = self.bindings.bound(slot);
        let on_joint = bound.running().filter(|(held, _)| held.joint == joint);
        on_joint.filter_map(|(_, id)| bound.character.reach(id)).last()
    }

    /// Hands `hear` each foot that met or left the ground at the last update, with the entity that
    /// holds its constraint.
    pub fn foot_events(&self, mut hear: impl FnMut(Entity, &FootEvent)) {
        for (_, bound) in self.bindings.characters() {
            for (held, id) in bound.running().filter(|(held, _)| held.kind.uses_ground()) {
                bound.character.foot_events(id).iter().for_each(|event| hear(held.entity, event));
            }
        }
    }

    /// The entities that had a constraint or a player at the last update, once for each.
    pub fn actors(&self) -> impl Iterator<Item = Entity> {
        self.bindings.characters().flat_map(|(_, bound)| bound.actors())
    }

    /// Shows what every constraint did at the last update, given the same ground. It changes no
    /// state, and costs more than the update did: in a crowd, draw [one](Self::debug_draw_character).
    pub fn debug_draw(&self, ground: &dyn Ground, draw: &mut dyn DebugDraw) {
        self.bindings.characters().for_each(|(_, bound)| self.draw_bound(bound, ground, draw));
    }

    /// As [`debug_draw`](Self::debug_draw), for the character that `entity` is part of.
    pub fn debug_draw_character(
        &self,
        entity: Entity,
        ground: &dyn Ground,
        draw: &mut dyn DebugDraw,
    ) {
        if let Some(slot) = self.bindings.slot_of(entity) {
            self.draw_bound(self.bindings.bound(slot), ground, draw);
        }
    }

    fn draw_bound(&self, bound: &Bound, ground: &dyn Ground, draw: &mut dyn DebugDraw) {
        if self.switches.is_enabled && self.switches.runs_constraints {
            bound.character.debug_draw(ground, draw);
        }
    }

    /// The size of the work, as of the last update.
    pub fn stats(&self) -> Stats {
        Stats {
            characters: self.bindings.characters().count(),
            joints: self.bindings.characters().map(|(_, bound)| bound.joint_count()).sum(),
            rigs: self.bindings.rigs.count(),
            waves: self.plan.wave_count(),
            binds: self.bindings.binds,
        }
    }
}
