//! Iterative chain IK from frame to frame: FABRIK or CCD passes, then damped least squares, with a
//! warm start and random restarts for a chain that has limits.
//!
//! A chain without limits starts from the animated pose in every frame, so its pose depends on the
//! clip and the target alone. Limits split the possible poses into separate branches, and a chain
//! that started from the animation in every frame would flicker between them. So a limited chain
//! starts from its last solution, and looks for another branch only when it is stuck.

use std::f32::consts::TAU;

use super::ChainMethod;
use super::initial_pose::BendSides;
use super::pose::{ChainJoint, ChainPose};
use crate::math::{Lanewise, Local, Mat3, Quat, Vec3};
use crate::reflect::record;
use crate::solvers::{Soft, SwingTwistRange};

/// The cap on passes and on DLS steps. More would only stall the frame.
const MAX_ITERATIONS: u32 = 1000;
/// The random restarts that a stuck chain tries for one target, and how many of them it tries per
/// frame while the target moves smoothly.
const MAX_RESTARTS: u32 = 32;
const RESTARTS_PER_FRAME: u32 = 2;
/// A target that moves by this fraction of the chain's length in one frame has jumped.
const JUMP_FRACTION: f32 = 0.125;
/// A joint that rotates by more radians than this in one solve has changed branch.
const BRANCH_CHANGE_ANGLE: f32 = 0.7;
/// So has a chain that sweeps more of its lengths than this in a second, plus this many for each
/// that the goal and the animation move. One that reaches its goal may add this multiple of the root
/// of that motion, as a straight chain must when it starts to bend.
const SWEEP_PER_SECOND: f32 = 2.0;
const SWEEP_PER_MOTION: f32 = 8.0;
const SWEEP_NEAR_STRAIGHT: f32 = 6.0;
/// How long a chain takes to blend to another branch while its target moves slowly.
const CROSSFADE_SECONDS: f32 = 0.5;
/// A goal and pole that move less than this are still: rounding moves a target that rides with the
/// character.
const STILL_MOTION: f32 = 1e-5;
/// The bend side of a chain without limits swivels at most this many radians a second, plus this
/// many for each chain length that the goal moves.
const SWIVEL_PER_SECOND: f32 = TAU;
const SWIVEL_PER_MOTION: f32 = 6.0;
/// A pass that leaves more than this fraction of the miss has stalled on a limit.
const STALLED_MISS_FRACTION: f32 = 0.8;
/// The fraction by which a limited chain relaxes toward the animation for each chain length that
/// the goal moves, and the most that it does in one frame.
const RELAX_PER_MOTION: f32 = 2.0;
const MAX_RELAX_FRACTION: f32 = 0.5;
/// After a jump, a restart that misses is kept if its miss is below this fraction of the best.
const RESTART_MISS_FRACTION: f32 = 0.95;

/// What to reach, and how. Vectors and the tolerance are in chain space.
pub(crate) struct ChainRequest {
    pub target: Vec3,
    /// Zero for none.
    pub pole: Vec3,
    pub soft: Soft,
    pub method: ChainMethod,
    /// The maximum number of passes of that method, and of steps in each DLS refinement.
    pub passes: u32,
    pub dls_steps: u32,
    pub tolerance: f32,
}

/// The axes of the end joint's parent in chain space, before and after a solve.
#[derive(Clone, Copy)]
pub(crate) struct EndParentAxes {
    pub animated: Mat3,
    pub solved: Mat3,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct ChainSolver {
    chain: ChainPose,
    sides: BendSides,
    /// The goal and the pole of the last solve.
    goal: Vec3,
    pole: Vec3,
    /// For a limited chain: its last solution, the animated pose that it was solved from, and the
    /// last output, which trails the solution during a crossfade.
    solution: Vec<Quat>,
    animated: Vec<Quat>,
    output: Vec<Quat>,
    /// The fraction of the crossfade that remains, from 1 down to 0.
    crossfade: f32,
    /// The seed of the next restart, and how many restarts have been tried for this goal.
    seed: u32,
    restarts: u32,
}

record!(ChainSolver {
    chain,
    sides,
    goal,
    pole,
    solution,
    animated,
    output,
    crossfade,
    seed,
    restarts
});

impl ChainSolver {
    /// Solves a chain, given each joint's local transform and limit from the root to the end.
    ///
    /// Returns `None` if an input is not finite. The result is in [`rotations`](Self::rotations).
    pub fn solve(
        &mut self,
        joints: impl ExactSizeIterator<Item = (Local, Option<SwingTwistRange>)>,
        request: &ChainRequest,
        dt: f32,
        is_first_frame: bool,
    ) -> Option<EndParentAxes> {
        let is_same_pose = self.chain.read(joints);
        let animated_axes = self.chain.end().space;
        let length = self.chain.length;
        let curve = request.soft.curve();
        let finite_sum = request.target.length_squared()
            + request.pole.length_squared()
            + request.tolerance
            + curve.element_sum()
            + length * length;
        if !finite_sum.is_finite() {
            return None;
        }
        let distance = request.target.length();
        let goal = request.target.normalize_or(request.target)
            * (curve.reach(distance / length).min(1.0) * length);
        let pole = request.pole.normalize_or(request.pole);

        if is_first_frame {
            self.sides = BendSides::default();
            self.solution.clear();
        }
        // The goal's motion in chain lengths, plus the pole's as a unit vector.
        let moved = (goal - self.goal).length() / length + (pole - self.pole).length();
        if self.chain.is_limited() {
            let is_still = is_same_pose && moved < STILL_MOTION;
            self.solve_limited(goal, pole, request, (!is_still).then_some(moved), dt);
        } else {
            let max_swivel = dt * SWIVEL_PER_SECOND + moved * SWIVEL_PER_MOTION;
            self.chain.set_initial_pose(goal, pole, &mut self.sides, max_swivel);
            self.converge(goal, request);
            self.goal = goal;
            self.pole = pole;
            self.solution.clear();
        }
        Some(EndParentAxes { animated: animated_axes, solved: self.chain.end().space })
    }

