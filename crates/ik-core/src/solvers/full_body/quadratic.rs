//! A quadratic energy in the small motion of one rigid link.
//!
//! A motion is a rotation ω about the origin and then a translation u, so that the point p moves by
//! u + ω × p. Every link's motion is in the same space, and needs no transform to its parent's.
//!
//! It is in `f64`: a pinned foot is 10⁸ times as stiff as a shoulder, and the difference of two
//! such terms must keep the smaller.

use crate::math::Vec3;

/// A motion (ω, u), or a torque about the origin and a force.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Spatial([f64; 6]);

impl Spatial {
    pub fn new(angular: Vec3, linear: Vec3) -> Self {
        Self([angular.x, angular.y, angular.z, linear.x, linear.y, linear.z].map(f64::from))
    }

    /// A rotation about an axis through a point.
    pub fn rotation(axis: Vec3, point: Vec3) -> Self {
        Self::new(axis, point.cross(axis))
    }

    /// A force at a point. It is exact, so that it has no torque about that point.
    pub fn force(force: Vec3, point: Vec3) -> Self {
        let Self([px, py, pz, x, y, z]) = Self::new(point, force);
        Self([py * z - pz * y, pz * x - px * z, px * y - py * x, x, y, z])
    }

    pub fn dot(&self, other: &Self) -> f64 {
        let (a, b) = (&self.0, &other.0);
        (a[0] * b[0] + a[2] * b[2] + a[4] * b[4]) + (a[1] * b[1] + a[3] * b[3] + a[5] * b[5])
    }

    pub fn add_scaled(&mut self, other: &Self, scale: f64) {
        self.0.iter_mut().zip(&other.0).for_each(|(sum, value)| *sum += value * scale);
    }

    /// What is left of a rotation error after this motion.
    pub fn rotation_left(&self, error: Vec3) -> Vec3 {
        let left = |error: f32, axis: usize| (f64::from(error) - self.0[axis]) as f32;
        Vec3::new(left(error.x, 0), left(error.y, 1), left(error.z, 2))
    }

    /// What is left of a point's position error after this motion.
    pub fn position_left(&self, error: Vec3, point: Vec3) -> Vec3 {
        let left =
            |error: f32, axis| (f64::from(error) - self.dot(&Self::force(axis, point))) as f32;
        Vec3::new(left(error.x, Vec3::LEFT), left(error.y, Vec3::UP), left(error.z, Vec3::FORWARD))
    }
}

/// ½ mᵀ·`stiffness`·m − `load`·m, for a motion m.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Quadratic {
    stiffness: [Spatial; 6],
    pub load: Spatial,
}

impl Quadratic {
    pub fn add(&mut self, other: &Self) {
        let rows = self.stiffness.iter_mut().zip(&other.stiffness);
        rows.for_each(|(row, other)| row.add_scaled(other, 1.0));
        self.load.add_scaled(&other.load, 1.0);
    }

    /// Adds a spring that wants `direction`·m to be `error`.
    pub fn add_spring(&mut self, direction: &Spatial, stiffness: f64, error: f64) {
        for (row, &factor) in self.stiffness.iter_mut().zip(&direction.0) {
            row.add_scaled(direction, factor * stiffness);
        }
        self.load.add_scaled(direction, error * stiffness);
    }

    /// Adds a spring that wants a point to move by `error`.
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
    pub fn add_rotation_spring(&mut self, stiffness: f32, error: Vec3) {
        (0..3).for_each(|axis| self.stiffness[axis].0[axis] += f64::from(stiffness));
        self.load.add_scaled(&Spatial::new(error, Vec3::ZERO), stiffness.into());
    }

    /// Adds the resistance to rotation of a bone that carries `force` at its end: the geometric
    /// stiffness of Tournier et al. (2015), without the part that is negative.
    pub fn add_tension(&mut self, bone: Vec3, force: Vec3) {
        let (length, strength) = (bone.length(), force.length());
        let bisector = bone * strength + force * length;
        let scale = 1.0 / f64::from(4.0 * length * strength + f32::MIN_POSITIVE);
        let b = [bisector.x, bisector.y, bisector.z].map(f64::from);
        let squared = b[0] * b[0] + b[1] * b[1] + b[2] * b[2];
        for (axis, row) in self.stiffness[..3].iter_mut().enumerate() {
            (0..3).for_each(|other| row.0[other] -= b[axis] * b[other] * scale);
            row.0[axis] += squared * scale;
        }
    }

    /// The load that a unit of this motion meets.
    pub fn resistance(&self, motion: &Spatial) -> Spatial {
        let mut sum = Spatial::default();
        self.stiffness.iter().zip(&motion.0).for_each(|(row, &it)| sum.add_scaled(row, it));
        sum
    }
}
