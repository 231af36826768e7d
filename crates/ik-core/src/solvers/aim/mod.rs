//! Aim IK: points one axis of a bone at a target by the shortest arc, within a cone.

mod cone;
mod kernel;
mod plain;

pub(crate) use kernel::AimRequest;
pub use plain::{AimGoal, solve_aim};
