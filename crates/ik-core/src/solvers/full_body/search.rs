//! Finds a minimum: where to start, and steps from there until the pose settles.

use super::goal::Spring;
use super::problem::{Estimate, Problem};
use super::step::Stepper;
use crate::math::{Vec3, noise};

/// A step below this is the last: it leaves errors of about its square.
const SETTLED_STEP: f32 = 3e-3;
/// After a step that undoes half of the last, the damping grows by this factor and this much more.
/// After any other it decays.
const DAMPING_GROWTH: f32 = 4.0;
const MIN_DAMPING: f32 = 0.05;
const DAMPING_DECAY: f32 = 0.6;
/// When the steps run out, the last two are this damped. They leave the posture as it is, and only
/// bring the feet and hands back from the error of the step before.
const CLOSING_DAMPING: f32 = 20.0;
/// A goal that is this near, in body sizes and in radians, is reached.
const REACHED_DISTANCE: f32 = 5e-4;
const REACHED_ANGLE: f32 = 0.02;
/// Below this stiffness a goal is only a preference, and is not expected to be reached.
const FIRM_STIFFNESS: f32 = 100.0;
/// A random coordinate is within this fraction of its limit, and within this much of the middle.
const RANDOM_SHARE: f32 = 0.7;
const MAX_RANDOM: f32 = 1.75;

/// How good a pose is.
#[derive(Clone, Copy)]
pub(super) struct Score {
    pub energy: f32,
    /// Whether every firm goal is reached.
    pub reaches: bool,
}

impl Estimate {
    /// Starts from the rest pose with its straight limbs bent, since a straight limb gives no
    /// gradient toward getting shorter.
    pub fn start_fresh(&mut self, problem: Problem) {
        self.reset(problem);
        for &index in &problem.tree.active {
            self.offsets[index].z = problem.tree.links[index].overstretch(Vec3::ZERO);
        }
    }

    /// Starts with a pseudo-random pose for each limb that misses its goal in `from`. The other
    /// joints are as they are there for an odd seed, and at rest for an even one.
    pub fn start_at_random(
        &mut self,
        from: &Self,
        seed: u32,
        problem: Problem,
        stepper: &mut Stepper,
    ) {
        let links = &problem.tree.links;
        stepper.evaluate(problem, &from.offsets);
        self.reset(problem);
        if seed % 2 == 1 {
            self.offsets.clone_from(&from.offsets);
        }
        let mut random = noise(seed);
        let mut within = |radius: f32| random() * (radius * RANDOM_SHARE).min(MAX_RANDOM);
        for end in stepper.missed_goals(problem) {
            let upward = std::iter::successors(Some(end), |&it| Some(links[it].parent));
            for index in upward.take_while(|&it| links[it].is_limb) {
                let (link, radii) = (&links[index], links[index].range.radii);
                let at = Vec3::new(within(radii.x), within(radii.y), within(radii.z));
                self.offsets[index] = link.clamp(at) - link.rest;
            }
        }
    }
}

impl Stepper {
    /// Takes at most `max_steps` steps, and returns whether the pose has settled.
    pub fn settle(&mut self, problem: Problem, estimate: &mut Estimate, max_steps: u32) -> bool {
        let mut damping = 0.0;
        for count in 0..max_steps {
            if count > 0 && count + 2 >= max_steps {
                damping = CLOSING_DAMPING.max(damping);
            }
            let progress = self.step(problem, estimate, damping);
            if progress.size < SETTLED_STEP {
                return true;
            }
            let has_turned_back = count > 0 && progress.along_last < -0.5;
            damping = if has_turned_back {
                damping * DAMPING_GROWTH + MIN_DAMPING
            } else {
                damping * DAMPING_DECAY
            };
        }
        false
    }

    pub fn score(&mut self, problem: Problem, estimate: &Estimate) -> Score {
        self.evaluate(problem, &estimate.offsets);
        let of_goals = problem.goals.iter().zip(&self.linear).map(|(goal, it)| goal.energy(it));
        let of_balance = problem.balance.map(|balance| balance.energy(&self.frames));
        let energy =
            problem.joint_energy(&estimate.offsets) + of_goals.chain(of_balance).sum::<f32>();
        Score { energy, reaches: self.missed_goals(problem).next().is_none() }
    }

    /// The link of each firm goal that is not reached in the pose that was last evaluated.
    fn missed_goals(&self, problem: Problem) -> impl Iterator<Item = usize> {
        let misses = |spring: Spring, error: Vec3, tolerance: f32| {
            spring.stiffness > FIRM_STIFFNESS && error.length() > tolerance
        };
        problem.goals.iter().zip(&self.linear).filter_map(move |(goal, linear)| {
            let is_missed = misses(goal.position, linear.position_error, REACHED_DISTANCE)
                || misses(goal.rotation, linear.rotation_error, REACHED_ANGLE);
            is_missed.then_some(goal.link)
        })
    }
}
