//! The goal that a joint's spring pulls it toward during one step.

use super::simulate::Particle;
use crate::math::{Lane, Quat, Vec3, lanewise, select};

lanewise! {
    pub(super) struct SpringGoal<F> {
        /// The goal's position at the start of the step.
        pub before: Vec3<F>,
        /// The goal's position at the end of the step.
        pub now: Vec3<F>,
        /// The motion during this step that damping does not resist.
        pub travel: Vec3<F>,
    }
}

impl<F: Lane> SpringGoal<F> {
    /// The end of the animated bone, attached to the simulated parent joint. In this step the
    /// parent has moved from `old_base` to `base`, and the animation has moved this joint to
    /// `animated_at_step`.
    #[inline(always)]
    pub fn animated(
        old_base: &Particle<F>,
        old: &Particle<F>,
        base: &Particle<F>,
        animated_at_step: Vec3<F>,
    ) -> Self {
        Self {
            before: old_base.position + (old.animated_at_step - old_base.animated_at_step),
            now: base.position + (animated_at_step - base.animated_at_step),
            travel: animated_at_step - old.animated_at_step,
        }
    }
}

/// How far the bones above a joint have rotated from the animation, at the start and the end of a
/// step.
pub(super) struct AccumulatedSwing<F> {
    before: Quat<F>,
    now: Quat<F>,
}

impl<F: Lane> AccumulatedSwing<F> {
    #[inline(always)]
    pub fn none(lanes: F) -> Self {
        Self { before: Quat::identity(lanes), now: Quat::identity(lanes) }
    }

    /// Like [`SpringGoal::animated`], with the bone rotated by this swing.
    #[inline(always)]
    pub fn goal(
        &self,
        old_base: &Particle<F>,
        old: &Particle<F>,
        base: &Particle<F>,
        animated_at_step: Vec3<F>,
    ) -> SpringGoal<F> {
        let before =
            old_base.position + self.before * (old.animated_at_step - old_base.animated_at_step);
        let now = base.position + self.now * (animated_at_step - base.animated_at_step);
        SpringGoal { before, now, travel: now - before }
    }

    /// Adds the swing of one more bone, given as its two ends before the step and after it.
    #[inline(always)]
    pub fn with_bone(
        &self,
        goal: &SpringGoal<F>,
        old: [&Particle<F>; 2],
        new: [&Particle<F>; 2],
    ) -> Self {
        Self {
            before: accumulate(self.before, goal.before, old),
            now: accumulate(self.now, goal.now, new),
        }
    }
}

#[inline(always)]
fn accumulate<F: Lane>(swing: Quat<F>, goal: Vec3<F>, [base, end]: [&Particle<F>; 2]) -> Quat<F> {
    let to_goal = goal - base.position;
    let bone = end.position - base.position;
    let from = to_goal.normalize();
    let arc = Quat::from_rotation_arc(from, bone.normalize(), from.any_perpendicular());
    select::<F, _>(to_goal.is_zero() | bone.is_zero(), swing, (arc * swing).normalize())
}
