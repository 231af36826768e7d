//! A chain's solve from frame to frame.
//!
//! A free chain sets out from the animated pose in every frame, so its pose follows from the clip
//! and the target alone. Limits cut the ways to a target into separate pieces, between which that
//! would flicker. So a limited chain carries on from its last pose, and looks for another piece
//! only when it is stuck.

use std::f32::consts::TAU;

use super::ChainMethod;
use super::start::Sides;
use super::strand::{Joint, Strand};
use crate::Soft;
use crate::constraints::BadInput;
use crate::math::{Axes, Lanewise, Point, Turn};
use crate::pipeline::View;
use crate::record::record;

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
pub(crate) struct Aim {
    pub target: Point,
    /// Zero for none.
    pub pole: Point,
    pub soft: Soft,
    pub method: ChainMethod,
    /// The most sweeps of that method, and the most steps of each finish.
    pub sweeps: u32,
    pub steps: u32,
    pub tolerance: f32,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Reacher {
    strand: Strand,
    sides: Sides,
    /// What the last solve was for.
    goal: Point,
    pole: Point,
    /// Of a limited chain: its solution, the animated pose under that, and the pose that it shows.
    solution: Vec<Turn>,
    animated: Vec<Turn>,
    shown: Vec<Turn>,
    /// How much of a changeover `shown` still has before it, from 1 to 0.
    lag: f32,
    /// The last seed of a fresh start, and how many have been tried for this goal.
    seed: u32,
    tried: u32,
}

record!(Reacher { strand, sides, goal, pole, solution, animated, shown, lag, seed, tried });

impl Reacher {
    /// Turns all of `joints` but the last. Returns the axes of the last one's parent in chain space,
    /// as they were and as they are.
    pub fn reach(
        &mut self,
        joints: &[usize],
        aim: &Aim,
        view: &mut View,
    ) -> Result<[Axes<f32>; 2], BadInput> {
        let is_same_pose = self.strand.read(joints, view);
        let (before, length) = (self.strand.end().space, self.strand.length);
        let curve = aim.soft.curve();
        BadInput::unless_finite(
            aim.target.square()
                + aim.pole.square()
                + aim.tolerance
                + curve.total()
                + length * length,
        )?;
        let distance = aim.target.length();
        let goal = aim.target.direction_or(aim.target)
            * (curve.reach(distance / length).min(1.0) * length);
        let pole = aim.pole.direction_or(aim.pole);

        if view.is_first_frame {
            self.sides = Sides::default();
            self.solution.clear();
        }
        let moved = (goal - self.goal).length() / length + (pole - self.pole).length();
        if self.strand.is_limited() {
            // Rounding moves a target that rides with the character.
            let is_still = is_same_pose && moved < 1e-5;
            self.follow(goal, pole, aim, (!is_still).then_some(moved), view.dt);
        } else {
            self.strand.start(goal, pole, &mut self.sides, view.dt * TAU + moved * 6.0);
            self.converge(goal, aim);
            (self.goal, self.pole) = (goal, pole);
            self.solution.clear();
        }
        for (joint, &index) in self.strand.turning().iter().zip(joints) {
            view.set_rotation(index, joint.rotation);
        }
        Ok([before, self.strand.end().space])
    }

    fn converge(&mut self, goal: Point, aim: &Aim) {
        let (is_limited, strand) = (self.strand.is_limited(), &mut self.strand);
        for _ in 0..aim.sweeps {
            if strand.miss(goal) <= aim.tolerance {
                return;
            }
            // A free chain takes every sweep: stopping at another one in each frame would tremble.
            if !is_limited {
                strand.sweep(aim.method, goal);
            } else if strand.attempt(goal, |strand| strand.sweep(aim.method, goal)) > 0.8 {
                break;
            }
        }
        if goal.length() >= strand.length * (1.0 - 1e-6) {
            strand.attempt(goal, |strand| strand.lay(|_, _| goal));
        }
        strand.polish(goal, aim.tolerance, aim.steps);
    }

    /// One frame of a limited chain. `moved` is `None` if nothing has changed.
    fn follow(&mut self, goal: Point, pole: Point, aim: &Aim, moved: Option<f32>, dt: f32) {
        let is_fresh = self.solution.is_empty();
        if is_fresh {
            self.strand.save(&mut self.animated);
            self.strand.start(goal, pole, &mut self.sides, f32::INFINITY);
            (self.seed, self.lag) = (0, 0.0);
        } else if let Some(moved) = moved {
            // By distance and not by time, so that it never creeps under a still target.
            let share = (moved * 2.0).min(0.5);
            self.carry_on(share);
            self.strand.lean(pole, share * 2.0);
        } else {
            self.strand.load(&self.solution);
        }
        if is_fresh || moved.is_some() {
            (self.goal, self.pole, self.tried) = (goal, pole, 0);
            self.strand.save(&mut self.solution);
            self.converge(goal, aim);
            // A step may hop over the gap between a hinge's two limits.
            let hop = |(joint, &start): (&Joint, _)| joint.way(start, joint.rotation).1 > HOP;
            if self.strand.joints.iter().zip(&self.solution).any(hop) {
                self.lag = 1.0;
            }
            self.strand.save(&mut self.solution);
        }

        let hurry = if is_fresh { 1.0 } else { moved.unwrap_or(0.0) / JUMP };
        if self.search(aim, hurry >= 1.0) {
            self.lag = 1.0;
        }
        let progress = dt / CHANGEOVER + hurry * hurry;
        if progress < self.lag {
            for (joint, &shown) in self.strand.turning().iter_mut().zip(&self.shown) {
                joint.set(joint.between(shown, joint.rotation, progress / self.lag));
            }
            self.strand.propagate();
        }
        self.lag = (self.lag - progress).max(0.0);
        self.strand.save(&mut self.shown);
    }

    /// Lays the last solution over this frame's animation, and lets `share` of it go.
    fn carry_on(&mut self, share: f32) {
        let last = self.solution.iter().zip(&mut self.animated);
        for (joint, (&solved, animated)) in self.strand.turning().iter_mut().zip(last) {
            let now = joint.animated.rotation;
            joint.set(solved * std::mem::replace(animated, now).inverse() * now);
            let carried = joint.rotation;
            joint.set(now);
            joint.set(joint.between(carried, joint.rotation, share));
        }
        self.strand.propagate();
    }

    /// If the solution misses, looks for a better one from other poses, and says if it found one.
    /// Unless the goal has jumped, only one that arrives is worth a changeover.
    fn search(&mut self, aim: &Aim, has_jumped: bool) -> bool {
        let (goal, near_enough) = (self.goal, aim.tolerance.max(self.strand.length * 1e-5) * 5.0);
        let tries = if has_jumped { TRIES } else { TRIES_A_FRAME }.min(TRIES - self.tried);
        let (mut best, mut found) = (self.strand.miss(goal), false);
        for _ in 0..tries {
            if best <= near_enough {
                break;
            }
            self.strand.scatter(self.seed);
            self.strand.polish(goal, aim.tolerance, aim.steps);
            (self.seed, self.tried) = (self.seed.wrapping_add(1), self.tried + 1);
            let miss = self.strand.miss(goal);
            if miss <= near_enough || has_jumped && miss < best * 0.95 {
                (best, found) = (miss, true);
                self.strand.save(&mut self.solution);
            }
        }
        self.strand.load(&self.solution);
        found
    }
}
