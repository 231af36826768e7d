//! One frame of a batch of characters: sample, forward kinematics, constraints, output.

mod alone;
mod authored;
mod batch;
mod builder;
mod character;
mod draw;
mod in_lanes;
mod lod;
mod order;
mod output;
mod pose;
mod prefetch;
mod relink;
mod rig;
mod sampling;
mod simd;
mod solver;
mod state;
mod step;
mod stopwatch;
mod view;

pub(crate) use alone::{Lone, View};
pub(crate) use authored::Authored;
pub(crate) use batch::Batch;
pub use builder::CharacterBuilder;
pub use character::{AnimationId, Character, ConstraintId, Status};
pub(crate) use draw::Sketch;
pub use lod::Lod;
use lod::LodState;
pub use output::Task;
pub(crate) use pose::Pose;
pub use prefetch::{Lookahead, prefetch};
pub use rig::RigCache;
pub use simd::Simd;
pub use solver::Solver;
pub(crate) use step::{Source, Step};
pub use stopwatch::SolverTimes;
pub use view::{Joint, PoseView};

/// A `dt` that is negative or not finite lets no time pass.
pub(crate) fn usable_dt(dt: f32) -> f32 {
    if dt.is_finite() && dt > 0.0 { dt } else { 0.0 }
}

/// From a joint's parent up to its root.
pub(crate) fn ancestors(parents: &[Option<usize>], joint: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(parents[joint], |&joint| parents[joint])
}
