//! Keeps the weight of a standing body over its feet.
//!
//! The centre of mass is taken as one point in the trunk, which may move only so far sideways from
//! where the animation has it. A clip that leans into a run keeps its lean.

use super::effector::EffectorGoals;
use super::goal::Spring;
use super::quadratic::{Quadratic, Spatial};
use super::request::{BalanceRequest, Hold};
use super::tree::{LinkFrames, Tree};
use crate::math::{Rigid, Vec3};

/// The height of the upper body's centre of mass, as a fraction of the trunk's.
const CENTER_OF_MASS: f32 = 0.6;
/// It stays within a circle of this radius, whose centre is this far toward the toes. Both are in
/// body sizes.
const RADIUS: f32 = 0.055;
const AHEAD: f32 = 0.04;
/// It wins against two hands. A head or hips with a target know where they should be, and against
/// them it is a light preference.
const WALL: Spring = Spring::new(300.0, 40.0);
const MIN_FORCE: f32 = 0.7;

#[derive(Clone, Copy, Debug)]
pub(super) struct Balance {
    pub link: usize,
    /// In that link's frame.
    point: Vec3,
    /// The unit axis of the cylinder that the point should stay in, and a point on that axis.
    up: Vec3,
    center: Vec3,
    wall: Spring,
}

impl Balance {
    /// `None` if no foot is pinned.
    pub fn new(request: BalanceRequest, tree: &Tree, effectors: &[EffectorGoals]) -> Option<Self> {
        let pins = effectors.iter().filter(|it| it.request.hold == Hold::Pin);
        let standing = pins.map(|it| 1.0 - it.request.weight).fold(0.0, f32::max);
        let with_priority = effectors.iter().filter(|it| it.request.has_priority);
        let authority =
            1.0 - with_priority.map(|it| it.request.weight * it.body_share).fold(0.0, f32::max);
        let link = request.middle + 1;
        let point = tree.links[request.top + 1].rest_frame.position * CENTER_OF_MASS;
        (standing > 0.0).then(|| Self {
            link,
            point: tree.links[link].rest_frame.offset_to(Rigid::at(point)).position,
            up: request.up,
            center: point + request.forward * AHEAD,
            wall: Spring::new(
                WALL.stiffness * standing * standing,
                MIN_FORCE + WALL.max_force * authority * authority,
            ),
        })
    }

    /// The point, the unit direction back toward the axis, and how far it is outside the cylinder.
    fn excess(&self, frames: &[LinkFrames]) -> (Vec3, Vec3, f32) {
        let point = frames[self.link].frame.transform_point(self.point);
        let back = self.center - point;
        let back = back - self.up * self.up.dot(back);
        (point, back.normalize_or(back), back.length() - RADIUS)
    }

    pub fn add_to(&self, frames: &[LinkFrames], energies: &mut [Quadratic]) {
        let (point, inward, excess) = self.excess(frames);
        if excess > 0.0 {
            let weight = self.wall.weight(excess);
            let energy = &mut energies[self.link];
            energy.add_spring(&Spatial::force(inward, point), weight.into(), excess.into());
            // The wall is curved, so sliding along it pushes the point back too.
            let along = Spatial::force(self.up.cross(inward), point);
            energy.add_spring(&along, (weight * excess / (excess + RADIUS)).into(), 0.0);
        }
    }

    /// The force on the point.
    pub fn force(&self, frames: &[LinkFrames]) -> Vec3 {
        let (_, inward, excess) = self.excess(frames);
        inward * (self.wall.weight(excess) * excess.max(0.0))
    }

    pub fn energy(&self, frames: &[LinkFrames]) -> f32 {
        self.wall.energy(self.excess(frames).2.max(0.0))
    }
}
