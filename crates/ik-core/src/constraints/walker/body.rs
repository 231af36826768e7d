//! Body placement: the body follows a least-squares plane fitted through the feet.

use super::Walker;
use super::leg::{Leg, Phase};
use super::rest::RootFloor;
use crate::math::{DEGREE, Quat, Vec3, atan2};
use crate::reflect::record;

/// Weight in the fit of a foot with no ground, which counts as lying on the root's floor. It
/// matters only when no foot has ground.
const HELD_WEIGHT: f32 = 0.01;
/// The steepest plane, as rise per horizontal metre.
const MAX_SLOPE: f32 = 2.0;

/// The smoothed plane through the feet, relative to the root's floor.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Body {
    /// Height of the plane under the centre of the feet, in metres.
    pub height: f32,
    /// How far the root rose in the last frame, in metres.
    rise: f32,
    /// Gradient of the plane: its rise per horizontal metre along X and Z.
    slope: Vec3,
}

record!(Body { height, rise, slope });

impl Body {
    /// The world height of the plane above or below `point`.
    pub fn plane_height_at(&self, root_floor: &RootFloor, point: Vec3) -> f32 {
        root_floor.height_at(point) + self.height + self.slope.dot(point - root_floor.centre)
    }

    /// Cancels sudden vertical moves of the root. A root that keeps rising, up a slope or in a
    /// jump, takes the body with it. If it jumps onto a stair in one frame, the body stays and
    /// follows the feet.
    pub fn absorb_root_rise(&mut self, rise: f32) {
        self.height -= rise - rise.clamp(self.rise.min(0.0), self.rise.max(0.0));
        self.rise = rise;
    }

    /// Moves straight onto the plane through the feet, with no sway or smoothing.
    pub fn snap_to_feet(&mut self, legs: &[Leg], root_floor: &RootFloor) {
        let sway = 0.0;
        let blend = 1.0;
        self.fit_to_feet(legs, root_floor, sway, blend);
    }

    /// Fits a plane to the feet by weighted least squares, and moves toward it by the factor
    /// `blend`.
    pub fn fit_to_feet(&mut self, legs: &[Leg], root_floor: &RootFloor, sway: f32, blend: f32) {
        let is_grounded = legs.iter().any(Leg::is_planted);
        // Each foot's offset from the centre, with its height above the floor as Y.
        let sample = |leg: &Leg| {
            let (point, weight) = match &leg.phase {
                Phase::Planted(anchor) => (anchor.point, 1.0),
                Phase::Swinging(swing) if leg.is_lowering => (swing.to.point, 1.0),
                Phase::Swinging(swing) => {
                    (swing.ground() + Vec3::UP * ((swing.sole().y - swing.ground().y) * sway), 1.0)
                }
                // Leaning toward the ground that a held foot's ray hit brings that ground within
                // reach.
                Phase::Held(_) => leg
                    .plan
                    .ray_hit
                    .filter(|_| is_grounded)
                    .map_or((leg.geometry.neutral, HELD_WEIGHT), |ray_hit| (ray_hit, 1.0)),
            };
            ((point - root_floor.centre).with_y(point.y - root_floor.height_at(point)), weight)
        };
        let mut total_weight = 0.0;
        let mut sum = Vec3::default();
        // The weighted sums of each point times its own X and Z.
        let mut by_x = Vec3::default();
        let mut by_z = Vec3::default();
        for (point, weight) in legs.iter().map(sample) {
            total_weight += weight;
            sum = sum + point * weight;
            (by_x, by_z) = (by_x + point * (point.x * weight), by_z + point * (point.z * weight));
        }
        let mean = sum * f32::recip(total_weight);
        let (by_x, by_z) = (by_x - sum * mean.x, by_z - sum * mean.z);
        // Collinear feet leave the slope across them undetermined. Regularization makes it level:
        // 0.1% of the feet's variance, plus that of a spread of 2% of a leg's length.
        let regularization = (by_x.x + by_z.z) * 1e-3
            + total_weight * 4e-4 * legs[0].geometry.length * legs[0].geometry.length;
        let (xx, zz, xz) = (by_x.x + regularization, by_z.z + regularization, by_x.z);
        let slope = Vec3::new(by_x.y * zz - by_z.y * xz, 0.0, by_z.y * xx - by_x.y * xz)
            * (xx * zz - xz * xz).recip();
        let slope = if legs.len() > 2 && slope.length_squared().is_finite() {
            slope * (slope.length() * MAX_SLOPE.recip()).max(1.0).recip()
        } else {
            Vec3::default()
        };

        self.slope = self.slope.lerp(slope, blend);
        self.height += (mean.y - slope.dot(mean) - self.height) * blend;
    }

    /// The body's rotation onto the plane, in world axes, limited by `max_tilt`.
    pub fn tilt(&self, walker: &Walker) -> Quat {
        let angle = atan2(self.slope.length(), 1.0).min(walker.max_tilt.max(0.0) * DEGREE);
        Quat::from_axis_angle(self.slope.cross(Vec3::UP).normalize_or(Vec3::UP), angle)
    }
}

/// The rigid motion of the body and all joints below it: a tilt about the mean hip position, then a
/// vertical offset.
pub(super) struct BodyMotion {
    pub pivot: Vec3,
    pub tilt: Quat,
    pub rise: f32,
}

impl BodyMotion {
    pub fn new(walker: &Walker, body: &Body, root_floor: &RootFloor, legs: &[Leg]) -> Self {
        let hips = legs
            .iter()
            .fold(Vec3::default(), |sum, leg| sum + (leg.geometry.hip - root_floor.centre));
        let pivot = root_floor.centre + hips * (legs.len() as f32).recip();
        let rise = body.plane_height_at(root_floor, pivot) - root_floor.height_at(pivot)
            + root_floor.body_offset;
        match walker.body.is_empty() {
            true => Self { pivot, tilt: Quat::IDENTITY, rise: 0.0 },
            false => Self { pivot, tilt: body.tilt(walker), rise },
        }
    }

    pub fn transform_point(&self, point: Vec3) -> Vec3 {
        self.pivot + self.tilt * (point - self.pivot) + Vec3::UP * self.rise
    }
}
