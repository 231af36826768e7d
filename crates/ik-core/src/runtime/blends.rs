//! Lends each constraint its part of the character's blend history, in the frames that need it.
//!
//! The history has its room from the start, so that a change of weight allocates nothing. At full
//! weight that memory is never touched.

use super::Character;
use super::character::Slot;
use super::rig::Rig;
use crate::pose::BlendHistory;

/// A history with room for every blend of these constraints.
pub(super) fn new_history(rig: &Rig, slots: &[Slot]) -> BlendHistory {
    let count = |(joints, slot): (&Vec<usize>, &Slot)| joints.len() + slot.constraint.own_blends();
    BlendHistory::with_room(rig.moves.iter().zip(slots).map(count).sum())
}

impl Character {
    /// Takes the history out for a slot's frame of `dt` seconds, if the slot `is_blending`. If it is
    /// not, or starts from scratch, its part is forgotten.
    pub(super) fn lend_blends(
        &mut self,
        slot: usize,
        is_blending: bool,
        dt: f32,
    ) -> Option<BlendHistory> {
        if !(is_blending && self.slots[slot].is_state_valid) {
            self.blends.clear_group(slot);
        }
        is_blending.then(|| {
            self.blends.begin_group(slot, dt);
            std::mem::take(&mut self.blends)
        })
    }

    /// Takes back what [`lend_blends`](Self::lend_blends) gave, and ends its frame.
    #[inline]
    pub(super) fn return_blends(&mut self, lent: Option<BlendHistory>) {
        if let Some(history) = lent {
            self.blends = history;
            self.blends.end();
        }
    }
}
