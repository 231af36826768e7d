//! Chain IK by FABRIK or CCD, refined by damped least squares: puts the end of a chain of any
//! length on a target.

mod dls;
mod initial_pose;
mod passes;
mod plain;
mod pose;
mod solver;

pub use plain::{ChainGoal, ChainSolution, ChainState, solve_chain};
pub(crate) use solver::{ChainRequest, ChainSolver, EndParentAxes, end_rotation};

use crate::reflect::named_variants;

/// How [`solve_chain`] or a [`ChainIk`](crate::ChainIk) distributes the bend among the joints.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize, serde::Serialize))]
#[non_exhaustive]
pub enum ChainMethod {
    /// FABRIK: drags the chain after its end, like a rope.
    #[default]
    Fabrik,
    /// Cyclic coordinate descent: rotates one joint at a time, from the end to the root. The end
    /// curls most.
    Ccd,
}
named_variants!(ChainMethod: Fabrik, Ccd);
