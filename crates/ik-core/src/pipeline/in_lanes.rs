//! Constraints that are solved for a whole batch at once.

use super::character::Status;
use super::state::Quad;
use super::step::Member;
use super::{Batch, Pose, Step};
use crate::constraints::{Outset, Solve};
use crate::math::{Lane, Lanewise, MAX_LANES};

impl Batch<'_, '_> {
    /// Gathers one constraint's settings and memory, solves it, and scatters how that went.
    #[inline(always)]
    pub fn run<F: Lane, C: Solve>(&mut self, slot: usize, layout: &C::Layout, pose: &mut Pose<F>)
    where
        C::Memory<F>: Lanewise<F>,
        C::Memory<f32>: Lanewise<f32> + Default,
    {
        let (lanes, carried) = (pose.lanes, self.rig.carried[slot]);
        let mut members = self.members::<F, C>(slot);
        let mut is_steady = true;
        for Member { slot, .. } in &members[..F::WIDTH] {
            is_steady &= slot.resumes & (slot.status == Status::Solved);
        }
        if !is_steady {
            if !self.start::<C>(slot, layout) {
                return;
            }
            members = self.members::<F, C>(slot);
        }
        let (mut weights, mut is_uniform, mut reads_outside) = ([0.0; MAX_LANES], true, false);
        let mut numbers: [&[Quad]; MAX_LANES] = Default::default();
        for (lane, &Member { character, slot, settings }) in members[..F::WIDTH].iter().enumerate()
        {
            weights[lane] = character.weight(slot, C::KIND, settings.weight());
            numbers[lane] = &character.numbers[carried.quads()];
            is_uniform &= std::ptr::eq(settings, members[0].settings);
            reads_outside |= slot.reads_outside;
        }
        pose.load_carried(numbers);
        // Of a length that the compiler knows.
        let cells = carried.memory().start..carried.memory().start + C::Memory::<F>::CELLS;
        let mut memory = C::Memory::<F>::read(lanes, &pose.work[cells.clone()]);
        let (count, weight) = (self.characters.len(), lanes.each(|lane| weights[lane]));
        let (active, dt, ground) = (weight.over(0.0), self.dt, self.ground);
        let step =
            Step { lanes, members, count, is_uniform, reads_outside, active, weight, dt, ground };

        let applied = C::solve(layout, &step, &mut memory, pose);

        let sound = applied & memory.total().finite();
        memory.write(&mut pose.work[cells]);
        // What one that does not resume is left with is never read.
        let mut kept: [&mut [Quad]; MAX_LANES] = Default::default();
        for (kept, character) in kept.iter_mut().zip(&mut *self.characters).take(F::WIDTH) {
            *kept = &mut character.numbers[carried.quads()];
        }
        pose.store_carried(kept, carried.quads().len());
        if is_steady && !F::any(!sound) {
            return;
        }
        for (lane, character) in self.characters.iter_mut().enumerate() {
            let slot = &mut character.slots[slot];
            slot.resumes = F::holds(sound, lane);
            slot.status = match F::holds(applied, lane) {
                true => Status::Solved,
                false if weights[lane] == 0.0 => Status::Off,
                false => Status::BadInput,
            };
        }
    }

    /// Gives those that start afresh their memory. False if all are idle, and stay so.
    #[inline(never)]
    fn start<C: Solve>(&mut self, slot: usize, layout: &C::Layout) -> bool
    where
        C::Memory<f32>: Lanewise<f32> + Default,
    {
        let (mut has_work, carried) = (false, self.rig.carried[slot]);
        for character in self.characters.iter_mut() {
            let held = &character.slots[slot];
            if character.weight(held, C::KIND, held.settings::<C>().weight()) == 0.0 {
                character.slots[slot].stop(Status::Off);
                continue;
            }
            has_work = true;
            if !held.resumes {
                let numbers = character.numbers[carried.quads()].as_flattened_mut();
                numbers.fill(0.0);
                let outset = Outset { parents: &self.rig.parents, authored: &character.authored };
                C::start(layout, &outset).write(&mut numbers[carried.memory()]);
            }
        }
        has_work
    }

    #[inline(always)]
    fn members<F: Lane, C: Solve>(&self, slot: usize) -> [Member<'_, C>; MAX_LANES] {
        std::array::from_fn(|lane| {
            let character = self.in_lane(lane.min(F::WIDTH - 1));
            let slot = &character.slots[slot];
            Member { character, slot, settings: slot.settings() }
        })
    }
}
