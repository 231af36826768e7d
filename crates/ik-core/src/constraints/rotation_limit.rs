//! Keeps a bone within a cone and a range of twist.

use glam::{Quat, Vec3};

use super::{Bind, Footprint, Moment, SetupError, Site, Solve, Stage, Stateless};
use crate::math::{DEGREE, Lane, Lanewise, Rot, V3, select, sin_cos};
use crate::pipeline::{Pose, Step};
use crate::settings::settings;

settings! {
    /// Limits the local rotation of the bone it is on, measured from `rest`.
    ///
    /// The rotation is split into a swing and a twist, and each is clamped alone: an over-twisted
    /// forearm keeps pointing where it pointed.
    pub struct RotationLimit {
        /// The local rotation that the limits are measured from. Left empty, it is set to the
        /// bone's when the component is first bound.
        #[cfg_attr(feature = "serde", serde(with = "crate::text::optional_euler"))]
        rest: Option<Quat> as impl Into<Option<Quat>> = None,
        /// The bone's length, in its own space.
        twist_axis: Vec3 = Vec3::Y,
        /// The most degrees that `twist_axis` leaves its direction at rest.
        swing_limit: f32 = 60.0,
        /// The least twist about that axis, in degrees. A twist outside the range goes to the
        /// nearer limit around the circle.
        twist_min: f32 = -30.0,
        /// The most twist, in degrees.
        twist_max: f32 = 30.0,
        /// From 0, the animation, to 1.
        weight: f32 = 1.0,
    }
}

impl Bind for RotationLimit {
    /// The joint.
    type Layout = usize;

    fn moment(&self) -> Moment {
        Moment::during(Stage::Limits)
    }

    fn layout(&self, site: &Site) -> Result<(usize, Footprint), SetupError> {
        Ok((site.joint, Footprint::new(vec![site.joint], None, &[])))
    }
}

impl Solve for RotationLimit {
    type Memory<F> = Stateless<F>;

    fn weight(&self) -> f32 {
        self.weight
    }

    #[inline(always)]
    fn solve<F: Lane>(
        &joint: &usize,
        step: &Step<F, Self>,
        _: &mut Stateless<F>,
        pose: &mut Pose<F>,
    ) -> F::Mask {
        let rest: Rot<F> = step.gather(|limit| Rot::from(limit.rest.unwrap_or_default()));
        let (rest, axis) = (rest.sanitize(), step.vector(|limit| limit.twist_axis).direction());
        let turn = rest.inverse() * pose.local(joint).rotation;

        // Swung right round, a bone has no twist to speak of.
        let twist = Rot { v: axis * turn.v.dot(axis), w: turn.w };
        let twist =
            select::<F, _>(twist.dot(twist).under(1e-10), Rot::identity(turn.w), twist.normalize());
        let (swing, over_swung) =
            clamp(turn * twist.inverse(), step.number(|limit| limit.swing_limit));

        // From the middle of its range, a twist is clamped as a swing is.
        let min = step.number(|limit| limit.twist_min).within(-360.0, 360.0);
        let max = step.number(|limit| limit.twist_max).within(-360.0, 360.0);
        let middle = about(axis, (min + max) * 0.5);
        let (from_middle, over_twisted) =
            clamp(middle.inverse() * twist, ((max - min) * 0.5).magnitude());

        let limited = (rest * swing * middle * from_middle).normalize();
        let checks = limited.total()
            + axis.square().reciprocal()
            + step.number(|limit| limit.swing_limit).within(0.0, 1.0);
        let applies = step.active & checks.finite();
        pose.blend_rotation(joint, limited, step.weight, applies & (over_swung | over_twisted));
        applies
    }
}

/// The turn about a unit axis by up to 360 degrees either way.
#[inline(always)]
fn about<F: Lane>(axis: V3<F>, degrees: F) -> Rot<F> {
    let (sin, cos) = sin_cos(degrees.magnitude() * (DEGREE * 0.5));
    Rot { v: axis * (sin * degrees.sign()), w: cos }
}

/// A turn cut down to at most this many degrees, and where that changed it.
#[inline(always)]
fn clamp<F: Lane>(turn: Rot<F>, degrees: F) -> (Rot<F>, F::Mask) {
    let turn = turn.times(turn.w.sign());
    let most = about(turn.v.direction_or(turn.v), degrees.within(0.0, 180.0));
    // The sine of the difference of the half angles, which is precise for any limit.
    let is_over = (turn.v.length() * most.w - turn.w * most.v.length()).over(0.0)
        & degrees.under(180.0)
        & !turn.v.is_zero();
    (select::<F, _>(is_over, most, turn), is_over)
}
