//! The body's ride: on the plane that fits the feet best.

use super::Walker;
use super::build::Stand;
use super::leg::{Leg, Phase};
use crate::math::{DEGREE, Quat, Vec3, atan2};
use crate::reflect::record;

/// How much a foot with no ground counts, at the root's own floor. With no others it decides.
const HELD_WEIGHT: f32 = 0.01;

/// All of it is on top of the root's floor.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Body {
    /// The ground's height, under the middle of the feet.
    pub height: f32,
    /// How far the root rose in the last frame.
    rise: f32,
    /// The ground's rise for each level metre.
    slope: Vec3,
}

record!(Body { height, rise, slope });

impl Body {
    /// The world height of the plane there.
    pub fn ground_at(&self, stand: &Stand, point: Vec3) -> f32 {
        stand.floor_at(point) + self.height + self.slope.dot(point - stand.middle)
    }

    /// A root that keeps rising, up a slope or in a jump, takes the body with it. One that hops
    /// onto a stair in a single frame leaves it to follow the feet.
    pub fn absorb(&mut self, rise: f32) {
        let last = std::mem::replace(&mut self.rise, rise);
        self.height -= rise - rise.clamp(last.min(0.0), last.max(0.0));
    }

    /// Goes `share` of the way to the feet's plane, by least squares.
    pub fn follow(&mut self, legs: &[Leg], stand: &Stand, sway: f32, share: f32) {
        let is_grounded = legs.iter().any(Leg::is_planted);
        // Each foot's offset from the middle, with its height above the floor as Y.
        let sample = |leg: &Leg| {
            let (point, weight) = match &leg.phase {
                Phase::Planted(anchor) => (anchor.point, 1.0),
                Phase::Swinging(swing) if leg.is_groping => (swing.to.point, 1.0),
                Phase::Swinging(swing) => {
                    (swing.ground() + Vec3::UP * ((swing.sole().y - swing.ground().y) * sway), 1.0)
                }
                // Leaning toward ground that a foot sees is what brings it within reach.
                Phase::Held(_) => leg
                    .plan
                    .seen
                    .filter(|_| is_grounded)
                    .map_or((leg.shape.neutral, HELD_WEIGHT), |seen| (seen, 1.0)),
            };
            ((point - stand.middle).with_y(point.y - stand.floor_at(point)), weight)
        };
        let (mut total, mut sum, mut by_x, mut by_z) =
            (0.0, Vec3::default(), Vec3::default(), Vec3::default());
        for (point, weight) in legs.iter().map(sample) {
            (total, sum) = (total + weight, sum + point * weight);
            (by_x, by_z) = (by_x + point * (point.x * weight), by_z + point * (point.z * weight));
        }
        let mean = sum * f32::recip(total);
        let (by_x, by_z) = (by_x - sum * mean.x, by_z - sum * mean.z);
        // Feet in a row say nothing of the slope across it. This settles that as level.
        let doubt =
            (by_x.x + by_z.z) * 1e-3 + total * 4e-4 * legs[0].shape.length * legs[0].shape.length;
        let (xx, zz, xz) = (by_x.x + doubt, by_z.z + doubt, by_x.z);
        let slope = Vec3::new(by_x.y * zz - by_z.y * xz, 0.0, by_z.y * xx - by_x.y * xz)
            * (xx * zz - xz * xz).recip();
        let slope = if legs.len() > 2 && slope.length_squared().is_finite() {
            slope * (slope.length() * 0.5).max(1.0).recip()
        } else {
            Vec3::default()
        };

        self.slope = self.slope.lerp(slope, share);
        self.height += (mean.y - slope.dot(mean) - self.height) * share;
    }

    /// In world axes.
    pub fn tilt(&self, walker: &Walker) -> Quat {
        let angle = atan2(self.slope.length(), 1.0).min(walker.max_tilt.max(0.0) * DEGREE);
        Quat::from_axis_angle(self.slope.cross(Vec3::UP).normalize_or(Vec3::UP), angle)
    }
}

/// What the body does to all that it carries: a tilt about the middle of the hips, and a rise.
pub(super) struct Ride {
    pub pivot: Vec3,
    pub tilt: Quat,
    pub rise: f32,
}

impl Ride {
    pub fn new(walker: &Walker, body: &Body, stand: &Stand, legs: &[Leg]) -> Self {
        let hips =
            legs.iter().fold(Vec3::default(), |sum, leg| sum + (leg.shape.hip - stand.middle));
        let pivot = stand.middle + hips * (legs.len() as f32).recip();
        let rise = body.ground_at(stand, pivot) - stand.floor_at(pivot) + stand.raise;
        match walker.body.is_empty() {
            true => Self { pivot, tilt: Quat::IDENTITY, rise: 0.0 },
            false => Self { pivot, tilt: body.tilt(walker), rise },
        }
    }

    pub fn carry(&self, point: Vec3) -> Vec3 {
        self.pivot + self.tilt * (point - self.pivot) + Vec3::UP * self.rise
    }
}
