//! Connects a character's ragdoll to a physics engine, and to the rest of the character.

use std::any::Any;

use glam::Vec3;

use super::dispatch::Layout;
use super::{Character, ConstraintId};
use crate::constraint::{ConstraintState, Fall};
use crate::constraints::Ragdoll;
use crate::constraints::ragdoll::{RagdollLink, State};
use crate::pose::ancestors;

/// What simulating a [`Ragdoll`] needs of its character.
pub trait RagdollExt {
    /// `None` unless the constraint is a ragdoll that ran in the last frame.
    fn ragdoll(&mut self, id: ConstraintId) -> Option<RagdollLink<'_>>;

    /// Gives the part that carries `joint` an impulse, which the physics takes when it next looks.
    fn hit_ragdoll(&mut self, id: ConstraintId, joint: usize, impulse: Vec3);
}

impl RagdollExt for Character {
    fn ragdoll(&mut self, id: ConstraintId) -> Option<RagdollLink<'_>> {
        let slot = Some(&self.slots[id.0]).filter(|slot| slot.is_state_valid)?;
        let Layout::Ragdoll(layout) = &self.rig.layouts[id.0] else { return None };
        let state = as_ragdoll(&mut self.scalar_states[id.0]).filter(|state| state.fits(layout))?;
        Some(RagdollLink { settings: slot.settings(), layout, state, caster: slot.data.caster() })
    }

    fn hit_ragdoll(&mut self, id: ConstraintId, joint: usize, impulse: Vec3) {
        let Layout::Ragdoll(layout) = &self.rig.layouts[id.0] else { return };
        self.scalar_states[id.0].get_or_insert_with(|| Box::<State>::default());
        if let Some(state) = as_ragdoll(&mut self.scalar_states[id.0]) {
            state.hit(
                layout,
                [joint].into_iter().chain(ancestors(&self.rig.parents, joint)),
                impulse,
            );
        }
    }
}

impl Character {
    /// Tells the constraints of the next solve whether its body has fallen.
    #[inline]
    pub(super) fn note_ragdoll_state(&mut self) {
        for &index in &self.rig.ragdolls {
            let has_body = self.slots[index].settings::<Ragdoll>().weight >= 1.0;
            let state = self.result(index).state::<Ragdoll>().filter(|_| has_body);
            self.data.fall = state.map_or(Fall::None, State::fall);
        }
    }

    /// Hands the pose that has just been solved to its ragdolls.
    pub(super) fn record_ragdoll_poses(&mut self) {
        for &index in &self.rig.ragdolls {
            let state = as_ragdoll(&mut self.scalar_states[index]);
            if let (Layout::Ragdoll(layout), Some(state)) = (&self.rig.layouts[index], state) {
                state.record_final_pose(layout, &self.data.solved);
            }
        }
    }
}

fn as_ragdoll(state: &mut Option<Box<dyn ConstraintState>>) -> Option<&mut State> {
    (state.as_deref_mut()? as &mut dyn Any).downcast_mut()
}
