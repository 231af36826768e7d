//! Limits on what can be loaded, which the error messages quote.

/// The newest version of the file format.
pub(crate) const VERSION: u64 = 1;
/// Maximum size of a scene, a profile or a script.
pub(crate) const MAX_TEXT_BYTES: u64 = 64 << 20;
/// Maximum levels of `children` under a top-level entity.
pub(crate) const MAX_DEPTH: usize = 256;
/// Maximum memory of a scene, by an estimate. It leaves a process with 4 GB room for its files.
pub(crate) const MAX_SCENE_BYTES: u128 = 3_000_000_000;
