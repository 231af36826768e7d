//! The goal that a joint's spring pulls it toward during one step.

use super::simulate::Particle;
use crate::math::{Lane, Quat, Vec3, lanewise, select};

lanewise! {
    pub(super) struct SpringGoal<F> {
        /// The goal's position at the start of the step.
        pub start: Vec3<F>,
        /// The goal's position at the end of the step.
        pub end: Vec3<F>,
        /// The motion during this step that damping does not resist.
        pub travel: Vec3<F>,
    }
}

impl<F: Lane> SpringGoal<F> {
    /// The end of the animated bone, attached to the simulated parent joint. In this step the
    /// parent has moved from `old_parent` to `parent`, and the animation has moved this joint to
    /// `animated_at_step`.
    #[inline(always)]
    pub fn animated(
        old_parent: &Particle<F>,
        old: &Particle<F>,
        parent: &Particle<F>,
        animated_at_step: Vec3<F>,
    ) -> Self {
        Self {
            start: old_parent.position + (old.animated_at_step - old_parent.animated_at_step),
            end: parent.position + (animated_at_step - parent.animated_at_step),
            travel: animated_at_step - old.animated_at_step,
        }
    }
}

/// How far the bones above a joint have rotated from the animation, at the start and the end of a
/// step.
pub(super) struct AccumulatedSwing<F> {
    start: Quat<F>,
    end: Quat<F>,
}

impl<F: Lane> AccumulatedSwing<F> {
    #[inline(always)]
    pub fn none(lanes: F) -> Self {
        Self { start: Quat::identity(lanes), end: Quat::identity(lanes) }
    }

    /// Like [`SpringGoal::animated`], with the bone rotated by this swing.
    #[inline(always)]
    pub fn goal(
        &self,
        old_parent: &Particle<F>,
        old: &Particle<F>,
        parent: &Particle<F>,
        animated_at_step: Vec3<F>,
    ) -> SpringGoal<F> {
        let start =
            old_parent.position + self.start * (old.animated_at_step - old_parent.animated_at_step);
        let end = parent.position + self.end * (animated_at_step - parent.animated_at_step);
        SpringGoal { start, end, travel: end - start }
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
            start: accumulate(self.start, goal.start, old),
            end: accumulate(self.end, goal.end, new),
        }
    }
}

#[inline(always)]
fn accumulate<F: Lane>(
    swing: Quat<F>,
    goal: Vec3<F>,
    [parent, child]: [&Particle<F>; 2],
) -> Quat<F> {
    let to_goal = goal - parent.position;
    let bone = child.position - parent.position;
    let from = to_goal.normalize();
    let arc = Quat::from_rotation_arc(from, bone.normalize(), from.any_perpendicular());
    select::<F, _>(to_goal.is_zero() | bone.is_zero(), swing, (arc * swing).normalize())
}
