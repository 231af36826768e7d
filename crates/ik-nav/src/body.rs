//! A mover's dimensions, in cells.

use ik_core::Mover;

/// The gap kept around the capsule, as a fraction of its radius. It exceeds a motor's 0.03, because
/// a line between two cells can pass a little nearer to a corner than either cell.
pub(crate) const SKIN: f64 = 0.05;
/// A step may be this many metres over `step_height`, as for a motor.
const STEP_TOLERANCE: f64 = 1e-3;
/// A slope may be this many degrees over `max_slope`, as for a motor.
const SLOPE_TOLERANCE: f64 = 0.1;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Body {
    /// The capsule's radius, with its skin.
    pub radius: f64,
    /// The capsule's height end to end, with its skin.
    pub height: f64,
    /// The highest ledge that the body steps onto.
    pub step: f64,
    /// The cosine of the steepest slope.
    pub min_normal_y: f64,
    /// The tangent of the steepest slope.
    pub max_gradient: f64,
}

impl Body {
    pub fn new(mover: &Mover, cell_size: f64) -> Self {
        let (sin, cos) = libm::sincos((f64::from(mover.max_slope) + SLOPE_TOLERANCE).to_radians());
        let radius = f64::from(mover.radius);
        Self {
            radius: radius * (1.0 + SKIN) / cell_size,
            height: (f64::from(mover.full_height()) + 2.0 * SKIN * radius) / cell_size,
            step: (f64::from(mover.step_height) + STEP_TOLERANCE) / cell_size,
            min_normal_y: cos,
            max_gradient: sin / cos,
        }
    }

    /// The height of the capsule's bottom above a slope that it rests on.
    pub fn lift(&self, normal_y: f64) -> f64 {
        self.radius * (1.0 / normal_y - 1.0)
    }

    /// The highest ledge that the body gets onto, by stepping or by rolling over it, where the
    /// ground may also rise by `slope`.
    pub fn climb(&self, slope: f64) -> f64 {
        self.step.max(self.radius * (1.0 - self.min_normal_y) + slope)
    }

    /// How far from the body's axis a triangle can affect where it stands.
    pub fn reach(&self) -> f64 {
        self.radius * (1.0 + SKIN)
    }
}
