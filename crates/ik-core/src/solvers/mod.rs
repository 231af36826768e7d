//! The solvers as plain functions on glam types, with no character, skeleton or runtime.
//!
//! | Function | Method | Constraint |
//! |---|---|---|
//! | [`solve_two_bone`] | analytic, by the law of cosines | [`TwoBoneIk`](crate::TwoBoneIk) |
//! | [`solve_aim`] | shortest arc within a cone, then roll | [`LookAt`](crate::LookAt) |
//! | [`solve_chain`] | FABRIK or CCD, then damped least squares | [`ChainIk`](crate::ChainIk) |
//! | [`solve_full_body`] | Gauss-Newton within limits, on a tree | [`FullBodyIk`](crate::FullBodyIk) |
//! | [`split_swing_twist`], [`clamp_swing_twist`] | swing-twist decomposition | [`RotationLimit`](crate::RotationLimit) |
//! | [`soft_reach`] | exponential or sine ease | the `soft` field of a limb or a chain |
//! | [`step_spring`] | damped springs at a fixed time step | [`SpringBones`](crate::SpringBones) |
//!
//! Each function runs the same code as its constraint, for one character instead of eight. Angles
//! are in degrees and times in seconds. Input rotations need not be normalised. No input makes a
//! function panic: those that can fail return a [`SolveError`].

mod aim;
mod chain;
mod error;
mod folding_leg;
mod full_body;
mod soft;
mod soft_field;
mod spring;
mod swing_twist;
mod two_bone;

pub use aim::{AimGoal, solve_aim};
pub use chain::{ChainGoal, ChainMethod, ChainSolution, ChainState, solve_chain};
pub use error::SolveError;
pub use full_body::{
    FullBodyGoal, FullBodyJoint, FullBodySolution, FullBodyState, solve_full_body,
};
pub use soft::{Soft, soft_reach};
pub use spring::{SpringCapsule, SpringParams, SpringState, step_spring};
pub use swing_twist::{SwingTwistLimit, clamp_swing_twist, split_swing_twist};
pub use two_bone::{TwoBoneGoal, TwoBoneSolution, solve_two_bone};

// The kernels, which the constraints share with the functions above.
pub(crate) use aim::{AimMemory, AimRequest};
pub(crate) use chain::{ChainRequest, ChainSolver, EndParentAxes, end_rotation};
pub(crate) use folding_leg::{FoldingLeg, MAX_HINGES};
pub(crate) use full_body::{
    BalanceRequest, EffectorRequest, EndRotation, FullBodySolver, Hold, JointParams, JointRange,
    LIMB_STIFFNESS, Pole, PoleRequest, ROOT_SLIDE, classify_joints, stiffness_factor,
};
pub(crate) use soft::SoftCurve;
pub(crate) use spring::{
    BONE_RADIUS_SHARE, Capsule, ColliderInput, FrameInput, ParticleInput, ParticleParams, Plane,
    Simulation, SimulationParams, SpringMemory, Topology, TrackedEntity, WindParams,
};
pub(crate) use swing_twist::{SwingTwistBounds, SwingTwistRange, TwistCrossing};
pub(crate) use two_bone::{
    LimbGoal, LimbJoints, LimbMemory, LimbRotations, LocalPose, TwoBoneRequest,
};

/// A miss up to this many metres counts as reaching.
pub(crate) const REACH_TOLERANCE: f32 = 1e-3;
