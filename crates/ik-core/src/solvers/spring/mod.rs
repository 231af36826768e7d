//! Spring chains: damped springs on particles at a fixed time step, with projection onto bone
//! lengths, angle limits and colliders.

mod capsule;
mod constrain;
mod contact;
mod frame;
mod goal;
mod plain;
mod simulate;

pub(crate) use capsule::Capsule;
pub(crate) use frame::{SpringCenter, SpringMemory};
pub use plain::{SpringCapsule, SpringParams, SpringState, step_spring};
pub(crate) use simulate::{ParticleChain, ParticleInput, ParticleParams};
