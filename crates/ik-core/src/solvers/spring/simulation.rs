//! The tables of a simulation, and its fixed step.
//!
//! Lengths are restored from the roots down, which never stretches a bone. A share of each
//! correction is taken off the parent's velocity, so that it feels the weight below it: dynamic
//! follow-the-leader, from Müller, Kim and Chentanez, "Fast Simulation of Inextensible Hair and
//! Fur" (2012).

use super::STEPS_PER_SECOND;
use super::boundary::Plane;
use super::capsule::Capsule;
use super::colliders::Colliders;
use super::follow::Swing;
use super::particle::{Particle, ParticleInput};
use super::pendulum::{Coefficients, Prediction};
use super::space::BodyMotion;
use super::topology::{Row, Topology};
use crate::math::{Lane, Table, Vec3, cells_of, select};

/// The share of a bone's length correction that its parent feels. All of it would make it tremble.
const REACTION_SHARE: f32 = 0.9;

/// The coefficient of friction of contacts and taut links.
const FRICTION: f32 = 0.9;

/// The settings that all particles share.
#[derive(Clone, Copy)]
pub(crate) struct SimulationParams<F: Lane> {
    pub follows_parent: F::Mask,
    /// The lanes in which bones collide between their joints too.
    pub collides_bones: F::Mask,
    /// The maximum angle between a bone and its animated direction, in radians.
    pub max_radians: F,
    /// How much longer than in the animation a link may be, as a share of that length.
    pub stretch: F,
    /// The stiffness that pulls linked particles toward the same offset from the animation.
    pub bend: F,
    /// Whether `Simulation::floors` is in use.
    pub has_floors: bool,
}

/// A view of the state and the scratch memory of one chain or one cloth.
pub(crate) struct Simulation<'a, F: Lane> {
    pub(super) lanes: F,
    pub(super) topology: &'a Topology,
    pub(super) params: SimulationParams<F>,
    pub(super) body: BodyMotion<F>,
    /// The body's turn in one step, as its axis times its angle.
    pub(super) step_turn: Vec3<F>,
    pub(super) particles: Table<'a, F, Particle<F>>,
    pub colliders: Colliders<'a, F>,
    pub inputs: Table<'a, F, ParticleInput<F>>,
    /// The simulated and the animated positions at the instant that is being worked on.
    pub positions: Table<'a, F, Vec3<F>>,
    pub(super) animated: Table<'a, F, Vec3<F>>,
    /// How far each particle was moved back to its bone's length in this step.
    corrections: Table<'a, F, Vec3<F>>,
    /// Each particle's position at its bone's length, before contacts and links move it.
    unpushed: Table<'a, F, Vec3<F>>,
    pub(super) fold_forces: Table<'a, F, Vec3<F>>,
    pub(super) coefficients: Table<'a, F, Coefficients<F>>,
    pub(super) predictions: Table<'a, F, Prediction<F>>,
    pub(super) swings: Table<'a, F, Swing<F>>,
    /// The ground under each particle.
    pub floors: Table<'a, F, Plane<F>>,
}

impl Simulation<'_, f32> {
    /// The number of cells that must be kept from frame to frame. They come first.
    pub fn state_len(particles: usize, colliders: usize) -> usize {
        particles * cells_of::<Particle>() + colliders * cells_of::<Capsule>()
    }

    /// The number of cells that [`new`](Self::new) takes: the state, and then scratch.
    pub fn total_len(particles: usize, colliders: usize) -> usize {
        let scratch = cells_of::<ParticleInput>()
            + 5 * cells_of::<Vec3>()
            + cells_of::<Coefficients>()
            + cells_of::<Prediction>()
            + cells_of::<Swing>()
            + cells_of::<Plane>();
        particles * (cells_of::<Particle>() + scratch) + Colliders::total_len(colliders)
    }
}

impl<'a, F: Lane> Simulation<'a, F> {
    /// Takes the tables off the front of `cells`.
    #[inline(always)]
    pub fn new(
        cells: &mut &'a mut [F::Stored],
        topology: &'a Topology,
        colliders: usize,
        params: SimulationParams<F>,
    ) -> Self {
        // Any lane value serves as proof that the CPU supports the lanes' instructions.
        let (lanes, count) = (params.max_radians, topology.particles());
        let zero = Vec3::splat(lanes, glam::Vec3::ZERO);
        Self {
            lanes,
            topology,
            params,
            body: BodyMotion { translation: zero, turn: zero },
            step_turn: zero,
            particles: Table::take(lanes, cells, count),
            colliders: Colliders::new(lanes, cells, colliders),
            inputs: Table::take(lanes, cells, count),
            positions: Table::take(lanes, cells, count),
            animated: Table::take(lanes, cells, count),
            corrections: Table::take(lanes, cells, count),
            unpushed: Table::take(lanes, cells, count),
            fold_forces: Table::take(lanes, cells, count),
            coefficients: Table::take(lanes, cells, count),
            predictions: Table::take(lanes, cells, count),
            swings: Table::take(lanes, cells, count),
            floors: Table::take(lanes, cells, count),
        }
    }

