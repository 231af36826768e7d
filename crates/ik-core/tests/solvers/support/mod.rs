//! What the topics share.

mod checks;
mod ground;
mod puppet;
mod random;
mod rigs;
mod stack;
mod tail;

pub use checks::*;
pub use ground::*;
pub use ik_core::glam::{Affine3A, Quat, Vec3, vec3};
pub use puppet::*;
pub use random::*;
pub use rigs::*;
pub use stack::*;
pub use tail::*;
