//! Runs a constraint that is solved for one character at a time.

use std::any::Any;

use super::Status;
use super::batch::Batch;
use super::dispatch::{Layout, Variant};
use crate::constraint::{ScalarView, SolveScalar};
use crate::math::{Affine, Lane, Local, Transform};
use crate::pose::{BlendHistory, Pose};

impl Batch<'_, '_> {
    /// Copies each character's pose out of the lanes, solves it, and blends the result back in.
    #[inline(always)]
    pub(super) fn run_scalar<F: Lane>(&mut self, slot: usize, layout: &Layout, pose: &mut Pose<F>) {
        let scratch = std::mem::take(&mut pose.spare);
        for lane in 0..self.characters.len() {
            let (locals, spare) = scratch.split_at_mut(self.rig.parents.len());
            let fill = &|locals: &mut [Transform]| {
                for (joint, local) in locals.iter_mut().enumerate() {
                    *local = pose.lane_local(joint, lane).into();
                }
            };
            let base = pose.lane_transform(None, lane);
            let mut lent = None;
            let blends = &mut lent;
            let job = ScalarJob { batch: self, lane, slot, base, fill, locals, spare, blends };
            if let Some(weight) = layout.solve_scalar(job) {
                for (key, &joint) in (0..).zip(&self.rig.moves[slot]) {
                    let (from, to) = (pose.lane_local(joint, lane), Local::from(&locals[joint]));
                    let blended = match &mut lent {
                        Some(history) => history.blend_local(key, from, to, weight),
                        None => from.blend(to, weight),
                    };
                    pose.set_lane_local(joint, lane, blended);
                }
            }
            self.characters[lane].return_blends(lent);
        }
        pose.spare = scratch;
    }
}

/// One constraint of one character of a batch, with room for that character's local pose.
pub(super) struct ScalarJob<'s, 'a, 'c> {
    batch: &'s mut Batch<'a, 'c>,
    lane: usize,
    slot: usize,
    base: Affine,
    /// Fills `locals`. A constraint that is off skips this copy.
    fill: &'s dyn Fn(&mut [Transform]),
    locals: &'s mut [Transform],
    spare: &'s mut [Transform],
    /// Receives the slot's blend history if it needs one, which the caller must return.
    blends: &'s mut Option<BlendHistory>,
}

impl ScalarJob<'_, '_, '_> {
    /// Returns the weight to blend the result by, or `None` if the constraint was off or failed.
    pub fn solve<C: SolveScalar + Variant>(self, layout: &C::Layout) -> Option<f32> {
        let Self { batch, lane, slot: index, base, fill, locals, spare, blends } = self;
        let character = &mut *batch.characters[lane];
        let slot = &character.slots[index];
        let weight = character.weight::<C>(slot, slot.settings::<C>().weight());
        let slot = &mut character.slots[index];
        if weight == 0.0 || weight.is_nan() {
            slot.stop(if weight.is_nan() { Status::BadInput } else { Status::Off });
            character.blends.clear_group(index);
            return None;
        }
        fill(locals);
        let blend_weight = if C::APPLIES_WEIGHT { 1.0 } else { weight };
        let is_blending = blend_weight < 1.0 || slot.settings::<C>().own_blends() > 0;
        *blends = character.lend_blends(index, is_blending, batch.dt);

        // The state leaves its slot during the solve, so that the view can borrow the character.
        let mut state = character.scalar_states[index]
            .take()
            .or_else(|| character.slots[index].constraint.new_scalar_state())?;
        let slot = &character.slots[index];
        let settings = slot.settings::<C>();
        let floor = settings.fallback_floor().filter(|_| batch.ground.is_absent());
        let mut view = ScalarView {
            character: &character.data,
            slot: &slot.data,
            parents: &batch.rig.parents,
            animated: &batch.rig.animated,
            others: character,
            base,
            locals,
            spare,
            ground: floor.as_ref().map_or(batch.ground, |floor| floor),
            dt: batch.dt,
            instructions: batch.instructions,
            weight,
            is_first_frame: !slot.is_state_valid,
            blends: blends.as_mut(),
        };
        let outcome =
            settings.solve(layout, (&mut *state as &mut dyn Any).downcast_mut()?, &mut view);
        let is_solved = outcome.is_ok()
            && batch.rig.moves[index].iter().all(|&joint| view.local(joint).is_finite());

        let slot = &mut character.slots[index];
        let status = if is_solved { Status::Solved } else { Status::BadInput };
        slot.status = status;
        slot.is_state_valid = is_solved || (C::KEEPS_STATE_ON_BAD_INPUT && slot.is_state_valid);
        if !is_solved && let Some(history) = blends {
            history.clear_group(index);
        }
        character.scalar_states[index] = Some(state);
        is_solved.then_some(blend_weight)
    }
}
