//! One Gauss-Newton step within the joints' limits.
//!
//! The normal equations have the shape of the tree, so they are solved as in Featherstone's
//! articulated-body algorithm. From the leaves up, each degree of freedom is eliminated from its
//! link's energy, and what is left goes to the parent. From the root down, each then takes its best
//! value.

use super::elimination::LinkStep;
use super::goal::LinearGoal;
use super::problem::{Estimate, Problem};
use super::quadratic::{Quadratic, Spatial};
use super::tree::{LinkFrames, Tree};
use crate::math::{Affine, Mat3, Vec3};

/// The most times that one step is solved, each time with a corrected active set.
const MAX_PASSES: usize = 3;
/// A longer step is scaled down to this, since the linear model does not hold so far.
const MAX_STEP: f32 = 0.6;

/// Scratch memory for steps.
#[derive(Clone, Debug, Default)]
pub(super) struct Stepper {
    /// Each link's frames and each goal's errors, in the pose that was last evaluated.
    pub frames: Vec<LinkFrames>,
    pub linear: Vec<LinearGoal>,
    affines: Vec<Affine>,
    energies: Vec<Quadratic>,
    links: Vec<LinkStep>,
}

/// How a step went.
pub(super) struct Progress {
    /// The largest change that a link's coordinates needed.
    pub size: f32,
    /// The length of this step along the last, as a fraction of the last. Below 0 it turned back.
    pub along_last: f32,
}

impl Stepper {
    pub fn resize(&mut self, problem: Problem) {
        let links = problem.tree.links.len();
        self.frames.resize_with(links, Default::default);
        self.affines.resize_with(links, Default::default);
        self.energies.resize_with(links, Default::default);
        self.links.resize_with(links, Default::default);
        self.linear.resize_with(problem.goals.len(), Default::default);
    }

    /// Computes the frames and the goals' errors in a pose.
    pub fn evaluate(&mut self, problem: Problem, offsets: &[Vec3]) {
        problem.tree.place(offsets, &mut self.frames);
        problem.tree.skew(offsets, &mut self.frames, &mut self.affines);
        for (goal, linear) in problem.goals.iter().zip(&mut self.linear) {
            *linear = if goal.is_on() { goal.linearize(&self.frames) } else { Default::default() };
        }
    }

    /// Takes a step. `damping` is a stiffness that is added to each joint for this step.
    pub fn step(&mut self, problem: Problem, estimate: &mut Estimate, damping: f32) -> Progress {
        self.evaluate(problem, &estimate.offsets);
        self.linearize_joints(problem, estimate, damping);
        self.add_tension(problem, estimate);
        for _ in 0..MAX_PASSES {
            self.eliminate(problem, estimate);
            let has_right_limits = self.substitute(problem.tree, estimate);
            if has_right_limits {
                break;
            }
        }
        for ((goal, linear), force) in
            problem.goals.iter().zip(&self.linear).zip(&mut estimate.forces)
        {
            *force = goal.force(linear, &self.links[goal.link].motion);
        }
        self.apply(problem.tree, &mut estimate.offsets)
    }

    fn linearize_joints(&mut self, problem: Problem, estimate: &mut Estimate, damping: f32) {
        for index in problem.tree.moving() {
            let (link, step) = (&problem.tree.links[index], &mut self.links[index]);
            let offset = estimate.offsets[index];
            step.start(link, link.rest + offset, &mut estimate.pushes[index]);
            let [x, y, z] = link.range.axes(link.rest + offset);
            step.axes = Mat3::from_rotation(self.frames[index].base) * Mat3 { x, y, z };
            step.position = self.frames[index].frame.position;
            let (stiffness, pull) = problem.joint_spring(index, offset);
            step.spring = (stiffness + Vec3::new(damping, damping, damping), pull);
        }
    }

