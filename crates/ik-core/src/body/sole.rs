//! The underside of a foot, from its bones and its vertices.

use glam::Vec3;

use super::Facing;
use super::anatomy::Anatomy;

/// Vertices this close to a foot's lowest vertex form its sole, as a fraction of the leg's length.
const THICKNESS: f32 = 0.01;
/// A joint at least this far ahead of the ankle is a toe, as a fraction of the leg's length.
const MIN_TOE_OFFSET: f32 = 0.04;

/// A foot, as planted [`FootIk`](crate::FootIk) takes it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sole {
    /// The joint that ends the leg.
    pub ankle: usize,
    /// The joint at the ball of the foot.
    pub toe: Option<usize>,
    /// The height of the ankle above the sole.
    pub height: f32,
    /// The horizontal distances from the ankle to the toe tip and to the heel. `None` with no
    /// vertices.
    pub lengths: Option<(f32, f32)>,
}

impl Sole {
    pub(super) fn new(
        anatomy: &Anatomy,
        ankle: usize,
        leg_length: f32,
        facing: Facing,
        bottom: f32,
    ) -> Self {
        let horizontal =
            |point: Vec3| (point - anatomy.position(ankle)).reject_from_normalized(facing.up);
        let is_ahead = |&joint: &usize| {
            horizontal(anatomy.position(joint)).dot(facing.forward) > MIN_TOE_OFFSET * leg_length
        };
        let toe = anatomy.longest_chain(ankle).nth(1).filter(is_ahead);
        let front = toe.map_or(facing.forward, |toe| horizontal(anatomy.position(toe)).normalize());

        let skin =
            Vec::from_iter(anatomy.skin.vertices_of(|bone| anatomy.subtree_contains(ankle, bone)));
        let lowest = skin.iter().map(|vertex| vertex.dot(facing.up)).fold(f32::MAX, f32::min);
        let sole =
            skin.iter().filter(|vertex| vertex.dot(facing.up) <= lowest + THICKNESS * leg_length);
        let along = sole.map(|&vertex| horizontal(vertex).dot(front));
        let lengths = along
            .map(|along| (along, -along))
            .reduce(|(tip, heel), (ahead, behind)| (tip.max(ahead), heel.max(behind)));
        let last_joint = anatomy
            .longest_chain(ankle)
            .map(|joint| horizontal(anatomy.position(joint)).dot(front));
        let last_joint = last_joint.fold(0.0, f32::max);
        let lengths = lengths
            .filter(|&(tip, _)| tip > 0.0)
            .map(|(tip, heel)| (tip.max(last_joint), heel.max(0.0)));
        // A robe or a tail may hang below the feet, so their own vertices come first.
        let underside = if skin.is_empty() { bottom } else { lowest };
        let height = (anatomy.position(ankle).dot(facing.up) - underside).max(0.0);
        Self { ankle, toe, height, lengths }
    }
}
