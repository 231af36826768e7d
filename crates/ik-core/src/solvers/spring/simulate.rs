//! A chain of particles, stepped at a fixed rate. All is in world axes, from the character's origin.

use super::capsule::Capsule;
use super::contact::Obstacle;
use super::goal::{Goal, Swing};
use crate::math::{Lane, Lanewise, Quat, Table, Vec3, lanewise, select, select_seldom};

pub(crate) const STEPS_PER_SECOND: f32 = 120.0;
const STEP: f32 = 1.0 / STEPS_PER_SECOND;

lanewise! {
    /// What a joint carries from frame to frame.
    pub(crate) struct Particle<F> {
        pub position: Vec3<F>,
        velocity: Vec3<F>,
        /// The bone that ends here, one step earlier.
        earlier_bone: Vec3<F>,
        /// Where the animation had it at the last step.
        pub stepped: Vec3<F>,
        /// Where the animation had it in the last frame.
        pub framed: Vec3<F>,
    }
}

lanewise! {
    /// A joint's settings.
    pub(crate) struct Tuning<F> {
        pub stiffness: F,
        pub damping: F,
        pub drag: F,
        pub gravity: Vec3<F>,
        pub radius: F,
    }
}

lanewise! {
    /// A joint in this frame.
    pub(crate) struct Bead<F> {
        /// Where the animation has it.
        pub animated: Vec3<F>,
        /// Of the bone that ends here.
        pub length: F,
        pub tuning: Tuning<F>,
    }
}

/// How the space that a chain lives in has moved since the last frame.
pub(crate) struct Carry<F: Lane> {
    pub pivot: Vec3<F>,
    pub turn: Quat<F>,
    /// The lanes that `turn` holds for.
    pub turns: F::Mask,
    pub shift: Vec3<F>,
}

impl<F: Lane> Carry<F> {
    #[inline(always)]
    fn transform_point(&self, point: Vec3<F>) -> Vec3<F> {
        let arm = point - self.pivot;
        select_seldom::<F, _>(self.turns, point + (self.turn * arm - arm), point) + self.shift
    }

    #[inline(always)]
    fn vector(&self, vector: Vec3<F>) -> Vec3<F> {
        select_seldom::<F, _>(self.turns, self.turn * vector, vector)
    }
}

impl<F: Lane> Particle<F> {
    /// Damping and drag act on the new velocity. The spring acts at the step's start while it is
    /// soft, which loses no energy, and ever more at its end as it stiffens, which cannot blow up.
    /// Either way goal and position are of one instant, so steady travel leans as it should.
    #[inline(always)]
    fn velocity_after(&self, tuning: &Tuning<F>, goal: &Goal<F>) -> Vec3<F> {
        let hardness = tuning.stiffness * (STEP * STEP);
        let lateness = hardness / (hardness + 1.0);
        let pull = (goal.before.lerp(goal.now, lateness) - self.position) * tuning.stiffness;
        let kick = (pull + tuning.gravity) * hardness.splat(STEP) + goal.travel * tuning.damping;
        (self.velocity + kick)
            * ((tuning.damping + tuning.drag) * STEP + hardness * lateness + 1.0).reciprocal()
    }
}

/// The first particle and bead are the chain's root, which follows the animation.
pub(crate) struct ParticleChain<'a, F: Lane> {
    pub particles: Table<'a, F, Particle<F>>,
    pub beads: Table<'a, F, Bead<F>>,
    /// Where each collider was in the last frame.
    pub last_capsules: Table<'a, F, Capsule<F>>,
    /// Where each is in this one.
    pub capsules: Table<'a, F, Capsule<F>>,
    /// The weight of each, from 0 to 1.
    pub collider_weights: Table<'a, F, F>,
    /// Each as `confine` sees it.
    pub obstacles: Table<'a, F, Obstacle<F>>,
    pub follows_parent: F::Mask,
    /// In radians.
    pub max_angle: F,
}

