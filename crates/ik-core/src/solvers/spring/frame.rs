//! A fixed time step under a variable frame rate: an accumulator decides how many steps a frame
//! takes, and the output is interpolated between the last two.

use super::simulate::{ParticleChain, STEPS_PER_SECOND, SpaceMotion};
use crate::math::{Lane, Lanewise, Quat, Vec3, lanewise, select};

/// A longer frame is simulated as this many seconds, so that one hitch does not cause another.
const MAX_FRAME_SECONDS: f32 = 0.25;

lanewise! {
    /// The fixed-size part of a chain's state. The particles and the colliders' last positions are
    /// in the first [`ParticleChain::state_len`] cells of its buffer.
    pub(crate) struct SpringMemory<F> {
        /// How many particles and colliders the buffer holds; 0 at the start.
        particles: F,
        colliders: F,
        /// The fraction of a step by which the simulation is behind the frame.
        pub lag: F,
        /// The character's origin in the last frame.
        origin: Vec3<F>,
        /// 1 if the chain had a centre, else 0; then its position relative to that origin, and its
        /// rotation.
        had_center: F,
        center: Vec3<F>,
        center_rotation: Quat<F>,
    }
}

/// The entity that a chain is simulated relative to, so that its motion does not swing the chain.
pub(crate) struct SpringCenter<F: Lane> {
    /// The lanes that have one. In the others, the position is zero and the rotation the identity.
    pub is_set: F::Mask,
    /// Relative to the character's origin.
    pub position: Vec3<F>,
    pub rotation: Quat<F>,
}

impl<F: Lane> SpringCenter<F> {
    #[inline(always)]
    pub fn none(lanes: F) -> Self {
        Self {
            is_set: lanes.mask(|_| false),
            position: Vec3::splat(lanes, glam::Vec3::ZERO),
            rotation: Quat::identity(lanes),
        }
    }
}

impl<F: Lane> SpringMemory<F> {
    /// How the simulation space has moved since the frame that this was stored in.
    #[inline(always)]
    fn motion_to(&self, origin: Vec3<F>, center: &SpringCenter<F>) -> SpaceMotion<F> {
        let zero = origin.x.splat(0.0);
        let mut motion = SpaceMotion {
            pivot: self.center,
            rotation: Quat::identity(zero),
            rotates: zero.mask(|_| false),
            translation: self.origin - origin,
        };
        if F::any(center.is_set) {
            let follows_center = center.is_set & self.had_center.over(0.0);
            // The difference of the two quaternions, component by component.
            let change = center.rotation + self.center_rotation.scaled(zero - 1.0);
            motion.rotation = (center.rotation * self.center_rotation.inverse()).normalize();
            // A centre that has not rotated must not change a bit of the state.
            motion.rotates = follows_center & change.dot(change).over(0.0);
            motion.translation =
                select::<F, _>(follows_center, center.position - self.center, motion.translation);
        }
        motion
    }
}

impl<F: Lane> ParticleChain<'_, F> {
    /// Moves the last frame's state into this frame's space, once the inputs are set. An `active`
    /// lane that has no state, or whose root jumped by more than `teleport`, is reset. Returns the
    /// lanes that continue.
    #[inline(always)]
    pub fn resume(
        &mut self,
        memory: &mut SpringMemory<F>,
        origin: Vec3<F>,
        center: &SpringCenter<F>,
        teleport: F,
        active: F::Mask,
    ) -> F::Mask {
        let zero = teleport.splat(0.0);
        self.move_with(&memory.motion_to(origin, center));

        let particles = zero + self.particles.len() as f32;
        let colliders = zero + self.colliders.len() as f32;
        let jump = (self.inputs.get(0).animated - self.particles.get(0).animated_at_frame).length();
        // The counts are whole numbers, so a difference under 0.5 means that they are equal.
        let continues = (memory.particles - particles).magnitude().under(0.5)
            & jump.finite_mask()
            & !teleport.less_than(jump);
        if F::any(!continues & active) {
            self.snap(!continues & active);
        }
        // After a collider is added or removed, the stored positions no longer match the colliders.
        let knows_colliders = continues & (memory.colliders - colliders).magnitude().under(0.5);
        for index in 0..self.colliders.len() {
            self.last_capsules.set_where(!knows_colliders, index, self.capsules.get(index));
        }

        *memory = SpringMemory {
            particles,
            colliders,
            lag: select::<F, _>(continues, memory.lag, zero),
            origin,
            had_center: select::<F, _>(center.is_set, zero + 1.0, zero),
            center: center.position,
            center_rotation: center.rotation,
        };
        continues
    }

    /// Takes every fixed step that ends within this frame. Each lane has its own phase, `lag`.
    #[inline(always)]
    pub fn advance(&mut self, lag: &mut F, dt: f32, active: F::Mask) {
        let steps = dt.min(MAX_FRAME_SECONDS) * STEPS_PER_SECOND;
        let steps_due = select::<F, _>(active, *lag + steps, *lag);
        let mut steps_left = steps_due;
        for taken in 1_u8.. {
            let stepping = active & !steps_due.under(f32::from(taken)) & steps_due.finite_mask();
            if !F::any(stepping) {
                break;
            }
            let fraction = (-*lag + f32::from(taken)) * steps.recip();
            self.step(fraction - steps.recip(), fraction.at_most(fraction.splat(1.0)), stepping);
            steps_left = select::<F, _>(stepping, steps_due - f32::from(taken), steps_left);
        }
        *lag = steps_left;
    }

    /// This frame's direction of the bone that starts at `parent` and ends at particle `index`.
    /// Call [`prepare_frame_colliders`](Self::prepare_frame_colliders) first.
    ///
    /// It interpolates directions between the last two steps, not positions, which would jitter
    /// against the root whenever frames and steps are out of phase.
    #[inline(always)]
    pub fn output_direction(
        &self,
        index: usize,
        parent: Vec3<F>,
        lag: F,
        active: F::Mask,
    ) -> Vec3<F> {
        let particle = self.particles.get(index);
        let last_bone = particle.position - self.particles.get(index - 1).position;
        let bone = particle.previous_bone.lerp(last_bone, lag);
        self.constrain(parent, bone, self.animated_bone(index), &self.inputs.get(index), active)
    }

    /// The lanes in which the whole frame was finite. `finite_sum` is the sum from
    /// [`end_frame`](Self::end_frame), plus a sum of the output.
    #[inline(always)]
    pub fn is_finite(&self, memory: &SpringMemory<F>, teleport: F, finite_sum: F) -> F::Mask {
        // Infinity is allowed and means no limit, but NaN is bad input.
        let limits = teleport.clamp_to(0.0, 1.0) + self.max_radians.clamp_to(0.0, 1.0);
        (finite_sum
            + limits
            + memory.center.length_squared()
            + memory.center_rotation.element_sum())
        .finite_mask()
    }
}
