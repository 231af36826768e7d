//! Brings a crowd's memory into the cache ahead of the work on it.
//!
//! Stable Rust has no safe prefetch. Plain loads in a tight loop do as well: their misses overlap,
//! where those in the middle of a solver each stall it.

use std::hint::black_box;

use super::Character;

impl Character {
    /// Call this on some dozens of characters before you [`play`](Self::play) them. It only saves time.
    #[inline]
    pub fn prefetch(&self) {
        black_box((self.lod.every, self.lacks_pose, self.lod_state.owed()));
        self.animations.iter().for_each(|animation| animation.prefetch());
    }
}

pub(super) fn prefetch_constraints(characters: &[&mut Character]) {
    for character in characters {
        character.slots.iter().for_each(|slot| _ = black_box(slot.status));
        character.numbers.iter().step_by(4).for_each(|quad| _ = black_box(quad[0]));
        black_box(character.inputs.first().copied());
    }
    for slot in characters.iter().flat_map(|character| &character.slots) {
        slot.constraint.prefetch();
    }
}
