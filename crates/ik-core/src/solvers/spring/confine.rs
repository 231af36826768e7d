//! Where a bone may point: within its cone, and with its end outside every collider.

use super::contact::Shadow;
use super::simulate::{Bead, ParticleChain};
use crate::math::{Lane, Vec3, bisect_with, select};

/// Rounds of pushing a joint out of each collider in turn, for a joint wedged between several.
const CONTACT_ROUNDS: usize = 6;
/// Halvings of the way out of a hole that has closed. They leave 0.05° of it.
const RETREAT_HALVINGS: usize = 12;

impl<F: Lane> ParticleChain<'_, F> {
    /// The direction nearest to `bone` that is within the cone and leaves its end out of every
    /// collider. Only `lanes` are sure to be done.
    #[inline(always)]
    pub fn confine(
        &self,
        base: Vec3<F>,
        bone: Vec3<F>,
        animated: Vec3<F>,
        bead: &Bead<F>,
        lanes: F::Mask,
    ) -> Vec3<F> {
        let axis = animated.normalize_or(animated);
        let mut direction = bone.normalize_or(axis);
        let has_cone = self.max_angle.under(std::f32::consts::PI) & !animated.is_zero();
        if F::any(has_cone) {
            let within = axis.rotate_toward(direction, self.max_angle, axis.any_perpendicular()).0;
            direction = select::<F, _>(has_cone, within, direction);
        }
        let mut touching = lanes & bead.length.over(0.0);
        let mut last_met = Shadow::none(bead.length);
        let mut away = last_met.axis;
        for _ in 0..CONTACT_ROUNDS {
            let mut touched = bead.length.mask(|_| false);
            for obstacle in 0..self.obstacles.len() {
                let obstacle = self.obstacles.get(obstacle);
                let Some((shadow, is_inside)) =
                    obstacle.shadow(base, direction, bead.length, bead.tuning.radius)
                else {
                    continue;
                };
                direction = select::<F, _>(
                    touching & is_inside,
                    shadow.escape(direction, &last_met),
                    direction,
                );
                last_met = select::<F, _>(is_inside, shadow, last_met);
                away = select::<F, _>(is_inside, away - shadow.axis, away);
                touched = touched | is_inside;
            }
            touching = touching & touched;
            if !F::any(touching) {
                return direction;
            }
        }
        self.retreat(base, direction, away.normalize_or(-direction), bead, touching)
    }

    /// For a bone whose end has no way out nearby, as when the hole between three colliders closes
    /// on it: the free direction nearest to it on the way to `away`. If even that is not free, the
    /// bone is engulfed, and stays.
    #[inline(always)]
    fn retreat(
        &self,
        base: Vec3<F>,
        direction: Vec3<F>,
        away: Vec3<F>,
        bead: &Bead<F>,
        lanes: F::Mask,
    ) -> Vec3<F> {
        let trapped =
            lanes & self.is_blocked(base, direction, bead) & !self.is_blocked(base, away, bead);
        if !F::any(trapped) {
            return direction;
        }
        let [_, free] = bisect_with::<F, _>(
            [direction, away],
            RETREAT_HALVINGS,
            #[inline(always)]
            |blocked, free| (blocked + free).normalize_or(free.any_perpendicular()),
            #[inline(always)]
            |middle| self.is_blocked(base, middle, bead),
        );
        select::<F, _>(trapped, free, direction)
    }

    #[inline(always)]
    fn is_blocked(&self, base: Vec3<F>, direction: Vec3<F>, bead: &Bead<F>) -> F::Mask {
        let mut is_blocked = bead.length.mask(|_| false);
        for obstacle in 0..self.obstacles.len() {
            let met = self.obstacles.get(obstacle).shadow(
                base,
                direction,
                bead.length,
                bead.tuning.radius,
            );
            if let Some((_, is_inside)) = met {
                is_blocked = is_blocked | is_inside;
            }
        }
        is_blocked
    }
}
