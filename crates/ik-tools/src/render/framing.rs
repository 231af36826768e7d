//! Fits one steady camera to all frames: fixed if the subject stays put, otherwise following it.

use glam::{DVec3, Vec2Swizzles, Vec3, Vec4, Vec4Swizzles};

use super::View;
use super::drawables::{Bounds, Camera, Lens};

/// The fraction of the picture's width or height that the subject fills.
const FILL: f32 = 0.86;
/// The camera follows the subject if a fixed one would be more than this many times as far away.
const FOLLOW_RATIO: f32 = 1.3;
/// The subject's path is smoothed over this many seconds before and after, to remove its stride.
const SMOOTHING: f64 = 1.0;
/// The regression is singular below this determinant.
const MIN_DETERMINANT: f64 = 1e-9;
/// The near plane's distance, as a fraction of the subject's.
const NEAR_PLANE: f32 = 0.01;

/// The subject's extent at one time.
#[derive(Clone)]
pub(super) struct SubjectSample {
    time: f64,
    bounds: Bounds,
    /// See [`sides`].
    sides: Vec4,
}

/// How far the frustum's right, left, top and bottom planes must move out to contain a point. Each
/// is linear in the point, so framing needs only the maximum over a subject.
fn sides(lens: &Lens, point: Vec3) -> Vec4 {
    let local = lens.from_world * point;
    let spread = lens.half_extents() * FILL;
    Vec4::new(local.x, -local.x, local.y, -local.y) + spread.xxyy() * local.z
}

impl SubjectSample {
    /// `extras` are kept in view, but the camera does not follow them. `None` if no point is
    /// finite.
    pub fn new(time: f64, lens: &Lens, points: &[Vec3], extras: &[Vec3]) -> Option<Self> {
        let finite = points.iter().chain(extras).filter(|point| point.is_finite());
        let sides = finite.map(|&point| sides(lens, point)).reduce(Vec4::max)?;
        Some(Self { time, bounds: Bounds::around(points.iter().copied()), sides })
    }
}

/// A camera that is fitted to some samples.
pub(super) struct Framing {
    samples: Vec<SubjectSample>,
    lens: Lens,
    /// The point that it looks at, unless it follows the subject.
    fixed_center: Option<Vec3>,
    /// Its position in the lens's axes, relative to the point that it looks at.
    eye: Vec3,
    radius: f32,
}

impl Framing {
    /// A subject smaller than `min_radius`, such as a point, gets that radius.
    pub fn new(samples: Vec<SubjectSample>, lens: Lens, view: &View, min_radius: f32) -> Self {
        let whole = Bounds::around(
            samples.iter().flat_map(|sample| [sample.bounds.min, sample.bounds.max]),
        );
        let fit = Self { samples, lens, fixed_center: None, eye: Vec3::ZERO, radius: 0.0 };
        let still = fit.eye_from(|_| whole.center(), min_radius);
        let moving = fit.eye_from(|time| fit.path(time), min_radius);
        let (fixed_center, eye, radius) = if view.fixed || still.z <= moving.z * FOLLOW_RATIO {
            (Some(whole.center()), still, whole.radius())
        } else {
            let reach = |sample: &SubjectSample| {
                sample.bounds.radius() + sample.bounds.center().distance(fit.path(sample.time))
            };
            (None, moving, fit.samples.iter().map(reach).fold(0.0, f32::max))
        };
        let eye = view.distance.map_or(eye, |distance| Vec3::Z * distance);
        Self { fixed_center, eye, radius: radius.max(min_radius), ..fit }
    }

    pub fn camera(&self, time: f64) -> Camera {
        let center = self.fixed_center.unwrap_or_else(|| self.path(time));
        Camera {
            eye: center + self.lens.to_world * self.eye,
            lens: self.lens,
            focus: center,
            radius: self.radius,
            near: self.eye.z * NEAR_PLANE,
        }
    }

    /// The nearest eye position that sees every sample, in the lens's axes and relative to
    /// `center`.
    fn eye_from(&self, center: impl Fn(f64) -> Vec3, min_radius: f32) -> Vec3 {
        let relative =
            |sample: &SubjectSample| sample.sides - sides(&self.lens, center(sample.time));
        let sides = self.samples.iter().map(relative).fold(Vec4::splat(min_radius), Vec4::max);
        let (high, low) = (sides.xz(), sides.yw());
        let back = (high + low) / (2.0 * FILL * self.lens.half_extents());
        ((high - low) / 2.0).extend(back.max_element())
    }

    /// The subject's smoothed position, by locally weighted linear regression. Unlike a moving
    /// average, it does not lag at either end.
    fn path(&self, time: f64) -> Vec3 {
        let mut weights = 0.0;
        let mut times = 0.0;
        let mut squares = 0.0;
        let mut positions = DVec3::ZERO;
        let mut products = DVec3::ZERO;
        for sample in &self.samples {
            let offset = (sample.time - time) / SMOOTHING;
            if offset.abs() < 1.0 {
                let weight = (1.0 - offset * offset).powi(2);
                let position = sample.bounds.center().as_dvec3();
                weights += weight;
                times += weight * offset;
                squares += weight * offset * offset;
                positions += weight * position;
                products += weight * offset * position;
            }
        }
        // The determinant is zero, up to rounding, when all samples have the same time.
        let determinant = weights * squares - times * times;
        if determinant > MIN_DETERMINANT {
            ((positions * squares - products * times) / determinant).as_vec3()
        } else if weights > 0.0 {
            (positions / weights).as_vec3()
        } else {
            let gap = |sample: &&SubjectSample| (sample.time - time).abs();
            let nearest = self.samples.iter().min_by(|a, b| gap(a).total_cmp(&gap(b)));
            nearest.map_or(Vec3::ZERO, |sample| sample.bounds.center())
        }
    }

    pub fn lowest(&self) -> f32 {
        self.samples.iter().map(|sample| sample.bounds.min.y).fold(f32::INFINITY, f32::min)
    }
}
