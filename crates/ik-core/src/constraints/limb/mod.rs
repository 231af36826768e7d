//! The two-bone solve that arms and legs share.
//!
//! It works in *limb space*: the axes of the upper bone's parent, with the upper joint at the
//! origin. That is exact for any invertible scale above the limb.

mod bend;
mod chain;

pub(super) use bend::{Bend, Goal, LimbMemory};
pub(super) use chain::{Chain, Turns};
