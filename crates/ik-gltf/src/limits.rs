//! Limits on the time and memory that a file can demand.

use std::cell::Cell;

use crate::Cause;

/// Applies to the model's file and to each of its buffers.
pub(crate) const MAX_FILE_BYTES: usize = (1 << 31) - 1;
/// A character takes about 2 KB of scratch for each node, on each thread.
pub(crate) const MAX_NODES: usize = 100_000;
/// Finding a clip's root motion poses the whole skeleton, so the work grows with this product.
pub(crate) const MAX_CLIPS_TIMES_NODES: usize = 50_000_000;
/// Each chain lists its colliders, and is tested against them in every step.
pub(crate) const MAX_SPRING_BONES: usize = 4096;
pub(crate) const MAX_SPRING_COLLIDERS: usize = 1024;
/// Ordering them takes time that grows with the square of their number, or more.
pub(crate) const MAX_NODE_CONSTRAINTS: usize = 256;

/// The budget that every file starts with, so that a small file can instance one mesh many times.
const BASE_BYTES: usize = 128 << 20;
/// Compressed and quantised files grow about tenfold when they are decoded.
const BYTES_PER_INPUT_BYTE: usize = 64;

/// The bytes that decoding may allocate, in proportion to the bytes actually read.
///
/// Bounds checks alone do not limit what a file decodes to: an accessor may have no data behind it,
/// a view may be compressed, and either may be used a million times.
pub(crate) struct Budget {
    limit: Cell<usize>,
    spent: Cell<usize>,
}

impl Budget {
    pub fn for_input(bytes: usize) -> Self {
        let budget = Self { limit: Cell::new(BASE_BYTES), spent: Cell::new(0) };
        budget.add_input(bytes);
        budget
    }

    pub fn add_input(&self, bytes: usize) {
        self.limit.update(|limit| limit.saturating_add(bytes.saturating_mul(BYTES_PER_INPUT_BYTE)));
    }

    /// Call it before allocating `count` items of `size` bytes.
    pub fn spend(&self, count: usize, size: usize) -> Result<(), Cause> {
        let limit = self.limit.get().min(isize::MAX as usize);
        let spent = self.spent.get().saturating_add(count.saturating_mul(size));
        if spent > limit {
            return Err(Cause::TooLarge { limit, of: "decoded bytes for a file of this size" });
        }
        self.spent.set(spent);
        Ok(())
    }
}
