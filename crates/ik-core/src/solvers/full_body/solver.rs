//! One frame of full-body IK: the whole body, and then the limbs again if they have more to do.

use super::balance::Balance;
use super::effector::EffectorGoals;
use super::goal::Goal;
use super::link::JointParams;
use super::problem::Problem;
use super::request::{BalanceRequest, EffectorRequest, Hold};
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
    requests: Vec<EffectorRequest>,
    effectors: Vec<EffectorGoals>,
    goals: Vec<Goal>,
    scratch: Scratch,
}

record!(FullBodySolver { body, limbs; skip tree, requests, effectors, goals, scratch });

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
        requests: impl Iterator<Item = EffectorRequest>,
        balance: Option<BalanceRequest>,
        dt: f32,
    ) -> Option<()> {
        let forward = balance.map_or(Vec3::FORWARD, |balance| balance.forward);
        self.requests.clear();
        self.requests.extend(requests);
        let max_weight = self.requests.iter().map(|it| it.weight).fold(0.0, f32::max);
        self.effectors.clear();
        self.effectors.extend(
            self.requests.iter().map(|&it| EffectorGoals::new(it, &self.tree, forward, max_weight)),
        );
        self.is_finite().then_some(())?;
        self.adapt_to_stance();

        let Self { body, limbs, tree, effectors, goals, scratch, .. } = self;
        goals.clear();
        goals.extend(effectors.iter().map(|effector| effector.body_goal(tree)));
        let balance = balance.and_then(|request| Balance::new(request, tree, effectors));
        tree.activate(efforts(goals).chain(balance.map(|it| (it.link, 0.0))));
        let mut offsets = body.solve(
            Problem { tree, goals, balance: balance.as_ref(), anchor: None },
            dt,
            scratch,
        );

        if effectors.iter().any(|effector| effector.body_share < 1.0) {
            tree.fix_trunk(offsets);
            goals.clear();
            goals.extend(effectors.iter().map(|effector| effector.limb_goal(tree, forward)));
            tree.activate(efforts(goals));
            offsets =
                limbs.solve(Problem { tree, goals, balance: None, anchor: None }, dt, scratch);
        } else {
            limbs.reset();
        }
        tree.shift_rest(offsets);
        Some(())
    }

    /// A joint's solved local transform, given its animated one. `None` if it has not moved.
    pub fn local(&self, joint: usize, animated: Local) -> Option<Local> {
        self.tree.local(joint, animated)
    }

    fn is_finite(&self) -> bool {
        let goals = self.effectors.iter().map(|effector| &effector.goal);
        let poles = goals.clone().filter_map(|goal| Some(goal.swivel?.pole.length_squared()));
        let frames = self.tree.links.iter().map(|link| link.rest_frame);
        let frames = frames.chain(goals.map(|goal| goal.target));
        let numbers = frames.map(|it| it.position.length_squared() + it.rotation.element_sum());
        (numbers.chain(poles).sum::<f32>() + self.tree.size).is_finite()
    }

    /// Sets up the legs that the body stands on, or else lets it go far.
    fn adapt_to_stance(&mut self) {
        let Self { tree, effectors, .. } = self;
        let effort = effectors.iter().map(|it| it.goal.effort * it.body_share).fold(0.0, f32::max);
        for EffectorGoals { request, goal, .. } in
            effectors.iter_mut().filter(|it| it.request.hold == Hold::Pin)
        {
            // The knees unlock as soon as the body has anything to do.
            goal.effort = goal.effort.max(effort);
            let ankle = &mut tree.links[goal.link].stiffness;
            *ankle =
                *ankle + Vec3::new(1.0, 1.0, 0.0) * (STANDING_STIFFNESS * (1.0 - request.weight));
        }
        if !effectors.iter().any(|effector| effector.goal.is_pin) {
            let distance = |EffectorGoals { goal, .. }: &EffectorGoals| {
                (goal.target.position - tree.links[goal.link].rest_frame.position).length()
            };
            let farthest = effectors.iter().map(distance).fold(FREE_ROOT_DISTANCE, f32::max);
            tree.links[0].stiffness = tree.links[0].stiffness * (FREE_ROOT_DISTANCE / farthest);
        }
    }
}

/// The link and the effort of each goal that pulls.
fn efforts(goals: &[Goal]) -> impl Iterator<Item = (usize, f32)> {
    goals.iter().filter(|goal| goal.is_on()).map(|goal| (goal.link, goal.effort))
}
