//! Tells a humanoid's front from its back, by a vote of its feet, its knees and its names.

use glam::Vec3;

use super::anatomy::Anatomy;
use super::shape::{Candidate, Pair, mean, members};
use super::{Evidence, Facing, TwoBoneLimb};
use crate::math::Affine;

/// One sign of where the front is.
struct Cue {
    /// The measure at which it casts its whole vote.
    sure_at: f32,
    weight: f32,
}

/// How far the last toe joint is ahead of the ankle, as a fraction of the leg's length.
const TOES: Cue = Cue { sure_at: 0.1, weight: 1.0 };
/// The same for the centre of the foot's vertices.
const FOOT_MESH: Cue = Cue { sure_at: 0.05, weight: 1.0 };
/// The sine of the knees' bend. Feet outvote it, since a bird's knees bend the other way.
const KNEES: Cue = Cue { sure_at: 0.35, weight: 0.9 };
/// The sine of the elbows' bend.
const ELBOWS: Cue = Cue { sure_at: 0.35, weight: 0.2 };
/// Named sides count least: mirroring swaps them, and some authors name them as the viewer sees them.
const NAMES: Cue = Cue { sure_at: 1.0, weight: 0.25 };
/// A total below this is rounding, and decides nothing.
const MIN_VOTE: f32 = 0.01;

impl Cue {
    fn vote(&self, measure: f32) -> f32 {
        (measure / self.sure_at).clamp(-1.0, 1.0) * self.weight
    }
}

/// The facing at rest, and whether anything showed the front. `poses` are samples of the clips.
pub(super) fn find(
    anatomy: &Anatomy,
    legs: &Pair,
    arms: &Pair,
    poses: &[Vec<Affine>],
) -> (Facing, bool) {
    let up = match (members(legs).next(), members(arms).next()) {
        (Some(_), Some(_)) => {
            mean(arms, |arm| arm.segment.root) - mean(legs, |leg| leg.segment.tip)
        }
        (Some(_), None) => -mean(legs, |leg| leg.segment.direction()),
        (None, _) => Vec3::Y,
    };
    let corrected = anatomy.model.corrected;
    let up = corrected.up.unwrap_or(up);
    // Prefer a corrected or labelled pair, because its left limb is known to come first.
    let complete = [legs, arms].into_iter().filter_map(|&[a, b]| Some((a?, b?)));
    let across =
        complete.min_by_key(|(a, b)| (!is_corrected(a) && !is_corrected(b), !is_labelled(a)));
    let has_named_sides = across.is_some_and(|(first, _)| is_labelled(&first));
    let left = across.map_or(Vec3::X, |(a, b)| a.segment.root - b.segment.root);
    let guess = Facing::new(up, left.cross(up)).corrected(anatomy);
    let has_corrected_sides = across.is_some_and(|(a, b)| is_corrected(&a) || is_corrected(&b));
    if has_corrected_sides || corrected.forward.is_some() {
        return (guess, true);
    }

    let ahead = |pair: &Pair, offset: &dyn Fn(&TwoBoneLimb) -> Option<Vec3>| {
        let of = |candidate: &Candidate| offset(&candidate.limb?);
        mean(pair, |candidate| of(candidate).unwrap_or_default()).dot(guess.forward)
    };
    let from_ankle =
        |leg: &TwoBoneLimb, point: Vec3| (point - anatomy.position(leg.end)) / leg.length;
    let toes = ahead(legs, &|leg| {
        Some(from_ankle(leg, anatomy.position(anatomy.longest_chain(leg.end).last()?)))
    });
    let foot_mesh = ahead(legs, &|leg| {
        Some(from_ankle(leg, anatomy.skin.centre(leg.loose_end.unwrap_or(leg.end))?))
    });
    let elbows = ahead(arms, &|arm| {
        let along = (anatomy.position(arm.end) - anatomy.position(arm.upper)).try_normalize()?;
        Some(arm.bend(&anatomy.rest).cross(along))
    });
    let vote = TOES.vote(toes)
        + FOOT_MESH.vote(foot_mesh)
        + KNEES.vote(knee_bend(anatomy, legs, guess, poses))
        + ELBOWS.vote(elbows)
        + NAMES.vote(f32::from(has_named_sides));
    let is_known = vote.abs() > MIN_VOTE;
    // With no cue, prefer +Z, then -Y (the front of a Z-up model), then +X.
    let sign = if is_known { vote } else { guess.forward.dot(Vec3::new(0.1, -0.5, 1.0)) };
    let forward = if sign < 0.0 { -guess.forward } else { guess.forward };
    (Facing { forward, ..guess }, is_known)
}

/// The mean sine of the knees' bend, at rest and in `poses`. It is positive if they point along
/// `guess.forward`.
fn knee_bend(anatomy: &Anatomy, legs: &Pair, guess: Facing, poses: &[Vec<Affine>]) -> f32 {
    let [Some(a), Some(b)] = legs.map(|leg| leg?.limb) else { return 0.0 };
    let across = |pose: &[Affine]| {
        Vec3::from(pose[a.upper].position - pose[b.upper].position).normalize_or_zero()
    };
    let bend = |pose: &Vec<Affine>| (a.bend(pose) + b.bend(pose)).dot(across(pose)) / 2.0;
    let sum: f32 = poses.iter().chain([&anatomy.rest]).map(bend).sum();
    sum / (poses.len() + 1) as f32 * across(&anatomy.rest).dot(guess.left()).signum()
}

pub(super) fn is_corrected(candidate: &Candidate) -> bool {
    candidate.limb.is_some_and(|limb| limb.evidence == Evidence::Corrected)
}

fn is_labelled(candidate: &Candidate) -> bool {
    candidate.limb.is_some_and(|limb| limb.evidence != Evidence::Shape)
}
