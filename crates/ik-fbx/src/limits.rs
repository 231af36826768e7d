//! Limits on the time and memory that a file can demand.

use ufbx::{AllocatorOpts, ErrorType};

use crate::Cause;

/// The size of the largest file that is read.
pub const MAX_FILE_BYTES: usize = (1 << 31) - 1;
pub(crate) const MAX_NODES: usize = 100_000;
pub(crate) const MAX_DEPTH: usize = 1000;
/// Each take poses the whole skeleton, so the work grows with this product.
pub(crate) const MAX_TAKES_TIMES_NODES: usize = 10_000_000;

/// The budget that every file starts with, so that a small file can instance one mesh many times.
const BASE_BYTES: usize = 128 << 20;
/// A key takes 40 bytes once parsed, and as little as one in a compressed array.
const BYTES_PER_INPUT_BYTE: usize = 64;

/// Fails if `count` is above `limit`.
pub(crate) fn check(count: usize, limit: usize, of: &'static str) -> Result<(), Cause> {
    if count > limit { Err(Cause::TooLarge { limit, of }) } else { Ok(()) }
}

/// The bytes that decoding may allocate, in proportion to the file's size.
pub(crate) struct Budget {
    limit: usize,
    left: usize,
}

impl Budget {
    pub fn for_input(bytes: usize) -> Result<Self, Cause> {
        check(bytes, MAX_FILE_BYTES, "bytes in a file")?;
        let limit = bytes.saturating_mul(BYTES_PER_INPUT_BYTE).saturating_add(BASE_BYTES);
        Ok(Self { limit, left: limit })
    }

    pub fn spend(&mut self, count: usize, size: usize) -> Result<(), Cause> {
        self.left = self.left.checked_sub(count.saturating_mul(size)).ok_or(self.exceeded())?;
        Ok(())
    }

    /// Holds one of ufbx's allocators to what is left.
    pub fn allocator(&self) -> AllocatorOpts {
        // To ufbx, 0 means no limit.
        AllocatorOpts { memory_limit: self.left.max(1), ..AllocatorOpts::default() }
    }

    /// The cause of an error from a call that was given this budget's allocators.
    pub fn explain(&self, error: &ufbx::Error) -> Cause {
        match error.type_ {
            ErrorType::MemoryLimit => self.exceeded(),
            ErrorType::NodeDepthLimit => {
                Cause::TooLarge { limit: MAX_DEPTH, of: "levels of nodes" }
            }
            // ufbx calls a file empty if it has used up every byte and needs more.
            ErrorType::EmptyFile | ErrorType::TruncatedFile => Cause::CutShort,
            _ if error.description == "Not an FBX file" => Cause::NotFbx,
            ErrorType::UnsupportedVersion => Cause::Version,
            // This is all that ufbx says of most faults.
            _ if error.description == "Failed to load" => Cause::Damaged,
            _ => Cause::Flawed(error.description.to_lowercase()),
        }
    }

    fn exceeded(&self) -> Cause {
        Cause::TooLarge { limit: self.limit, of: "decoded bytes for a file of this size" }
    }
}
