//! A chain's solve from frame to frame.
//!
//! A free chain sets out from the animated pose in every frame, so its pose follows from the clip
//! and the target alone. Limits cut the ways to a target into separate pieces, between which that
//! would flicker. So a limited chain carries on from its last pose, and looks for another piece
//! only when it is stuck.

use std::f32::consts::TAU;

use super::ChainMethod;
use super::pose::{ChainPose, Joint};
use super::start::Sides;
use crate::math::{Lanewise, Local, Mat3, Quat, Vec3};
use crate::reflect::record;
use crate::solvers::{Soft, SwingTwistRange};

/// Fresh starts that a stuck chain tries for one target, and how many of them in a frame while
/// that moves smoothly.
const TRIES: u32 = 32;
const TRIES_A_FRAME: u32 = 2;
/// A target that moves by this share of the chain's length in a frame has jumped.
const JUMP: f32 = 0.125;
/// A joint that turns by more radians than this in one solve has gone over to another way.
const HOP: f32 = 0.7;
/// Seconds that a chain takes to go over to another way of reaching a target that moves slowly.
const CHANGEOVER: f32 = 0.5;

/// What to reach, and how. Vectors and the tolerance are in chain space.
pub(crate) struct ChainRequest {
    pub target: Vec3,
    /// Zero for none.
    pub pole: Vec3,
    pub soft: Soft,
    pub method: ChainMethod,
    /// The most sweeps of that method, and the most steps of each finish.
    pub sweeps: u32,
    pub steps: u32,
    pub tolerance: f32,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct ChainSolver {
    chain: ChainPose,
    sides: Sides,
    /// What the last solve was for.
    goal: Vec3,
    pole: Vec3,
    /// Of a limited chain: its solution, the animated pose under that, and the pose that it shows.
    solution: Vec<Quat>,
    animated: Vec<Quat>,
    shown: Vec<Quat>,
    /// How much of a changeover `shown` still has before it, from 1 to 0.
    lag: f32,
    /// The last seed of a fresh start, and how many have been tried for this goal.
    seed: u32,
    tried: u32,
}

record!(ChainSolver { chain, sides, goal, pole, solution, animated, shown, lag, seed, tried });

impl ChainSolver {
    /// Solves a chain, given each joint's local transform and limit from the root to the end.
    ///
    /// Returns the axes of the end's parent in chain space, before and after, or `None` if an
    /// input is not finite. The result is in [`rotations`](Self::rotations).
    pub fn solve(
        &mut self,
        joints: impl ExactSizeIterator<Item = (Local, Option<SwingTwistRange>)>,
        aim: &ChainRequest,
        dt: f32,
        is_first_frame: bool,
    ) -> Option<[Mat3; 2]> {
        let is_same_pose = self.chain.read(joints);
        let (before, length) = (self.chain.end().space, self.chain.length);
        let curve = aim.soft.curve();
        let check = aim.target.length_squared()
            + aim.pole.length_squared()
            + aim.tolerance
            + curve.element_sum()
            + length * length;
        check.is_finite().then_some(())?;
        let distance = aim.target.length();
        let goal = aim.target.normalize_or(aim.target)
            * (curve.reach(distance / length).min(1.0) * length);
        let pole = aim.pole.normalize_or(aim.pole);

        if is_first_frame {
            self.sides = Sides::default();
            self.solution.clear();
        }
        let moved = (goal - self.goal).length() / length + (pole - self.pole).length();
        if self.chain.is_limited() {
            // Rounding moves a target that rides with the character.
            let is_still = is_same_pose && moved < 1e-5;
            self.follow(goal, pole, aim, (!is_still).then_some(moved), dt);
        } else {
            self.chain.start(goal, pole, &mut self.sides, dt * TAU + moved * 6.0);
            self.converge(goal, aim);
            (self.goal, self.pole) = (goal, pole);
            self.solution.clear();
        }
        Some([before, self.chain.end().space])
    }

    /// The solved local rotation of each joint but the end.
    pub fn rotations(&self) -> impl Iterator<Item = Quat> {
        self.chain.joints[..self.chain.bones()].iter().map(|joint| joint.rotation)
    }

