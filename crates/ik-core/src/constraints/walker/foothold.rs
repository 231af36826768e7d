//! Foothold search: predicts where each foot should land and casts a ray there. A sphere cast
//! nearer the body is the fallback.

use super::Walker;
use super::body::Body;
use super::leg::{Leg, Phase};
use super::rest::RootFloor;
use crate::constraint::ScalarView;
use crate::constraints::common::{Anchor, Column, FloorRays, RootTracker};
use crate::math::{DEGREE, Vec3, sin_cos};
use crate::query::{Cast, Hit};
use crate::reflect::record;

/// A surface is a wall if the Y of its normal is below this: a slope of 73°.
pub(super) const MIN_GROUND_NORMAL_Y: f32 = 0.3;
/// Radius of the sphere cast that searches for a ledge, in leg lengths.
const SPHERE_RADIUS: f32 = 0.2;
/// Number of rays cast in one call, so that they share one search of the scene.
const RAYS_PER_CALL: usize = 8;
/// The default `ray_height` and `ray_depth`, in leg lengths.
const DEFAULT_RAY_HEIGHT: f32 = 0.6;
const DEFAULT_RAY_DEPTH: f32 = 0.5;
/// An underside this many leg lengths above the expected ground is a roof, and not a step.
const HEADROOM: f32 = 0.2;
/// The largest `ray_slant`, in degrees.
const MAX_RAY_SLANT: f32 = 80.0;
/// The slant fades out for a foot that is predicted to move less than this many leg lengths.
const FULL_SLANT_DISTANCE: f32 = 0.1;

/// Where one foot would step next, in world space.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct StepPlan {
    /// Where the neutral position will be in the middle of the next stance, on the plane fitted to
    /// the feet.
    pub predicted: Vec3,
    /// Where the neutral position will be when the foot lands, on the same plane.
    pub arrival: Vec3,
    pub ray_origin: Vec3,
    /// The ground to step on, if any is within reach.
    pub foothold: Option<Anchor>,
    /// The ground that the ray hit, whether or not the leg can reach it.
    pub ray_hit: Option<Vec3>,
}

record!(StepPlan { predicted, arrival, ray_origin, foothold, ray_hit });

/// How far above and below the expected ground a ray extends, in metres.
pub(super) struct RayRange {
    pub above: f32,
    pub below: f32,
}

pub(super) struct FootholdFinder<'a, 'v> {
    pub walker: &'a Walker,
    pub root_floor: &'a RootFloor,
    pub tracker: &'a RootTracker,
    pub body: &'a Body,
    /// Whether the feet are being reset. The body then moves to any ground found, so reach is not
    /// checked.
    pub is_resetting: bool,
    /// Whether any foot is planted.
    pub is_grounded: bool,
    pub view: &'a ScalarView<'v>,
}

impl FootholdFinder<'_, '_> {
    /// Updates the `plan` of every leg.
    pub fn plan(&self, legs: &mut [Leg]) {
        for legs in legs.chunks_mut(RAYS_PER_CALL) {
            let mut casts = [Cast::ray(Default::default(), Default::default(), 0.0); RAYS_PER_CALL];
            let mut hits = [None; RAYS_PER_CALL];
            for (leg, cast) in legs.iter_mut().zip(&mut casts) {
                *cast = self.predict(leg);
            }
            self.view.cast_all(&casts[..legs.len()], &mut hits[..legs.len()]);
            for (leg, hit) in legs.iter_mut().zip(hits) {
                let hit = self.under_roof(leg, hit, leg.plan.predicted.y);
                leg.plan.ray_hit = hit
                    .filter(|hit| hit.normal.y > MIN_GROUND_NORMAL_Y)
                    .map(|hit| hit.point.into());
                let is_usable = |hit: &Hit| {
                    hit.normal.y > MIN_GROUND_NORMAL_Y && self.is_in_reach(leg, hit.point.into())
                };
                let hit = hit.filter(is_usable).or_else(|| self.cast_sphere(leg).filter(is_usable));
                leg.plan.foothold = hit.map(|hit| Anchor::from_hit(&hit, self.view.ground));
            }
        }
    }

