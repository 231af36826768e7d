//! One Gauss-Newton step within the joints' limits.
//!
//! The normal equations have the shape of the tree, so they are solved as in Featherstone's
//! articulated-body algorithm. From the leaves up, each degree of freedom is eliminated from its
//! link's energy, and what is left goes to the parent. From the root down, each then takes its best
//! value. Limits are an active set: a coordinate that would cross one is held at it, and is let go
//! when it pulls inward.

use arrayvec::ArrayVec;

use super::goal::{Balance, Goal, LinearGoal, Load};
use super::quadratic::{Quadratic, Spatial};
use super::tree::{Link, LinkFrames, Tree};
use super::tune;
use crate::math::{Mat3, Vec3};
use crate::reflect::record;

/// The most times that one step is solved, each time with a corrected active set.
const MAX_PASSES: usize = 3;
/// How stiffly a knee or an elbow resists straightening past its soft bend.
pub(super) const SOFT_BEND_STIFFNESS: f32 = 0.3;

/// What to minimise.
#[derive(Clone, Copy)]
pub(super) struct Problem<'a> {
    pub tree: &'a Tree,
    pub goals: &'a [Goal],
    pub balance: Option<&'a Balance>,
    /// Offsets to stay near, with one stiffness for all joints, in place of the rest pose.
    pub anchor: Option<&'a [Vec3]>,
}

/// A pose on its way to a minimum.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Estimate {
    /// Each link's coordinates, less those of its rest.
    pub offsets: Vec<Vec3>,
    /// For each link, how hard its swing and its twist push on their limits. 0 is free. The sign of
    /// the twist's says which limit.
    pub pushes: Vec<[f32; 2]>,
    /// How each goal pulled after the last step.
    pub loads: Vec<Load>,
}

record!(Estimate { offsets, pushes, loads });

/// A degree of freedom, after it has been eliminated.
#[derive(Clone, Copy, Debug, Default)]
struct Freedom {
    /// Its direction among the link's coordinates, and the motion that a unit of it gives.
    direction: Vec3,
    motion: Spatial,
    /// If the link has already moved by m, the force on it is `force` − `resistance`·m.
    resistance: Spatial,
    force: f64,
    compliance: f64,
    /// The step that takes it to the limit that it is held at.
    held_step: Option<f32>,
}

#[derive(Clone, Debug, Default)]
struct LinkStep {
    freedoms: ArrayVec<Freedom, 3>,
    /// The angular velocity of each coordinate.
    axes: Mat3,
    /// The point on the limits at which it is held, where it is.
    stop: Vec3,
    /// What all goals at and under it pull with.
    load: Load,
    motion: Spatial,
    change: Vec3,
    last_change: Vec3,
}

/// Scratch memory for steps.
#[derive(Clone, Debug, Default)]
pub(super) struct Stepper {
    pub frames: Vec<LinkFrames>,
    pub linear: Vec<LinearGoal>,
    energies: Vec<Quadratic>,
    links: Vec<LinkStep>,
}

/// How a step went.
pub(super) struct Progress {
    /// The largest change that a coordinate needed.
    pub size: f32,
    /// The length of this step along the last, as a fraction of the last. Below 0 it turned back.
    pub along_last: f32,
}

impl Stepper {
    pub fn resize(&mut self, links: usize, goals: usize) {
        self.frames.resize(links, LinkFrames::default());
        self.energies.resize(links, Quadratic::default());
        self.links.resize(links, LinkStep::default());
        self.linear.resize(goals, LinearGoal::default());
    }

    /// Computes the frames and the goals' errors in a pose.
    pub fn evaluate(&mut self, problem: Problem, offsets: &[Vec3]) {
        problem.tree.place(offsets, &mut self.frames);
        for (goal, linear) in problem.goals.iter().zip(&mut self.linear) {
            *linear = if goal.is_on() { goal.linearize(&self.frames) } else { Default::default() };
        }
    }

    /// Takes a step. `damping` is a stiffness that is added to each joint for this step.
    pub fn step(&mut self, problem: Problem, estimate: &mut Estimate, damping: f32) -> Progress {
        let tree = problem.tree;
        self.evaluate(problem, &estimate.offsets);
        self.prepare(problem, estimate);
        for pass in 1..=MAX_PASSES {
            self.eliminate(problem, estimate, damping);
            let is_settled = self.substitute(tree, estimate, pass == MAX_PASSES);
            if is_settled {
                break;
            }
        }
        for ((goal, linear), load) in
            problem.goals.iter().zip(&self.linear).zip(&mut estimate.loads)
        {
            *load = goal.load(linear, &self.links[goal.link].motion);
        }

        let moving = || [0].into_iter().chain(tree.active.iter().copied());
        let changes = moving().map(|index| self.links[index].change.length_squared());
        let size =
            changes.fold(0.0, |max, it| if it > max || it.is_nan() { it } else { max }).sqrt();
        let scale = (tune("STEP", 0.6) / size).min(1.0);
        let (mut along, mut last) = (0.0, f32::MIN_POSITIVE);
        for index in moving() {
            let link = &mut self.links[index];
            let change = link.change * scale;
            along += change.dot(link.last_change);
            last += link.last_change.length_squared();
            link.last_change = change;
            estimate.offsets[index] = tree.clamp_offset(index, estimate.offsets[index] + change);
        }
        Progress { size, along_last: along / last }
    }

