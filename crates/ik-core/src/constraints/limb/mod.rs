//! The two-bone solve that arms and legs share.
//!
//! It works in *limb space*: the axes of the upper bone's parent, with the upper joint at the
//! origin. That is exact for any invertible scale above the limb. Non-uniform scale inside it
//! is met by iteration, which only such limbs pay for.

mod bend;
mod chain;
mod memory;
mod posed;

pub(super) use bend::{Bend, Goal};
pub(super) use chain::{Chain, Turns};
pub(super) use memory::LimbMemory;
use posed::Limb;
