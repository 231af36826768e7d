//! Full-body IK for one tree of joints, on glam types.

use super::{
    EffectorRequest, EndRotation, FullBodySolver, Hold, JointParams, JointRange, Pole, PoleRequest,
    ROOT_SLIDE, classify_joints, stiffness_factor,
};
use crate::math::{Affine, Local, Mat3, Quat, Transform, Vec3, usable_dt};
use crate::reflect::{Record, settings, take};
use crate::solvers::{SolveError, SwingTwistLimit};

settings! {
    /// How one joint of [`solve_full_body`] is attached, and how it may move.
    pub struct FullBodyJoint {
        /// The index of an earlier joint. The first joint's is not read.
        parent: u32 = 0,
        /// A factor on how much it resists leaving the input pose. Infinity locks it.
        stiffness: f32 = 1.0,
        /// The local rotations that it may take.
        limit: Option<SwingTwistLimit> as impl Into<Option<SwingTwistLimit>> = None,
        /// For the first joint: whether it may move as well as rotate, as hips do.
        slides: bool = false,
    }
}

settings! {
    /// What one joint of [`solve_full_body`] reaches for, in the space of the first joint's parent.
    pub struct FullBodyGoal {
        /// The index of the joint.
        joint: u32 = 0,
        /// Where it should be.
        target: glam::Vec3 = glam::Vec3::ZERO,
        /// An orientation for it.
        end_rotation: Option<glam::Quat> as impl Into<Option<glam::Quat>> = None,
        /// A point for the joint's parent to bend toward, as a knee or an elbow does.
        pole: Option<glam::Vec3> as impl Into<Option<glam::Vec3>> = None,
        /// How far it draws the joints above its own limb, from 0 to 1.
        pull: f32 = 1.0,
        /// From 0, the input pose, to 1.
        weight: f32 = 1.0,
        /// Whether the joint stays where it is while the weight is 0, and is not left free.
        is_pinned: bool = false,
    }
}

impl FullBodyGoal {
    /// Keeps a joint where the input pose has it, as a foot on the ground.
    pub fn pin(joint: u32) -> Self {
        Self::new().joint(joint).weight(0.0).is_pinned(true)
    }

    fn request(&self, joints: &[JointParams]) -> EffectorRequest {
        let joint = self.joint as usize;
        let axes = |rotation| Mat3::from_rotation(Quat::from(rotation).sanitize());
        let pole = |pole: glam::Vec3| {
            let mid = joints[joint].parent?;
            Some(PoleRequest { upper: joints[mid].parent?, mid, pole: Pole::Point(pole.into()) })
        };
        EffectorRequest {
            joint,
            position: self.target.into(),
            rotation: self
                .end_rotation
                .map_or(EndRotation::Free, |it| EndRotation::Match(axes(it))),
            pole: self.pole.and_then(pole),
            weight: self.weight.clamp(0.0, 1.0),
            pull: self.pull.clamp(0.0, 1.0),
            hold: if self.is_pinned { Hold::Pin } else { Hold::Nothing },
            has_priority: !joints[joint].is_limb,
            carrier: None,
        }
    }
}

/// The result of [`solve_full_body`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct FullBodySolution {
    /// The largest distance from a solved joint to its target, among the goals that have weight.
    pub miss: f32,
}

/// What [`solve_full_body`] remembers of one body between frames, and its scratch memory.
#[derive(Clone, Debug, Default)]
pub struct FullBodyState {
    solver: FullBodySolver,
    params: Vec<JointParams>,
    has_child: Vec<bool>,
    solved: Vec<(Local, Affine)>,
}

/// The version of a saved [`FullBodyState`]. When it is raised, `load` must still read the older
/// form.
const STATE_VERSION: u8 = 1;

/// Its bytes start with a version of their own, so a game's state can hold it across releases.
impl Record for FullBodyState {
    fn save(&self, out: &mut Vec<u8>) {
        STATE_VERSION.save(out);
        self.solver.save(out);
    }

    fn load(&mut self, from: &mut &[u8]) -> Option<()> {
        take::<u8>(from).filter(|&version| version == STATE_VERSION)?;
        self.solver.load(from)
    }
}

impl FullBodyState {
    /// The state of a body that has not been solved yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes the next solve start from scratch. It keeps the memory.
    pub fn reset(&mut self) {
        self.solver.reset();
    }

    fn read_joints(&mut self, joints: &[FullBodyJoint]) -> Result<(), SolveError> {
        self.params.clear();
        for (index, joint) in joints.iter().enumerate() {
            let parent = (index > 0).then_some(joint.parent as usize);
            if parent.is_some_and(|parent| parent >= index) {
                return Err(SolveError::BadIndex);
            }
            SolveError::check_finite(!joint.stiffness.is_nan())?;
            let range = joint.limit.as_ref().map(SwingTwistLimit::range).transpose()?;
            let range = range.map(|range| JointRange::from_swing_twist(&range, true));
            self.params.push(JointParams {
                range,
                ..JointParams::new(parent, stiffness_factor(joint.stiffness))
            });
        }
        classify_joints(&mut self.params, &mut self.has_child);
        Ok(())
    }