    /// The solved local rotation of each joint but the end.
    pub fn rotations(&self) -> impl Iterator<Item = Quat> {
        self.chain.joints[..self.chain.bone_count()].iter().map(|joint| joint.rotation)
    }

    /// The distance from the solved end to a point in chain space.
    pub(super) fn distance_to(&self, point: Vec3) -> f32 {
        self.chain.miss(point)
    }

    /// The point that the last solve aimed for: the target, pulled in to the chain's soft reach.
    pub(super) fn goal(&self) -> Vec3 {
        self.goal
    }

    /// Allocates all the memory that a chain of this many joints needs, with or without limits.
    pub(super) fn reserve(&mut self, joints: usize) {
        self.chain.joints.reserve(joints.saturating_sub(self.chain.joints.len()));
        for pose in [&mut self.solution, &mut self.animated, &mut self.output] {
            pose.reserve(joints.saturating_sub(pose.len()));
        }
    }

    fn converge(&mut self, goal: Vec3, request: &ChainRequest) {
        let is_limited = self.chain.is_limited();
        let chain = &mut self.chain;
        for _ in 0..request.passes.min(MAX_ITERATIONS) {
            if chain.miss(goal) <= request.tolerance {
                return;
            }
            if is_limited {
                let remaining = chain.try_improve(goal, |chain| chain.pass(request.method, goal));
                if remaining > STALLED_MISS_FRACTION {
                    break;
                }
            } else {
                // Never stop for slow progress: the pass at which that happens would vary from
                // frame to frame, and the chain would jitter.
                chain.pass(request.method, goal);
            }
        }
        // A goal at full reach, to within rounding, needs a straight chain, and passes converge on
        // that too slowly.
        if goal.length() >= chain.length * (1.0 - 1e-6) {
            chain.try_improve(goal, |chain| chain.aim_bones(f32::INFINITY, |_, _| goal));
        }
        chain.dls_refine(goal, request.tolerance, request.dls_steps.min(MAX_ITERATIONS));
    }

    /// One frame of a limited chain. `moved` is `None` if the animated pose, the limits, the goal
    /// and the pole are all as they were in the last solve.
    fn solve_limited(
        &mut self,
        goal: Vec3,
        pole: Vec3,
        request: &ChainRequest,
        moved: Option<f32>,
        dt: f32,
    ) {
        let is_first = self.solution.is_empty();
        // How far the goal and the animation have moved, in chain lengths.
        let mut cause = moved.unwrap_or(0.0);
        if is_first {
            self.chain.save(&mut self.animated);
            self.chain.set_initial_pose(goal, pole, &mut self.sides, f32::INFINITY);
            self.seed = 0;
            self.crossfade = 0.0;
        } else if let Some(moved) = moved {
            // Relax toward the animation by distance moved, not by time, so that the chain never
            // creeps under a still target.
            let fraction = (moved * RELAX_PER_MOTION).min(MAX_RELAX_FRACTION);
            let joints = &self.chain.joints;
            cause +=
                self.chain.sweep(|index| [self.animated[index], joints[index].animated.rotation]);
            self.warm_start(fraction);
            // At most one radian in a frame.
            let max_swivel = fraction * 2.0;
            self.chain.swivel_toward_pole(pole, max_swivel);
        } else {
            self.chain.load(&self.solution);
        }
        if is_first || moved.is_some() {
            self.goal = goal;
            self.pole = pole;
            self.restarts = 0;
            // Until the solve is done, `solution` holds its starting pose, to compare with.
            self.chain.save(&mut self.solution);
            self.converge(goal, request);
            if self.has_changed_branch(request, cause, dt) {
                self.crossfade = 1.0;
            }
            self.chain.save(&mut self.solution);
        }

        let jump_ratio = if is_first { 1.0 } else { moved.unwrap_or(0.0) / JUMP_FRACTION };
        let has_jumped = jump_ratio >= 1.0;
        let has_new_solution = self.try_restarts(request, has_jumped);
        if has_new_solution {
            self.crossfade = 1.0;
        }
        let progress = dt / CROSSFADE_SECONDS + jump_ratio * jump_ratio;
        if progress < self.crossfade {
            for (joint, &output) in self.chain.rotating_joints().iter_mut().zip(&self.output) {
                joint.set(joint.slerp(output, joint.rotation, progress / self.crossfade));
            }
            self.chain.propagate();
        }
        self.crossfade = (self.crossfade - progress).max(0.0);
        self.chain.save(&mut self.output);
    }

