//! A whole two-bone solve in lanes: soft reach, the bend, and the end bone's rotation.

use super::{Bend, Limb, LimbGoal, LimbMemory, LimbRotations};
use crate::math::{Lane, Lanewise, Quat, Vec3, select};
use crate::solvers::SoftCurve;

/// What to reach, and how. Vectors are in limb space.
pub(crate) struct TwoBoneRequest<F: Lane> {
    /// The target's position.
    pub offset: Vec3<F>,
    /// Where the middle joint should point; zero keeps the animation's bend plane.
    pub pole: Vec3<F>,
    pub soft: SoftCurve<F>,
    /// The lanes in which the end bone keeps its orientation in limb space, not its local rotation.
    pub keeps_end: F::Mask,
}

impl<F: Lane> TwoBoneRequest<F> {
    /// Returns the bend, and the local rotations that it leads to.
    #[inline(always)]
    pub fn solve(
        &self,
        limb: &Limb<F>,
        memory: &mut LimbMemory<F>,
        dt: f32,
    ) -> (Bend<F>, LimbRotations<F>) {
        let Self { offset, pole, soft, keeps_end } = *self;
        let goal = LimbGoal { offset, reach: soft.reach(offset.length() / limb.length()), pole };
        let bend = limb.bend(&goal, memory, dt);
        let mut rotations = limb.local_rotations(&bend);
        let kept_rotation = limb.end_rotated_by(Quat::identity(offset.x), &bend, &rotations);
        rotations.end = select::<F, _>(keeps_end, kept_rotation, rotations.end);
        (bend, rotations)
    }

    /// The lanes in which the input and the solved `rotations` are finite.
    #[inline(always)]
    pub fn is_finite(&self, limb: &Limb<F>, rotations: &LimbRotations<F>) -> F::Mask {
        // Squaring makes a huge but finite input overflow.
        let squares = self.offset.length_squared() + self.pole.length_squared() + limb.length();
        (rotations.element_sum() + squares + self.soft.element_sum()).finite_mask()
    }
}