    /// One fixed step, which ends at `fraction` of the frame, in the lanes of `active`. The
    /// colliders are already placed.
    #[inline(always)]
    pub(super) fn step(&mut self, fraction: F, wind: Vec3<F>, active: F::Mask) {
        let (topology, body) = (self.topology, self.body);
        for index in 0..topology.particles() {
            let from = self.particles.get(index).animated_at_frame;
            self.animated.set(index, body.between(from, self.inputs.get(index).animated, fraction));
        }
        self.pin_roots();
        if !topology.links.is_empty() {
            self.find_fold_forces();
        }
        if F::any(!self.params.follows_parent) {
            self.predict(wind);
        }
        for row in &topology.rows {
            self.move_row(row, wind, active);
            self.solve_links(row, active);
        }
        self.commit(active);
    }

    #[inline(always)]
    pub(super) fn pin_roots(&mut self) {
        for root in 0..self.topology.strands {
            self.positions.set(root, self.animated.get(root));
        }
    }

    /// How far a particle has moved since the last step.
    #[inline(always)]
    pub(super) fn travel_of(&self, index: usize) -> Vec3<F> {
        self.positions.get(index) - self.particles.get(index).position
    }

    /// How far a particle's offset from the animation moves in one step, if it turns with the body.
    #[inline(always)]
    pub(super) fn turned_offset(&self, particle: &Particle<F>) -> Vec3<F> {
        self.step_turn.cross(particle.position - particle.animated_at_step)
    }

    #[inline(always)]
    fn move_row(&mut self, row: &Row, wind: Vec3<F>, active: F::Mask) {
        let follows_parent = self.params.follows_parent;
        for index in row.particles.clone() {
            let parent = self.topology.nodes[index].parent;
            let mut travel = self.pendulum_travel(index, self.travel_of(parent));
            if F::any(follows_parent) {
                let following = self.lanes.outline(
                    #[inline(always)]
                    || self.following_travel(index, wind),
                );
                travel = select::<F, _>(follows_parent, following, travel);
            }
            let free = self.particles.get(index).position + travel - self.positions.get(parent);
            let bone = self.bone_along(index, free);
            self.corrections.set(index, free - bone.vector());
            self.unpushed.set(index, bone.end());
            self.constrain(index, self.sweep_bone(index, bone), active);
        }
    }

    /// Slows a particle, relative to the animation, in proportion to how hard it was pushed. Pushes do
    /// not reach the parent, so without this hair on a shoulder or a tight skirt could flutter.
    #[inline(always)]
    fn with_friction(&self, index: usize, travel: Vec3<F>) -> Vec3<F> {
        let push_squared = (self.positions.get(index) - self.unpushed.get(index)).length_squared();
        let is_pushed = push_squared.over(0.0) & !self.params.follows_parent;
        if !F::any(is_pushed) {
            return travel;
        }
        let old = self.particles.get(index);
        let turned = self.turned_offset(&old);
        let slip = travel - (self.animated.get(index) - old.animated_at_step) - turned;
        let share = ((push_squared / slip.length_squared()).sqrt() * FRICTION).clamp_to(0.0, 1.0);
        select::<F, _>(is_pushed, travel - slip * share, travel)
    }

    /// Makes the positions of this step the state. Children go first, since they read their
    /// parent's old position.
    #[inline(always)]
    fn commit(&mut self, active: F::Mask) {
        let rate = self.lanes.splat(STEPS_PER_SECOND);
        let share = F::choose(self.params.follows_parent, rate.splat(0.0), rate * REACTION_SHARE);
        for index in (0..self.topology.particles()).rev() {
            let (node, old) = (self.topology.nodes[index], self.particles.get(index));
            let position = self.positions.get(index);
            let mut travel = position - old.position;
            if index >= self.topology.strands {
                travel = self.with_friction(index, travel);
            }
            let mut velocity = travel * rate;
            if let Some(child) = node.child {
                velocity = velocity + self.corrections.get(child) * share;
            }
            let particle = Particle {
                position,
                velocity,
                previous_bone: old.position - self.particles.get(node.parent).position,
                animated_at_step: self.animated.get(index),
                ..old
            };
            self.particles.set_where(active, index, particle);
        }
    }
}
