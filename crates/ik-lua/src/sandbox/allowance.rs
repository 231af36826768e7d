//! Extra work on top of a script's limit, so that iterating over a lot of data is not mistaken for
//! an infinite loop. The figures in comments are for the default limit of a million.

use super::cost;

/// This many keys earn extra work equal to the limit: 400 instructions each.
const KEYS_PER_LIMIT: u64 = 2500;
/// Keys beyond this count earn nothing, which caps the allowance at 50 times the limit. The cap
/// stops a queue that refills forever.
const MAX_KEYS: u64 = 125_000;

/// The allowance left in one update. Its methods return the work to add to the budget.
#[derive(Default)]
pub(super) struct Allowance {
    work_per_key: u64,
    keys_paid: u64,
    pub largest_table: u64,
    keys_drained: u64,
    scan_keys_left: u64,
}

impl Allowance {
    pub fn new(work_limit: u64) -> Self {
        let work_per_key = work_limit / KEYS_PER_LIMIT;
        let scan_keys_left = work_limit / cost::KEY;
        Self { work_per_key, scan_keys_left, ..Self::default() }
    }

    /// Claims work for iterating over a table of `size` keys. Only the update's largest table
    /// counts.
    pub fn for_table(&mut self, size: u64) -> u64 {
        self.largest_table = self.largest_table.max(size);
        self.pay()
    }

    /// Claims work for a key that was removed from the front of a table, as in a queue.
    pub fn for_drained_key(&mut self) -> u64 {
        self.keys_drained += 1;
        self.pay()
    }

    /// Claims work for rescanning a whole table. `None` once 50,000 keys have been scanned.
    pub fn for_scan(&mut self, size: u64) -> Option<u64> {
        self.scan_keys_left = self.scan_keys_left.checked_sub(size + 1)?;
        // A scan counts the keys, and may also sort them.
        Some((size + 1).saturating_mul(2 * cost::KEY))
    }

    fn pay(&mut self) -> u64 {
        let credited = self.largest_table.max(self.keys_drained).min(MAX_KEYS);
        let unpaid = credited - self.keys_paid;
        self.keys_paid = credited;
        unpaid.saturating_mul(self.work_per_key)
    }
}
