//! Aim IK: points one axis of a bone at a target by the shortest arc, within a cone.

mod behind;
mod cone;
mod kernel;
mod plain;

pub(crate) use kernel::{AimMemory, AimRequest};
pub use plain::{AimGoal, solve_aim};