    /// Stiffens each bone by the force that it carried in the last step. Gauss-Newton alone does
    /// not see that a taut arm resists turning, and would shake it.
    fn add_tension(&mut self, problem: Problem, estimate: &Estimate) {
        let Self { frames, linear, links, .. } = self;
        for ((goal, linear), &force) in problem.goals.iter().zip(linear).zip(&estimate.forces) {
            if goal.position.is_on() {
                goal.anticipate(linear, force);
                links[goal.link].force = links[goal.link].force + force;
            }
        }
        if let Some(balance) = problem.balance {
            links[balance.link].force = links[balance.link].force + balance.force(frames);
        }
        for &index in problem.tree.active.iter().rev() {
            let LinkStep { force, position, .. } = links[index];
            let parent = &mut links[problem.tree.links[index].parent];
            let Mat3 { x, y, z } = geometric_stiffness(position - parent.position, force);
            let sum = parent.tension;
            parent.tension = Mat3 { x: sum.x + x, y: sum.y + y, z: sum.z + z };
            parent.force = parent.force + force;
        }
    }

    /// The pass from the leaves to the root.
    fn eliminate(&mut self, problem: Problem, estimate: &Estimate) {
        let Self { frames, linear, energies, links, .. } = self;
        let tree = problem.tree;
        for index in tree.moving() {
            energies[index] = Quadratic::default();
            energies[index].add_angular(&links[index].tension);
        }
        for (goal, linear) in problem.goals.iter().zip(&*linear).filter(|(it, _)| it.is_on()) {
            goal.add_to(linear, energies);
        }
        problem.balance.inspect(|balance| balance.add_to(frames, energies));
        for &index in tree.active.iter().rev() {
            let link = &tree.links[index];
            let (above, below) = energies.split_at_mut(index);
            links[index].eliminate_joint(link, &mut below[0], estimate.pushes[index]);
            above[link.parent].add(&below[0]);
        }
        links[0].eliminate_slider(&tree.links[0], &mut energies[0]);
    }

    /// The pass from the root to the leaves. Returns whether the active set was right.
    fn substitute(&mut self, tree: &Tree, estimate: &mut Estimate) -> bool {
        let mut is_right = true;
        self.links[0].substitute(Spatial::default());
        for &index in &tree.active {
            let link = &tree.links[index];
            let inherited = self.links[link.parent].motion;
            let step = &mut self.links[index];
            let on_limits = step.substitute(inherited);
            is_right &= step.update_limits(link, on_limits, &mut estimate.pushes[index]);
        }
        is_right
    }

    fn apply(&mut self, tree: &Tree, offsets: &mut [Vec3]) -> Progress {
        let changes = tree.moving().map(|index| self.links[index].change.length_squared());
        let size = changes.fold(0.0, f32::max).sqrt();
        let scale = (MAX_STEP / size).min(1.0);
        let (mut along, mut last) = (0.0, f32::MIN_POSITIVE);
        for index in tree.moving() {
            let link = &mut self.links[index];
            let change = link.change * scale;
            along += change.dot(link.last_change);
            last += link.last_change.length_squared();
            link.last_change = change;
            offsets[index] = tree.clamp_offset(index, offsets[index] + change);
        }
        Progress { size, along_last: along / last }
    }
}

/// The resistance to rotation of a bone that carries `force` at its end: the geometric stiffness of
/// Tournier et al. (2015), raised to its largest eigenvalue about every axis across the bisector of
/// the two, and so never negative.
#[inline(always)]
fn geometric_stiffness(bone: Vec3, force: Vec3) -> Mat3 {
    let (length, strength) = (bone.length(), force.length());
    let bisector = bone * strength + force * length;
    let scaled = bisector * (4.0 * length * strength + 1e-20).recip();
    let largest = scaled.dot(bisector);
    Mat3 {
        x: Vec3::LEFT * largest - scaled * bisector.x,
        y: Vec3::UP * largest - scaled * bisector.y,
        z: Vec3::FORWARD * largest - scaled * bisector.z,
    }
}
