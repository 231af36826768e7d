//! The data that all feet share in one frame, and the ground queries that use it.

use super::pose::FootPose;
use crate::constraint::ScalarView;
use crate::constraints::common::Anchor;
use crate::constraints::foot_ik::FootIk;
use crate::constraints::foot_ik::probe::Probe;
use crate::math::{Affine, DEGREE, Vec3, one_minus_exp};
use crate::query::{BodyId, Cast};

/// A height difference above this fraction of the leg's length counts as an edge.
const MIN_EDGE_HEIGHT: f32 = 0.025;
/// A surface is a wall if the upward part of its normal is below this: a slope of 60°.
const WALL_NORMAL_LIMIT: f32 = 0.5;
/// The gap that a foot keeps from a wall, in metres.
const WALL_GAP: f32 = 0.003;
/// A root faster than this many leg lengths per second is walking.
pub(super) const WALKING_SPEED: f32 = 0.3;
/// A ground query searches from an ankle this many leg lengths above its point.
const RAY_LIFT: f32 = 0.1;
/// The minimum upward part of a plane's normal (a slope of 78°). It keeps heights on a steeper
/// plane bounded.
const MIN_NORMAL_UP: f32 = 0.2;
/// The square of 0.1 m/s. Below that speed, travel times fade to 0 instead of growing.
const STANDING_SPEED_SQUARED: f32 = 0.01;

/// What all feet share in one frame.
pub(super) struct FootContext<'a> {
    pub settings: &'a FootIk,
    pub view: &'a ScalarView<'a>,
    pub probe: Probe<'a>,
    pub root: Affine,
    /// The unit direction away from the ground.
    pub up: Vec3,
    /// The normal of the clip's floor, which tilts with the root.
    pub clip_up: Vec3,
    /// The root's displacement relative to its ground in this frame.
    pub root_delta: Vec3,
    /// The root's rotation about `up` in this frame, in radians.
    pub yaw_delta: f32,
    /// The root's smoothed horizontal velocity, in metres per second.
    pub velocity: Vec3,
    /// True on the first frame and after a teleport, when nothing is smoothed.
    pub is_resetting: bool,
}

/// A point on the ground, relative to the character's origin, and the tangent plane there.
#[derive(Clone, Copy)]
pub(super) struct GroundPlane {
    pub point: Vec3,
    pub normal: Vec3,
    pub body: Option<BodyId>,
}

