//! A joint's rotation as three coordinates, and the limits on them.
//!
//! The rotation is `before · swing(x, y) · twist(z) · after`, with the twist about Z. A coordinate
//! is four times the tangent of a quarter of its angle: a modified Rodrigues parameter, scaled to
//! be about radians. It needs no trigonometry, and has no singularity short of a full turn. The
//! limits are an ellipse and an interval, so a blend of two allowed poses is allowed.

use crate::math::{DEGREE, Lane, Mirror, Quat, Vec3, sin_cos};
use crate::solvers::SwingTwistRange;

/// The limit of a coordinate that has none: 270°.
const OPEN: f32 = 9.66;

/// The rotations that a joint may take.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct JointRange {
    pub before: Quat,
    pub after: Quat,
    /// The limits of the coordinates. A swing or a twist with a limit of zero does not move.
    pub radii: Vec3,
    /// The twist that goes with each unit of swing about X, as a shoulder turns out when it lifts.
    pub twist_per_swing: f32,
    /// The coordinates that it prefers once it has left the animation, as an arm prefers to hang.
    pub relaxed: Option<Vec3>,
    /// For a hinge: 1 if it bends from rest toward a higher twist, and -1 if toward a lower one.
    pub bend_sign: f32,
    /// Whether it limits the animation too. If not, it widens to hold the animated rotation.
    pub is_strict: bool,
}

impl JointRange {
    /// A range that the animation may leave, with its radii in degrees.
    pub fn new(before: Quat, after: Quat, degrees: [f32; 3]) -> Self {
        let [x, y, z] = degrees.map(coordinate_of);
        Self { after, radii: Vec3::new(x, y, z), ..Self::open(before) }
    }

    /// Any rotation, measured from this one.
    pub fn open(rotation: Quat) -> Self {
        Self {
            before: rotation,
            after: Quat::IDENTITY,
            radii: Vec3::new(OPEN, OPEN, OPEN),
            twist_per_swing: 0.0,
            relaxed: None,
            bend_sign: 1.0,
            is_strict: false,
        }
    }

    pub fn from_swing_twist(range: &SwingTwistRange, is_strict: bool) -> Self {
        let (rest, axis, middle, [swing, twist]) = range.parts();
        let frame = Quat::swing(Vec3::FORWARD, axis);
        let range = Self::new(rest * frame, frame.inverse() * middle, [swing, swing, twist]);
        Self { is_strict, bend_sign: (middle.v.dot(axis) * middle.w).sign(), ..range }
    }

    /// The same range, as seen in a mirror.
    pub fn mirrored(self, mirror: Mirror) -> Self {
        let signs = mirror.axis_signs();
        Self {
            before: mirror.apply(self.before),
            after: mirror.apply(self.after),
            twist_per_swing: self.twist_per_swing * signs.x * signs.z,
            relaxed: self.relaxed.map(|at| at.mul_elements(signs)),
            bend_sign: self.bend_sign * signs.z,
            ..self
        }
    }

    pub fn swings(&self) -> bool {
        self.radii.x > 0.0
    }

    pub fn twists(&self) -> bool {
        self.radii.z > 0.0
    }

    /// Fits it to a frame's animated rotation. Returns that rotation's coordinates, and
    /// the lowest and highest twist.
    pub(super) fn fit(&mut self, rotation: Quat) -> (Vec3, [f32; 2]) {
        let inner = self.before.inverse() * rotation * self.after.inverse();
        let Quat { v, w } = inner.scaled(if inner.w < 0.0 { -1.0 } else { 1.0 });
        let swing_cos = (w * w + v.z * v.z).sqrt();
        // A swing of 180° has no defined twist.
        let (sin, cos) =
            if swing_cos > 1e-5 { (v.z / swing_cos, w / swing_cos) } else { (0.0, 1.0) };
        let scale = 4.0 / (1.0 + swing_cos);
        let x = (v.x * cos - v.y * sin) * scale;
        let y = (v.y * cos + v.x * sin) * scale;
        let mut at = Vec3::new(x, y, 4.0 * sin / (1.0 + cos) - x * self.twist_per_swing);
        if self.radii.z >= OPEN {
            // Measure from the animated twist, so that it never wraps around.
            self.after = Quat { v: Vec3::FORWARD * sin, w: cos } * self.after;
            at.z = 0.0;
        }
        let twist = self.radii.z;
        if self.is_strict {
            return (at, [-twist, twist]);
        }
        if self.swings() {
            self.radii = Vec3 { z: twist, ..self.radii * self.swing_share(at).max(1.0) };
        }
        (at, [at.z.min(-twist), at.z.max(twist)])
    }