    /// Computes what stays the same through the passes of a step.
    fn prepare(&mut self, problem: Problem, estimate: &Estimate) {
        let tree = problem.tree;
        for &index in &tree.active {
            let (link, step) = (&tree.links[index], &mut self.links[index]);
            let at = link.rest + estimate.offsets[index];
            let [x, y, z] = link.range.axes(at);
            step.axes = Mat3::from_rotation(self.frames[index].base) * Mat3 { x, y, z };
            step.load = Load::default();
            let [swing, twist] = estimate.pushes[index];
            if swing != 0.0 {
                step.stop = at * link.range.swing_share(at).max(0.5).recip();
            }
            step.stop.z = link.twist_limits[usize::from(twist > 0.0)];
        }
        let mut add_load = |link: usize, load: Load| {
            let sum = &mut self.links[link].load;
            *sum = Load { force: sum.force + load.force, torque: sum.torque + load.torque };
        };
        for (goal, &load) in problem.goals.iter().zip(&estimate.loads) {
            add_load(goal.link, load);
        }
        if let Some(balance) = problem.balance {
            add_load(balance.link, Load { force: balance.force(&self.frames).1, torque: 0.0 });
        }
        for &index in tree.active.iter().rev() {
            let load = self.links[index].load;
            let sum = &mut self.links[tree.links[index].parent].load;
            *sum = Load { force: sum.force + load.force, torque: sum.torque + load.torque };
        }
    }

    /// The pass from the leaves to the root.
    fn eliminate(&mut self, problem: Problem, estimate: &Estimate, damping: f32) {
        let Self { frames, linear, energies, links } = self;
        let tree = problem.tree;
        energies[0] = Quadratic::default();
        tree.active.iter().for_each(|&index| energies[index] = Quadratic::default());
        for (goal, linear) in problem.goals.iter().zip(&*linear).filter(|(it, _)| it.is_on()) {
            goal.add_to(linear, energies);
        }
        problem.balance.inspect(|balance| balance.add_to(frames, energies));

        for &index in tree.active.iter().rev() {
            let (link, step) = (&tree.links[index], &mut links[index]);
            let (above, below) = energies.split_at_mut(index);
            let (energy, position) = (&mut below[0], frames[index].frame.position);
            let at = link.rest + estimate.offsets[index];
            let (stiffness, pull) = problem.joint_spring(index, estimate.offsets[index]);
            // A torque that is passed on turns with the joint, which Gauss-Newton does not see.
            let damping = damping + step.load.torque * tune("TQ", 0.25);
            let [swing_push, twist_push] = estimate.pushes[index];
            let (axes, to_stop) = (step.axes, step.stop - at);
            step.freedoms.clear();
            let mut add = |direction: Vec3, stiffness: f32, is_held: bool| {
                let motion = Spatial::rotation(axes * direction, position);
                let held_step = is_held.then(|| direction.dot(to_stop));
                let spring = (stiffness + damping, pull.dot(direction));
                step.freedoms
                    .push(Freedom::eliminate(energy, direction, motion, spring, held_step));
            };
            if link.twists {
                add(Vec3::FORWARD, stiffness.z, twist_push != 0.0);
            }
            if link.swings && swing_push != 0.0 {
                let (normal, curvature) = link.range.swing_normal(at + to_stop);
                add(
                    Vec3::new(-normal.y, normal.x, 0.0),
                    stiffness.x + swing_push * curvature,
                    false,
                );
                add(normal, stiffness.x, true);
            } else if link.swings {
                add(Vec3::LEFT, stiffness.x, false);
                add(Vec3::UP, stiffness.y, false);
            }
            let parent = &mut above[link.parent];
            parent.add(energy);
            parent.add_tension(position - frames[link.parent].frame.position, step.load.force);
        }

        links[0].freedoms.clear();
        let (stiffness, pull) = problem.joint_spring(0, estimate.offsets[0]);
        for axis in
            [Vec3::LEFT, Vec3::UP, Vec3::FORWARD].into_iter().filter(|_| tree.links[0].swings)
        {
            let spring = (stiffness.dot(axis) + damping, pull.dot(axis));
            let motion = Spatial::new(Vec3::ZERO, axis);
            links[0].freedoms.push(Freedom::eliminate(
                &mut energies[0],
                axis,
                motion,
                spring,
                None,
            ));
        }
    }

