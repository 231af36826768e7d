//! Iterative chain IK from frame to frame: FABRIK or CCD passes, then damped least squares, with a
//! warm start and random restarts for a chain that has limits.
//!
//! A chain without limits starts from the animated pose in every frame, so its pose depends on the
//! clip and the target alone. Limits split the solutions into separate branches, and that approach
//! would flicker between them. So a limited chain starts from its last solution, and looks for
//! another branch only when it is stuck.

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
/// How long a chain takes to blend to another branch while its target moves slowly.
const CROSSFADE_SECONDS: f32 = 0.5;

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
    /// Returns the axes of the end's parent in chain space, before and after, or `None` if an
    /// input is not finite. The result is in [`rotations`](Self::rotations).
    pub fn solve(
        &mut self,
        joints: impl ExactSizeIterator<Item = (Local, Option<SwingTwistRange>)>,
        request: &ChainRequest,
        dt: f32,
        is_first_frame: bool,
    ) -> Option<[Mat3; 2]> {
        let is_same_pose = self.chain.read(joints);
        let before = self.chain.end().space;
        let length = self.chain.length;
        let curve = request.soft.curve();
        let check = request.target.length_squared()
            + request.pole.length_squared()
            + request.tolerance
            + curve.element_sum()
            + length * length;
        check.is_finite().then_some(())?;
        let distance = request.target.length();
        let goal = request.target.normalize_or(request.target)
            * (curve.reach(distance / length).min(1.0) * length);
        let pole = request.pole.normalize_or(request.pole);

        if is_first_frame {
            self.sides = BendSides::default();
            self.solution.clear();
        }
        let moved = (goal - self.goal).length() / length + (pole - self.pole).length();
        if self.chain.is_limited() {
            // Rounding moves a target that rides with the character.
            let is_still = is_same_pose && moved < 1e-5;
            self.solve_limited(goal, pole, request, (!is_still).then_some(moved), dt);
        } else {
            self.chain.set_initial_pose(goal, pole, &mut self.sides, dt * TAU + moved * 6.0);
            self.converge(goal, request);
            self.goal = goal;
            self.pole = pole;
            self.solution.clear();
        }
        Some([before, self.chain.end().space])
    }

    /// The solved local rotation of each joint but the end.
    pub fn rotations(&self) -> impl Iterator<Item = Quat> {
        self.chain.joints[..self.chain.bones()].iter().map(|joint| joint.rotation)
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
            // A chain without limits takes every pass: it would jitter if the count varied from
            // frame to frame.
            if !is_limited {
                chain.pass(request.method, goal);
            } else if chain.try_improve(goal, |chain| chain.pass(request.method, goal)) > 0.8 {
                break;
            }
        }
        if goal.length() >= chain.length * (1.0 - 1e-6) {
            chain.try_improve(goal, |chain| chain.aim_bones(|_, _| goal));
        }
        chain.dls_refine(goal, request.tolerance, request.dls_steps.min(MAX_ITERATIONS));
    }

    /// One frame of a limited chain. `moved` is `None` if nothing has changed.
    fn solve_limited(
        &mut self,
        goal: Vec3,
        pole: Vec3,
        request: &ChainRequest,
        moved: Option<f32>,
        dt: f32,
    ) {
        let is_first = self.solution.is_empty();
        if is_first {
            self.chain.save(&mut self.animated);
            self.chain.set_initial_pose(goal, pole, &mut self.sides, f32::INFINITY);
            self.seed = 0;
            self.crossfade = 0.0;
        } else if let Some(moved) = moved {
            // Relax toward the animation by distance moved, not by time, so that the chain never
            // creeps under a still target.
            let fraction = (moved * 2.0).min(0.5);
            self.warm_start(fraction);
            self.chain.swivel_toward_pole(pole, fraction * 2.0);
        } else {
            self.chain.load(&self.solution);
        }
        if is_first || moved.is_some() {
            self.goal = goal;
            self.pole = pole;
            self.restarts = 0;
            self.chain.save(&mut self.solution);
            self.converge(goal, request);
            // A step may jump across the gap between a hinge's two limits.
            let changed_branch = |(joint, &start): (&ChainJoint, _)| {
                joint.arc(start, joint.rotation).1 > BRANCH_CHANGE_ANGLE
            };
            if self.chain.joints.iter().zip(&self.solution).any(changed_branch) {
                self.crossfade = 1.0;
            }
            self.chain.save(&mut self.solution);
        }

        let jump_ratio = if is_first { 1.0 } else { moved.unwrap_or(0.0) / JUMP_FRACTION };
        if self.try_restarts(request, jump_ratio >= 1.0) {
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
        let last = self.solution.iter().zip(&mut self.animated);
        for (joint, (&solved, animated)) in self.chain.rotating_joints().iter_mut().zip(last) {
            let now = joint.animated.rotation;
            joint.set(solved * std::mem::replace(animated, now).inverse() * now);
            let carried = joint.rotation;
            joint.set(now);
            joint.set(joint.slerp(carried, joint.rotation, fraction));
        }
        self.chain.propagate();
    }

    /// If the solution misses, looks for a better one from random poses, and returns whether it
    /// found one. Unless the goal has jumped, only a solution that reaches it is worth a crossfade.
    fn try_restarts(&mut self, request: &ChainRequest, has_jumped: bool) -> bool {
        let goal = self.goal;
        let near_enough = request.tolerance.max(self.chain.length * 1e-5) * 5.0;
        let attempts = if has_jumped { MAX_RESTARTS } else { RESTARTS_PER_FRAME }
            .min(MAX_RESTARTS - self.restarts);
        let mut best = self.chain.miss(goal);
        let mut found = false;
        for _ in 0..attempts {
            if best <= near_enough {
                break;
            }
            self.chain.randomize(self.seed);
            self.chain.dls_refine(goal, request.tolerance, request.dls_steps.min(MAX_ITERATIONS));
            self.seed = self.seed.wrapping_add(1);
            self.restarts = self.restarts + 1;
            let miss = self.chain.miss(goal);
            if miss <= near_enough || has_jumped && miss < best * 0.95 {
                best = miss;
                found = true;
                self.chain.save(&mut self.solution);
            }
        }
        self.chain.load(&self.solution);
        found
    }
}

/// The end joint's new local rotation, or `None` if it stays at `rotation`.
///
/// The first argument is what [`ChainSolver::solve`] returned. The joint takes `axes`, in chain
/// space, if they are given; otherwise, with `keep`, it keeps its orientation in chain space.
pub(crate) fn end_rotation(
    [animated, solved]: [Mat3; 2],
    rotation: Quat,
    axes: Option<Mat3>,
    keep: bool,
) -> Option<Quat> {
    let axes = axes.or_else(|| keep.then(|| animated * Mat3::from_rotation(rotation)))?;
    Some(solved.inverse_mul(axes).rotation())
}
