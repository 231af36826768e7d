//! Constraint projection: keeps a bone within its angle limit, and its end outside every collider.

use super::contact::BlockedCone;
use super::simulate::{ParticleChain, ParticleInput};
use crate::math::{Lane, Vec3, bisect_with, select};

/// Iterations of pushing a joint out of each collider in order, for a joint wedged between several.
const CONTACT_ITERATIONS: usize = 6;
/// Bisection steps when freeing a trapped bone. They leave an error of 0.05°.
const BISECTION_STEPS: usize = 12;

impl<F: Lane> ParticleChain<'_, F> {
    /// The direction nearest to `bone` that is within the angle limit and keeps the bone's end out
    /// of every collider. The result is only valid in the `active` lanes.
    #[inline(always)]
    pub fn constrain(
        &self,
        parent: Vec3<F>,
        bone: Vec3<F>,
        animated: Vec3<F>,
        input: &ParticleInput<F>,
        active: F::Mask,
    ) -> Vec3<F> {
        let axis = animated.normalize_or(animated);
        let mut direction = bone.normalize_or(axis);
        let has_cone = self.max_radians.under(std::f32::consts::PI) & !animated.is_zero();
        if F::any(has_cone) {
            let (within, _) =
                axis.rotate_toward(direction, self.max_radians, axis.any_perpendicular());
            direction = select::<F, _>(has_cone, within, direction);
        }
        let mut touching = active & input.length.over(0.0);
        let mut last_cone = BlockedCone::none(input.length);
        let mut away = last_cone.axis;
        for _ in 0..CONTACT_ITERATIONS {
            let mut touched = input.length.mask(|_| false);
            for collider in 0..self.colliders.len() {
                let collider = self.colliders.get(collider);
                let Some((cone, is_inside)) =
                    collider.blocked_cone(parent, direction, input.length, input.params.radius)
                else {
                    continue;
                };
                direction = select::<F, _>(
                    touching & is_inside,
                    cone.push_out(direction, &last_cone),
                    direction,
                );
                last_cone = select::<F, _>(is_inside, cone, last_cone);
                away = select::<F, _>(is_inside, away - cone.axis, away);
                touched = touched | is_inside;
            }
            touching = touching & touched;
            if !F::any(touching) {
                return direction;
            }
        }
        self.find_free_direction(parent, direction, away.normalize_or(-direction), input, touching)
    }

    /// Frees a bone whose end has no exit nearby, as when the gap between three colliders closes on
    /// it. Returns the nearest free direction on the arc toward `away`. If `away` is blocked too,
    /// the bone keeps its direction.
    #[inline(always)]
    fn find_free_direction(
        &self,
        parent: Vec3<F>,
        direction: Vec3<F>,
        away: Vec3<F>,
        input: &ParticleInput<F>,
        active: F::Mask,
    ) -> Vec3<F> {
        let trapped = active
            & self.is_blocked(parent, direction, input)
            & !self.is_blocked(parent, away, input);
        if !F::any(trapped) {
            return direction;
        }
        let [_, free] = bisect_with::<F, _>(
            [direction, away],
            BISECTION_STEPS,
            #[inline(always)]
            |blocked, free| (blocked + free).normalize_or(free.any_perpendicular()),
            #[inline(always)]
            |middle| self.is_blocked(parent, middle, input),
        );
        select::<F, _>(trapped, free, direction)
    }

    #[inline(always)]
    fn is_blocked(&self, parent: Vec3<F>, direction: Vec3<F>, input: &ParticleInput<F>) -> F::Mask {
        let mut is_blocked = input.length.mask(|_| false);
        for collider in 0..self.colliders.len() {
            let contact = self.colliders.get(collider).blocked_cone(
                parent,
                direction,
                input.length,
                input.params.radius,
            );
            if let Some((_, is_inside)) = contact {
                is_blocked = is_blocked | is_inside;
            }
        }
        is_blocked
    }
}