    /// Applies the last solution on top of this frame's animation, and then relaxes it toward the
    /// animation by `fraction`.
    fn warm_start(&mut self, fraction: f32) {
        let last_frame = self.solution.iter().zip(&mut self.animated);
        for (joint, (&solved, last_animated)) in
            self.chain.rotating_joints().iter_mut().zip(last_frame)
        {
            let animated = joint.animated.rotation;
            joint.set(solved * last_animated.inverse() * animated);
            *last_animated = animated;
            let carried = joint.rotation;
            // `set` clamps, so this gives the animated rotation within the limits.
            joint.set(animated);
            joint.set(joint.slerp(carried, joint.rotation, fraction));
        }
        self.chain.propagate();
    }

    /// Whether the chain is farther from `solution`, where its solve started, than `cause` explains.
    fn has_changed_branch(&self, request: &ChainRequest, cause: f32, dt: f32) -> bool {
        // A step may jump across the gap between a hinge's two limits.
        let has_turned = |(joint, &start): (&ChainJoint, _)| {
            let (_, angle) = joint.arc(start, joint.rotation);
            angle > BRANCH_CHANGE_ANGLE
        };
        // Out of reach, very different poses miss by about as much, and a solve may slide far.
        let joints = &self.chain.joints;
        let swept = self.chain.sweep(|index| [self.solution[index], joints[index].rotation]);
        let mut allowed = dt * SWEEP_PER_SECOND + cause * SWEEP_PER_MOTION;
        if self.chain.miss(self.goal) <= self.near_enough(request) {
            allowed += cause.sqrt() * SWEEP_NEAR_STRAIGHT;
        }
        joints.iter().zip(&self.solution).any(has_turned) || (dt > 0.0 && swept > allowed)
    }

    /// The miss that counts as reaching: five times the tolerance, or the chain's rounding error.
    fn near_enough(&self, request: &ChainRequest) -> f32 {
        request.tolerance.max(self.chain.length * 1e-5) * 5.0
    }

    /// If the solution misses, looks for a better one from random poses, and returns whether it
    /// found one. Unless the goal has jumped, only a solution that reaches it is worth a crossfade.
    fn try_restarts(&mut self, request: &ChainRequest, has_jumped: bool) -> bool {
        let goal = self.goal;
        let near_enough = self.near_enough(request);
        let attempts = if has_jumped { MAX_RESTARTS } else { RESTARTS_PER_FRAME }
            .min(MAX_RESTARTS - self.restarts);
        let mut best_miss = self.chain.miss(goal);
        let mut has_improved = false;
        for _ in 0..attempts {
            if best_miss <= near_enough {
                break;
            }
            self.chain.randomize(self.seed);
            self.chain.dls_refine(goal, request.tolerance, request.dls_steps.min(MAX_ITERATIONS));
            self.seed = self.seed.wrapping_add(1);
            self.restarts += 1;
            let miss = self.chain.miss(goal);
            if miss <= near_enough || has_jumped && miss < best_miss * RESTART_MISS_FRACTION {
                best_miss = miss;
                has_improved = true;
                self.chain.save(&mut self.solution);
            }
        }
        self.chain.load(&self.solution);
        has_improved
    }
}

/// The end joint's new local rotation, or `None` if it stays at `rotation`.
///
/// The joint takes `axes`, in chain space, if they are given; otherwise, with `keep`, it keeps its
/// orientation in chain space.
pub(crate) fn end_rotation(
    EndParentAxes { animated, solved }: EndParentAxes,
    rotation: Quat,
    axes: Option<Mat3>,
    keep: bool,
) -> Option<Quat> {
    let axes = axes.or_else(|| keep.then(|| animated * Mat3::from_rotation(rotation)))?;
    Some(solved.inverse_mul(axes).rotation())
}
