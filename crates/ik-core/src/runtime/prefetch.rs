//! Brings a crowd's memory into the cache ahead of the work on it. All of this only saves time.
//!
//! A crowd does not fit in the cache, and a core waits for no more than two dozen lines at once.
//! So what the next batch needs is listed, and fetched between the steps of this one.

use arrayvec::ArrayVec;

use super::Character;

const CACHE_LINE: usize = 64;
/// The bytes that are fetched at a time.
pub(super) const PIECE: usize = 4 * CACHE_LINE;
/// More would push each other out of the cache.
const MOST_PIECES: usize = 512;

#[inline(always)]
pub(super) fn fetch(address: usize, bytes: usize) {
    for line in 0..bytes.div_ceil(CACHE_LINE) {
        let line = std::ptr::without_provenance(address.wrapping_add(line * CACHE_LINE));
        branches::prefetch_read_data::<u8, 0>(line);
    }
}

/// Starts to fetch the first of these values now.
#[inline(always)]
pub fn prefetch<T>(values: &[T]) {
    // It may start in the middle of a line.
    fetch(values.as_ptr().addr(), size_of::<T>() + CACHE_LINE / 2);
}

/// What a solver fetches during its next batch.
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

    /// A character's constraints, without their settings.
    #[inline]
    pub fn add_constraints(&mut self, character: &Character) {
        self.add(&character.slots);
        self.add(&character.numbers);
        self.add(&character.data.links);
        self.add(&character.data.solved.watched);
    }

    /// Their settings, for which it reads the constraints.
    #[inline]
    pub fn add_settings(&mut self, character: &Character) {
        for slot in &character.slots {
            _ = self.pieces.try_push(slot.constraint.address());
        }
    }

    /// Fetches all of it now.
    #[inline]
    pub fn flush(&mut self) {
        self.fetch(MOST_PIECES);
    }

    /// How many pieces to fetch at each of that many stops.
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
