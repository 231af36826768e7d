//! Helpers that the test modules share.

mod busiest;
mod chains;
mod checks;
mod creature;
mod ground;
mod plain;
mod puppet;
mod random;
mod rigs;
mod soldier;
mod stack;
mod tail;

pub use busiest::*;
pub use chains::*;
pub use checks::*;
pub use creature::*;
pub use ground::*;
pub use ik_core::glam::{Affine3A, Quat, Vec3, vec3};
pub use plain::*;
pub use puppet::*;
pub use random::*;
pub use rigs::*;
pub use soldier::*;
pub use stack::*;
pub use tail::*;
