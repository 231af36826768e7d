//! The forces on a strand: those of a hanging chain, whose "down" differs from bone to bone.
//!
//! Each bone is turned toward its *pull*, `stiffness·animated bone + gravity + drag·air velocity`,
//! by a linear spring that acts on both of its ends. At rest every bone therefore lies along its own
//! pull. The forces have a potential, so no energy is fed toward the tip, however long the strand.
//!
//! A step is semi-implicit. Its equations are tridiagonal, and are solved by the Thomas algorithm:
//! a pass from the tips folds each particle into its parent, and a pass from the roots then gives
//! each particle's travel from its parent's.

use super::particle::{MAX_COEFFICIENT, ParticleParams, implicitness};
use super::simulation::Simulation;
use super::{STEP, STEPS_PER_SECOND};
use crate::math::{Lane, Vec3, lanewise};

/// A shorter bone counts as this many metres long, which makes it a rigid connection.
const MIN_LENGTH: f32 = 1e-6;

lanewise! {
    /// The part of a particle's equation that is the same in all steps of a frame.
    pub(super) struct Coefficients<F> {
        /// The spring's force is `strength·(pull − tension·bone)`, per squared step.
        strength: F,
        tension: F,
        implicitness: F,
        /// The mass of the particle and of all that hangs from it, damping included.
        mass: F,
        /// The reciprocal of that mass plus the spring's implicit part.
        compliance: F,
        /// The share of its parent's travel that it follows within a step.
        coupling: F,
    }
}

lanewise! {
    /// The result of the pass from the tips.
    pub(super) struct Prediction<F> {
        /// The particle's travel in this step if its parent stood still.
        travel: Vec3<F>,
        /// The momentum that its bone then gives to its parent.
        reaction: Vec3<F>,
    }
}

#[inline(always)]
fn pull<F: Lane>(params: &ParticleParams<F>, animated_bone: Vec3<F>, air: Vec3<F>) -> Vec3<F> {
    animated_bone * params.stiffness + params.gravity + air * params.drag
}

impl<F: Lane> Simulation<'_, F> {
    /// Computes the coefficients for a frame of `seconds`.
    #[inline(always)]
    pub(super) fn prepare_pendulum(&mut self, wind: Vec3<F>, seconds: f32) {
        let rate = self.lanes.splat(seconds.recip());
        for index in self.topology.swinging().rev() {
            let (node, input) = (self.topology.nodes[index], self.inputs.get(index));
            let params = &input.params;
            let bone = input.animated - self.inputs.get(node.parent).animated;
            let air = wind - (input.animated - self.particles.get(index).animated_at_frame) * rate;
            let length = input.length.at_least(air.x.splat(MIN_LENGTH));
            let tension =
                (pull(params, bone, air).length() / length).at_most(length.splat(MAX_COEFFICIENT));

            // A bone bears all below it, as in a real chain. That alone would leave a long one too
            // slow to settle, so the spring's share of the pull also grows with the strand.
            let spring_share =
                (params.stiffness / (tension + f32::MIN_POSITIVE)).clamp_to(0.0, 1.0);
            let boost = ((node.bones + 1) as f32 * 0.5).sqrt();
            let strength = (spring_share * (boost - 1.0) + 1.0) * (node.load as f32 * STEP * STEP);

            let implicitness = implicitness(strength * tension);
            let implicit_part = strength * tension * implicitness;
            let mut mass = (params.damping + params.drag) * STEP + 1.0;
            if let Some(child) = node.child {
                let child = self.coefficients.get(child);
                mass = mass + child.mass * child.coupling;
            }
            let compliance = (mass + implicit_part).reciprocal();
            let coupling = implicit_part * compliance;
            self.coefficients.set(
                index,
                Coefficients { strength, tension, implicitness, mass, compliance, coupling },
            );
        }
    }

    /// The pass from the tips.
    #[inline(always)]
    pub(super) fn predict(&mut self, wind: Vec3<F>) {
        let (step, is_cloth) = (wind.x.splat(STEP), !self.topology.links.is_empty());
        for index in self.topology.swinging().rev() {
            let node = self.topology.nodes[index];
            let (old, old_parent) = (self.particles.get(index), self.particles.get(node.parent));
            let (params, terms) = (self.inputs.get(index).params, self.coefficients.get(index));
            let animated = self.animated.get(index);
            let animated_travel = animated - old.animated_at_step;
            let air = wind - animated_travel * step.splat(STEPS_PER_SECOND);

            // Goal and position are taken at the same instant, so that steady motion has no lag.
            let animated_bone = (old.animated_at_step - old_parent.animated_at_step)
                .lerp(animated - self.animated.get(node.parent), terms.implicitness);
            let bone = old.position - old_parent.position;
            let spring =
                (pull(&params, animated_bone, air) - bone * terms.tension) * terms.strength;

            // An offset that turns with the body is not damped, so a skirt flares in a spin and does
            // not wind up. The drag of the animation's own speed is part of the pull.
            let turned = self.turned_offset(&old);
            let damped_toward =
                animated_travel * (params.damping + params.drag) + turned * params.damping;
            let mut momentum = (old.velocity + damped_toward) * step;
            if is_cloth {
                momentum = momentum + self.fold_forces.get(index);
            }
            if let Some(child) = node.child {
                momentum = momentum + self.predictions.get(child).reaction;
            }
            let travel = (momentum + spring) * terms.compliance;
            let reaction = momentum - travel * terms.mass;
            self.predictions.set(index, Prediction { travel, reaction });
        }
    }

    /// The pass from the roots: a particle's travel in this step, before any constraint.
    #[inline(always)]
    pub(super) fn pendulum_travel(&self, index: usize, parent_travel: Vec3<F>) -> Vec3<F> {
        self.predictions.get(index).travel + parent_travel * self.coefficients.get(index).coupling
    }
}
