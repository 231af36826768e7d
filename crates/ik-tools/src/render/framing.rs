//! One steady camera for every moment: still if the subject stays put, and else moving with it.

use glam::{DVec3, Vec2Swizzles, Vec3, Vec4, Vec4Swizzles};

use super::View;
use super::bounds::Bounds;
use super::camera::{Camera, Lens};

/// The share of the picture's width or height that the subject fills.
const FILL: f32 = 0.86;
/// The camera follows if standing still would put it this many times as far away.
const FOLLOW_FROM: f32 = 1.3;
/// The subject's path is averaged over this many seconds either way, to take out its stride.
const SMOOTHING: f64 = 1.0;

/// Where the subject was in one moment.
pub(super) struct Sighting {
    time: f64,
    bounds: Bounds,
    /// See [`sides`].
    sides: Vec4,
}

/// How far right, left, up and down the four sides of the view must be pushed to hold a point.
/// Each is linear in the point, so the largest over a subject says all that framing needs.
fn sides(lens: &Lens, point: Vec3) -> Vec4 {
    let (local, spread) = (lens.from_world * point, lens.spread() * FILL);
    Vec4::new(local.x, -local.x, local.y, -local.y) + spread.xxyy() * local.z
}

impl Sighting {
    /// `extras` are fitted in, but do not pull the camera along. `None` if no point is finite.
    pub fn new(time: f64, lens: &Lens, points: &[Vec3], extras: &[Vec3]) -> Option<Self> {
        let finite = points.iter().chain(extras).filter(|point| point.is_finite());
        let sides = finite.map(|&point| sides(lens, point)).reduce(Vec4::max)?;
        Some(Self { time, bounds: Bounds::around(points.iter().copied()), sides })
    }
}

pub(super) struct Framing<'a> {
    pub sightings: &'a [Sighting],
    pub lens: Lens,
    pub view: &'a View,
}

impl Framing<'_> {
    /// `least` is the radius given to a subject that is smaller, such as a single point.
    pub fn camera(&self, time: f64, least: f32) -> Camera {
        let whole =
            Bounds::around(self.sightings.iter().flat_map(|s| [s.bounds.min, s.bounds.max]));
        let still = self.eye_from(|_| whole.center(), least);
        let moving = self.eye_from(|time| self.path(time), least);
        let (center, eye, radius) = if self.view.fixed || still.z <= moving.z * FOLLOW_FROM {
            (whole.center(), still, whole.radius())
        } else {
            let reach =
                |s: &Sighting| s.bounds.radius() + s.bounds.center().distance(self.path(s.time));
            (self.path(time), moving, self.sightings.iter().map(reach).fold(0.0, f32::max))
        };
        let eye = self.view.distance.map_or(eye, |distance| Vec3::Z * distance);
        Camera {
            eye: center + self.lens.to_world * eye,
            lens: self.lens,
            focus: center,
            radius: radius.max(least),
            near: eye.z * 0.01,
        }
    }

    /// The nearest place that sees every sighting, in the lens's axes and relative to `center`.
    fn eye_from(&self, center: impl Fn(f64) -> Vec3, least: f32) -> Vec3 {
        let relative = |s: &Sighting| s.sides - sides(&self.lens, center(s.time));
        let sides = self.sightings.iter().map(relative).fold(Vec4::splat(least), Vec4::max);
        let (high, low) = (sides.xz(), sides.yw());
        let back = (high + low) / (2.0 * FILL * self.lens.spread());
        ((high - low) / 2.0).extend(back.max_element())
    }

    /// A line fitted to the nearby sightings. Unlike their mean, it does not lag at either end.
    fn path(&self, time: f64) -> Vec3 {
        let (mut weights, mut times, mut squares) = (0.0, 0.0, 0.0);
        let (mut places, mut products) = (DVec3::ZERO, DVec3::ZERO);
        for sighting in self.sightings {
            let off = (sighting.time - time) / SMOOTHING;
            if off.abs() < 1.0 {
                let (weight, place) =
                    ((1.0 - off * off).powi(2), sighting.bounds.center().as_dvec3());
                weights += weight;
                times += weight * off;
                squares += weight * off * off;
                places += weight * place;
                products += weight * off * place;
            }
        }
        // Zero, but for rounding, when the sightings are all of one time.
        let spread = weights * squares - times * times;
        if spread > 1e-9 {
            ((places * squares - products * times) / spread).as_vec3()
        } else if weights > 0.0 {
            (places / weights).as_vec3()
        } else {
            let gap = |sighting: &&Sighting| (sighting.time - time).abs();
            let nearest = self.sightings.iter().min_by(|a, b| gap(a).total_cmp(&gap(b)));
            nearest.map_or(Vec3::ZERO, |sighting| sighting.bounds.center())
        }
    }

    pub fn lowest(&self) -> f32 {
        self.sightings.iter().map(|sighting| sighting.bounds.min.y).fold(f32::INFINITY, f32::min)
    }
}