    /// Updates the leg's predicted positions, and returns the ray through `predicted`.
    fn predict(&self, leg: &mut Leg) -> Cast {
        let remaining =
            if let Phase::Swinging(swing) = &leg.phase { 1.0 - swing.progress } else { 1.0 };
        let displacement = self.tracker.predict_displacement(
            &self.root_floor.root,
            leg.geometry.neutral,
            leg.timing.swing_time * remaining + leg.timing.lead_time,
        );
        let ahead = leg.geometry.neutral + displacement;
        leg.plan.predicted = ahead.with_y(self.body.plane_height_at(self.root_floor, ahead));

        let at_landing = leg.geometry.neutral
            + self.tracker.predict_displacement(
                &self.root_floor.root,
                leg.geometry.neutral,
                leg.timing.swing_time * remaining,
            );
        leg.plan.arrival =
            at_landing.with_y(self.body.plane_height_at(self.root_floor, at_landing));

        let (sin, cos) = sin_cos(self.walker.ray_slant.abs().min(MAX_RAY_SLANT) * DEGREE);
        let forward = displacement
            * (sin.copysign(self.walker.ray_slant)
                / displacement.length().max(leg.geometry.length * FULL_SLANT_DISTANCE));
        let direction = (forward - Vec3::UP * cos).normalize();
        let RayRange { above, below } = self.ray_range(leg);
        leg.plan.ray_origin = leg.plan.predicted + direction * (above / direction.y);
        Cast::ray(leg.plan.ray_origin.into(), direction.into(), (above + below) / -direction.y)
    }

    /// The extent of a leg's rays. They rise with the root, which lets a creature jump.
    pub fn ray_range(&self, leg: &Leg) -> RayRange {
        let metres_or = |metres: Option<f32>, leg_lengths: f32| {
            metres.map_or(leg_lengths * leg.geometry.length, |metres| {
                metres * self.view.length_scale()
            })
        };
        let drop = (-self.body.height).max(0.0);
        RayRange {
            above: metres_or(self.walker.ray_height, DEFAULT_RAY_HEIGHT) + drop,
            below: metres_or(self.walker.ray_depth, DEFAULT_RAY_DEPTH) - drop,
        }
    }

    /// Casts a sphere downward, halfway between the predicted position and the centre of the feet.
    fn cast_sphere(&self, leg: &Leg) -> Option<Hit> {
        let nearer = leg.plan.predicted.lerp(self.root_floor.centre, 0.5);
        let RayRange { above, below } = self.ray_range(leg);
        let radius = leg.geometry.length * SPHERE_RADIUS;
        let origin =
            nearer.with_y(self.body.plane_height_at(self.root_floor, nearer) + above + radius);
        let hit =
            self.view.cast(Cast::sphere(origin.into(), (-Vec3::UP).into(), above + below, radius));
        self.under_roof(leg, hit, origin.y - above - radius)
    }

    /// The ground under a point near the body's plane.
    pub fn ground_under(&self, leg: &Leg, point: Vec3) -> Option<Hit> {
        let RayRange { above, below } = self.ray_range(leg);
        let ray = Cast::ray((point + Vec3::UP * above).into(), (-Vec3::UP).into(), above + below);
        self.under_roof(leg, self.view.cast(ray), point.y)
            .filter(|hit| hit.normal.y > MIN_GROUND_NORMAL_Y)
    }

    /// The hit or, if it is on a roof over ground that is expected at this height, what is under it.
    fn under_roof(&self, leg: &Leg, hit: Option<Hit>, expected: f32) -> Option<Hit> {
        let (hit, headroom) = (hit?, HEADROOM * leg.geometry.length);
        let height = hit.point.y - expected;
        if height < headroom {
            return Some(hit);
        }
        let (ground, caster) = self.view.ground();
        let rays = FloorRays { ground, caster, up: glam::Vec3::Y, headroom };
        let column =
            Column { foot: hit.point.with_y(expected), height, depth: self.ray_range(leg).below };
        rays.skip_roof(column, rays.ray(column), Hit { distance: 0.0, ..hit }).map(|(_, hit)| hit)
    }

    /// Whether the leg will be able to reach `point` when the foot lands.
    fn is_in_reach(&self, leg: &Leg, point: Vec3) -> bool {
        let geometry = &leg.geometry;
        // The body follows at least half of a foot's descent, unless it is leaving the ground.
        let body_descent =
            if self.is_grounded { (point.y - leg.plan.predicted.y).min(0.0) * 0.5 } else { 0.0 };
        let hip = leg.plan.arrival
            + (geometry.hip - geometry.neutral)
            + Vec3::UP * (self.root_floor.body_offset + body_descent);
        self.is_resetting || leg.reaches(hip, point + Vec3::UP * geometry.ankle_height)
    }

    /// Samples the ground at three points between `from` and `to`. A ray that misses gives `from`.
    pub fn ground_between(&self, leg: &Leg, from: Vec3, to: Vec3) -> [Vec3; 3] {
        let above = self.ray_range(leg).above;
        let casts = [0.25, 0.5, 0.75].map(|fraction| {
            Cast::ray(
                (from.lerp(to, fraction) + Vec3::UP * above).into(),
                (-Vec3::UP).into(),
                above + (to.y - from.y).abs(),
            )
        });
        let mut hits = [None; 3];
        self.view.cast_all(&casts, &mut hits);
        let highest_end = from.y.max(to.y);
        hits.map(|hit| self.under_roof(leg, hit, highest_end).map_or(from, |hit| hit.point.into()))
    }
}
