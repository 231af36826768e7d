//! One frame of full-body IK: the whole body, and then the limbs whose effectors hold back.

use super::effector::{BalanceRequest, EffectorRequest, Hold, limb_of};
use super::goal::Goal;
use super::step::Problem;
use super::tracker::{Scratch, Tracker};
use super::tree::{JointParams, Tree};
use crate::math::{Lanewise, Local, Vec3};
use crate::reflect::record;

#[derive(Clone, Debug, Default)]
pub(crate) struct FullBodySolver {
    body: Tracker,
    limbs: Tracker,
    tree: Tree,
    effectors: Vec<EffectorRequest>,
    goals: Vec<Goal>,
    limb_goals: Vec<Goal>,
    has_moved: Vec<bool>,
    scratch: Scratch,
}

record!(FullBodySolver { body, limbs; skip tree, effectors, goals, limb_goals, has_moved, scratch });

impl FullBodySolver {
    /// Makes the next solve start afresh.
    pub fn reset(&mut self) {
        self.body.reset();
        self.limbs.reset();
    }

    /// Loads a frame's animated joints, parents first. `slide` is how stiffly the first resists
    /// moving, if it may.
    pub fn load(&mut self, joints: impl Iterator<Item = (Local, JointParams)>, slide: Option<f32>) {
        self.tree.load(joints, slide);
    }

    /// Solves the loaded joints. Returns `None` if an input is not finite.
    pub fn solve(
        &mut self,
        effectors: impl Iterator<Item = EffectorRequest>,
        balance: Option<BalanceRequest>,
        dt: f32,
    ) -> Option<()> {
        self.effectors.clear();
        self.effectors.extend(effectors);
        let forward = balance.map_or(Vec3::FORWARD, |balance| balance.forward);
        self.limb_goals.clear();
        self.limb_goals.extend(self.effectors.iter().map(|it| it.goal(&self.tree, forward)));
        let frames = self.tree.links.iter().map(|link| link.rest_frame);
        let sum = frames
            .chain(self.limb_goals.iter().map(|goal| goal.target))
            .map(|frame| frame.position.length_squared() + frame.rotation.element_sum());
        (sum.sum::<f32>() + self.tree.size).is_finite().then_some(())?;
        self.has_moved.clear();
        self.has_moved.resize(self.tree.links.len(), false);

        self.set_body_goals();
        let balance = balance.and_then(|balance| balance.balance(&self.tree, &self.effectors));
        let mut carried = std::mem::take(&mut self.limb_goals);
        for (goal, effector) in carried.iter_mut().zip(&self.effectors) {
            if let Some(carrier) = effector.carrier {
                goal.target = self.tree.links[carrier + 1].rest_frame.offset_to(goal.target);
            }
        }
        let on = self.goals.iter().filter(|goal| goal.is_on());
        self.tree.activate(
            on.map(|goal| (goal.link, goal.effort)).chain(balance.map(|it| (it.link, 0.0))),
        );
        let problem = Problem {
            tree: &self.tree,
            goals: &self.goals,
            balance: balance.as_ref(),
            anchor: None,
        };
        let offsets = self.body.solve(problem, dt, &mut self.scratch);
        self.has_moved.iter_mut().zip(offsets).for_each(|(moved, it)| *moved |= *it != Vec3::ZERO);
        self.tree.shift_rest(offsets);

        let holds_back = |it: &EffectorRequest| it.weight > 0.0 && it.draw() < 1.0;
        if self.effectors.iter().any(holds_back) {
            for (goal, effector) in carried.iter_mut().zip(&self.effectors) {
                if let Some(carrier) = effector.carrier {
                    goal.target = self.tree.links[carrier + 1].rest_frame.then(goal.target);
                }
                if !holds_back(effector) {
                    goal.target = self.tree.links[goal.link].rest_frame;
                    goal.swivel = None;
                    goal.effort = 0.0;
                }
            }
            for link in self.tree.links.iter_mut().filter(|link| !link.is_limb) {
                (link.swings, link.twists) = (false, false);
            }
            let on = carried.iter().filter(|goal| goal.is_on());
            self.tree.activate(on.map(|goal| (goal.link, 0.0)));
            let problem =
                Problem { tree: &self.tree, goals: &carried, balance: None, anchor: None };
            let offsets = self.limbs.solve(problem, dt, &mut self.scratch);
            self.has_moved
                .iter_mut()
                .zip(offsets)
                .for_each(|(moved, it)| *moved |= *it != Vec3::ZERO);
            self.tree.shift_rest(offsets);
        } else {
            self.limbs.reset();
        }
        self.limb_goals = carried;
        Some(())
    }

    /// The goals that the whole body works for. An effector's `pull` is the share of the way beyond
    /// its limb's reach that the body goes.
    fn set_body_goals(&mut self) {
        let effort = self.limb_goals.iter().map(|goal| goal.effort).fold(0.0, f32::max);
        self.goals.clear();
        self.goals.extend(self.effectors.iter().zip(&self.limb_goals).map(|(effector, &goal)| {
            // The knees unlock as soon as anything else moves.
            let goal = Goal {
                effort: if effector.hold == Hold::Pin { effort } else { goal.effort },
                ..goal
            };
            let pull = effector.draw();
            if pull >= 1.0 {
                return goal;
            }
            let animated = self.tree.links[goal.link].rest_frame;
            let (base, length) = limb_of(&self.tree, goal.link).unwrap_or((animated.position, 0.0));
            let beyond = (goal.target.position - base).shortened_by(length * 0.9);
            let mut target = goal.target;
            target.position = match effector.hold {
                Hold::Pin => animated.position.lerp(target.position, pull),
                _ => target.position - beyond * (1.0 - pull),
            };
            let Goal { position, rotation, swivel, .. } =
                effector.springs(&self.tree, effector.weight * pull);
            Goal { target, position, rotation, swivel, effort: goal.effort * pull, ..goal }
        }));
    }

    /// A joint's solved local transform, given its animated one. `None` if it has not moved.
    pub fn local(&self, joint: usize, animated: Local) -> Option<Local> {
        let has_slid = joint == 0 && self.has_moved[0];
        (self.has_moved[joint + 1] || has_slid).then(|| self.tree.local(joint, animated))
    }
}
