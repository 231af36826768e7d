//! Finds the axis about which a knee or an elbow bends.

use glam::Vec3;

use super::anatomy::Anatomy;
use super::{Facing, Part, TwoBoneLimb};
use crate::math::{Affine, smoothstep};

/// The sine of 15°. A smaller bend may be a knock knee or a modeller's slip, and shows no axis.
const MIN_BEND: f32 = 0.26;
/// The sine of 30°. A bend this large shows the axis for certain.
const SURE_BEND: f32 = 0.5;

/// The axis in model space at rest. It is the one that the rest pose and `poses` bend the limb
/// about. If they keep it straight, knees bend backward and elbows forward.
pub(super) fn hinge_axis(
    anatomy: &Anatomy,
    part: Part,
    limb: &TwoBoneLimb,
    facing: Facing,
    poses: &[Vec<Affine>],
) -> Vec3 {
    let along = (anatomy.position(limb.mid) - anatomy.position(limb.upper)).normalize_or_zero();
    if let Some(points) = anatomy.model.corrected.hinges.get(&part.roles()[1]) {
        return points.cross(along).normalize_or(facing.left());
    }
    let shown = |pose: &Vec<Affine>| {
        let bend = limb.bend(pose);
        let local = pose[limb.upper].axes.unscaled().inverse_transform_vector(bend.into());
        let at_rest = Vec3::from(anatomy.rest[limb.upper].axes.unscaled() * local);
        at_rest.normalize_or_zero()
            * smoothstep((bend.length() - MIN_BEND) / (SURE_BEND - MIN_BEND))
    };
    let measured: Vec3 = poses.iter().chain([&anatomy.rest]).map(shown).sum();
    let toward = if part.is_leg() { -facing.forward } else { facing.forward };
    let usual = along.cross(toward).try_normalize().unwrap_or(facing.left());
    let axis = measured + usual * (1.0 - measured.length()).max(0.0);
    axis.reject_from_normalized(along).normalize_or(usual)
}
