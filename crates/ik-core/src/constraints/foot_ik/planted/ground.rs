//! The ground as planes, and the rays that find them.

use super::context::Context;
use crate::constraints::common::{Anchor, Column, FloorRays};
use crate::constraints::foot_ik::{HEADROOM, RAY_DEPTH, RAY_HEIGHT};
use crate::math::{DEGREE, Vec3};
use crate::query::BodyId;

/// A height difference above this many leg lengths counts as an edge.
pub(super) const MIN_EDGE_HEIGHT: f32 = 0.025;
/// Rays are measured from an ankle this many leg lengths above the floor.
const ANKLE_HEIGHT: f32 = 0.1;
/// The least upward part of a plane's normal: a slope of 78°. It keeps heights on it bounded.
const MIN_NORMAL_UP: f32 = 0.2;
/// The cosine of 5°. Between normals this close, the ground under a sole is as good as flat.
const PARALLEL: f32 = 0.996;
/// Samples closer than this many leg lengths say little about the slope between them.
const MIN_SPAN: f32 = 0.03;
/// Beyond this many leg lengths from the root, rays reach further up and down by `WIDENING` for
/// each metre, since stairs may have begun on the way.
const NEAR_ROOT: f32 = 0.5;
const WIDENING: f32 = 0.6;

/// A point on the ground, and the tangent plane there.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Plane {
    pub point: Vec3,
    pub normal: Vec3,
    pub body: Option<BodyId>,
}

impl Plane {
    /// Whether there is a step between two samples, rather than a slope or a curve.
    pub fn has_edge_to(&self, other: &Self, leg_length: f32) -> bool {
        // Over a crest or a dip the two planes pass the other sample on the same side.
        let [a, b] =
            [self.normal, other.normal].map(|normal| (other.point - self.point).dot(normal));
        a.min(b).max(-a.max(b)) > MIN_EDGE_HEIGHT * leg_length
    }

    pub fn is_parallel_to(&self, other: &Self) -> bool {
        self.normal.dot(other.normal) > PARALLEL
    }

    /// The plane from this sample through another on the same surface.
    pub fn through(&self, other: &Self, leg_length: f32) -> Self {
        let (mean, line) = (self.normal + other.normal, other.point - self.point);
        let min_span = MIN_SPAN * leg_length;
        let along = mean.dot(line) / line.length_squared().max(min_span * min_span);
        Self { normal: (mean - line * along).normalize_or(self.normal), ..*self }
    }
}

impl Context<'_> {
    /// The ground under each point. The rays span the root's height, carried along the slope that
    /// it walks on, and never depend on where a foot has been.
    pub fn ground_under<const N: usize>(
        &self,
        points: [Vec3; N],
        leg_length: f32,
    ) -> [Option<Plane>; N] {
        let (ground, caster) = self.view.ground();
        let (up, origin, motion) = (self.up, self.view.origin(), &self.motion);
        let rays = FloorRays { ground, caster, up: up.into(), headroom: HEADROOM * self.size };
        let height = self.metres(self.settings.ray_height, RAY_HEIGHT);
        let depth = self.metres(self.settings.ray_depth, RAY_DEPTH);
        let columns = points.map(|point| {
            let on_floor = self.project(&self.clip_floor(), point).point;
            let arm = on_floor - self.root.position;
            let rise = motion.gradient.dot(arm) * motion.walking;
            let more = (arm.length() - NEAR_ROOT * leg_length).max(0.0) * WIDENING * motion.walking;
            let foot = on_floor + up * (rise + ANKLE_HEIGHT * leg_length) + origin;
            Column { foot: foot.into(), height: height + more, depth: depth + more }
        });
        let floors = rays.floors::<N>(&columns);
        std::array::from_fn(|index| {
            let (ray, hit) = floors[index]?;
            // Subtract the large numbers first: far above the origin, their rounding would bend a
            // straight knee.
            let height = up.dot(Vec3::from(ray.origin) - origin) - hit.distance;
            let (point, normal) = (self.horizontal(points[index]) + up * height, hit.normal.into());
            let plane = Plane { point, normal, body: hit.body };
            let is_finite = (point.length_squared() + normal.length_squared()).is_finite();
            self.has_bad_hit.set(self.has_bad_hit.get() || !is_finite);
            is_finite.then_some(plane)
        })
    }

    pub fn clip_floor(&self) -> Plane {
        Plane { point: self.root.position, normal: self.clip_up, body: None }
    }

    /// How far `plane` is above `point`, along `up`.
    pub fn height_above(&self, plane: &Plane, point: Vec3) -> f32 {
        (plane.point - point).dot(plane.normal) / plane.normal.dot(self.up).max(MIN_NORMAL_UP)
    }

    /// The same plane, with its point moved straight above or below `point`.
    pub fn project(&self, plane: &Plane, point: Vec3) -> Plane {
        Plane { point: point + self.up * self.height_above(plane, point), ..*plane }
    }

    /// The sole's normal on ground with this normal, within `max_slope`.
    pub fn sole_normal(&self, normal: Vec3) -> Vec3 {
        if normal == self.clip_up || !self.settings.align_to_ground {
            return self.clip_up;
        }
        let max_tilt = self.settings.max_slope.max(0.0) * DEGREE;
        self.clip_up.rotate_toward(normal, max_tilt, self.clip_up.any_perpendicular()).0
    }

    pub fn anchor_at(&self, plane: &Plane) -> Anchor {
        Anchor::new(plane.point + self.view.origin(), plane.normal, plane.body, self.view.ground)
    }

    pub fn plane_of(&self, anchor: &Anchor) -> Plane {
        Plane { point: anchor.point - self.view.origin(), normal: anchor.normal, body: anchor.body }
    }
}