    fn solve(
        &mut self,
        pose: &mut [Transform],
        joints: &[FullBodyJoint],
        goals: &[FullBodyGoal],
        dt: f32,
    ) -> Result<FullBodySolution, SolveError> {
        if pose.len() != joints.len() {
            return Err(SolveError::LengthMismatch);
        }
        let [root, _, ..] = joints else { return Err(SolveError::TooFewJoints) };
        if goals.iter().any(|goal| goal.joint as usize >= joints.len()) {
            return Err(SolveError::BadIndex);
        }
        SolveError::check_finite(goals.iter().all(|goal| !(goal.weight + goal.pull).is_nan()))?;
        self.read_joints(joints)?;

        let Self { solver, params, solved, .. } = self;
        let slide = ROOT_SLIDE * stiffness_factor(root.stiffness);
        let locals = pose.iter().map(Local::from);
        solver.set_pose(
            locals.zip(params.iter().copied()),
            Some(slide).filter(|it| root.slides && it.is_finite()),
        );
        solver
            .solve(goals.iter().map(|goal| goal.request(params)), None, usable_dt(dt))
            .ok_or(SolveError::NotFinite)?;

        solved.clear();
        for (index, (input, params)) in pose.iter().zip(&*params).enumerate() {
            let local = solver.local(index, input.into()).unwrap_or_else(|| input.into());
            SolveError::check_finite(local.is_finite())?;
            let placed =
                params.parent.map_or(local.to_affine(), |parent| solved[parent].1.then(&local));
            solved.push((local, placed));
        }
        pose.iter_mut().zip(&*solved).for_each(|(joint, &(local, _))| *joint = local.into());
        let weighted = goals.iter().filter(|goal| goal.weight > 0.0);
        let misses = weighted.map(|goal| {
            (solved[goal.joint as usize].1.position - Vec3::from(goal.target)).length()
        });
        Ok(FullBodySolution { miss: misses.fold(0.0, f32::max) })
    }
}

/// Moves a tree of joints so that several of them get as close to their targets as they can.
///
/// `pose` holds the local transforms, parents first, and `joints` has an entry for each. Pass the
/// animated pose in every frame, not the last result. Only rotations are changed, and the first
/// joint's translation if it `slides`. The joints from each leaf up to the first fork are limbs,
/// which move before the rest does.
///
/// `state` lets each frame go on from the last, with no pop. `dt` is the time since the last call in
/// seconds, and counts as 0 if it is negative or not finite. A change in the number of joints or
/// goals resets the state. Only the first call, a call with more of either than any before, and the
/// first with a `pull` below 1, allocate. A step takes time linear in the joints.
///
/// # Errors
///
/// `pose` is unchanged, and the state is reset, after:
///
/// - [`SolveError::LengthMismatch`], if `joints` is not as long as `pose`;
/// - [`SolveError::TooFewJoints`], if there are fewer than two;
/// - [`SolveError::BadIndex`], if a goal's joint does not exist, or a parent is not before its child;
/// - [`SolveError::NotFinite`], if an input is not finite, or a limit's axis is zero.
///
/// ```
/// use ik_core::Transform;
/// use ik_core::glam::Vec3;
/// use ik_core::solvers::{FullBodyGoal, FullBodyJoint, FullBodyState, solve_full_body};
///
/// // A trunk with an arm of two bones to each side.
/// let offsets = [Vec3::ZERO, Vec3::Y, Vec3::X, Vec3::X, Vec3::NEG_X, Vec3::NEG_X];
/// let mut pose = offsets.map(Transform::at);
/// let joints = [0, 0, 1, 2, 1, 4].map(|parent| FullBodyJoint::new().parent(parent));
/// let goals = [
///     FullBodyGoal::new().joint(3).target(Vec3::new(1.5, 1.5, 0.5)),
///     FullBodyGoal::new().joint(5).target(Vec3::new(-1.5, 1.0, 0.5)),
/// ];
/// let solution = solve_full_body(&mut FullBodyState::new(), &mut pose, &joints, &goals, 0.016)?;
/// assert!(solution.miss < 1e-3);
/// # Ok::<(), ik_core::solvers::SolveError>(())
/// ```
pub fn solve_full_body(
    state: &mut FullBodyState,
    pose: &mut [Transform],
    joints: &[FullBodyJoint],
    goals: &[FullBodyGoal],
    dt: f32,
) -> Result<FullBodySolution, SolveError> {
    state.solve(pose, joints, goals, dt).inspect_err(|_| state.reset())
}
