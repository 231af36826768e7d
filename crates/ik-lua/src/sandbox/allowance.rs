//! Work on top of a script's limit, so that going through much data is not taken for a loop
//! without end. The figures in comments are for the default limit of a million.

use super::cost;

/// This many keys earn as much again as the limit: 400 each.
const KEYS_PER_LIMIT: u64 = 2500;
/// Keys stop earning here, at 50 times the limit. This is what ends a queue that refills for ever.
const MOST_KEYS: u64 = 125_000;

/// What is left of one turn's allowance. Its methods return the work to add to the budget.
#[derive(Default)]
pub(super) struct Allowance {
    work_per_key: u64,
    keys_paid: u64,
    pub largest_table: u64,
    keys_drained: u64,
    looks_left: u64,
}

impl Allowance {
    pub fn new(work_limit: u64) -> Self {
        let (work_per_key, looks_left) = (work_limit / KEYS_PER_LIMIT, work_limit / cost::KEY);
        Self { work_per_key, looks_left, ..Self::default() }
    }

    /// For walking a table with this many keys. Only the largest of the turn counts.
    pub fn for_table(&mut self, size: u64) -> u64 {
        self.largest_table = self.largest_table.max(size);
        self.pay()
    }

    /// For a key that was cleared from the front of a table, as a queue's is.
    pub fn for_drained_key(&mut self) -> u64 {
        self.keys_drained += 1;
        self.pay()
    }

    /// For looking at all of a table again. None once 50,000 keys have been looked at.
    pub fn for_look(&mut self, size: u64) -> Option<u64> {
        self.looks_left = self.looks_left.checked_sub(size + 1)?;
        // A look counts the keys, and may sort them.
        Some((size + 1).saturating_mul(2 * cost::KEY))
    }

    fn pay(&mut self) -> u64 {
        let earning = self.largest_table.max(self.keys_drained).min(MOST_KEYS);
        let unpaid = earning - std::mem::replace(&mut self.keys_paid, earning);
        unpaid.saturating_mul(self.work_per_key)
    }
}