impl<F: Lane> ParticleChain<'_, F> {
    #[inline(always)]
    pub fn carry(&mut self, carry: &Carry<F>) {
        for index in 0..self.particles.len() {
            let was = self.particles.get(index);
            let carried = Particle {
                position: carry.transform_point(was.position),
                velocity: carry.vector(was.velocity),
                earlier_bone: carry.vector(was.earlier_bone),
                stepped: carry.transform_point(was.stepped),
                framed: carry.transform_point(was.framed),
            };
            self.particles.set(index, carried);
        }
        for index in 0..self.last_capsules.len() {
            let was = self.last_capsules.get(index);
            self.last_capsules.set(
                index,
                Capsule {
                    head: carry.transform_point(was.head),
                    tail: carry.transform_point(was.tail),
                    ..was
                },
            );
        }
    }

    /// Puts the chain on the pose and at rest, but clear of the colliders, so that they give no kick.
    #[inline(always)]
    pub fn snap(&mut self, lanes: F::Mask) {
        self.show_frame();
        let (mut base, mut animated_base) =
            (self.beads.get(0).animated, self.beads.get(0).animated);
        for index in 0..self.particles.len() {
            let bead = self.beads.get(index);
            let (animated, bone) = (bead.animated, bead.animated - animated_base);
            let bone = self.confine(base, bone, bone, &bead, lanes) * bead.length;
            let velocity = Vec3::splat(bead.length, glam::Vec3::ZERO);
            let still = Particle {
                position: base + bone,
                velocity,
                earlier_bone: bone,
                stepped: animated,
                framed: animated,
            };
            self.particles.set_where(lanes, index, still);
            (base, animated_base) = (still.position, animated);
        }
    }

    /// One step, which ends `share` of the way through the frame and began at `earlier_share`.
    #[inline(always)]
    pub fn step(&mut self, earlier_share: F, share: F, runs: F::Mask) {
        for index in 0..self.obstacles.len() {
            let (from, to) = (self.last_capsules.get(index), self.capsules.get(index));
            let (before, now) = (from.lerp(to, earlier_share), from.lerp(to, share));
            self.obstacles.set(index, Obstacle::new(before, now, self.collider_weights.get(index)));
        }
        let mut was_base = self.particles.get(0);
        let root = was_base.framed.lerp(self.beads.get(0).animated, share);
        let mut base = Particle { position: root, stepped: root, ..was_base };
        self.particles.set_where(runs, 0, base);
        let mut swing = Swing::none(share);
        for index in 1..self.particles.len() {
            let (was, bead) = (self.particles.get(index), self.beads.get(index));
            let stepped = was.framed.lerp(bead.animated, share);
            let mut goal = Goal::animated(&was_base, &was, &base, stepped);
            if F::any(self.follows_parent) {
                let swung = swing.goal(&was_base, &was, &base, stepped);
                goal = select::<F, _>(self.follows_parent, swung, goal);
            }
            let mut free =
                was.position + was.velocity_after(&bead.tuning, &goal) * share.splat(STEP);
            for obstacle in 0..self.obstacles.len() {
                free = self.obstacles.get(obstacle).catch(was.position, free, bead.tuning.radius);
            }
            let direction = self.confine(
                base.position,
                free - base.position,
                stepped - base.stepped,
                &bead,
                runs,
            );
            let position = base.position + direction * bead.length;
            let velocity = (position - was.position) * position.x.splat(STEPS_PER_SECOND);
            let particle = Particle {
                position,
                velocity,
                earlier_bone: was.position - was_base.position,
                stepped,
                ..was
            };
            self.particles.set_where(runs, index, particle);
            if F::any(self.follows_parent) {
                swing = swing.past(&goal, [&was_base, &was], [&base, &particle]);
            }
            (was_base, base) = (was, particle);
        }
    }

    /// Makes the colliders' places in this frame the ones that `confine` sees.
    #[inline(always)]
    pub fn show_frame(&mut self) {
        for index in 0..self.obstacles.len() {
            let (capsule, weight) = (self.capsules.get(index), self.collider_weights.get(index));
            self.obstacles.set(index, Obstacle::new(capsule, capsule, weight));
        }
    }

    /// Notes this frame's pose for the next, and returns a sum that is finite if the state is.
    #[inline(always)]
    pub fn end_frame(&mut self) -> F {
        let mut check = self.max_angle.splat(0.0);
        for index in 0..self.particles.len() {
            let (particle, bead) = (self.particles.get(index), self.beads.get(index));
            self.particles.set(index, Particle { framed: bead.animated, ..particle });
            check = check
                + particle.velocity.length_squared()
                + particle.position.length_squared()
                + bead.element_sum()
                + bead.animated.length_squared()
                + bead.tuning.gravity.length_squared();
        }
        for index in 0..self.obstacles.len() {
            let placed = self.capsules.get(index);
            self.last_capsules.set(index, placed);
            check = check
                + placed.head.length_squared()
                + placed.tail.length_squared()
                + placed.radius * placed.radius
                + self.collider_weights.get(index);
        }
        check
    }

    /// The bone that ends at this particle, `share` of the way from the step before the last to
    /// the last.
    #[inline(always)]
    pub fn bone_between_steps(&self, index: usize, share: F) -> Vec3<F> {
        let particle = self.particles.get(index);
        particle
            .earlier_bone
            .lerp(particle.position - self.particles.get(index - 1).position, share)
    }
}
