//! Follows the best pose from frame to frame, with no pop.
//!
//! Limits split the poses into separate basins, and a solve that started afresh in each frame would
//! flicker between them. So each frame goes on from the last. Beside that a *challenger* starts
//! afresh, a few steps in each frame, and takes over if it ends somewhere better: no pose outlives
//! its cause. Whatever changes faster than the goals explain is faded in.

use super::goal::{Goal, Spring, rotation_between};
use super::search::Score;
use super::step::{Estimate, Problem, Stepper};
use super::tune;
use crate::math::{Rigid, Vec3};
use crate::reflect::record;

/// The most steps from a fresh start, and from the last frame's pose.
const FRESH_STEPS: u32 = 48;
const TRACKING_STEPS: u32 = 12;
/// The random starts that are tried at once for a new target that a fresh start misses.
const RESTARTS: u32 = 8;
/// A challenger takes this many steps in a frame, and the next starts this many seconds after it.
const CHALLENGER_STEPS: u32 = 2;
const CHALLENGER_PAUSE: f32 = 0.1;
/// Poses whose coordinates are this near are in the same basin.
const SAME_BASIN: f32 = 0.15;
/// A challenger must have less than this fraction of the energy to take over.
const TAKEOVER_ENERGY: f32 = 0.97;
/// A goal that moves by this many body sizes against the animation in one frame has jumped.
const JUMP_DISTANCE: f32 = 0.3;
/// A coordinate may change by this much in a second, plus this much for each body size that a goal
/// moves. A fade takes any more.
const CHANGE_PER_SECOND: f32 = 2.0;
const CHANGE_PER_MOTION: f32 = 12.0;
/// A radian of a goal's rotation, or of an animated joint's, counts as this much motion.
const MOTION_PER_RADIAN: f32 = 0.2;
/// A fade speeds up at this rate to this speed. It ends at this fraction of its rest per second,
/// plus a least speed.
const FADE_ACCELERATION: f32 = 30.0;
const MAX_FADE_SPEED: f32 = 4.0;
const FADE_RATE: f32 = 8.0;
const MIN_FADE_SPEED: f32 = 0.2;
/// During a fade a goal pulls at most this hard, unless it is a pin. Any harder, and it would snap
/// the pose to one side or the other.
const FADE_FORCE: f32 = 2.0;
const PIN_FORCE: f32 = 100.0;

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Tracker {
    /// Empty if the next frame starts afresh.
    solution: Estimate,
    challenger: Estimate,
    /// The steps that the challenger has taken, and the seconds until it starts.
    challenger_steps: u32,
    pause: f32,
    /// The number of the next challenger.
    seed: u32,
    /// The output less the solution, and how fast that shrinks.
    fade: Vec<Vec3>,
    fade_speed: f32,
    /// Of the last frame: each goal's target with its link's rest position, and each link's rest.
    targets: Vec<(Rigid, Vec3)>,
    rests: Vec<Vec3>,
}

record!(Tracker {
    solution,
    challenger,
    challenger_steps,
    pause,
    seed,
    fade,
    fade_speed,
    targets,
    rests
});

/// Scratch memory for trackers.
#[derive(Clone, Debug, Default)]
pub(super) struct Scratch {
    stepper: Stepper,
    output: Estimate,
    anchor: Vec<Vec3>,
    goals: Vec<Goal>,
}

impl Tracker {
    /// Makes the next frame start afresh.
    pub fn reset(&mut self) {
        self.solution.offsets.clear();
    }

