//! The underside of a foot, from its bones and its vertices.

use glam::Vec3;

use super::Facing;
use super::anatomy::Anatomy;

/// Shares of the leg: vertices within the first of a foot's lowest are its sole, and a joint at
/// least the second ahead of the ankle is a toe's.
const THICKNESS: f32 = 0.01;
const AHEAD: f32 = 0.04;

/// A foot, as planted [`FootIk`](ik_core::FootIk) takes it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sole {
    /// The joint that ends the leg.
    pub ankle: usize,
    /// The joint at the ball of the foot.
    pub toe: Option<usize>,
    /// Along the floor, from the ankle to the tip and back to the heel. `None` with no vertices.
    pub lengths: Option<(f32, f32)>,
}

impl Sole {
    pub(super) fn new(anatomy: &Anatomy, ankle: usize, leg: f32, facing: Facing) -> Self {
        let level = |at: Vec3| (at - anatomy.at(ankle)).reject_from_normalized(facing.up);
        let is_ahead = |&joint: &usize| level(anatomy.at(joint)).dot(facing.forward) > AHEAD * leg;
        let toe = anatomy.way_down(ankle).nth(1).filter(is_ahead);
        let front = toe.map_or(facing.forward, |toe| level(anatomy.at(toe)).normalize());

        let skin = Vec::from_iter(anatomy.flesh.of(|bone| anatomy.carries(ankle, bone)));
        let lowest = skin.iter().map(|vertex| vertex.dot(facing.up)).fold(f32::MAX, f32::min);
        let sole = skin.iter().filter(|vertex| vertex.dot(facing.up) <= lowest + THICKNESS * leg);
        let along = sole.map(|&vertex| level(vertex).dot(front));
        let lengths =
            along.map(|along| (along, -along)).reduce(|a, b| (a.0.max(b.0), a.1.max(b.1)));
        let last_joint = anatomy.way_down(ankle).map(|joint| level(anatomy.at(joint)).dot(front));
        let last_joint = last_joint.fold(0.0, f32::max);
        let lengths = lengths
            .filter(|&(tip, _)| tip > 0.0)
            .map(|(tip, heel)| (tip.max(last_joint), heel.max(0.0)));
        Self { ankle, toe, lengths }
    }
}
