//! A quadratic energy in the small motion of one rigid link.
//!
//! A motion is a rotation ω about the origin and then a translation u, so that the point p moves by
//! u + ω × p. Every link's motion is in the same space, and needs no transform to its parent's.
//!
//! It is in `f64`: a pinned foot is 10⁸ times as stiff as a shoulder, and the difference of two
//! such terms must keep the smaller.

use crate::math::{Mat3, Vec3};

/// A motion (ω, u), or a torque about the origin and a force.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(16))]
pub(super) struct Spatial([f64; 6]);

impl Spatial {
    #[inline(always)]
    pub fn new(angular: Vec3, linear: Vec3) -> Self {
        Self([angular.x, angular.y, angular.z, linear.x, linear.y, linear.z].map(f64::from))
    }

    /// A rotation about an axis through a point.
    #[inline(always)]
    pub fn rotation(axis: Vec3, point: Vec3) -> Self {
        Self::new(axis, point.cross(axis))
    }

    /// A force at a point. It is exact, so that it has no torque about that point.
    #[inline(always)]
    pub fn force(force: Vec3, point: Vec3) -> Self {
        let Self([px, py, pz, x, y, z]) = Self::new(point, force);
        Self([py * z - pz * y, pz * x - px * z, px * y - py * x, x, y, z])
    }

    #[inline(always)]
    pub fn dot(&self, other: &Self) -> f64 {
        let (a, b) = (&self.0, &other.0);
        (a[0] * b[0] + a[2] * b[2] + a[4] * b[4]) + (a[1] * b[1] + a[3] * b[3] + a[5] * b[5])
    }

    #[inline(always)]
    pub fn add_scaled(&mut self, other: &Self, scale: f64) {
        self.0.iter_mut().zip(&other.0).for_each(|(sum, value)| *sum += value * scale);
    }

    /// What is left of a point's error after this motion.
    #[inline(always)]
    pub fn error_left(&self, error: Vec3, point: Vec3) -> Vec3 {
        let [wx, wy, wz, ux, uy, uz] = self.0;
        let Self([x, y, z, ex, ey, ez]) = Self::new(point, error);
        let left = [
            ex - (ux + (wy * z - wz * y)),
            ey - (uy + (wz * x - wx * z)),
            ez - (uz + (wx * y - wy * x)),
        ];
        glam::Vec3::from(left.map(|it| it as f32)).into()
    }
}

/// ½ mᵀ·`stiffness`·m − `load`·m, for a motion m.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Quadratic {
    stiffness: [Spatial; 6],
    pub load: Spatial,
}

impl Quadratic {
    #[inline(always)]
    pub fn add(&mut self, other: &Self) {
        let rows = self.stiffness.iter_mut().zip(&other.stiffness);
        rows.for_each(|(row, other)| row.add_scaled(other, 1.0));
        self.load.add_scaled(&other.load, 1.0);
    }

    /// Adds a spring that wants `direction`·m to be `error`.
    #[inline(always)]
    pub fn add_spring(&mut self, direction: &Spatial, stiffness: f64, error: f64) {
        for (row, &factor) in self.stiffness.iter_mut().zip(&direction.0) {
            row.add_scaled(direction, factor * stiffness);
        }
        self.load.add_scaled(direction, error * stiffness);
    }

    /// Adds a spring that wants a point to move by `error`.
    #[inline(always)]
    pub fn add_point_spring(&mut self, point: Vec3, stiffness: f32, error: Vec3) {
        let k = f64::from(stiffness);
        let [x, y, z] = [point.x, point.y, point.z].map(f64::from);
        let rows = [
            [y * y + z * z, -x * y, -x * z, 0.0, -z, y],
            [-x * y, x * x + z * z, -y * z, z, 0.0, -x],
            [-x * z, -y * z, x * x + y * y, -y, x, 0.0],
            [0.0, z, -y, 1.0, 0.0, 0.0],
            [-z, 0.0, x, 0.0, 1.0, 0.0],
            [y, -x, 0.0, 0.0, 0.0, 1.0],
        ];
        self.stiffness.iter_mut().zip(rows).for_each(|(row, it)| row.add_scaled(&Spatial(it), k));
        self.load.add_scaled(&Spatial::force(error, point), k);
    }

    /// Adds a spring that wants the link to rotate by `error`.
    #[inline(always)]
    pub fn add_rotation_spring(&mut self, stiffness: f32, error: Vec3) {
        let [x, y, z] = [Vec3::LEFT, Vec3::UP, Vec3::FORWARD].map(|axis| axis * stiffness);
        self.add_angular(&Mat3 { x, y, z });
        self.load.add_scaled(&Spatial::new(error, Vec3::ZERO), stiffness.into());
    }

    /// Adds a stiffness against rotation.
    #[inline(always)]
    pub fn add_angular(&mut self, stiffness: &Mat3) {
        for (row, it) in self.stiffness.iter_mut().zip([stiffness.x, stiffness.y, stiffness.z]) {
            row.add_scaled(&Spatial::new(it, Vec3::ZERO), 1.0);
        }
    }

    /// The load that a unit of this motion meets.
    #[inline(always)]
    pub fn resistance(&self, motion: &Spatial) -> Spatial {
        let (rows, m) = (&self.stiffness, &motion.0);
        // Summed in pairs, so that the additions need not wait for each other.
        let pair =
            |row: usize, at: usize| rows[row].0[at] * m[row] + rows[row + 1].0[at] * m[row + 1];
        Spatial(std::array::from_fn(|at| pair(0, at) + pair(2, at) + pair(4, at)))
    }
}
