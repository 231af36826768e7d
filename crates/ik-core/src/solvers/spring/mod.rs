//! Spring chains and cloth: particles at a fixed time step, with projection onto bone lengths,
//! angle limits, links and colliders.
//!
//! Positions are in world axes, relative to the character's origin.

mod boundary;
mod capsule;
mod colliders;
mod cone;
mod constrain;
mod contact;
mod enclosed;
mod follow;
mod frame;
mod links;
mod particle;
mod pendulum;
mod plain;
mod resume;
mod simulation;
mod space;
mod topology;
mod wind;

pub(crate) use boundary::Plane;
pub(crate) use capsule::Capsule;
pub(crate) use colliders::ColliderInput;
pub(crate) use contact::BONE_RADIUS_SHARE;
pub(crate) use particle::{ParticleInput, ParticleParams};
pub use plain::{SpringCapsule, SpringParams, SpringState, step_spring};
pub(crate) use resume::{FrameInput, SpringMemory};
pub(crate) use simulation::{Simulation, SimulationParams};
pub(crate) use space::TrackedEntity;
pub(crate) use topology::Topology;
pub(crate) use wind::WindParams;

const STEPS_PER_SECOND: f32 = 120.0;
const STEP: f32 = 1.0 / STEPS_PER_SECOND;
/// A longer frame is simulated as this many seconds, so that one hitch does not cause another.
const MAX_FRAME_SECONDS: f32 = 0.25;
