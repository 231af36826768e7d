//! A critically damped spring in closed form, so that the frame rate does not change its path.

use crate::math::{Lane, Vec3, lanewise, select};
use crate::reflect::record_lanewise;

/// Snapping to rest gives the target's own bits, and avoids slow denormal numbers.
const AT_REST: f32 = 1e-6;

/// One frame of a damped value.
#[derive(Clone, Copy)]
pub(crate) struct Damping<F = f32> {
    omega: F,
    dt: F,
    /// The share of an exponential decay at its rate that is left after the frame.
    pub remaining: F,
}

impl<F: Lane> Damping<F> {
    /// `omega` is in radians a second. The value lags a moving target by 2 / `omega` seconds.
    #[inline(always)]
    pub fn new(omega: F, dt: f32) -> Self {
        // One over the series of exp(x): never negative, and within 0.005 of exp(−x).
        let x = omega * dt;
        let series = x + 1.0 + x * x * (x * (1.0 / 6.0) + 0.5 + x * x * (1.0 / 20.0));
        Self { omega, dt: omega.splat(dt), remaining: series.reciprocal().masked(x.under(50.0)) }
    }

    /// The same, except that it arrives at once in the lanes of `mask`.
    #[inline(always)]
    pub fn instant_in(self, mask: F::Mask) -> Self {
        Self { remaining: self.remaining.masked(!mask), ..self }
    }
}

macro_rules! damped {
    ($(#[$meta:meta])* $name:ident of $type:ty, |$it:ident| $size:expr) => {
        lanewise! {
            $(#[$meta])*
            pub(crate) struct $name<F> {
                pub value: $type,
                pub velocity: $type,
            }
        }

        record_lanewise!($name);

        impl<F: Lane> $name<F> {
            #[inline(always)]
            pub fn follow(&mut self, target: $type, damping: Damping<F>) {
                let (offset, Damping { omega, dt, remaining }) = (self.value - target, damping);
                let [apart, speed] = crate::math::each!([offset, self.velocity], |$it| $size);
                let moves = !(apart + speed).under(AT_REST) & remaining.over(0.0);
                let pull = (self.velocity + offset * omega) * dt;
                self.value = select::<F, _>(moves, target + (offset + pull) * remaining, target);
                self.velocity = ((self.velocity - pull * omega) * remaining).masked(moves);
            }
        }
    };
}

damped! {
    /// A number that follows a target with a continuous velocity.
    Damped of F, |it| it.magnitude()
}

damped! {
    /// The same for a vector.
    DampedVec3 of Vec3<F>, |it| it.x.magnitude() + it.y.magnitude() + it.z.magnitude()
}
