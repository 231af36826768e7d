//! Runs a constraint that is solved for a whole batch at once.

use super::batch::Batch;
use super::character::Slot;
use super::dispatch::Variant;
use super::state::StateRange;
use super::{Character, Status};
use crate::constraint::{InitContext, LaneInputs, LaneStep, SolveLanes};
use crate::math::{Lane, Lanewise, MAX_LANES};
use crate::pose::{LaneBlends, Pose, Quad};

impl Batch<'_, '_> {
    /// Gathers one constraint's settings and state into lanes, solves it, and writes back the state
    /// and the status.
    #[inline(always)]
    pub(super) fn run_in_lanes<F: Lane, C: SolveLanes + Variant>(
        &mut self,
        slot: usize,
        layout: &C::Layout,
        pose: &mut Pose<F>,
    ) where
        C::Memory<F>: Lanewise<F>,
        C::Memory<f32>: Lanewise<f32> + Default,
    {
        let lanes = pose.lanes;
        let part = self.rig.state_ranges[slot];
        let mut lane_slots = self.lane_slots::<F>(slot);
        let mut all_running = true;
        let (mut weights, mut runs) = ([0.0; MAX_LANES], [false; MAX_LANES]);
        let mut needs_blends = false;
        for (lane, (character, slot)) in lane_slots[..F::WIDTH].iter().enumerate() {
            let (settings, weight) = (slot.settings::<C>(), &mut weights[lane]);
            *weight = character.weight::<C>(slot, settings.weight());
            runs[lane] = character.runs::<C>(slot, settings.weight());
            all_running &= slot.is_state_valid & (slot.status == Status::Solved);
            needs_blends |= is_blending(settings, *weight) | !character.blends.is_empty();
        }
        if !all_running {
            let has_work = self.start::<C>(slot, layout);
            if !has_work {
                return;
            }
            lane_slots = self.lane_slots::<F>(slot);
        }
        if needs_blends {
            self.lend_blends::<C>(slot, &weights, &mut pose.blends);
            lane_slots = self.lane_slots::<F>(slot);
        }

        let members: [_; MAX_LANES] = std::array::from_fn(|lane| {
            let (character, slot) = lane_slots[lane];
            LaneInputs {
                character: &character.data,
                slot: &slot.data,
                settings: slot.settings::<C>(),
            }
        });
        let mut is_uniform = true;
        let mut reads_outside = false;
        let mut state: [&[Quad]; MAX_LANES] = Default::default();
        for (lane, &(character, slot)) in lane_slots[..F::WIDTH].iter().enumerate() {
            let settings = members[lane].settings;
            state[lane] = &character.lane_state[part.quads()];
            is_uniform &= std::ptr::eq(settings, members[0].settings);
            reads_outside |= slot.reads_outside;
        }
        pose.load_state(state);

        let weight = lanes.per_lane(|lane| weights[lane]);
        let batch = &*self;
        let step = LaneStep {
            lanes,
            members,
            other_settings: &|lane, slot| batch.in_lane(lane).slots[slot].constraint.as_any(),
            parents: &self.rig.parents,
            count: self.characters.len(),
            is_uniform,
            reads_outside,
            active: lanes.mask(|lane| runs[lane]),
            weight,
            dt: self.dt,
            ground: self.ground,
        };
        let (applied, is_state_valid) = solve_loaded(layout, &step, part, pose);
        if needs_blends {
            self.return_blends(&mut pose.blends);
        }

        // Storing every lane is harmless, since state that is marked invalid is never read.
        let mut outputs: [&mut [Quad]; MAX_LANES] = Default::default();
        for (output, character) in outputs.iter_mut().zip(&mut *self.characters).take(F::WIDTH) {
            *output = &mut character.lane_state[part.quads()];
        }
        pose.store_state(outputs, part.quads().len());
        if C::TAKES_STEPS {
            for Character { slots, lane_state, .. } in
                self.characters.iter_mut().map(|it| &mut **it)
            {
                let events = &mut slots[slot].data.footing.get_or_insert_default().events;
                events.clear();
                C::add_foot_events(
                    layout,
                    &lane_state[part.quads()].as_flattened()[part.buffer()],
                    events,
                );
            }
        }
        if all_running && !F::any(!(is_state_valid & weight.over(0.0))) {
            return;
        }
        for (lane, character) in self.characters.iter_mut().enumerate() {
            let slot = &mut character.slots[slot];
            slot.is_state_valid = F::is_set_in(is_state_valid, lane);
            slot.status = match F::is_set_in(applied, lane) {
                _ if weights[lane] == 0.0 => Status::Off,
                true => Status::Solved,
                false => Status::BadInput,
            };
        }
    }

