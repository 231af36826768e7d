//! One blend history that several users share, each with its own frames and saved bytes.
//!
//! A group's index is the upper half of its entries' keys, so its own keys are below 2³².

use std::ops::Range;

use super::BlendHistory;
use super::blend_history::Entry;
use crate::reflect::{Record, take};

fn first_key(group: usize) -> u64 {
    (group as u64) << 32
}

impl BlendHistory {
    /// Starts a frame of `dt` seconds for one group. [`end`](Self::end) leaves the others alone.
    pub fn begin_group(&mut self, group: usize, dt: f32) {
        self.dt = dt;
        self.first_key = first_key(group);
        let own = self.range_of(group);
        for (index, entry) in self.entries.iter_mut().enumerate() {
            entry.is_current = !own.contains(&index);
        }
    }

    /// Whether the group whose frame it is has any entry.
    #[inline]
    pub fn has_own_entries(&self) -> bool {
        !self.is_empty() && self.has_group((self.first_key >> 32) as usize)
    }

    pub fn has_group(&self, group: usize) -> bool {
        !self.range_of(group).is_empty()
    }

    #[inline]
    pub fn clear_group(&mut self, group: usize) {
        if !self.is_empty() {
            self.entries.drain(self.range_of(group));
        }
    }

    /// Saves a group's entries without its index, so that they may be loaded under another.
    pub fn save_group(&self, group: usize, out: &mut Vec<u8>) {
        let entries = &self.entries[self.range_of(group)];
        entries.len().save(out);
        for &entry in entries {
            Entry { key: entry.key - first_key(group), ..entry }.save(out);
        }
    }

    /// Reads what [`save_group`](Self::save_group) wrote, into a group that is empty.
    pub fn load_group(&mut self, group: usize, from: &mut &[u8]) -> Option<()> {
        let mut least_key = 0;
        for index in (self.range_of(group).start..).take(take(from)?) {
            let entry: Entry = take(from)?;
            (least_key..first_key(1)).contains(&entry.key).then_some(())?;
            least_key = entry.key + 1;
            self.entries.insert(index, Entry { key: first_key(group) + entry.key, ..entry });
        }
        Some(())
    }

    fn range_of(&self, group: usize) -> Range<usize> {
        let start = |group| self.entries.partition_point(|entry| entry.key < first_key(group));
        start(group)..start(group + 1)
    }
}