    /// Animated coordinates, brought within the range if it is strict.
    pub(super) fn clamp_if_strict(&self, at: Vec3) -> Vec3 {
        if !self.is_strict {
            return at;
        }
        let share = if self.swings() { self.swing_share(at).max(1.0).recip() } else { 0.0 };
        Vec3 { z: at.z.max(-self.radii.z).min(self.radii.z), ..at * share }
    }

    /// How far a swing is toward its limit, which is at 1.
    pub(super) fn swing_share(&self, at: Vec3) -> f32 {
        let (x, y) = (at.x / self.radii.x, at.y / self.radii.y);
        (x * x + y * y).sqrt()
    }

    /// The outward normal and the curvature of the swing's limit, at a point on it.
    pub(super) fn swing_normal(&self, at: Vec3) -> (Vec3, f32) {
        let (xx, yy) = (self.radii.x * self.radii.x, self.radii.y * self.radii.y);
        let gradient = Vec3::new(at.x / xx, at.y / yy, 0.0);
        let inverse_length = gradient.length().recip();
        let cubed = inverse_length * inverse_length * inverse_length;
        (gradient * inverse_length, cubed / (xx * yy))
    }

    /// `swing · twist` at these coordinates.
    #[inline(always)]
    pub(super) fn inner_rotation(&self, at: Vec3) -> Quat {
        let (x, y, z) = (at.x * 0.25, at.y * 0.25, self.twist(at) * 0.25);
        let (swing_squared, twist_squared) = (x * x + y * y, z * z);
        let scale = ((1.0 + swing_squared) * (1.0 + twist_squared)).recip();
        let (x, y, swing_cos) = (x + x, y + y, 1.0 - swing_squared);
        let (sin, cos) = ((z + z) * scale, (1.0 - twist_squared) * scale);
        let v = Vec3::new(x * cos + y * sin, y * cos - x * sin, swing_cos * sin);
        Quat { v, w: swing_cos * cos }
    }

    /// The angular velocity for a unit of speed in each coordinate, in the space of `before`.
    #[inline(always)]
    pub(super) fn axes(&self, at: Vec3) -> [Vec3; 3] {
        let (x, y, z) = (at.x * 0.25, at.y * 0.25, self.twist(at) * 0.25);
        let squared = x * x + y * y;
        let (scale, rest) = (((1.0 + squared) * (1.0 + squared)).recip(), 1.0 - squared);
        let about_x = Vec3::new(rest + 2.0 * x * x, 2.0 * x * y, -2.0 * y) * scale;
        let about_y = Vec3::new(2.0 * x * y, rest + 2.0 * y * y, 2.0 * x) * scale;
        let bone = Vec3::new(4.0 * rest * y, -4.0 * rest * x, rest * rest - 4.0 * squared);
        let about_bone = bone * (scale / (1.0 + z * z));
        [about_x + about_bone * self.twist_per_swing, about_y, about_bone]
    }

    fn twist(&self, at: Vec3) -> f32 {
        at.z + at.x * self.twist_per_swing
    }
}

fn coordinate_of(degrees: f32) -> f32 {
    let (sin, cos) = sin_cos(degrees.min(180.0) * (DEGREE * 0.25));
    match degrees {
        180.0.. => OPEN,
        // Too narrow to move in, and its radius would underflow when it is cubed.
        ..0.01 => 0.0,
        _ => 4.0 * sin / cos,
    }
}
