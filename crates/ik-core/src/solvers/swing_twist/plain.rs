//! Swing-twist decomposition and limits for one rotation, on glam types.

use super::range::decompose;
use super::{SwingTwistBounds, SwingTwistRange};
use crate::math::{Lanewise, Quat, Vec3};
use crate::reflect::settings;
use crate::solvers::SolveError;

settings! {
    /// The local rotations that a joint may take: a cone of swing and a range of twist from `rest`.
    pub struct SwingTwistLimit {
        /// The local rotation that the limits are measured from.
        rest: glam::Quat = glam::Quat::IDENTITY,
        /// The direction along the bone, in its own space. Any length but zero.
        twist_axis: glam::Vec3 = glam::Vec3::Y,
        /// The maximum angle between `twist_axis` and its direction at rest, in degrees. 180 is no
        /// limit.
        swing_limit: f32 = 180.0,
        /// The minimum twist about that axis, in degrees. The range may cross 180, as 150 to 210
        /// does.
        twist_min: f32 = -180.0,
        /// The maximum twist, in degrees.
        twist_max: f32 = 180.0,
    }
}

impl SwingTwistLimit {
    /// A joint that only rotates about `axis`, from `min` to `max` degrees: a twist with no swing.
    pub fn hinge(axis: glam::Vec3, min: f32, max: f32) -> Self {
        Self::new().twist_axis(axis).swing_limit(0.0).twist_min(min).twist_max(max)
    }

    pub(in crate::solvers) fn range(&self) -> Result<SwingTwistRange, SolveError> {
        let bounds = SwingTwistBounds {
            rest: self.rest.into(),
            axis: self.twist_axis.into(),
            swing: self.swing_limit,
            min: self.twist_min,
            max: self.twist_max,
        };
        let range = bounds.range();
        SolveError::check_finite(range.element_sum().is_finite())?;
        Ok(range)
    }
}

/// Splits a rotation into `(swing, twist)`, so that `swing * twist` is the rotation.
///
/// The twist is about `axis`, and the swing is the shortest arc from `axis` to its rotated
/// direction. Neither input needs to be normalised. A swing of 180° counts as having no twist.
/// Both results are NaN if an input is not finite or `axis` is zero.
///
/// ```
/// use ik_core::glam::{Quat, Vec3};
/// use ik_core::solvers::split_swing_twist;
///
/// let (tilt, roll) = (Quat::from_rotation_x(0.5), Quat::from_rotation_y(1.0));
/// let (swing, twist) = split_swing_twist(tilt * roll, Vec3::Y);
/// assert!(swing.abs_diff_eq(tilt, 1e-6) && twist.abs_diff_eq(roll, 1e-6));
/// ```
#[must_use]
pub fn split_swing_twist(rotation: glam::Quat, axis: glam::Vec3) -> (glam::Quat, glam::Quat) {
    // Normalising twice turns an axis whose squared length overflows into NaN, by way of zero.
    let axis = Vec3::from(axis).normalize().normalize();
    let (swing, twist) = decompose(Quat::from(rotation).sanitize(), axis);
    (swing.into(), twist.into())
}

/// Clamps a local rotation to a limit.
///
/// Swing and twist are clamped separately, so an over-twisted bone keeps pointing where it
/// pointed. A twist outside the range goes to the nearer limit around the circle. A unit rotation
/// within the limit is returned unchanged, bit for bit.
///
/// # Errors
///
/// [`SolveError::NotFinite`] if an input is not finite or `twist_axis` is zero. Infinite angles
/// are allowed.
///
/// ```
/// use ik_core::glam::{Quat, Vec3};
/// use ik_core::solvers::{SwingTwistLimit, clamp_swing_twist};
///
/// let knee = SwingTwistLimit::hinge(Vec3::X, 0.0, 150.0);
/// let overextended = Quat::from_rotation_x(-0.3);
/// assert!(clamp_swing_twist(overextended, &knee)?.abs_diff_eq(Quat::IDENTITY, 1e-6));
/// # Ok::<(), ik_core::solvers::SolveError>(())
/// ```
pub fn clamp_swing_twist(
    rotation: glam::Quat,
    limit: &SwingTwistLimit,
) -> Result<glam::Quat, SolveError> {
    let rotation = Quat::from(rotation).sanitize();
    let (clamped, [over_swung, over_twisted]) = limit.range()?.clamp(rotation);
    SolveError::check_finite(clamped.element_sum().is_finite())?;
    Ok(if over_swung || over_twisted { clamped } else { rotation }.into())
}