    /// Solves a frame, and returns each link's offset from rest.
    pub fn solve<'s>(&mut self, problem: Problem, dt: f32, scratch: &'s mut Scratch) -> &'s [Vec3] {
        let Scratch { stepper, output, anchor, goals } = scratch;
        stepper.resize(problem.tree.links.len(), problem.goals.len());
        goals.clear();
        goals.extend_from_slice(problem.goals);
        match self.motion(problem) {
            Some(motion) => {
                self.solution.clamp(problem);
                anchor.clone_from(&self.solution.offsets);
                stepper.settle(problem, &mut self.solution, TRACKING_STEPS);
                let allowed = dt * CHANGE_PER_SECOND + motion * CHANGE_PER_MOTION;
                self.fade_in(anchor, allowed);
                anchor.clone_from(&self.solution.offsets);
                if self.run_challenger(problem, dt, stepper) {
                    self.fade_in(anchor, 0.0);
                }
            }
            None => {
                anchor.reserve(problem.tree.links.len());
                self.start(problem, stepper);
            }
        }
        self.remember(problem);
        output.copy_from(&self.solution);
        if self.advance_fade(dt) {
            // A blend of two poses slides the feet and drops the hands, so bring them back.
            stepper.evaluate(problem, &self.solution.offsets);
            for goal in goals.iter_mut().filter(|goal| goal.is_on()) {
                let weakened = |spring: Spring| match spring.max_force >= PIN_FORCE {
                    true => spring,
                    false => Spring::new(spring.stiffness, spring.max_force.min(FADE_FORCE)),
                };
                *goal = Goal {
                    target: stepper.frames[goal.link].frame,
                    position: weakened(goal.position),
                    rotation: weakened(goal.rotation),
                    swivel: None,
                    ..*goal
                };
            }
            output.reset(problem);
            let blend = self.solution.offsets.iter().zip(&self.fade).map(|(&it, &fade)| it + fade);
            output.offsets.iter_mut().zip(blend).for_each(|(offset, blend)| *offset = blend);
            output.clamp(problem);
            anchor.clone_from(&output.offsets);
            let nearest = Problem { goals, balance: None, anchor: Some(anchor), ..problem };
            stepper.settle(nearest, output, TRACKING_STEPS);
        }
        &output.offsets
    }

    /// How far the goals and the animation have moved since the last frame, in body sizes. `None`
    /// if there was no such frame, or a goal has jumped.
    fn motion(&self, problem: Problem) -> Option<f32> {
        let links = &problem.tree.links;
        let fits = self.solution.fits(problem)
            && self.challenger.fits(problem)
            && [self.fade.len(), self.rests.len()] == [links.len(); 2]
            && self.targets.len() == problem.goals.len();
        let turns =
            links.iter().zip(&self.rests).map(|(link, &last)| (link.rest - last).length_squared());
        let mut motion = turns.fold(0.0, f32::max).sqrt() * MOTION_PER_RADIAN;
        for (goal, &(last, last_rest)) in problem.goals.iter().zip(&self.targets) {
            let moved = goal.target.position - last.position;
            let animated = links[goal.link].rest_frame.position - last_rest;
            if (moved - animated).length().min(moved.length()) > JUMP_DISTANCE {
                return None;
            }
            let turned = rotation_between(last.rotation, goal.target.rotation).length();
            motion = motion.max(moved.length() + turned * MOTION_PER_RADIAN);
        }
        fits.then_some(motion)
    }

    fn remember(&mut self, problem: Problem) {
        let links = &problem.tree.links;
        self.rests.clear();
        self.rests.extend(links.iter().map(|link| link.rest));
        self.targets.clear();
        let target = |goal: &Goal| (goal.target, links[goal.link].rest_frame.position);
        self.targets.extend(problem.goals.iter().map(target));
    }

    /// Solves from a fresh start, and from random ones for as long as it misses.
    fn start(&mut self, problem: Problem, stepper: &mut Stepper) {
        self.solution.start_fresh(problem);
        stepper.settle(problem, &mut self.solution, FRESH_STEPS);
        let mut best = stepper.score(problem, &self.solution);
        for seed in 1..=tune("RESTARTS", RESTARTS as f32) as u32 {
            if best.reaches {
                break;
            }
            self.challenger.start_at_random(&self.solution, seed, problem, stepper);
            stepper.settle(problem, &mut self.challenger, FRESH_STEPS);
            let score = stepper.score(problem, &self.challenger);
            if is_better(score, best, false) {
                std::mem::swap(&mut self.solution, &mut self.challenger);
                best = score;
            }
        }
        self.challenger.reset(problem);
        self.fade.clear();
        self.fade.resize(problem.tree.links.len(), Vec3::ZERO);
        (self.challenger_steps, self.pause, self.seed, self.fade_speed) =
            (0, CHALLENGER_PAUSE, 0, 0.0);
    }

    /// Takes the challenger a little further. Returns whether it has become the solution.
    fn run_challenger(&mut self, problem: Problem, dt: f32, stepper: &mut Stepper) -> bool {
        self.pause = (self.pause - dt).max(0.0);
        if self.pause > 0.0 || dt == 0.0 {
            return false;
        }
        if self.challenger_steps == 0 {
            // While the solution misses, every other challenger is a random one.
            self.seed = self.seed.wrapping_add(1);
            if self.seed % 2 == 0 && !stepper.score(problem, &self.solution).reaches {
                self.challenger.start_at_random(&self.solution, self.seed / 2, problem, stepper);
            } else {
                self.seed |= 1;
                self.challenger.start_fresh(problem);
            }
        }
        self.challenger.clamp(problem);
        let is_settled = stepper.settle(problem, &mut self.challenger, CHALLENGER_STEPS);
        self.challenger_steps = self.challenger_steps.saturating_add(CHALLENGER_STEPS);
        let has_merged = distance(&self.challenger.offsets, &self.solution.offsets) < SAME_BASIN;
        if !has_merged && !is_settled && self.challenger_steps < FRESH_STEPS / 2 {
            return false;
        }
        (self.challenger_steps, self.pause) = (0, CHALLENGER_PAUSE);
        let takes_over = !has_merged && {
            stepper.settle(problem, &mut self.challenger, TRACKING_STEPS);
            let [challenger, solution] =
                [&self.challenger, &self.solution].map(|it| stepper.score(problem, it));
            is_better(challenger, solution, self.seed % 2 == 1)
        };
        if takes_over {
            std::mem::swap(&mut self.solution, &mut self.challenger);
        }
        takes_over
    }

    /// Holds back as much of the solution's change from `last` as is more than `allowed`.
    fn fade_in(&mut self, last: &[Vec3], allowed: f32) {
        let change = distance(last, &self.solution.offsets);
        if change > allowed {
            let share = 1.0 - allowed / change;
            for ((fade, &last), &now) in self.fade.iter_mut().zip(last).zip(&self.solution.offsets)
            {
                *fade = *fade + (last - now) * share;
            }
        }
    }

    /// Shrinks the fade, and returns whether any is left.
    fn advance_fade(&mut self, dt: f32) -> bool {
        let size = self.fade.iter().map(|it| it.length_squared()).fold(0.0, f32::max).sqrt();
        let slowing = size * FADE_RATE + MIN_FADE_SPEED;
        self.fade_speed =
            (self.fade_speed + FADE_ACCELERATION * dt).min(MAX_FADE_SPEED).min(slowing);
        let left = size - self.fade_speed * dt;
        let share = if left > 0.0 { left / size } else { 0.0 };
        self.fade.iter_mut().for_each(|fade| *fade = *fade * share);
        left > 0.0
    }
}

/// Whether a challenger should take over. A random pose may be a contorted one, and must earn its
/// place by missing far less.
fn is_better(challenger: Score, solution: Score, is_fresh: bool) -> bool {
    let share = if is_fresh || challenger.reaches { TAKEOVER_ENERGY } else { tune("SHARE", 0.8) };
    challenger.energy < solution.energy * share
}

/// The largest difference between two poses in any link.
fn distance(one: &[Vec3], other: &[Vec3]) -> f32 {
    one.iter().zip(other).map(|(&a, &b)| (a - b).length_squared()).fold(0.0, f32::max).sqrt()
}
