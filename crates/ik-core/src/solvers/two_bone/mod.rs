//! Analytic two-bone IK by the law of cosines, for arms and legs.
//!
//! It works in *limb space*: the axes of the upper bone's parent, with the upper joint at the
//! origin. This is exact for any invertible scale above the limb. Non-uniform scale inside the limb
//! takes a few iterations, which only such limbs pay for.

mod bend;
mod joints;
mod kernel;
mod memory;
mod plain;
mod posed;

pub(crate) use bend::{Bend, LimbGoal};
pub(crate) use joints::{LimbJoints, LimbRotations, LocalPose};
pub(crate) use kernel::TwoBoneRequest;
pub(crate) use memory::LimbMemory;
pub use plain::{TwoBoneGoal, TwoBoneSolution, solve_two_bone};
use posed::Limb;