    /// Initialises the state of the characters that start from scratch. Returns false if the
    /// constraint is off in all of them.
    #[inline(never)]
    fn start<C: SolveLanes + Variant>(&mut self, index: usize, layout: &C::Layout) -> bool
    where
        C::Memory<f32>: Lanewise<f32> + Default,
    {
        let mut has_work = false;
        let part = self.rig.state_ranges[index];
        for character in self.characters.iter_mut() {
            let slot = &character.slots[index];
            let weight = slot.settings::<C>().weight();
            if character.weight::<C>(slot, weight) == 0.0 && !character.runs::<C>(slot, weight) {
                character.slots[index].stop(Status::Off);
                character.blends.clear_group(index);
                continue;
            }
            has_work = true;
            if !slot.is_state_valid {
                let state = character.lane_state[part.quads()].as_flattened_mut();
                let context =
                    InitContext { parents: &self.rig.parents, authored: &character.data.authored };
                C::reset_buffer(layout, &context, &mut state[part.buffer()]);
                C::start(layout, &context).write(&mut state[part.memory()]);
            }
        }
        has_work
    }

    /// Moves the blend histories of the characters that need theirs into the pose.
    #[inline(never)]
    fn lend_blends<C: SolveLanes + Variant>(
        &mut self,
        index: usize,
        weights: &[f32],
        to: &mut LaneBlends,
    ) {
        for (lane, character) in self.characters.iter_mut().enumerate() {
            let is_needed = is_blending(character.slots[index].settings::<C>(), weights[lane]);
            to.histories[lane] = character.lend_blends(index, is_needed, self.dt);
        }
        to.is_lent = true;
    }

    #[inline(never)]
    fn return_blends(&mut self, from: &mut LaneBlends) {
        for (character, history) in self.characters.iter_mut().zip(&mut from.histories) {
            character.return_blends(history.take());
        }
        from.is_lent = false;
    }

    /// Each lane's character, and that character's slot.
    #[inline(always)]
    fn lane_slots<F: Lane>(&self, slot: usize) -> [(&Character, &Slot); MAX_LANES] {
        std::array::from_fn(|lane| {
            let character = self.in_lane(lane.min(F::WIDTH - 1));
            (character, &character.slots[slot])
        })
    }
}

/// Solves a constraint whose state is at the start of the pose's `work`. Returns the lanes in which it
/// applied, and those whose state is then valid.
#[inline(always)]
pub(super) fn solve_loaded<F: Lane, C: SolveLanes<Memory<F>: Lanewise<F>>>(
    layout: &C::Layout,
    step: &LaneStep<F, C>,
    part: StateRange,
    pose: &mut Pose<F>,
) -> (F::Mask, F::Mask) {
    step.lanes.outline(
        #[inline(always)]
        || {
            // Spelled out so that the compiler knows the length.
            let cells = part.memory().start..part.memory().start + C::Memory::<F>::CELLS;
            let mut memory = C::Memory::<F>::read(pose.lanes, &pose.work[cells.clone()]);
            let applied = C::solve(layout, step, &mut memory, pose);
            memory.write(&mut pose.work[cells]);
            (applied, applied & memory.element_sum().finite_mask())
        },
    )
}

/// Whether a constraint with this effective weight blends rotations part of the way.
#[inline(always)]
pub(super) fn is_blending(settings: &impl SolveLanes, weight: f32) -> bool {
    (weight > 0.0) & ((weight < 1.0) | (settings.own_blends() > 0))
}
