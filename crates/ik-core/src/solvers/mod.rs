//! The solvers, with no character or runtime.

mod aim;
mod chain;
mod soft;
mod soft_field;
mod spring;
mod swing_twist;
mod two_bone;

pub(crate) use aim::Cone;
pub use chain::ChainMethod;
pub(crate) use chain::{ChainRequest, ChainSolver};
pub use soft::Soft;
pub(crate) use soft::SoftCurve;
pub(crate) use spring::{
    Capsule, Particle, ParticleChain, ParticleInput, ParticleParams, PreparedCollider,
    STEPS_PER_SECOND, SpaceMotion,
};
pub(crate) use swing_twist::SwingTwistRange;
pub(crate) use two_bone::{LimbGoal, LimbJoints, LimbMemory, LimbRotations};