    /// The pass from the root to the leaves. Returns whether the active set was right.
    fn substitute(&mut self, tree: &Tree, estimate: &mut Estimate, is_last: bool) -> bool {
        let mut is_settled = true;
        let _ = is_last;
        self.links[0].substitute(Spatial::default());
        for &index in &tree.active {
            let link = &tree.links[index];
            let inherited = self.links[link.parent].motion;
            let step = &mut self.links[index];
            let forces = step.substitute(inherited);
            let at = link.rest + estimate.offsets[index];
            is_settled &= step.update_limits(link, at, forces, &mut estimate.pushes[index]);
        }
        is_settled
    }
}

impl Problem<'_> {
    /// The stiffness of a link's own spring in each coordinate, and its pull at this offset.
    pub fn joint_spring(&self, index: usize, offset: Vec3) -> (Vec3, Vec3) {
        if let Some(anchor) = self.anchor {
            return (Vec3::new(1.0, 1.0, 1.0), anchor[index] - offset);
        }
        let link = &self.tree.links[index];
        let (mut stiffness, mut pull) = (link.stiffness, Vec3::ZERO);
        if link.swings {
            (pull.x, pull.y) = (-offset.x * stiffness.x, -offset.y * stiffness.y);
        }
        if link.twists {
            pull.z = -offset.z * stiffness.z;
        }
        let short = link.soft_twist().map_or(0.0, |soft| soft - (link.rest.z + offset.z));
        if short * link.bend_sign > 0.0 {
            stiffness.z += SOFT_BEND_STIFFNESS;
            pull.z += SOFT_BEND_STIFFNESS * short;
        }
        (stiffness, pull)
    }
}

impl Freedom {
    /// Takes a degree of freedom out of a link's energy. `spring` is its own stiffness and pull.
    #[inline(always)]
    fn eliminate(
        energy: &mut Quadratic,
        direction: Vec3,
        motion: Spatial,
        (stiffness, pull): (f32, f32),
        held_step: Option<f32>,
    ) -> Self {
        let resistance = energy.resistance(&motion);
        let compliance = 1.0 / (motion.dot(&resistance) + f64::from(stiffness));
        let force = motion.dot(&energy.load) + f64::from(pull);
        match held_step {
            Some(step) => energy.load.add_scaled(&resistance, -f64::from(step)),
            None => energy.add_spring(&resistance, -compliance, force),
        }
        Self { direction, motion, resistance, force, compliance, held_step }
    }
}

impl LinkStep {
    /// Computes its change, given its parent's motion. Returns the force that each coordinate puts
    /// on the limit that holds it.
    fn substitute(&mut self, mut motion: Spatial) -> Vec3 {
        let (mut change, mut on_limits) = (Vec3::ZERO, Vec3::ZERO);
        for freedom in self.freedoms.iter().rev() {
            let force = freedom.force - freedom.resistance.dot(&motion);
            let step = freedom.held_step.map_or(force * freedom.compliance, f64::from);
            if freedom.held_step.is_some() {
                on_limits =
                    on_limits + freedom.direction * (force - step / freedom.compliance) as f32;
            }
            motion.add_scaled(&freedom.motion, step);
            change = change + freedom.direction * step as f32;
        }
        (self.motion, self.change) = (motion, change);
        on_limits
    }

    /// Holds the coordinates that cross a limit, and lets go of those that pull away from one.
    /// Returns whether there were none of either.
    fn update_limits(
        &mut self,
        link: &Link,
        at: Vec3,
        forces: Vec3,
        pushes: &mut [f32; 2],
    ) -> bool {
        let were_held = pushes.map(|push| push != 0.0);
        let next = at + self.change;
        let [swing, twist] = pushes;
        if !link.swings {
            *swing = 0.0;
        } else if *swing != 0.0 {
            *swing = link.range.swing_normal(self.stop).0.dot(forces).max(0.0);
        } else if let share = link.range.swing_share(next)
            && share > 1.0
        {
            self.stop = Vec3 { z: self.stop.z, ..next * share.recip() };
            *swing = f32::MIN_POSITIVE;
        }
        let [min, max] = link.twist_limits;
        if !link.twists {
            *twist = 0.0;
        } else if *twist != 0.0 {
            *twist = if forces.z * twist.signum() > 0.0 { forces.z } else { 0.0 };
        } else if next.z < min || next.z > max {
            (self.stop.z, *twist) = if next.z > max { (max, 1.0) } else { (min, -1.0) };
        }
        pushes.map(|push| push != 0.0) == were_held
    }
}
