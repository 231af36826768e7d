//! Local transforms, 3×3 matrices and affine transforms.
//!
//! Forward kinematics is affine for every character. A matrix per joint is the output anyway, so
//! this costs what quaternions with a uniform scale would, and shear and mirrors need no path of
//! their own.

use std::ops::Mul;

use glam::Affine3A;

use super::{Lane, Quat, Vec3, lanewise, select};

lanewise! {
    /// A joint's transform in its parent's space, with a unit rotation.
    pub(crate) struct Local<F> {
        pub translation: Vec3<F>,
        pub rotation: Quat<F>,
        pub scale: Vec3<F>,
    }
}

lanewise! {
    /// A 3×3 matrix, by columns.
    pub(crate) struct Mat3<F> {
        pub x: Vec3<F>,
        pub y: Vec3<F>,
        pub z: Vec3<F>,
    }
}

lanewise! {
    /// An affine transform: `axes` holds rotation, scale and shear.
    pub(crate) struct Affine<F> {
        pub axes: Mat3<F>,
        pub position: Vec3<F>,
    }
}

impl<F: Lane> Local<F> {
    /// The rotation and the scale as a matrix.
    #[inline(always)]
    pub fn axes(&self) -> Mat3<F> {
        let Mat3 { x, y, z } = Mat3::from_rotation(self.rotation);
        Mat3 { x: x * self.scale.x, y: y * self.scale.y, z: z * self.scale.z }
    }

    /// Scales and rotates a vector into its parent's axes.
    #[inline(always)]
    pub fn transform_vector(&self, inner: Vec3<F>) -> Vec3<F> {
        self.rotation * inner.mul_elements(self.scale)
    }
}

impl Local<f32> {
    /// Interpolates toward `goal` by `weight`. A channel that is equal in both keeps its bits.
    pub fn blend(self, goal: Self, weight: f32) -> Self {
        if weight >= 1.0 {
            return goal;
        }
        let rotates = self.rotation != goal.rotation;
        Self {
            translation: self.translation.lerp(goal.translation, weight),
            rotation: if rotates {
                self.rotation.blend(goal.rotation, weight)
            } else {
                self.rotation
            },
            scale: self.scale.lerp(goal.scale, weight),
        }
    }
}

impl<F: Lane> Mat3<F> {
    #[inline(always)]
    pub fn from_rotation(Quat { v, w }: Quat<F>) -> Self {
        let twice = v + v;
        let (xx, yy, zz) = (v.x * twice.x, v.y * twice.y, v.z * twice.z);
        let (xy, xz, yz) = (v.x * twice.y, v.x * twice.z, v.y * twice.z);
        let wv = twice * w;
        let one = w.splat(1.0);
        Self {
            x: Vec3::new(one - (yy + zz), xy + wv.z, xz - wv.y),
            y: Vec3::new(xy - wv.z, one - (xx + zz), yz + wv.x),
            z: Vec3::new(xz + wv.y, yz - wv.x, one - (xx + yy)),
        }
    }

    /// Whether these axes define a rotation. What is hidden by a scale of zero has only a position.
    #[inline(always)]
    pub fn has_rotation(&self) -> F::Mask {
        !self.y.cross(self.z).is_zero()
    }

    /// The signed factor by which it scales a volume.
    #[inline(always)]
    pub fn determinant(&self) -> F {
        self.y.cross(self.z).dot(self.x)
    }

    /// Normalises each axis. A zero axis stays zero.
    #[inline(always)]
    pub fn unscaled(self) -> Self {
        let Self { x, y, z } = self;
        Self { x: x.normalize_or(x), y: y.normalize_or(y), z: z.normalize_or(z) }
    }

    #[inline(always)]
    pub fn transposed(self) -> Self {
        let Self { x, y, z } = self;
        Self {
            x: Vec3::new(x.x, y.x, z.x),
            y: Vec3::new(x.y, y.y, z.y),
            z: Vec3::new(x.z, y.z, z.z),
        }
    }

    #[inline(always)]
    fn adjugate_times(self, v: Vec3<F>) -> Vec3<F> {
        let Self { x, y, z } = self;
        Vec3::new(y.cross(z).dot(v), z.cross(x).dot(v), x.cross(y).dot(v))
    }

    /// Multiplies a vector by the inverse of this matrix. Not finite if the matrix is singular.
    #[inline(always)]
    pub fn inverse_transform_vector(self, outer: Vec3<F>) -> Vec3<F> {
        self.adjugate_times(outer) * self.determinant().reciprocal()
    }