impl FootContext<'_> {
    /// The part of `vector` that is perpendicular to `up`.
    pub fn horizontal(&self, vector: Vec3) -> Vec3 {
        vector - self.up * self.up.dot(vector)
    }

    /// This frame's interpolation factor for exponential smoothing at the `smoothing` rate.
    pub fn smoothing_factor(&self) -> f32 {
        self.scaled_smoothing_factor(1.0)
    }

    /// Like `smoothing_factor`, but `rate_scale` times as fast.
    pub fn scaled_smoothing_factor(&self, rate_scale: f32) -> f32 {
        let smoothing = self.settings.smoothing.min(1e9);
        if self.is_resetting || smoothing <= 0.0 {
            1.0
        } else {
            one_minus_exp(smoothing * rate_scale * self.view.dt)
        }
    }

    pub fn anchor(&self, point: Vec3, normal: Vec3, body: Option<BodyId>) -> Anchor {
        Anchor::new(point + self.view.origin(), normal, body, self.view.ground)
    }

    pub fn anchor_at(&self, plane: &GroundPlane) -> Anchor {
        self.anchor(plane.point, plane.normal, plane.body)
    }

    pub fn plane_of(&self, anchor: &Anchor) -> GroundPlane {
        GroundPlane {
            point: anchor.point - self.view.origin(),
            normal: anchor.normal,
            body: anchor.body,
        }
    }

    /// Height of `plane` above the point `from`, along `up`; negative if the plane is below it.
    pub fn plane_height_above(&self, plane: &GroundPlane, from: Vec3) -> f32 {
        (plane.point - from).dot(plane.normal) / plane.normal.dot(self.up).max(MIN_NORMAL_UP)
    }

    /// The same plane, with its point moved directly above or below `point`.
    pub fn project(&self, plane: &GroundPlane, point: Vec3) -> GroundPlane {
        GroundPlane { point: point + self.up * self.plane_height_above(plane, point), ..*plane }
    }

    pub fn clip_floor(&self) -> GroundPlane {
        GroundPlane { point: self.root.position, normal: self.clip_up, body: None }
    }

    /// Seconds that the root takes to cover `displacement` along its velocity; near 0 while it
    /// stands.
    pub fn travel_time(&self, displacement: Vec3) -> f32 {
        displacement.dot(self.velocity) / (self.velocity.length_squared() + STANDING_SPEED_SQUARED)
    }

    /// Whether the character is walking and this foot is behind its hip.
    pub fn is_trailing(&self, pose: &FootPose) -> bool {
        pose.hip_to_ankle.dot(self.velocity) < 0.0
            && self.velocity.length() > WALKING_SPEED * pose.leg_length
    }

    /// Casts a ray for the ground under `point`, which must be near the ground.
    pub fn ground_at(&self, point: Vec3, leg_length: f32) -> Option<GroundPlane> {
        let floor = self
            .probe
            .floor_under((point + self.up * (RAY_LIFT * leg_length) + self.view.origin()).into())?;
        let plane = GroundPlane {
            point: self.horizontal(point) + self.up * floor.height,
            normal: floor.normal.into(),
            body: floor.body,
        };
        (plane.point.length_squared() + plane.normal.length_squared()).is_finite().then_some(plane)
    }

    /// Whether there is a step between two ground samples, rather than a slope or a curve.
    pub fn has_edge(&self, a: &GroundPlane, b: &GroundPlane, leg_length: f32) -> bool {
        ((b.point - a.point).dot(a.normal + b.normal) * 0.5).abs() > MIN_EDGE_HEIGHT * leg_length
    }

    /// The plane through the ground at a heel and at a toe.
    pub fn plane_through(&self, heel: &GroundPlane, toe: &GroundPlane) -> GroundPlane {
        let mean = (heel.normal + toe.normal).normalize_or(self.up);
        let line = toe.point - heel.point;
        // Over less than a centimetre, rounding error would outweigh the slope.
        let normal = if line.length_squared() > 1e-4 {
            line.normalize().perpendicular_toward(mean, mean)
        } else {
            mean
        };
        GroundPlane { normal, ..*heel }
    }

    /// The sole's normal on ground with this normal, limited by `max_slope`.
    pub fn sole_normal(&self, normal: Vec3) -> Vec3 {
        let max_tilt = if self.settings.align_to_ground {
            self.settings.max_slope.max(0.0) * DEGREE
        } else {
            0.0
        };
        let (limited, _) =
            self.clip_up.rotate_toward(normal, max_tilt, self.clip_up.any_perpendicular());
        limited
    }

    /// The plane that a sole rests on, given the ground under its heel, ball and tip.
    pub fn support_plane(
        &self,
        planes: &[Option<GroundPlane>; 3],
        leg_length: f32,
    ) -> Option<GroundPlane> {
        match planes {
            [Some(heel), _, Some(tip)] if !self.has_edge(heel, tip, leg_length) => {
                Some(self.plane_through(heel, tip))
            }
            _ => planes.iter().flatten().copied().reduce(|highest, other| {
                if self.plane_height_above(&highest, other.point) < 0.0 { other } else { highest }
            }),
        }
    }

    /// The horizontal push that keeps a point moving from `from` to `to` out of a wall, if it hits
    /// one.
    pub fn push_from_wall(&self, from: Vec3, to: Vec3) -> Option<Vec3> {
        let displacement = self.horizontal(to - from);
        let gap = WALL_GAP * self.view.length_scale();
        // A move of under 0.01 mm has no reliable direction.
        if displacement.length_squared() < 1e-10 {
            return None;
        }
        let start = from + self.up * (self.up.dot(to - from).max(0.0) + gap * 0.5);
        let cast = Cast::ray(
            (start + self.view.origin()).into(),
            displacement.normalize().into(),
            displacement.length() + gap,
        );
        let hit = self
            .view
            .cast(cast)
            .filter(|hit| self.up.dot(hit.normal.into()).abs() < WALL_NORMAL_LIMIT)?;
        let wall_normal = self.horizontal(hit.normal.into()).normalize();
        let depth = (displacement.normalize() * hit.distance - displacement).dot(wall_normal) + gap;
        (depth > 0.0).then(|| wall_normal * depth)
    }
}
