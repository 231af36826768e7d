//! Prefetches a crowd's memory ahead of the work on it. None of this affects results.
//!
//! A crowd does not fit in the cache, and a core has at most about two dozen cache misses in
//! flight. So the next batch's memory is queued, and fetched between the operations of this batch.

use arrayvec::ArrayVec;

use super::Character;

const CACHE_LINE: usize = 64;
/// The bytes that are fetched at a time.
pub(super) const CHUNK_BYTES: usize = 4 * CACHE_LINE;
/// The queue's capacity. More chunks would evict each other from the cache.
const MAX_CHUNKS: usize = 512;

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
    chunks: ArrayVec<usize, MAX_CHUNKS>,
}

impl Lookahead {
    #[inline(always)]
    fn add<T: ?Sized>(&mut self, value: &T) {
        let mut chunk = std::ptr::from_ref(value).addr();
        let end = chunk + size_of_val(value);
        while chunk < end && !self.chunks.is_full() {
            self.chunks.push(chunk);
            chunk += CHUNK_BYTES;
        }
    }

    /// Queues a character's constraints, without their settings.
    #[inline]
    pub fn add_constraints(&mut self, character: &Character) {
        self.add(&character.slots[..]);
        self.add(&character.lane_state[..]);
        self.add(&character.scalar_states[..]);
        self.add(&character.data.links[..]);
        self.add(&character.data.solved.watched[..]);
    }

    /// Queues the settings and the scalar state of a character's constraints. It reads the
    /// constraints to find them.
    #[inline]
    pub fn add_settings(&mut self, character: &Character) {
        for slot in &character.slots {
            _ = self.chunks.try_push(slot.constraint.address());
        }
        for state in character.scalar_states.iter().flatten() {
            self.add(&**state);
        }
    }

    /// Queues what a character that skips the frame is posed from.
    #[inline]
    pub fn add_keys(&mut self, character: &Character) {
        let (rotations, offsets) = character.lod_state.keys.memory();
        self.add(rotations);
        self.add(offsets);
    }

    /// Prefetches everything in the queue.
    #[inline]
    pub fn flush(&mut self) {
        self.fetch(MAX_CHUNKS);
    }

    /// How many chunks each of `fetches` calls must take to empty the queue.
    pub(super) fn chunks_per_fetch(&self, fetches: usize) -> usize {
        self.chunks.len().div_ceil(fetches)
    }

    #[inline]
    pub(super) fn fetch(&mut self, chunks: usize) {
        let left = self.chunks.len().saturating_sub(chunks);
        self.chunks[left..].iter().for_each(|&chunk| fetch(chunk, CHUNK_BYTES));
        self.chunks.truncate(left);
    }
}
