//! From ufbx's types to glam's and the runtime's.

use glam::{DAffine3, DQuat, DVec3, Quat};
use ik_core::Transform;

pub(crate) fn vector(ufbx::Vec3 { x, y, z }: ufbx::Vec3) -> DVec3 {
    DVec3::new(x, y, z)
}

pub(crate) fn rotation(ufbx::Quat { x, y, z, w }: ufbx::Quat) -> Quat {
    DQuat::from_xyzw(x, y, z, w).as_quat()
}

pub(crate) fn transform(from: &ufbx::Transform) -> Transform {
    Transform {
        translation: vector(from.translation).as_vec3(),
        rotation: rotation(from.rotation),
        scale: vector(from.scale).as_vec3(),
    }
}

pub(crate) fn affine(m: &ufbx::Matrix) -> DAffine3 {
    DAffine3::from_cols_array(&[
        m.m00, m.m10, m.m20, m.m01, m.m11, m.m21, m.m02, m.m12, m.m22, m.m03, m.m13, m.m23,
    ])
}

/// A node's index in the model, from its `typed_id`. ufbx puts a root of its own first, which the
/// model leaves out.
pub(crate) fn node_index(typed_id: u32) -> Option<usize> {
    (typed_id as usize).checked_sub(1)
}
