//! A joint's state, settings and inputs.

use crate::math::{Lane, Vec3, lanewise};

/// The cap on stiffness, damping and drag. It behaves as infinite, yet their products stay finite.
pub(super) const MAX_COEFFICIENT: f32 = 1e12;

lanewise! {
    /// A joint's state between frames.
    pub(crate) struct Particle<F> {
        pub position: Vec3<F>,
        pub velocity: Vec3<F>,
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

    /// A sum that is finite if the clamped settings are usable.
    #[inline(always)]
    pub fn finite_sum(&self) -> F {
        self.stiffness + self.damping + self.drag + self.radius + self.gravity.length_squared()
    }
}

impl<F: Lane> ParticleInput<F> {
    /// The first joint of a strand.
    #[inline(always)]
    pub fn root(animated: Vec3<F>, params: ParticleParams<F>) -> Self {
        Self { animated, length: animated.x.splat(0.0), params }
    }

    /// The joint at `animated`, whose parent is at `parent`.
    #[inline(always)]
    pub fn new(parent: Vec3<F>, animated: Vec3<F>, params: ParticleParams<F>) -> Self {
        Self { animated, length: (animated - parent).length(), params }
    }
}

/// How implicitly a spring is integrated, given its stiffness times the squared step. A soft spring
/// is explicit, which loses no energy, and a stiff one implicit, which keeps it stable.
#[inline(always)]
pub(super) fn implicitness<F: Lane>(step_stiffness: F) -> F {
    step_stiffness / (step_stiffness + 1.0)
}
