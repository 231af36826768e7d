//! Prefetches a crowd's memory ahead of the work on it. None of this affects results.
//!
//! A crowd does not fit in the cache, and a core has at most about two dozen cache misses in
//! flight. So the next batch's memory is queued, and fetched between the operations of this batch.

use arrayvec::ArrayVec;

use super::Character;

const CACHE_LINE: usize = 64;
/// The bytes that are fetched at a time.
pub(super) const PIECE: usize = 4 * CACHE_LINE;
/// The queue's capacity. More chunks would evict each other from the cache.
const MOST_PIECES: usize = 512;

#[inline(always)]
pub(super) fn fetch(address: usize, bytes: usize) {
    for line in 0..bytes.div_ceil(CACHE_LINE) {
        let line = std::ptr::without_provenance(address.wrapping_add(line * CACHE_LINE));
        branches::prefetch_read_data::<u8, 0>(line);
    }
}

/// Prefetches the first of these values.
#[inline(always)]
pub fn prefetch<T>(values: &[T]) {
    // The value may start in the middle of a cache line.
    fetch(values.as_ptr().addr(), size_of::<T>() + CACHE_LINE / 2);
}

/// A queue of memory that a solver prefetches during its next batch.
#[derive(Debug, Default)]
pub struct Lookahead {
    pieces: ArrayVec<usize, MOST_PIECES>,
}

impl Lookahead {
    #[inline(always)]
    fn add<T>(&mut self, values: &[T]) {
        let (mut piece, end) = (values.as_ptr().addr(), values.as_ptr_range().end.addr());
        while piece < end && self.pieces.try_push(piece).is_ok() {
            piece += PIECE;
        }
    }

    /// Queues a character's constraints, without their settings.
    #[inline]
    pub fn add_constraints(&mut self, character: &Character) {
        self.add(&character.slots);
        self.add(&character.numbers);
        self.add(&character.data.links);
        self.add(&character.data.solved.watched);
    }

    /// Queues the settings of a character's constraints. It reads the constraints to find them.
    #[inline]
    pub fn add_settings(&mut self, character: &Character) {
        for slot in &character.slots {
            _ = self.pieces.try_push(slot.constraint.address());
        }
    }

    /// Prefetches everything in the queue.
    #[inline]
    pub fn flush(&mut self) {
        self.fetch(MOST_PIECES);
    }

    /// How many chunks each of `fetches` calls must take to empty the queue.
    pub(super) fn pace(&self, stops: usize) -> usize {
        self.pieces.len().div_ceil(stops)
    }

    #[inline]
    pub(super) fn fetch(&mut self, pieces: usize) {
        let left = self.pieces.len().saturating_sub(pieces);
        self.pieces[left..].iter().for_each(|&piece| fetch(piece, PIECE));
        self.pieces.truncate(left);
    }
}
