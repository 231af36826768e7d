//! Spring chains.

mod capsule;
mod confine;
mod contact;
mod goal;
mod simulate;

pub(crate) use capsule::Capsule;
pub(crate) use contact::Obstacle;
pub(crate) use simulate::{Bead, Carry, Particle, ParticleChain, STEPS_PER_SECOND, Tuning};