    fn converge(&mut self, goal: Vec3, aim: &ChainRequest) {
        let (is_limited, chain) = (self.chain.is_limited(), &mut self.chain);
        for _ in 0..aim.sweeps {
            if chain.miss(goal) <= aim.tolerance {
                return;
            }
            // A free chain takes every sweep: stopping at another one in each frame would tremble.
            if !is_limited {
                chain.sweep(aim.method, goal);
            } else if chain.attempt(goal, |chain| chain.sweep(aim.method, goal)) > 0.8 {
                break;
            }
        }
        if goal.length() >= chain.length * (1.0 - 1e-6) {
            chain.attempt(goal, |chain| chain.lay(|_, _| goal));
        }
        chain.dls_refine(goal, aim.tolerance, aim.steps);
    }

    /// One frame of a limited chain. `moved` is `None` if nothing has changed.
    fn follow(&mut self, goal: Vec3, pole: Vec3, aim: &ChainRequest, moved: Option<f32>, dt: f32) {
        let is_fresh = self.solution.is_empty();
        if is_fresh {
            self.chain.save(&mut self.animated);
            self.chain.start(goal, pole, &mut self.sides, f32::INFINITY);
            (self.seed, self.lag) = (0, 0.0);
        } else if let Some(moved) = moved {
            // By distance and not by time, so that it never creeps under a still target.
            let share = (moved * 2.0).min(0.5);
            self.carry_on(share);
            self.chain.lean(pole, share * 2.0);
        } else {
            self.chain.load(&self.solution);
        }
        if is_fresh || moved.is_some() {
            (self.goal, self.pole, self.tried) = (goal, pole, 0);
            self.chain.save(&mut self.solution);
            self.converge(goal, aim);
            // A step may hop over the gap between a hinge's two limits.
            let hop = |(joint, &start): (&Joint, _)| joint.way(start, joint.rotation).1 > HOP;
            if self.chain.joints.iter().zip(&self.solution).any(hop) {
                self.lag = 1.0;
            }
            self.chain.save(&mut self.solution);
        }

        let hurry = if is_fresh { 1.0 } else { moved.unwrap_or(0.0) / JUMP };
        if self.search(aim, hurry >= 1.0) {
            self.lag = 1.0;
        }
        let progress = dt / CHANGEOVER + hurry * hurry;
        if progress < self.lag {
            for (joint, &shown) in self.chain.turning().iter_mut().zip(&self.shown) {
                joint.set(joint.between(shown, joint.rotation, progress / self.lag));
            }
            self.chain.propagate();
        }
        self.lag = (self.lag - progress).max(0.0);
        self.chain.save(&mut self.shown);
    }

    /// Lays the last solution over this frame's animation, and lets `share` of it go.
    fn carry_on(&mut self, share: f32) {
        let last = self.solution.iter().zip(&mut self.animated);
        for (joint, (&solved, animated)) in self.chain.turning().iter_mut().zip(last) {
            let now = joint.animated.rotation;
            joint.set(solved * std::mem::replace(animated, now).inverse() * now);
            let carried = joint.rotation;
            joint.set(now);
            joint.set(joint.between(carried, joint.rotation, share));
        }
        self.chain.propagate();
    }

    /// If the solution misses, looks for a better one from other poses, and says if it found one.
    /// Unless the goal has jumped, only one that arrives is worth a changeover.
    fn search(&mut self, aim: &ChainRequest, has_jumped: bool) -> bool {
        let (goal, near_enough) = (self.goal, aim.tolerance.max(self.chain.length * 1e-5) * 5.0);
        let tries = if has_jumped { TRIES } else { TRIES_A_FRAME }.min(TRIES - self.tried);
        let (mut best, mut found) = (self.chain.miss(goal), false);
        for _ in 0..tries {
            if best <= near_enough {
                break;
            }
            self.chain.scatter(self.seed);
            self.chain.dls_refine(goal, aim.tolerance, aim.steps);
            (self.seed, self.tried) = (self.seed.wrapping_add(1), self.tried + 1);
            let miss = self.chain.miss(goal);
            if miss <= near_enough || has_jumped && miss < best * 0.95 {
                (best, found) = (miss, true);
                self.chain.save(&mut self.solution);
            }
        }
        self.chain.load(&self.solution);
        found
    }
}
