//! Chain IK for one chain, on glam types.

use super::{ChainMethod, ChainRequest, ChainSolver, end_rotation};
use crate::math::{Lanewise, Local, Mat3, Quat, Transform, Vec3, usable_dt};
use crate::reflect::{Record, settings, take};
use crate::solvers::{Soft, SolveError, SwingTwistLimit};

settings! {
    /// What [`solve_chain`] reaches for, in the space of the first joint's parent.
    pub struct ChainGoal {
        /// Where the last joint should be.
        target: glam::Vec3 = glam::Vec3::ZERO,
        /// The direction in which the middle of the chain should bow. Zero keeps the input's side.
        pole_direction: glam::Vec3 = glam::Vec3::ZERO,
        /// How the chain eases toward straight.
        soft: Soft = Soft::Off,
        /// True keeps the last joint's orientation in that space; false keeps its local rotation.
        keep_end_rotation: bool = true,
        /// An orientation for the last joint. Overrides `keep_end_rotation`.
        end_rotation: Option<glam::Quat> as impl Into<Option<glam::Quat>> = None,
        /// How the bend is distributed among the joints.
        method: ChainMethod = ChainMethod::Fabrik,
        /// The maximum number of passes of that method, and of damped least squares steps in each
        /// refinement after it. Capped at 1,000.
        iterations: u32 = 20,
        /// The solve stops once the last joint is within this distance of the target.
        tolerance: f32 = 0.0001,
    }
}

/// The result of [`solve_chain`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ChainSolution {
    /// The distance from the solved last joint to the target, in the goal's units.
    pub miss: f32,
    /// Whether the last joint is within `tolerance` of the point that the solve aimed for.
    ///
    /// That point is the target, pulled in to the chain's length and by `soft`, so a chain that
    /// stretches toward a distant target converges with a large `miss`. It is false if limits or
    /// too few iterations kept the chain away, or while it blends between two solutions.
    pub converged: bool,
}

/// What [`solve_chain`] remembers of one chain between frames, and its scratch memory.
#[derive(Clone, Debug, Default)]
pub struct ChainState {
    solver: ChainSolver,
    /// The number of joints in the last solve, or 0 if the next starts from scratch.
    joint_count: usize,
}

/// The version of a saved [`ChainState`]. When it is raised, `load` must still read the older form.
const STATE_VERSION: u8 = 1;

/// Its bytes start with a version of their own, so a game's state can hold it across releases.
impl Record for ChainState {
    fn save(&self, out: &mut Vec<u8>) {
        STATE_VERSION.save(out);
        self.solver.save(out);
        self.joint_count.save(out);
    }

    fn load(&mut self, from: &mut &[u8]) -> Option<()> {
        take::<u8>(from).filter(|&version| version == STATE_VERSION)?;
        self.solver.load(from)?;
        self.joint_count.load(from)
    }
}

impl ChainState {
    /// The state of a chain that has not been solved yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes the next solve start from scratch, as after a teleport. It keeps the memory.
    pub fn reset(&mut self) {
        self.joint_count = 0;
    }
}

/// Rotates the joints of a chain so that the last gets as close to a target as it can.
///
/// `joints` holds the local transforms from the root to the end, each the parent of the next. Pass
/// the animated pose in every frame, not the last result; only rotations are changed. The goal is
/// in the space of the first joint's parent. `limits` is empty, or has an entry for each joint; the
/// last joint's is not applied.
///
/// `state` keeps the bend on one side from frame to frame, and lets a limited chain continue from
/// its last solution. `dt` is the time since the last call in seconds, and counts as 0 if it is
/// negative or not finite. A change in the number of joints resets the state. Only the first call,
/// and a call with more joints than any before, allocates.
///
/// # Errors
///
/// `joints` is unchanged, and the state is reset, after:
///
/// - [`SolveError::TooFewJoints`], if there are fewer than two;
/// - [`SolveError::LengthMismatch`], if `limits` is neither empty nor as long as `joints`;
/// - [`SolveError::NotFinite`], if an input is not finite, or if a scale or a limit's axis of zero
///   leaves a rotation undefined.
///
/// ```
/// use ik_core::Transform;
/// use ik_core::glam::Vec3;
/// use ik_core::solvers::{ChainGoal, ChainState, solve_chain};
///
/// let mut tail = [Transform::at(Vec3::Y * 0.25); 5];
/// let goal = ChainGoal::new().target(Vec3::new(0.5, 0.75, 0.0));
/// let solution = solve_chain(&mut ChainState::new(), &mut tail, &[], &goal, 1.0 / 60.0)?;
/// assert!(solution.converged);
///
/// let tip = tail.iter().rfold(Vec3::ZERO, |tip, joint| joint.to_affine().transform_point3(tip));
/// assert!(tip.distance(goal.target) < 1e-3);
/// # Ok::<(), ik_core::solvers::SolveError>(())
/// ```
pub fn solve_chain(
    state: &mut ChainState,
    joints: &mut [Transform],
    limits: &[Option<SwingTwistLimit>],
    goal: &ChainGoal,
    dt: f32,
) -> Result<ChainSolution, SolveError> {
    let is_first_frame = state.joint_count != joints.len();
    // Every early return leaves the state reset.
    state.joint_count = 0;
    let [root, .., end] = &*joints else { return Err(SolveError::TooFewJoints) };
    let (root, end) = (Local::from(root), Local::from(end));
    if !limits.is_empty() && limits.len() != joints.len() {
        return Err(SolveError::LengthMismatch);
    }
    SolveError::check_finite(joints.iter().all(|joint| Local::from(joint).is_finite()))?;
    limits.iter().flatten().try_for_each(|limit| limit.range().map(drop))?;

    let request = ChainRequest {
        target: Vec3::from(goal.target) - root.translation,
        pole: goal.pole_direction.into(),
        soft: goal.soft,
        method: goal.method,
        passes: goal.iterations,
        dls_steps: goal.iterations,
        tolerance: goal.tolerance,
    };
    let range = |index: usize| limits.get(index)?.as_ref()?.range().ok();
    let pose = joints.iter().enumerate().map(|(index, joint)| (Local::from(joint), range(index)));
    let solver = &mut state.solver;
    solver.reserve(joints.len());
    let end_parent =
        solver.solve(pose, &request, usable_dt(dt), is_first_frame).ok_or(SolveError::NotFinite)?;

    let axes = goal.end_rotation.map(|rotation| {
        Mat3::from_rotation(Quat::from(rotation).sanitize()).mirrored_by(end.scale)
    });
    let end = end_rotation(end_parent, end.rotation, axes, goal.keep_end_rotation);
    let rotations = || solver.rotations().chain(end);
    SolveError::check_finite(rotations().all(|rotation| rotation.element_sum().is_finite()))?;
    for (joint, rotation) in joints.iter_mut().zip(rotations()) {
        joint.rotation = rotation.sanitize().into();
    }
    state.joint_count = joints.len();
    Ok(ChainSolution {
        miss: solver.distance_to(request.target),
        converged: solver.distance_to(solver.goal()) <= goal.tolerance,
    })
}
