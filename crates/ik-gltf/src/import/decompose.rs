//! Splits a matrix into translation, rotation and scale, even if it is mirrored or singular.

use ik_core::Transform;
use ik_core::glam::{Affine3A, Mat3, Quat, Vec3};

/// The cosine between two axes above which a matrix counts as sheared. It is above the noise of
/// numbers written to four digits, and about 0.06° off a right angle.
const SHEAR: f32 = 1e-3;
/// A unit vector is parallel to an axis if its perpendicular part is shorter than this.
const PARALLEL: f32 = 1e-3;

/// A mirror becomes a negative X scale. Under shear, the longest axis keeps its direction.
pub(super) fn decompose(matrix: &Affine3A) -> Transform {
    let columns = columns(matrix);
    let mut directions = columns.map(Vec3::normalize_or_zero);
    if directions[0].cross(directions[1]).dot(directions[2]) < 0.0 {
        directions[0] = -directions[0];
    }
    // An axis of zero length has no direction, so orthogonalise from the longest to the shortest.
    let mut order = [0, 1, 2];
    order.sort_by(|&a, &b| columns[b].length_squared().total_cmp(&columns[a].length_squared()));
    let [long, middle, short] = order;

    let mut axes = Vec3::AXES;
    axes[long] = directions[long].normalize_or(axes[long]);
    axes[middle] = perpendicular_to(axes[long], directions[middle])
        .or_else(|| perpendicular_to(axes[long], axes[middle]))
        .unwrap_or_else(|| axes[long].any_orthonormal_vector());
    axes[short] = axes[(short + 1) % 3].cross(axes[(short + 2) % 3]);

    Transform {
        translation: matrix.translation.into(),
        rotation: Quat::from_mat3(&Mat3::from_cols(axes[0], axes[1], axes[2])),
        scale: Vec3::from_array([0, 1, 2].map(|axis| columns[axis].dot(axes[axis]))),
    }
}

pub(super) fn is_sheared(matrix: &Affine3A) -> bool {
    let [x, y, z] = columns(matrix).map(Vec3::normalize_or_zero);
    [x.dot(y), y.dot(z), z.dot(x)].iter().any(|cosine| cosine.abs() > SHEAR)
}

fn columns(matrix: &Affine3A) -> [Vec3; 3] {
    matrix.matrix3.to_cols_array_2d().map(Vec3::from)
}

/// The unit vector nearest to `direction` that is perpendicular to `axis`.
fn perpendicular_to(axis: Vec3, direction: Vec3) -> Option<Vec3> {
    let rest = direction - axis * direction.dot(axis);
    (rest.length() > PARALLEL).then(|| rest.normalize())
}
