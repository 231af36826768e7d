//! One frame of full-body IK: the whole body, and then the limbs whose effectors hold back.

use super::balance::{Balance, BalanceRequest};
use super::effector::{EffectorRequest, Hold};
use super::goal::Goal;
use super::link::JointParams;
use super::problem::Problem;
use super::tracker::{Scratch, Tracker};
use super::tree::Tree;
use crate::math::{Lanewise, Local, Vec3};
use crate::reflect::record;

/// With no foot pinned, the root's spring stops growing at targets this many body sizes from the
/// animation, so that they can draw it any distance.
const FREE_ROOT_DISTANCE: f32 = 2.0;
/// A pinned ankle is this much stiffer, as one that bears weight is. A crouch then puts the hips
/// back and the trunk forward, and not the knees over the toes.
const STANDING_STIFFNESS: f32 = 1.1;

#[derive(Clone, Debug, Default)]
pub(crate) struct FullBodySolver {
    body: Tracker,
    limbs: Tracker,
    tree: Tree,
    effectors: Vec<EffectorRequest>,
    /// Each effector's goal, and as much of it as the body works for.
    goals: Vec<Goal>,
    body_goals: Vec<Goal>,
    scratch: Scratch,
}

record!(FullBodySolver { body, limbs; skip tree, effectors, goals, body_goals, scratch });

impl FullBodySolver {
    /// Makes the next solve start afresh.
    pub fn reset(&mut self) {
        self.body.reset();
        self.limbs.reset();
    }

    /// Loads a frame's animated joints, parents first. `slide` is how stiffly the first resists
    /// moving, if it may.
    pub fn set_pose(
        &mut self,
        joints: impl Iterator<Item = (Local, JointParams)>,
        slide: Option<f32>,
    ) {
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
        let heaviest = self.effectors.iter().map(|it| it.weight).fold(0.0, f32::max);
        self.goals.clear();
        self.goals.extend(self.effectors.iter().map(|it| it.goal(&self.tree, forward, heaviest)));
        let poles = self.goals.iter().filter_map(|goal| Some(goal.swivel?.pole.length_squared()));
        let frames = self.tree.links.iter().map(|link| link.rest_frame);
        let frames = frames.chain(self.goals.iter().map(|goal| goal.target));
        let numbers = frames.map(|it| it.position.length_squared() + it.rotation.element_sum());
        (numbers.chain(poles).sum::<f32>() + self.tree.size).is_finite().then_some(())?;

        for (goal, effector) in self.goals.iter_mut().zip(&self.effectors) {
            if let Some(carrier) = effector.carrier.filter(|_| effector.holds_back()) {
                goal.target = self.tree.links[carrier + 1].rest_frame.offset_to(goal.target);
            }
        }
        self.solve_body(balance, heaviest, dt);
        if self.effectors.iter().any(EffectorRequest::holds_back) {
            self.solve_limbs(dt);
        } else {
            self.limbs.reset();
        }
        Some(())
    }

    /// A joint's solved local transform, given its animated one. `None` if it has not moved.
    pub fn local(&self, joint: usize, animated: Local) -> Option<Local> {
        self.tree.local(joint, animated)
    }

    fn solve_body(&mut self, balance: Option<BalanceRequest>, heaviest: f32, dt: f32) {
        let Self { body, tree, effectors, goals, body_goals, scratch, .. } = self;
        body_goals.clear();
        body_goals.extend(
            effectors.iter().zip(&*goals).map(|(it, goal)| it.body_goal(goal, tree, heaviest)),
        );
        // The knees unlock as soon as the body has anything to do.
        let effort = body_goals.iter().map(|goal| goal.effort).fold(0.0, f32::max);
        let mut is_standing = false;
        for (goal, effector) in
            body_goals.iter_mut().zip(&*effectors).filter(|(_, it)| it.hold == Hold::Pin)
        {
            goal.effort = effort;
            is_standing |= goal.is_pin;
            let ankle = &mut tree.links[goal.link].stiffness;
            *ankle =
                *ankle + Vec3::new(1.0, 1.0, 0.0) * (STANDING_STIFFNESS * (1.0 - effector.weight));
        }
        if !is_standing {
            let distance = |goal: &Goal| {
                (goal.target.position - tree.links[goal.link].rest_frame.position).length()
            };
            let farthest = body_goals.iter().map(distance).fold(FREE_ROOT_DISTANCE, f32::max);
            tree.links[0].stiffness = tree.links[0].stiffness * (FREE_ROOT_DISTANCE / farthest);
        }

        let balance = balance.and_then(|request| Balance::new(request, tree, effectors));
        tree.activate(efforts(body_goals).chain(balance.map(|it| (it.link, 0.0))));
        let problem = Problem { tree, goals: body_goals, balance: balance.as_ref(), anchor: None };
        let offsets = body.solve(problem, dt, scratch);
        tree.shift_rest(offsets);
    }

    /// With the trunk where it now is, takes each limb that held back the rest of its way.
    fn solve_limbs(&mut self, dt: f32) {
        let Self { limbs, tree, effectors, goals, scratch, .. } = self;
        tree.place_at_rest();
        for (goal, effector) in goals.iter_mut().zip(&*effectors) {
            if !effector.holds_back() {
                let target = tree.links[goal.link].rest_frame;
                *goal = Goal { target, swivel: None, effort: 0.0, ..*goal };
            } else if let Some(carrier) = effector.carrier {
                goal.target = tree.links[carrier + 1].rest_frame.then(goal.target);
            }
        }
        for link in tree.links.iter_mut().filter(|link| !link.is_limb) {
            (link.swings, link.twists) = (false, false);
        }
        tree.activate(efforts(goals));
        let offsets =
            limbs.solve(Problem { tree, goals, balance: None, anchor: None }, dt, scratch);
        tree.shift_rest(offsets);
    }
}

/// The link and the effort of each goal that pulls.
fn efforts(goals: &[Goal]) -> impl Iterator<Item = (usize, f32)> {
    goals.iter().filter(|goal| goal.is_on()).map(|goal| (goal.link, goal.effort))
}
