//! Where the target fields of a constraint point.

use crate::constraint::{ScalarView, Source};
use crate::math::{Affine, Mat3, Quat, Vec3};

/// A target's position and unscaled axes, relative to the character's origin: those of the linked
/// entity moved by `offset`, or else `position` and `rotation`, which are in world space.
pub(crate) fn target_transform(
    view: &ScalarView,
    target: Source,
    offset: glam::Vec3,
    position: glam::Vec3,
    rotation: glam::Quat,
) -> Affine {
    match view.linked(target) {
        Some(target) => {
            let axes = target.axes.unscaled();
            let offset = offset * view.length_scale();
            Affine { axes, position: target.position + axes * Vec3::from(offset) }
        }
        None => Affine {
            axes: Mat3::from_rotation(Quat::from(rotation).sanitize()),
            position: Vec3::from(position) - view.origin(),
        },
    }
}
