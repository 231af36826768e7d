//! Damped springs on a chain of particles: semi-implicit Euler steps at a fixed rate, each followed
//! by projection onto the bone's length.
//!
//! Positions are in world axes, relative to the character's origin.

use super::capsule::Capsule;
use super::contact::PreparedCollider;
use super::goal::{AccumulatedSwing, SpringGoal};
use crate::math::{
    DEGREE, Lane, Lanewise, Quat, Table, Vec3, cells_of, lanewise, select, select_unlikely,
};

pub(super) const STEPS_PER_SECOND: f32 = 120.0;
const STEP: f32 = 1.0 / STEPS_PER_SECOND;
/// The cap on stiffness, damping and drag. It behaves as infinite, yet their products stay finite.
const MAX_COEFFICIENT: f32 = 1e12;

lanewise! {
    /// A joint's state between frames.
    pub(crate) struct Particle<F> {
        pub position: Vec3<F>,
        velocity: Vec3<F>,
        /// The bone that ends here, one step earlier.
        pub previous_bone: Vec3<F>,
        /// Its animated position at the last step.
        pub animated_at_step: Vec3<F>,
        /// Its animated position in the last frame.
        pub animated_at_frame: Vec3<F>,
    }
}

lanewise! {
    /// A joint's settings.
    pub(crate) struct ParticleParams<F> {
        pub stiffness: F,
        pub damping: F,
        pub drag: F,
        pub gravity: Vec3<F>,
        pub radius: F,
    }
}

lanewise! {
    /// A joint's inputs for this frame.
    pub(crate) struct ParticleInput<F> {
        /// Its animated position.
        pub animated: Vec3<F>,
        /// The length of the bone that ends here.
        pub length: F,
        pub params: ParticleParams<F>,
    }
}

impl<F: Lane> ParticleParams<F> {
    /// Clamps each setting to its valid range, and multiplies the lengths by `scale`.
    #[inline(always)]
    pub fn clamped(self, scale: F) -> Self {
        Self {
            stiffness: self.stiffness.clamp_to(0.0, MAX_COEFFICIENT),
            damping: self.damping.clamp_to(0.0, MAX_COEFFICIENT),
            drag: self.drag.clamp_to(0.0, MAX_COEFFICIENT),
            gravity: self.gravity * scale,
            radius: (self.radius * scale).non_negative(),
        }
    }
}

impl<F: Lane> ParticleInput<F> {
    /// The joint at `animated`, whose parent is at `parent`.
    #[inline(always)]
    pub fn new(parent: Vec3<F>, animated: Vec3<F>, params: ParticleParams<F>) -> Self {
        Self { animated, length: (animated - parent).length(), params }
    }
}

/// How the simulation space has moved since the last frame.
pub(super) struct SpaceMotion<F: Lane> {
    pub pivot: Vec3<F>,
    pub rotation: Quat<F>,
    /// The lanes to which `rotation` applies.
    pub rotates: F::Mask,
    pub translation: Vec3<F>,
}

impl<F: Lane> SpaceMotion<F> {
    #[inline(always)]
    fn transform_point(&self, point: Vec3<F>) -> Vec3<F> {
        let arm = point - self.pivot;
        select_unlikely::<F, _>(self.rotates, point + (self.rotation * arm - arm), point)
            + self.translation
    }

    #[inline(always)]
    fn transform_vector(&self, vector: Vec3<F>) -> Vec3<F> {
        select_unlikely::<F, _>(self.rotates, self.rotation * vector, vector)
    }
}

impl<F: Lane> Particle<F> {
    /// The velocity after one step. Damping and drag are implicit. The spring is explicit while it
    /// is soft, which loses no energy, and more implicit as it stiffens, which keeps it stable. In
    /// both cases goal and position are taken at the same instant, so a chain in steady motion
    /// trails by the correct amount.
    #[inline(always)]
    fn velocity_after(&self, params: &ParticleParams<F>, goal: &SpringGoal<F>) -> Vec3<F> {
        let step_stiffness = params.stiffness * (STEP * STEP);
        let implicitness = step_stiffness / (step_stiffness + 1.0);
        let spring_force =
            (goal.start.lerp(goal.end, implicitness) - self.position) * params.stiffness;
        let impulse = scaled(spring_force + params.gravity, STEP) + goal.travel * params.damping;
        (self.velocity + impulse)
            * ((params.damping + params.drag) * STEP + step_stiffness * implicitness + 1.0)
                .reciprocal()
    }
}

