//! Puts the end of a chain of any length on a target.

mod dls;
mod passes;
mod pose;
mod solver;
mod start;

pub(crate) use solver::{ChainRequest, ChainSolver};

use crate::reflect::named_variants;

/// How a [`ChainIk`](crate::ChainIk) shares its bend among the joints.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize, serde::Serialize))]
#[non_exhaustive]
pub enum ChainMethod {
    /// Drags the chain after its end, like a rope.
    #[default]
    Fabrik,
    /// Turns each joint in turn, from the end back. The end curls most.
    Ccd,
}
named_variants!(ChainMethod: Fabrik, Ccd);
