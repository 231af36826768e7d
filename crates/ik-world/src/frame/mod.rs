//! One frame, once the bindings match the world: gather, solve, scatter.

mod cycles;
mod gather;
mod passive;
mod plan;
mod scatter;
mod solve;

pub(crate) use passive::Passives;
pub(crate) use plan::Plan;
pub(crate) use solve::Workers;

use crate::Diagnostic;
use crate::bind::Bindings;

/// What the parts of a frame work on.
pub(crate) struct Frame<'a> {
    pub bindings: &'a mut Bindings,
    pub passives: &'a mut Passives,
    /// What is wrong in this frame alone.
    pub diagnostics: &'a mut Vec<Diagnostic>,
    pub dt: f32,
}
