//! What a character carries from frame to frame, and its form as bytes.
//!
//! A constraint's bytes are its kind's state version, and a byte that says whether it has run. If it
//! has, its blend history follows unless that is empty, and then the three parts of [`SavedState`].

use std::ops::Range;

use super::{AnimationId, Character, ConstraintId, Status};
use crate::animation::Animation;
use crate::constraint::SavedState;
use crate::reflect::{
    BadState, Record, read_numbers, read_versioned, take, write_numbers, write_versioned,
};

/// The values of the byte that a slot's saved state starts with.
const NOT_RUN: u8 = 0;
const HAS_RUN: u8 = 1;
const HAS_RUN_WITH_BLENDS: u8 = 2;

/// The sizes of a lane solver's state, in floats.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct LaneStateLens {
    pub buffer_len: usize,
    pub memory_len: usize,
    pub is_resizable: bool,
}

/// One lane solver's part of `Character::lane_state`: its buffer, and then its memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct StateRange {
    first_quad: usize,
    buffer_len: usize,
    memory_len: usize,
    is_resizable: bool,
}

impl StateRange {
    /// Lays parts out one after another, given the length of each one's buffer and memory.
    pub fn lay_out(lens: impl Iterator<Item = LaneStateLens>) -> Vec<Self> {
        let mut first_quad = 0;
        let next = |LaneStateLens { buffer_len, memory_len, is_resizable }| {
            let part = Self { first_quad, buffer_len, memory_len, is_resizable };
            first_quad = part.quads().end;
            part
        };
        lens.map(next).collect()
    }

    #[inline(always)]
    pub fn quads(self) -> Range<usize> {
        self.first_quad..self.first_quad + (self.buffer_len + self.memory_len).div_ceil(4)
    }

    /// The range of the buffer, in floats from the start of this part.
    #[inline(always)]
    pub fn buffer(self) -> Range<usize> {
        0..self.buffer_len
    }

    /// The same for the memory.
    #[inline(always)]
    pub fn memory(self) -> Range<usize> {
        self.buffer_len..self.buffer_len + self.memory_len
    }
}

/// Running state. Its bytes are the same on any platform, and later releases read them.
impl Character {
    /// Makes every constraint start from scratch, as after a respawn.
    pub fn reset(&mut self) {
        self.slots.iter_mut().for_each(|slot| slot.stop(Status::Off));
        self.data.animations.iter_mut().for_each(Animation::reset);
        self.lod_state.reset();
    }

    /// Appends what a model's blends remember, and its last frame's events, to `out`. The rest of
    /// its state is in its [`AnimationPlayer`](crate::AnimationPlayer).
    pub fn save_animation(&self, animation: AnimationId, out: &mut Vec<u8>) {
        write_versioned(Animation::VERSION, out, |out| self.data.animations[animation.0].save(out));
    }

    /// Restores what [`save_animation`](Self::save_animation) wrote for the same model.
    pub fn restore_animation(
        &mut self,
        animation: AnimationId,
        saved: &[u8],
    ) -> Result<(), BadState> {
        read_versioned(Animation::VERSION, saved, |_, from| {
            self.data.animations[animation.0].load(from)
        })
    }

    /// Makes one constraint start from scratch.
    pub fn reset_constraint(&mut self, constraint: ConstraintId) {
        self.slots[constraint.0].is_state_valid = false;
    }

    /// Appends a constraint's state to `out`. It allocates only if `out` must grow.
    pub fn save_constraint(&self, constraint: ConstraintId, out: &mut Vec<u8>) {
        let version = self.slots[constraint.0].constraint.state_version();
        write_versioned(version, out, |out| self.write_slot(constraint.0, out));
    }

    /// Restores what [`save_constraint`](Self::save_constraint) wrote, on this character or on one
    /// with the same constraint on the same bones. If the bytes do not fit, the constraint is
    /// reset.
    pub fn restore_constraint(
        &mut self,
        constraint: ConstraintId,
        saved: &[u8],
    ) -> Result<(), BadState> {
        let slot = constraint.0;
        let latest = self.slots[constraint.0].constraint.state_version();
        let outcome = read_versioned(latest, saved, |version, from| {
            if version == latest {
                self.read_slot(slot, from)
            } else {
                self.read_older_slot(slot, version, from)
            }
        });
        outcome.inspect_err(|_| self.reset_constraint(constraint))
    }

    /// Writes the part of a slot's state that is the same for every kind and version.
    fn write_header(&self, slot: usize, out: &mut Vec<u8>) {
        if !self.slots[slot].is_state_valid {
            out.push(NOT_RUN);
        } else if self.blends.has_group(slot) {
            out.push(HAS_RUN_WITH_BLENDS);
            self.blends.save_group(slot, out);
        } else {
            out.push(HAS_RUN);
        }
    }

    fn read_header(&mut self, slot: usize, from: &mut &[u8]) -> Option<()> {
        let header: u8 = take(from)?;
        self.slots[slot].is_state_valid = header != NOT_RUN;
        self.slots[slot].data.footing.iter_mut().for_each(|footing| footing.events.clear());
        self.blends.clear_group(slot);
        match header {
            NOT_RUN | HAS_RUN => Some(()),
            HAS_RUN_WITH_BLENDS => self.blends.load_group(slot, from),
            _ => None,
        }
    }

    fn write_slot(&self, slot: usize, out: &mut Vec<u8>) {
        let part = self.rig.state_ranges[slot];
        self.write_header(slot, out);
        if self.slots[slot].is_state_valid {
            let numbers = self.lane_state[part.quads()].as_flattened();
            write_numbers(&numbers[part.memory()], out);
            write_numbers(&numbers[part.buffer()], out);
            self.scalar_state(slot).into_iter().for_each(|state| state.save(out));
        }
    }

    fn read_slot(&mut self, slot: usize, from: &mut &[u8]) -> Option<()> {
        self.read_header(slot, from)?;
        if self.slots[slot].is_state_valid { self.read_parts(slot, from) } else { Some(()) }
    }

    fn read_parts(&mut self, slot: usize, from: &mut &[u8]) -> Option<()> {
        let part = self.rig.state_ranges[slot];
        let numbers = self.lane_state[part.quads()].as_flattened_mut();
        read_numbers(&mut numbers[part.memory()], from).filter(|&len| len == part.memory_len)?;
        let len = read_numbers(&mut numbers[part.buffer()], from)?;
        (part.is_resizable || len == part.buffer_len).then_some(())?;
        let is_lane_solver = part.memory_len > 0;
        if is_lane_solver {
            return Some(());
        }
        let state = self.scalar_states.get_mut(slot)?;
        if state.is_none() {
            *state = self.slots[slot].constraint.new_scalar_state();
        }
        state.as_deref_mut()?.load(from)
    }

    /// Migrates state of an earlier `version` through the constraint's kind, and reads the result.
    fn read_older_slot(&mut self, slot: usize, version: u8, from: &mut &[u8]) -> Option<()> {
        self.read_header(slot, from)?;
        if !self.slots[slot].is_state_valid {
            return Some(());
        }
        let memory = take(from)?;
        let buffer = take(from)?;
        let saved = SavedState { memory, buffer, scalar: std::mem::take(from).to_vec() };
        let SavedState { memory, buffer, scalar } =
            self.rig.layouts[slot].migrate_state(&self.slots[slot].constraint, version, saved)?;
        let mut migrated = Vec::new();
        memory.save(&mut migrated);
        buffer.save(&mut migrated);
        migrated.extend(scalar);
        let unread = &mut &migrated[..];
        self.read_parts(slot, unread).filter(|()| unread.is_empty())
    }
}
