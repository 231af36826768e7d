//! Decomposes a matrix into position, rotation and scale.

use glam::{Affine3A, DMat3, DQuat, DVec3, Quat, Vec3};

/// Two directions are parallel if the sine of their angle is no more than this.
const MIN_SINE: f64 = 1e-6;

/// A world transform without its scale.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WorldPose {
    /// In metres.
    pub position: Vec3,
    /// Finite and of unit length, whatever the matrix. A mirror counts as a negative scale along
    /// X; a sheared matrix keeps its X axis, and the plane of X and Y.
    pub rotation: Quat,
}

impl From<Affine3A> for WorldPose {
    fn from(world: Affine3A) -> Self {
        let [x, y, z] = axes_of(&world);
        let x = x * handedness([x, y, z]);
        // An axis with zero scale is derived from the other two, or failing that, chosen freely.
        let x = x.try_normalize().or(y.cross(z).try_normalize());
        let x = x
            .or([y, z].into_iter().find_map(|other| perpendicular_to(other, DVec3::X)))
            .unwrap_or(DVec3::X);
        let y = [y, z.cross(x), DVec3::Y].into_iter().find_map(|y| perpendicular_to(x, y));
        let y = y.unwrap_or_else(|| x.any_orthonormal_vector());
        let rotation = DQuat::from_mat3(&DMat3::from_cols(x, y, x.cross(y))).normalize();
        Self { position: world.translation.into(), rotation: rotation.as_quat() }
    }
}

/// The scale along each of the axes of [`WorldPose::rotation`].
pub(crate) fn scale_of(world: &Affine3A) -> Vec3 {
    let [x, y, z] = axes_of(world);
    DVec3::new(x.length() * handedness([x, y, z]), y.length(), z.length()).as_vec3()
}

/// The matrix's axes in double precision, where no product of three `f32`s overflows or underflows.
fn axes_of(world: &Affine3A) -> [DVec3; 3] {
    [0, 1, 2].map(|axis| world.matrix3.col(axis).as_dvec3())
}

fn handedness([x, y, z]: [DVec3; 3]) -> f64 {
    if x.cross(y).dot(z) < 0.0 { -1.0 } else { 1.0 }
}

/// The direction of `vector`'s part perpendicular to `axis`. `None` if that is only rounding error.
fn perpendicular_to(axis: DVec3, vector: DVec3) -> Option<DVec3> {
    let rejection = vector.try_normalize()?.reject_from_normalized(axis.try_normalize()?);
    (rejection.length() > MIN_SINE).then(|| rejection.normalize())
}