    /// Not finite if the matrix is singular.
    #[inline(always)]
    pub fn inverse(self) -> Self {
        let (Self { x, y, z }, scale) = (self, self.determinant().reciprocal());
        Self { x: y.cross(z) * scale, y: z.cross(x) * scale, z: x.cross(y) * scale }.transposed()
    }

    /// The inverse of this matrix times `outer`.
    #[inline(always)]
    pub fn inverse_mul(self, outer: Self) -> Self {
        Self {
            x: self.inverse_transform_vector(outer.x),
            y: self.inverse_transform_vector(outer.y),
            z: self.inverse_transform_vector(outer.z),
        }
    }

    /// Flips each axis whose scale is negative.
    #[inline(always)]
    pub fn mirrored_by(self, scale: Vec3<F>) -> Self {
        Self { x: self.x * scale.x.sign(), y: self.y * scale.y.sign(), z: self.z * scale.z.sign() }
    }

    /// Converts a rotation from the outer space to this matrix's space. Exact unless the matrix has
    /// non-uniform scale or shear.
    #[inline(always)]
    pub fn inverse_transform_rotation(self, outer: Quat<F>) -> Quat<F> {
        // The adjugate maps a rotation axis correctly even when mirrored, but scaled by scale².
        let scale_squared =
            (self.x.length_squared() + self.y.length_squared() + self.z.length_squared())
                * (1.0 / 3.0);
        Quat { v: self.adjugate_times(outer.v) * scale_squared.reciprocal(), w: outer.w }
            .normalize()
    }

    /// Extracts the rotation, keeping Y exactly and Z as nearly as possible. A mirror counts as a
    /// flip of X, as it does in glam.
    #[inline(always)]
    pub fn rotation(self) -> Quat<F> {
        let y = self.y.normalize();
        let x = y.cross(self.z).normalize();
        Self { x, y, z: x.cross(y) }.orthonormal_rotation()
    }

    /// The rotation of a right-handed orthonormal matrix.
    #[inline(always)]
    pub fn orthonormal_rotation(self) -> Quat<F> {
        let Self { x, y, z } = self;
        // Shepperd's method: each candidate is the quaternion times one of its own components.
        let (xy, xz, yz) = (x.y + y.x, x.z + z.x, y.z + z.y);
        let w = Vec3::new(y.z - z.y, z.x - x.z, x.y - y.x);
        let by_x = Quat { v: Vec3::new(x.x - y.y - z.z + 1.0, xy, xz), w: w.x };
        let by_y = Quat { v: Vec3::new(xy, y.y - x.x - z.z + 1.0, yz), w: w.y };
        let by_z = Quat { v: Vec3::new(xz, yz, z.z - x.x - y.y + 1.0), w: w.z };
        let by_w = Quat { v: w, w: x.x + y.y + z.z + 1.0 };
        let by_x_or_y = select::<F, _>(y.y.less_than(x.x), by_x, by_y);
        let by_z_or_w = select::<F, _>((x.x + y.y).under(0.0), by_z, by_w);
        select::<F, _>(z.z.under(0.0), by_x_or_y, by_z_or_w).normalize()
    }
}

impl<F: Lane> Mul<Vec3<F>> for Mat3<F> {
    type Output = Vec3<F>;
    #[inline(always)]
    fn mul(self, v: Vec3<F>) -> Vec3<F> {
        self.x * v.x + self.y * v.y + self.z * v.z
    }
}

impl<F: Lane> Mul for Mat3<F> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, inner: Self) -> Self {
        Self { x: self * inner.x, y: self * inner.y, z: self * inner.z }
    }
}

impl<F: Lane> Affine<F> {
    #[inline(always)]
    pub fn transform_point(&self, inner: Vec3<F>) -> Vec3<F> {
        self.axes * inner + self.position
    }

    /// The transform of a child, given its local transform.
    #[inline(always)]
    pub fn then(&self, child: &Local<F>) -> Self {
        Self { axes: self.axes * child.axes(), position: self.transform_point(child.translation) }
    }
}

impl From<&Affine3A> for Affine {
    #[inline(always)]
    fn from(affine: &Affine3A) -> Self {
        let column = |v| Vec3::from(glam::Vec3::from(v));
        let axes = Mat3 {
            x: column(affine.matrix3.x_axis),
            y: column(affine.matrix3.y_axis),
            z: column(affine.matrix3.z_axis),
        };
        Self { axes, position: column(affine.translation) }
    }
}

impl From<Affine> for Affine3A {
    #[inline(always)]
    fn from(Affine { axes, position }: Affine) -> Self {
        let column = |v| glam::Vec3::from(v).into();
        Self::from_cols(column(axes.x), column(axes.y), column(axes.z), column(position))
    }
}
