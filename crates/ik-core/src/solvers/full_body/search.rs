//! Finds a minimum: where to start, and steps from there until the pose settles.

use super::goal::Load;
use super::step::{Estimate, Problem, SOFT_BEND_STIFFNESS, Stepper};
use super::tune;
use crate::math::{Vec3, noise};

/// A step below this is the last: it leaves errors of about its square.
const SETTLED_STEP: f32 = 1e-3;
/// A goal that is this near, in body sizes and in radians, is reached.
const REACHED_DISTANCE: f32 = 5e-4;
const REACHED_ANGLE: f32 = 0.02;
/// Below this stiffness a goal is only a preference, and is not expected to be reached.
const FIRM_STIFFNESS: f32 = 100.0;

/// How good a pose is.
#[derive(Clone, Copy)]
pub(super) struct Score {
    pub energy: f32,
    /// Whether every firm goal is reached.
    pub reaches: bool,
}

impl Estimate {
    /// Goes back to the rest pose.
    pub fn reset(&mut self, problem: Problem) {
        fn fill<T: Clone>(list: &mut Vec<T>, len: usize, value: T) {
            list.clear();
            list.resize(len, value);
        }
        fill(&mut self.offsets, problem.tree.links.len(), Vec3::ZERO);
        fill(&mut self.pushes, problem.tree.links.len(), [0.0; 2]);
        fill(&mut self.loads, problem.goals.len(), Load::default());
    }

    pub fn fits(&self, problem: Problem) -> bool {
        let links = problem.tree.links.len();
        [self.offsets.len(), self.pushes.len()] == [links; 2]
            && self.loads.len() == problem.goals.len()
    }

    pub fn copy_from(&mut self, other: &Self) {
        self.offsets.clone_from(&other.offsets);
        self.pushes.clone_from(&other.pushes);
        self.loads.clone_from(&other.loads);
    }

    /// Starts from the rest pose with its straight limbs bent, since a straight limb gives no
    /// gradient toward getting shorter.
    pub fn start_fresh(&mut self, problem: Problem) {
        self.reset(problem);
        for &index in &problem.tree.active {
            let link = &problem.tree.links[index];
            let short = link.soft_twist().map_or(0.0, |soft| soft - link.rest.z);
            if short * link.bend_sign > 0.0 {
                self.offsets[index].z = short;
            }
        }
    }

    /// Starts from `from`, with a pseudo-random pose for each limb that misses its goal there. Odd
    /// seeds also take the trunk back to rest.
    pub fn start_at_random(
        &mut self,
        from: &Self,
        seed: u32,
        problem: Problem,
        stepper: &mut Stepper,
    ) {
        let tree = problem.tree;
        stepper.evaluate(problem, &from.offsets);
        self.reset(problem);
        if seed % 2 == 1 {
            self.offsets.clone_from(&from.offsets);
        }
        let mut random = noise(seed);
        for goal in stepper.missed_goals(problem) {
            let upward = std::iter::successors(Some(goal), |&it| Some(tree.links[it].parent));
            for index in upward.take_while(|&it| tree.links[it].is_limb) {
                let link = &tree.links[index];
                // Within the limits, and within about 100° where there are none.
                let mut within = |radius: f32| random() * radius.min(2.5) * 0.7;
                let radii = link.range.radii;
                let at = Vec3::new(within(radii.x), within(radii.y), within(radii.z));
                self.offsets[index] = link.clamp(at) - link.rest;
            }
        }
    }

    /// Brings it within this frame's limits.
    pub fn clamp(&mut self, problem: Problem) {
        for (index, offset) in self.offsets.iter_mut().enumerate() {
            *offset = problem.tree.clamp_offset(index, *offset);
        }
    }
}

pub static STEPS: std::sync::atomic::AtomicU32 = std::sync::atomic::AtomicU32::new(0);

impl Stepper {
    /// Takes at most `max_steps` steps, and returns whether the pose has settled.
    pub fn settle(&mut self, problem: Problem, estimate: &mut Estimate, max_steps: u32) -> bool {
        let mut damping = 0.0;
        for count in 0..max_steps {
            let progress = self.step(problem, estimate, damping);
            if tune("LOG", 0.0) > 0.0 {
                eprintln!(
                    "step {count} size {:.4} along {:.2} damping {damping:.3} held {} err {:?} f {:?}",
                    progress.size,
                    progress.along_last,
                    estimate.pushes.iter().flatten().filter(|it| **it != 0.0).count(),
                    self.linear
                        .iter()
                        .map(|it| (it.position_error.length() * 1e4).round() / 10.0)
                        .collect::<Vec<_>>(),
                    estimate
                        .loads
                        .iter()
                        .map(|it| (it.force.length() * 10.0).round() / 10.0)
                        .collect::<Vec<_>>()
                );
            }
            if progress.size < SETTLED_STEP || progress.size.is_nan() {
                return true;
            }
            // Steps that swing back and forth are damped, as in Levenberg-Marquardt.
            let turned_back = count > 0 && progress.along_last < -tune("BACK", 0.5);
            damping = if turned_back {
                damping * 4.0 + tune("DAMP", 0.05)
            } else {
                damping * tune("DECAY", 0.6)
            };
        }
        false
    }

    pub fn score(&mut self, problem: Problem, estimate: &Estimate) -> Score {
        self.evaluate(problem, &estimate.offsets);
        let of_joints = estimate.offsets.iter().zip(&problem.tree.links).map(|(&offset, link)| {
            let squares = offset.mul_elements(offset);
            let of =
                |square: f32, stiffness: f32| if square > 0.0 { square * stiffness } else { 0.0 };
            let short = link.soft_twist().map_or(0.0, |soft| soft - link.rest.z - offset.z);
            let short = (short * link.bend_sign).max(0.0);
            let Vec3 { x, y, z } = link.stiffness;
            (of(squares.x, x)
                + of(squares.y, y)
                + of(squares.z, z)
                + SOFT_BEND_STIFFNESS * short * short)
                * 0.5
        });
        let of_goals = problem.goals.iter().zip(&self.linear).map(|(goal, it)| goal.energy(it));
        let of_balance = problem.balance.map(|balance| balance.energy(&self.frames));
        let energy = of_joints.chain(of_goals).chain(of_balance).sum();
        Score { energy, reaches: self.missed_goals(problem).next().is_none() }
    }

    /// The link of each firm goal that is not reached in the pose that was last evaluated.
    pub fn missed_goals(&self, problem: Problem) -> impl Iterator<Item = usize> {
        problem.goals.iter().zip(&self.linear).filter_map(|(goal, linear)| {
            let misses = |stiffness: f32, error: Vec3, tolerance: f32| {
                stiffness > FIRM_STIFFNESS && error.length() > tolerance
            };
            let is_missed =
                misses(goal.position.stiffness, linear.position_error, REACHED_DISTANCE)
                    || misses(goal.rotation.stiffness, linear.rotation_error, REACHED_ANGLE);
            is_missed.then_some(goal.link)
        })
    }
}
