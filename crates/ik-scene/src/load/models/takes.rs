//! Tells a file's motions from the single poses that exporters store beside them.

use ik_core::Model;

/// A clip no longer than this holds one frame, at 15 frames a second or more.
const ONE_FRAME: f32 = 0.07;

/// The indices of the clips that last longer than one frame, or of all clips if none does.
pub fn takes(model: &Model) -> Vec<usize> {
    let all = 0..model.clips().len();
    let takes =
        Vec::from_iter(all.clone().filter(|&clip| model.clips()[clip].duration() > ONE_FRAME));
    if takes.is_empty() { all.collect() } else { takes }
}

/// The first of the [`takes`] in which something moves, or else the first.
pub(super) fn main_take(model: &Model) -> Option<usize> {
    // Only tracks that move have resampled keys.
    takes(model).into_iter().min_by_key(|&clip| model.clips()[clip].size_in_bytes() == 0)
}
