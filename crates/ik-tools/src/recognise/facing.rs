//! Finds a model's up and forward directions.

use glam::{Mat3, Quat, Vec3};

use super::Evidence;
use super::anatomy::Anatomy;
use super::shape::{Candidate, Pair, mean, members};

/// An up direction within this many degrees of an axis snaps to it.
const UP_SNAP_ANGLE: f32 = 25.0;
/// A forward direction within this many degrees of an axis snaps to it.
const FORWARD_SNAP_ANGLE: f32 = 10.0;
/// A creature's head shows its front if the unit direction to it is this far off the vertical.
const MIN_HEAD_LEAN: f32 = 0.5;
/// How far toes must be ahead of the ankles to show the front, as a fraction of the leg's length.
const MIN_TOE_CUE: f32 = 0.05;
/// How far soles and bent joints must be ahead to show the front, as a fraction of a limb's length.
const MIN_BEND_CUE: f32 = 0.005;

/// Two perpendicular unit directions in model space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Facing {
    /// From the feet toward the head.
    pub up: Vec3,
    /// The direction in which the model would walk.
    pub forward: Vec3,
}

impl Default for Facing {
    fn default() -> Self {
        Self { up: Vec3::Y, forward: Vec3::Z }
    }
}

impl Facing {
    /// The direction toward the model's left hand.
    pub fn left(&self) -> Vec3 {
        self.up.cross(self.forward)
    }

    /// The rotation that stands the model up along +Y, facing +Z.
    pub fn correction(&self) -> Quat {
        Quat::from_mat3(&Mat3::from_cols(self.left(), self.up, self.forward)).inverse()
    }

    /// Snaps a direction that is close to an axis to that axis, since no body stands quite
    /// straight.
    pub(crate) fn new(up: Vec3, forward: Vec3) -> Self {
        let up = snapped(up.normalize_or(Vec3::Y), UP_SNAP_ANGLE);
        let level = |direction: Vec3| direction.reject_from_normalized(up).try_normalize();
        let forward =
            level(forward).and_then(|forward| level(snapped(forward, FORWARD_SNAP_ANGLE)));
        Self { up, forward: forward.unwrap_or_else(|| up.any_orthonormal_vector()) }
    }

    /// The facing of a non-humanoid: +Y is up, and forward is toward the head.
    pub(super) fn of_creature(anatomy: &Anatomy, head: Option<usize>) -> Self {
        let positions = anatomy.bones.iter().map(|&bone| anatomy.position(bone));
        let middle = positions.sum::<Vec3>() / anatomy.bones.len() as f32;
        let ahead = head.map(|head| (anatomy.position(head) - middle).normalize_or_zero());
        let ahead = ahead.filter(|ahead| ahead.with_y(0.0).length() > MIN_HEAD_LEAN);
        ahead.map_or_else(Self::default, |ahead| Self::new(Vec3::Y, ahead))
    }

    /// The facing of a humanoid, and whether any cue distinguished its front from its back.
    pub(super) fn of_humanoid(anatomy: &Anatomy, legs: &Pair, arms: &Pair) -> (Self, bool) {
        let up = match (members(legs).next(), members(arms).next()) {
            (Some(_), Some(_)) => {
                mean(arms, |arm| arm.segment.root) - mean(legs, |leg| leg.segment.tip)
            }
            (Some(_), None) => -mean(legs, |leg| leg.segment.direction()),
            (None, _) => Vec3::Y,
        };
        // Prefer a labelled pair, because its left limb is known to come first.
        let complete = [legs, arms].into_iter().filter_map(|&[a, b]| Some((a?, b?)));
        let across = complete.min_by_key(|(first, _)| !is_labelled(first));
        let has_named_sides = across.is_some_and(|(first, _)| is_labelled(&first));
        let left = across.map_or(Vec3::X, |(a, b)| a.segment.root - b.segment.root);
        let guess = Self::new(up, left.cross(up));

        let ahead = |pair: &Pair, cue: &dyn Fn(&super::TwoBoneLimb) -> Vec3| {
            let relative_cue =
                |limb: &Candidate| limb.limb.map_or(Vec3::ZERO, |l| cue(&l) / l.length);
            mean(pair, relative_cue).dot(guess.forward)
        };
        let from_ankle = |ankle: usize, to: Option<Vec3>| {
            to.map_or(Vec3::ZERO, |point| point - anatomy.position(ankle))
        };
        let toe =
            |ankle: usize| anatomy.longest_chain(ankle).last().map(|toe| anatomy.position(toe));
        let toes = ahead(legs, &|leg| from_ankle(leg.end, toe(leg.end)));
        let soles = ahead(legs, &|leg| from_ankle(leg.end, anatomy.skin.centre(leg.end)));
        let bends = ahead(legs, &|leg| leg.bend(anatomy)) - ahead(arms, &|arm| arm.bend(anatomy));
        // Toes take priority over named sides, which mirroring swaps.
        let cues =
            [(toes, MIN_TOE_CUE), (f32::from(has_named_sides), 0.0), (soles + bends, MIN_BEND_CUE)];
        let deciding_cue = cues.into_iter().find(|(cue, min)| cue.abs() > *min).map(|(cue, _)| cue);
        // With no cue, prefer +Z, then -Y (the front of a Z-up model), then +X.
        let sign = deciding_cue.unwrap_or(guess.forward.dot(Vec3::new(0.1, -0.5, 1.0)));
        let forward = if sign < 0.0 { -guess.forward } else { guess.forward };
        (Self { forward, ..guess }, deciding_cue.is_some())
    }
}

pub(super) fn is_labelled(candidate: &Candidate) -> bool {
    candidate.limb.is_some_and(|limb| limb.evidence != Evidence::Shape)
}

/// Returns the nearest of the six axes if it is within `degrees`, otherwise the unit direction
/// itself.
pub(super) fn snapped(direction: Vec3, degrees: f32) -> Vec3 {
    let index = direction.abs().max_position();
    let axis = Vec3::AXES[index] * direction[index].signum();
    if axis.dot(direction) > degrees.to_radians().cos() { axis } else { direction }
}
