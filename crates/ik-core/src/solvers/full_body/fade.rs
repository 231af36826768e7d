//! Holds back a sudden change of the solution, and lets it in smoothly.

use super::goal::{Goal, Spring};
use super::problem::{Estimate, Problem, distance, refill};
use super::step::Stepper;
use crate::math::Vec3;
use crate::reflect::record;

/// A fade speeds up at this rate to this many radians a second. It ends at this fraction of what is
/// left per second, plus a least speed.
const ACCELERATION: f32 = 40.0;
const MAX_SPEED: f32 = 7.0;
const END_RATE: f32 = 8.0;
const MIN_SPEED: f32 = 0.2;
/// At full speed an effector pulls this hard on the faded pose. It is enough to keep a hand on its
/// target while the other goes around, and too little to snap the pose to one side.
const MAX_FORCE: f32 = 0.1;
const MAX_STEPS: u32 = 12;

#[derive(Clone, Debug, Default)]
pub(super) struct Fade {
    /// For each link, the output less the solution.
    pub offsets: Vec<Vec3>,
    speed: f32,
}

record!(Fade { offsets, speed });

/// Scratch memory for fades.
#[derive(Clone, Debug, Default)]
pub(super) struct FadeScratch {
    blend: Vec<Vec3>,
    turns: Vec<f32>,
    goals: Vec<Goal>,
    output: Estimate,
}

impl Fade {
    pub fn reset(&mut self, problem: Problem) {
        refill(&mut self.offsets, problem.tree.links.len(), Vec3::ZERO);
        self.speed = 0.0;
    }

    /// Holds back a change of the solution if it is over `allowed`: all of it, from twice that.
    pub fn hold_back(&mut self, from: &[Vec3], to: &[Vec3], allowed: f32) {
        let change = distance(from, to);
        if change > allowed {
            let share = (change / allowed - 1.0).min(1.0);
            for ((offset, &from), &to) in self.offsets.iter_mut().zip(from).zip(to) {
                *offset = *offset + (from - to) * share;
            }
        }
    }

    /// Lets `dt` seconds pass, and returns the pose to show.
    pub fn advance<'s>(
        &mut self,
        problem: Problem,
        solution: &'s [Vec3],
        dt: f32,
        stepper: &mut Stepper,
        FadeScratch { blend, turns, goals, output }: &'s mut FadeScratch,
    ) -> &'s [Vec3] {
        let links = &problem.tree.links;
        // Filled in every frame, so that the first fade allocates nothing.
        refill(turns, links.len(), 0.0);
        blend.clear();
        blend.reserve(links.len());
        goals.clear();
        goals.reserve(problem.goals.len());
        output.reset(problem);

        // The turns of the joints above a bone add up.
        for (index, (link, offset)) in links.iter().zip(&self.offsets).enumerate() {
            turns[index] = turns[link.parent] + offset.length();
        }
        let size = turns.iter().copied().fold(0.0, f32::max);
        self.speed =
            (self.speed + ACCELERATION * dt).min(MAX_SPEED).min(size * END_RATE + MIN_SPEED);
        let left = size - self.speed * dt;
        if left <= 0.0 {
            self.reset(problem);
            return solution;
        }
        self.offsets.iter_mut().for_each(|offset| *offset = *offset * (left / size));

        // A blend of two poses slides the feet and drops the hands, so bring them back.
        let max_force = MAX_FORCE * self.speed / MAX_SPEED;
        let weakened = |it: Spring| Spring::new(it.stiffness, it.max_force.min(max_force));
        goals.extend(problem.goals.iter().map(|&goal| match goal.is_pin {
            true => goal,
            false => Goal {
                position: weakened(goal.position),
                rotation: weakened(goal.rotation),
                swivel: None,
                ..goal
            },
        }));
        let faded = solution.iter().zip(&self.offsets).map(|(&solved, &offset)| solved + offset);
        blend.extend(faded.enumerate().map(|(index, it)| problem.tree.clamp_offset(index, it)));
        output.offsets.clone_from(blend);
        stepper.settle(
            Problem { goals, balance: None, anchor: Some(blend), ..problem },
            output,
            MAX_STEPS,
        );
        &output.offsets
    }
}
