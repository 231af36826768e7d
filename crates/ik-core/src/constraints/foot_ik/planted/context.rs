//! What all feet share in one frame, and the rays that find their ground.
//!
//! Everything is in *level space*: relative to the character's origin, and turned so that up is +Y.

use std::cell::Cell;

use super::root::Motion;
use crate::constraint::ScalarView;
use crate::constraints::common::{Anchor, Column, Damping, FloorRays};
use crate::constraints::foot_ik::{FootIk, HEADROOM, RAY_DEPTH, RAY_HEIGHT, SMOOTHING};
use crate::math::{Affine, Mat3, Quat, Vec3};
use crate::query::BodyId;

// Lengths are in leg lengths.

/// A height difference above this counts as an edge.
pub(super) const MIN_EDGE_HEIGHT: f32 = 0.025;
/// Rays are measured from an ankle this far above the floor.
const ANKLE_HEIGHT: f32 = 0.1;
/// Beyond this distance from the root, rays reach further up and down by `WIDENING` for each metre,
/// since stairs may have begun on the way.
const NEAR_ROOT: f32 = 0.5;
const WIDENING: f32 = 0.6;
/// The least upward part of a plane's normal: a slope of 78°. It keeps heights on it bounded.
const MIN_NORMAL_UP: f32 = 0.2;
/// The cosine of 5°. Between normals this close, the ground under a sole is as good as flat.
const PARALLEL: f32 = 0.996;
/// Samples that are closer than this say little about the slope between them.
const MIN_SPAN: f32 = 0.03;

pub(super) struct Context<'a> {
    pub settings: &'a FootIk,
    pub view: &'a ScalarView<'a>,
    pub level: Level,
    pub root: Affine,
    /// The clip's floor, which passes through the root and tilts with it.
    pub clip_floor: Plane,
    /// What the default lengths are multiplied by.
    pub size: f32,
    pub motion: Motion,
    /// Whether the ground has answered with a number that is not finite.
    pub has_bad_hit: Cell<bool>,
}

/// The rotation from world axes to level space, if they differ.
#[derive(Clone, Copy)]
pub(super) struct Level(pub Option<Quat>);

/// A point on the ground, and the tangent plane there.
#[derive(Clone, Copy)]
pub(super) struct Plane {
    pub point: Vec3,
    pub normal: Vec3,
    pub body: Option<BodyId>,
}

impl Level {
    pub fn of_world(self, vector: Vec3) -> Vec3 {
        self.0.map_or(vector, |rotation| rotation * vector)
    }

    pub fn in_world(self, vector: Vec3) -> Vec3 {
        self.0.map_or(vector, |rotation| rotation.inverse() * vector)
    }

    pub fn transform(self, world: Affine) -> Affine {
        let Some(rotation) = self.0 else { return world };
        Affine {
            axes: Mat3::from_rotation(rotation) * world.axes,
            position: rotation * world.position,
        }
    }
}

impl Plane {
    /// How far the plane is above `point`.
    #[inline]
    pub fn above(&self, point: Vec3) -> f32 {
        (self.point - point).dot(self.normal) / self.normal.y.max(MIN_NORMAL_UP)
    }

    /// The same plane, with its point moved straight above or below `point`.
    pub fn at(&self, point: Vec3) -> Self {
        Self { point: point.with_y(point.y + self.above(point)), ..*self }
    }

    /// Whether there is a step between two samples. Over a crest or a dip, each plane passes the
    /// other's sample on the same side.
    pub fn has_edge_to(&self, other: &Self, leg_length: f32) -> bool {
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
    /// A length from the settings in world metres. One that is left at `default` follows the body.
    pub fn metres(&self, setting: f32, default: f32) -> f32 {
        setting * if setting == default { self.size } else { self.view.length_scale() }
    }

    /// This frame's step of a spring that has this rate at the default `smoothing`.
    pub fn damping(&self, omega: f32) -> Damping {
        let smoothing = self.settings.smoothing.min(1e6);
        match self.motion.is_reset || smoothing <= 0.0 {
            true => Damping::INSTANT,
            false => Damping::new(omega * smoothing * SMOOTHING.recip(), self.view.dt),
        }
    }

    /// The ground under each point. The rays span the root's height, carried along the slope that it
    /// walks on, and never depend on where a foot has been.
    pub fn ground_under<const N: usize>(&self, points: [Vec3; N], leg: f32) -> [Option<Plane>; N] {
        let (ground, caster) = self.view.ground();
        let (up, origin, motion) =
            (self.level.in_world(Vec3::UP), self.view.origin(), &self.motion);
        let rays = FloorRays { ground, caster, up: up.into(), headroom: HEADROOM * self.size };
        let height = self.metres(self.settings.ray_height, RAY_HEIGHT);
        let depth = self.metres(self.settings.ray_depth, RAY_DEPTH);
        let columns = points.map(|point| {
            let arm = (point - self.root.position).horizontal();
            let more = (arm.length() - NEAR_ROOT * leg).max(0.0) * WIDENING * motion.walking;
            let rise = self.clip_floor.above(point) + motion.gradient.dot(arm) * motion.walking;
            let foot =
                self.level.in_world(point.with_y(point.y + rise + ANKLE_HEIGHT * leg)) + origin;
            Column { foot: foot.into(), height: height + more, depth: depth + more }
        });
        let mut planes = [None; N];
        rays.find_floors::<N>(&columns, |index, ray, hit| {
            // Subtract the large numbers first: far above the origin, their rounding would bend a
            // straight knee.
            let point =
                points[index].with_y(up.dot(Vec3::from(ray.origin) - origin) - hit.distance);
            let normal = self.level.of_world(hit.normal.into());
            match (point.y * point.y + normal.length_squared()).is_finite() {
                true => planes[index] = Some(Plane { point, normal, body: hit.body }),
                false => self.has_bad_hit.set(true),
            }
        });
        planes
    }

    pub fn anchor_at(&self, plane: &Plane) -> Anchor {
        let point = self.level.in_world(plane.point) + self.view.origin();
        Anchor::new(point, self.level.in_world(plane.normal), plane.body, self.view.ground)
    }

    pub fn plane_of(&self, anchor: &Anchor) -> Plane {
        let point = self.level.of_world(anchor.point - self.view.origin());
        Plane { point, normal: self.level.of_world(anchor.normal), body: anchor.body }
    }
}
