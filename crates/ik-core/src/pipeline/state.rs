//! What a character carries from frame to frame, and its copies as bytes.

use std::ops::Range;

use super::character::Slot;
use super::{Character, ConstraintId, LodState, Status};
use crate::constraints::{Kept, Solve};
use crate::math::Lanewise;
use crate::record::{self, BadState, Record};

/// Numbers go in and out of lanes four at a time.
pub(super) type Quad = [f32; 4];

/// One step's part of a character's numbers: its trail, and then its memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Carried {
    first_quad: usize,
    trail: usize,
    memory: usize,
}

impl Carried {
    pub fn in_a_row(lens: impl Iterator<Item = [usize; 2]>) -> Vec<Self> {
        let mut first_quad = 0;
        let next = |[trail, memory]: [usize; 2]| {
            let part = Self { first_quad, trail, memory };
            first_quad = part.quads().end;
            part
        };
        lens.map(next).collect()
    }

    #[inline(always)]
    pub fn quads(self) -> Range<usize> {
        self.first_quad..self.first_quad + (self.trail + self.memory).div_ceil(4)
    }

    /// In numbers, from the start of this part.
    #[inline(always)]
    pub fn memory(self) -> Range<usize> {
        self.trail..self.trail + self.memory
    }
}

/// Running state. Its bytes are the same on any platform, and later releases read them.
impl Character {
    /// Has every constraint start afresh, as after a respawn.
    pub fn reset(&mut self) {
        self.slots.iter_mut().for_each(|slot| slot.stop(Status::Off));
        self.lod_state = LodState::default();
    }

    /// Has one constraint start afresh.
    pub fn reset_constraint(&mut self, constraint: ConstraintId) {
        self.slots[constraint.0].resumes = false;
    }

    /// Appends all that a constraint remembers to `out`. It allocates only if that must grow.
    pub fn save_constraint(&self, constraint: ConstraintId, out: &mut Vec<u8>) {
        record::write_whole(out, |out| self.write_slot(constraint.0, out));
    }

    /// Takes back exactly those bytes, from this character or one with the same constraint on the
    /// same bones. If they do not fit, the constraint starts afresh.
    pub fn restore_constraint(
        &mut self,
        constraint: ConstraintId,
        saved: &[u8],
    ) -> Result<(), BadState> {
        let outcome = record::read_whole(saved, |from| self.read_slot(constraint.0, from));
        outcome.inspect_err(|_| self.reset_constraint(constraint))
    }

    /// Appends how far its [`Lod`](crate::Lod) has taken effect to `out`.
    pub fn save_lod(&self, out: &mut Vec<u8>) {
        record::write_whole(out, |out| self.lod_state.save(out));
    }

    /// Takes back exactly those bytes. A sleeping pose of another skeleton is dropped.
    pub fn restore_lod(&mut self, saved: &[u8]) -> Result<(), BadState> {
        let outcome = record::read_whole(saved, |from| self.lod_state.load(from));
        self.lod_state.fit(self.rig.parents.len());
        outcome.inspect_err(|_| self.lod_state = LodState::default())
    }

    /// What a constraint that is solved in lanes has left, if it is a `C` and ran.
    pub(super) fn memory<C>(&self, slot: usize) -> Option<C::Memory<f32>>
    where
        C: Solve<Memory<f32>: Lanewise<f32>>,
    {
        let (Slot { constraint, resumes, .. }, carried) =
            (&self.slots[slot], self.rig.carried[slot]);
        let numbers = &self.numbers[carried.quads()].as_flattened()[carried.memory()];
        (*resumes && constraint.kind() == C::KIND && !numbers.is_empty())
            .then(|| Lanewise::read(0.0, numbers))
    }

    /// All of it, for a solve out of turn to be taken back.
    pub(super) fn write_all(&self, out: &mut Vec<u8>) {
        self.lod_state.save(out);
        (0..self.slots.len()).for_each(|slot| self.write_slot(slot, out));
    }

    pub(super) fn read_all(&mut self, from: &mut &[u8]) -> Option<()> {
        self.lod_state.load(from)?;
        (0..self.slots.len()).try_for_each(|slot| self.read_slot(slot, from))
    }

    fn write_slot(&self, slot: usize, out: &mut Vec<u8>) {
        let (Slot { resumes, kept, .. }, carried) = (&self.slots[slot], self.rig.carried[slot]);
        resumes.save(out);
        if *resumes {
            let numbers = self.numbers[carried.quads()].as_flattened();
            record::write_numbers(&numbers[carried.memory()], out);
            record::write_numbers(&numbers[..carried.trail], out);
            kept.iter().for_each(|kept| kept.save(out));
        }
    }

    fn read_slot(&mut self, slot: usize, from: &mut &[u8]) -> Option<()> {
        let carried = self.rig.carried[slot];
        let Slot { constraint, resumes, kept, .. } = &mut self.slots[slot];
        resumes.load(from)?;
        if !*resumes {
            return Some(());
        }
        let numbers = self.numbers[carried.quads()].as_flattened_mut();
        record::read_numbers(&mut numbers[carried.memory()], from)
            .filter(|&it| it == carried.memory)?;
        // A chain that has gained or lost a collider swings on.
        record::read_numbers(&mut numbers[..carried.trail], from)?;
        if carried.memory > 0 {
            return Some(());
        }
        if kept.is_none() {
            *kept = Kept::blank(constraint.kind()).map(Box::new);
        }
        kept.as_mut()?.load(from)
    }
}
