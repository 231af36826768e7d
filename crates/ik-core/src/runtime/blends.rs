//! Lends each constraint its blend history, in the frames that need one.
//!
//! The histories have their room from the start, so that a change of weight allocates nothing. They
//! lie apart from the slots, and a constraint at full weight never reads its own.

use super::Character;
use super::rig::Rig;
use crate::pose::BlendHistory;

impl Rig {
    /// The most blends that a slot's lane solver makes: one for each joint, and one of its own.
    pub(super) fn blend_count(&self, slot: usize) -> usize {
        let joints = self.moves[slot].len();
        joints + usize::from(joints > 0)
    }

    pub(super) fn new_blend_histories(&self) -> Box<[BlendHistory]> {
        (0..self.moves.len()).map(|slot| BlendHistory::with_room(self.blend_count(slot))).collect()
    }
}

impl Character {
    /// Takes a slot's history out for a frame of `dt` seconds, with room for `blends` of them.
    pub(super) fn lend_blends(&mut self, index: usize, blends: usize, dt: f32) -> BlendHistory {
        let mut history = std::mem::take(&mut self.blend_histories[index]);
        let slot = &self.slots[index];
        if !(slot.is_state_valid && slot.has_blends) {
            history.clear();
        }
        history.begin(dt, blends);
        history
    }

    /// Ends a slot's frame. If no history was lent for it, the last one is forgotten.
    #[inline]
    pub(super) fn return_blends(&mut self, index: usize, lent: Option<BlendHistory>) {
        self.slots[index].has_blends = false;
        if let Some(mut history) = lent {
            history.end();
            self.slots[index].has_blends = !history.is_empty();
            self.blend_histories[index] = history;
        }
    }
}
