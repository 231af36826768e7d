//! Builds characters from constraints, and solves them in batches: sampling, forward kinematics,
//! constraints, output.

mod batch;
mod blends;
mod bodies;
mod builder;
mod character;
mod dispatch;
mod draw;
mod in_lanes;
mod integration;
mod keys;
mod kinds;
mod locomotion;
mod lod;
mod order;
mod output;
mod prefetch;
mod ragdoll;
mod relink;
mod results;
mod rig;
mod sampling;
mod scalar;
mod side_by_side;
mod simd;
mod solver;
mod state;
mod stopwatch;
mod viewpoint;
mod weapon;

pub use builder::CharacterBuilder;
pub use character::{AnimationId, Character, ConstraintId};
pub use integration::{BuilderExt, CharacterExt, ConstraintExt, SolverExt};
pub use kinds::{Constraint, ConstraintKind, Settings};
pub use lod::Lod;
pub use output::Task;
pub use prefetch::{Lookahead, prefetch};
pub use ragdoll::RagdollExt;
pub use results::Status;
pub use rig::RigCache;
pub use simd::Simd;
pub use solver::Solver;
pub use stopwatch::SolverTimes;
pub use viewpoint::LodViewpoint;
