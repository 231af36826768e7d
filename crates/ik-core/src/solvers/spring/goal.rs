//! Where a joint's spring pulls it in one step.

use super::simulate::Particle;
use crate::math::{Lane, Quat, Vec3, lanewise, select};

lanewise! {
    pub(super) struct Goal<F> {
        /// At the step's start.
        pub before: Vec3<F>,
        /// At its end.
        pub now: Vec3<F>,
        /// The motion in this step that damping leaves alone.
        pub travel: Vec3<F>,
    }
}

impl<F: Lane> Goal<F> {
    /// The animated bone, hung on the joint before. That one has stepped from `was_base` to
    /// `base`, and the animation has taken this one to `stepped`.
    #[inline(always)]
    pub fn animated(
        was_base: &Particle<F>,
        was: &Particle<F>,
        base: &Particle<F>,
        stepped: Vec3<F>,
    ) -> Self {
        Self {
            before: was_base.position + (was.stepped - was_base.stepped),
            now: base.position + (stepped - base.stepped),
            travel: stepped - was.stepped,
        }
    }
}

/// How far the bones so far have turned from the animation, at a step's start and at its end.
pub(super) struct Swing<F> {
    before: Quat<F>,
    now: Quat<F>,
}

impl<F: Lane> Swing<F> {
    #[inline(always)]
    pub fn none(lanes: F) -> Self {
        Self { before: Quat::identity(lanes), now: Quat::identity(lanes) }
    }

    /// As [`Goal::animated`], with the bone turned by this swing.
    #[inline(always)]
    pub fn goal(
        &self,
        was_base: &Particle<F>,
        was: &Particle<F>,
        base: &Particle<F>,
        stepped: Vec3<F>,
    ) -> Goal<F> {
        let before = was_base.position + self.before * (was.stepped - was_base.stepped);
        let now = base.position + self.now * (stepped - base.stepped);
        Goal { before, now, travel: now - before }
    }

    /// Adds the swing of one more bone, given as its two ends before the step and after it.
    #[inline(always)]
    pub fn past(&self, goal: &Goal<F>, was: [&Particle<F>; 2], is: [&Particle<F>; 2]) -> Self {
        Self { before: turned(self.before, goal.before, was), now: turned(self.now, goal.now, is) }
    }
}

#[inline(always)]
fn turned<F: Lane>(swing: Quat<F>, goal: Vec3<F>, [base, end]: [&Particle<F>; 2]) -> Quat<F> {
    let (wanted, bone) = (goal - base.position, end.position - base.position);
    let from = wanted.normalize();
    let turn = Quat::from_rotation_arc(from, bone.normalize(), from.any_perpendicular());
    select::<F, _>(wanted.is_zero() | bone.is_zero(), swing, (turn * swing).normalize())
}
