//! The underside of a foot, from its bones and its vertices.

use glam::Vec3;

use super::anatomy::Anatomy;
use super::corrections::CorrectedSole;
use super::{Facing, StandingLeg, TwoBoneLimb};

/// Vertices this close to a foot's lowest vertex form its sole, as a fraction of the leg's length.
const THICKNESS: f32 = 0.01;
/// A joint at least this far ahead of the ankle is a toe, as a fraction of the leg's length.
const MIN_TOE_OFFSET: f32 = 0.04;
/// The usual ratio of a foot's length to its heel's, for when only one is known.
const FOOT_TO_HEEL: f32 = 3.0;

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

/// The end of a leg, from which a sole is found.
pub(super) struct LegEnd {
    ankle: usize,
    /// The joint that carries the foot's vertices.
    foot: usize,
    leg_length: f32,
    /// The front of the shin. The foot points this way even in a file that was saved in mid-stride.
    shin_front: Vec3,
}

impl LegEnd {
    pub fn of_humanoid(anatomy: &Anatomy, leg: &TwoBoneLimb, facing: Facing) -> Self {
        let shin = (anatomy.position(leg.end) - anatomy.position(leg.mid)).normalize_or_zero();
        let shin_front = shin.cross(facing.left());
        Self {
            ankle: leg.end,
            foot: leg.loose_end.unwrap_or(leg.end),
            leg_length: leg.length,
            shin_front,
        }
    }

    pub fn of_creature(leg: &StandingLeg, facing: Facing) -> Self {
        Self { ankle: leg.foot, foot: leg.foot, leg_length: leg.length, shin_front: facing.forward }
    }
}

impl Sole {
    pub(super) fn new(anatomy: &Anatomy, leg: LegEnd, facing: Facing, bottom: f32) -> Self {
        let LegEnd { ankle, foot, leg_length, shin_front } = leg;
        let horizontal =
            |point: Vec3| (point - anatomy.position(ankle)).reject_from_normalized(facing.up);
        let is_ahead = |&joint: &usize| {
            horizontal(anatomy.position(joint)).dot(facing.forward) > MIN_TOE_OFFSET * leg_length
        };
        let is_toe = |joint: &usize| {
            let offset = anatomy.position(*joint) - anatomy.position(ankle);
            is_ahead(joint) || offset.dot(shin_front) > MIN_TOE_OFFSET * leg_length
        };
        let given = anatomy.model.corrected.soles.get(&ankle).copied().unwrap_or_default();
        let toe = given.toe.unwrap_or_else(|| anatomy.longest_chain(ankle).nth(1).filter(is_toe));
        let front = toe
            .filter(is_ahead)
            .map_or(facing.forward, |toe| horizontal(anatomy.position(toe)).normalize());

        let skin =
            Vec::from_iter(anatomy.skin.vertices_of(|bone| anatomy.subtree_contains(foot, bone)));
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
        Self { ankle, toe, height, lengths }.corrected(given)
    }

    fn corrected(self, given: CorrectedSole) -> Self {
        let foot = given.foot_length.or(self.lengths.map(|(foot, _)| foot));
        let heel = given.heel_length.or(self.lengths.map(|(_, heel)| heel));
        let lengths = match (foot, heel) {
            (Some(foot), None) => Some((foot, foot / FOOT_TO_HEEL)),
            (None, Some(heel)) => Some((heel * FOOT_TO_HEEL, heel)),
            _ => foot.zip(heel),
        };
        Self { height: given.height.unwrap_or(self.height), lengths, ..self }
    }
}