/// `vector` times a factor that is the same in every lane.
#[inline(always)]
fn scaled<F: Lane>(vector: Vec3<F>, factor: f32) -> Vec3<F> {
    vector * vector.x.splat(factor)
}

/// A view of a chain's state and scratch memory. The first particle is the root, which follows the
/// animation.
pub(crate) struct ParticleChain<'a, F: Lane> {
    pub particles: Table<'a, F, Particle<F>>,
    pub inputs: Table<'a, F, ParticleInput<F>>,
    /// Where each collider was in the last frame.
    pub last_capsules: Table<'a, F, Capsule<F>>,
    /// Where each collider is in this frame.
    pub capsules: Table<'a, F, Capsule<F>>,
    /// The weight of each collider, from 0 to 1.
    pub collider_weights: Table<'a, F, F>,
    /// The colliders that `constrain` tests against.
    pub colliders: Table<'a, F, PreparedCollider<F>>,
    pub follows_parent: F::Mask,
    /// The maximum angle between a bone and its animated direction, in radians.
    pub max_radians: F,
}

impl ParticleChain<'_, f32> {
    /// The number of cells that must be kept from frame to frame. They come first.
    pub fn state_len(particles: usize, colliders: usize) -> usize {
        particles * cells_of::<Particle>() + colliders * cells_of::<Capsule>()
    }

    /// The number of cells that [`new`](Self::new) takes: the state, and then scratch.
    pub fn total_len(particles: usize, colliders: usize) -> usize {
        Self::state_len(particles, colliders)
            + particles * cells_of::<ParticleInput>()
            + colliders
                * (cells_of::<Capsule>() + cells_of::<f32>() + cells_of::<PreparedCollider>())
    }
}

impl<'a, F: Lane> ParticleChain<'a, F> {
    /// Takes the chain's tables off the front of `cells`.
    #[inline(always)]
    pub fn new(
        cells: &mut &'a mut [F::Stored],
        particles: usize,
        colliders: usize,
        follows_parent: F::Mask,
        max_degrees: F,
    ) -> Self {
        // Any lane value serves as proof that the CPU supports the lanes' instructions.
        let lanes = max_degrees;
        Self {
            particles: Table::take(lanes, cells, particles),
            last_capsules: Table::take(lanes, cells, colliders),
            inputs: Table::take(lanes, cells, particles),
            capsules: Table::take(lanes, cells, colliders),
            collider_weights: Table::take(lanes, cells, colliders),
            colliders: Table::take(lanes, cells, colliders),
            follows_parent,
            max_radians: max_degrees * DEGREE,
        }
    }

    /// Sets the first joint's input.
    #[inline(always)]
    pub fn set_root(&mut self, animated: Vec3<F>, params: ParticleParams<F>) {
        self.inputs.set(0, ParticleInput { animated, length: animated.x.splat(0.0), params });
    }

    /// Moves the stored state along with the simulation space.
    #[inline(always)]
    pub(super) fn move_with(&mut self, motion: &SpaceMotion<F>) {
        for index in 0..self.particles.len() {
            let old = self.particles.get(index);
            let moved = Particle {
                position: motion.transform_point(old.position),
                velocity: motion.transform_vector(old.velocity),
                previous_bone: motion.transform_vector(old.previous_bone),
                animated_at_step: motion.transform_point(old.animated_at_step),
                animated_at_frame: motion.transform_point(old.animated_at_frame),
            };
            self.particles.set(index, moved);
        }
        for index in 0..self.last_capsules.len() {
            let old = self.last_capsules.get(index);
            self.last_capsules.set(
                index,
                Capsule {
                    head: motion.transform_point(old.head),
                    tail: motion.transform_point(old.tail),
                    ..old
                },
            );
        }
    }

    /// Puts the chain at rest in the animated pose, but outside the colliders, so that they give it
    /// no impulse.
    #[inline(always)]
    pub fn snap(&mut self, active: F::Mask) {
        self.prepare_frame_colliders();
        let mut parent = self.inputs.get(0).animated;
        let mut animated_parent = self.inputs.get(0).animated;
        for index in 0..self.particles.len() {
            let input = self.inputs.get(index);
            let animated = input.animated;
            let bone = input.animated - animated_parent;
            let bone = self.constrain(parent, bone, bone, &input, active) * input.length;
            let velocity = Vec3::splat(input.length, glam::Vec3::ZERO);
            let at_rest = Particle {
                position: parent + bone,
                velocity,
                previous_bone: bone,
                animated_at_step: animated,
                animated_at_frame: animated,
            };
            self.particles.set_where(active, index, at_rest);
            parent = at_rest.position;
            animated_parent = animated;
        }
    }

