//! Spring chains.

mod capsule;
mod constrain;
mod contact;
mod goal;
mod simulate;

pub(crate) use capsule::Capsule;
pub(crate) use contact::PreparedCollider;
pub(crate) use simulate::{
    Particle, ParticleChain, ParticleInput, ParticleParams, STEPS_PER_SECOND, SpaceMotion,
};