    /// One fixed step, from `start_fraction` to `fraction` of the frame, in the lanes of `active`.
    #[inline(always)]
    pub fn step(&mut self, start_fraction: F, fraction: F, active: F::Mask) {
        for index in 0..self.colliders.len() {
            let (from, to) = (self.last_capsules.get(index), self.capsules.get(index));
            let (start, end) = (from.lerp(to, start_fraction), from.lerp(to, fraction));
            self.colliders
                .set(index, PreparedCollider::new(start, end, self.collider_weights.get(index)));
        }
        let mut old_parent = self.particles.get(0);
        let root = old_parent.animated_at_frame.lerp(self.inputs.get(0).animated, fraction);
        let mut parent = Particle { position: root, animated_at_step: root, ..old_parent };
        self.particles.set_where(active, 0, parent);
        let mut swing = AccumulatedSwing::none(fraction);
        for index in 1..self.particles.len() {
            let old = self.particles.get(index);
            let input = self.inputs.get(index);
            let animated_at_step = old.animated_at_frame.lerp(input.animated, fraction);
            let mut goal = SpringGoal::animated(&old_parent, &old, &parent, animated_at_step);
            if F::any(self.follows_parent) {
                let swung = swing.goal(&old_parent, &old, &parent, animated_at_step);
                goal = select::<F, _>(self.follows_parent, swung, goal);
            }
            let mut unconstrained =
                old.position + scaled(old.velocity_after(&input.params, &goal), STEP);
            for collider in 0..self.colliders.len() {
                unconstrained = self.colliders.get(collider).sweep(
                    old.position,
                    unconstrained,
                    input.params.radius,
                );
            }
            let direction = self.constrain(
                parent.position,
                unconstrained - parent.position,
                animated_at_step - parent.animated_at_step,
                &input,
                active,
            );
            let position = parent.position + direction * input.length;
            let velocity = scaled(position - old.position, STEPS_PER_SECOND);
            let particle = Particle {
                position,
                velocity,
                previous_bone: old.position - old_parent.position,
                animated_at_step,
                ..old
            };
            self.particles.set_where(active, index, particle);
            if F::any(self.follows_parent) {
                swing = swing.with_bone(&goal, [&old_parent, &old], [&parent, &particle]);
            }
            (old_parent, parent) = (old, particle);
        }
    }

    /// Makes `constrain` test against the colliders as they are at the end of this frame.
    #[inline(always)]
    pub fn prepare_frame_colliders(&mut self) {
        for index in 0..self.colliders.len() {
            let capsule = self.capsules.get(index);
            let weight = self.collider_weights.get(index);
            self.colliders.set(index, PreparedCollider::new(capsule, capsule, weight));
        }
    }

    /// Stores this frame's pose for the next, and returns a sum that is finite if the state is.
    #[inline(always)]
    pub fn end_frame(&mut self) -> F {
        let mut finite_sum = self.max_radians.splat(0.0);
        for index in 0..self.particles.len() {
            let particle = self.particles.get(index);
            let input = self.inputs.get(index);
            self.particles.set(index, Particle { animated_at_frame: input.animated, ..particle });
            finite_sum = finite_sum
                + particle.velocity.length_squared()
                + particle.position.length_squared()
                + input.element_sum()
                + input.animated.length_squared()
                + input.params.gravity.length_squared();
        }
        for index in 0..self.colliders.len() {
            let capsule = self.capsules.get(index);
            self.last_capsules.set(index, capsule);
            finite_sum = finite_sum
                + capsule.head.length_squared()
                + capsule.tail.length_squared()
                + capsule.radius * capsule.radius
                + self.collider_weights.get(index);
        }
        finite_sum
    }

    /// The animated bone that ends at this particle.
    #[inline(always)]
    pub fn animated_bone(&self, index: usize) -> Vec3<F> {
        self.inputs.get(index).animated - self.inputs.get(index - 1).animated
    }
}
