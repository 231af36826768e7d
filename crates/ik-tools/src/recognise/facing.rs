//! Which way a model stands.

use glam::{Mat3, Quat, Vec3};

use super::Evidence;
use super::anatomy::Anatomy;
use super::shape::{Candidate, Pair, mean, members};

/// Two unit directions in a model's space, square to each other.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Facing {
    /// From the feet toward the head.
    pub up: Vec3,
    /// The way it would walk.
    pub forward: Vec3,
}

impl Default for Facing {
    fn default() -> Self {
        Self { up: Vec3::Y, forward: Vec3::Z }
    }
}

impl Facing {
    /// Toward its left hand.
    pub fn left(&self) -> Vec3 {
        self.up.cross(self.forward)
    }

    /// The turn that stands the model up along +Y, facing +Z.
    pub fn correction(&self) -> Quat {
        Quat::from_mat3(&Mat3::from_cols(self.left(), self.up, self.forward)).inverse()
    }

    /// Takes a direction that is close to an axis for that axis: no body stands quite straight.
    pub(crate) fn new(up: Vec3, forward: Vec3) -> Self {
        let up = snapped(up.normalize_or(Vec3::Y), 25.0);
        let level = |direction: Vec3| direction.reject_from_normalized(up).try_normalize();
        let forward = level(forward).and_then(|forward| level(snapped(forward, 10.0)));
        Self { up, forward: forward.unwrap_or_else(|| up.any_orthonormal_vector()) }
    }

    /// Level, and toward the head.
    pub(super) fn of_creature(anatomy: &Anatomy, head: Option<usize>) -> Self {
        let places = anatomy.bones.iter().map(|&bone| anatomy.at(bone));
        let middle = places.sum::<Vec3>() / anatomy.bones.len() as f32;
        let ahead = head.map(|head| (anatomy.at(head) - middle).normalize_or_zero());
        let ahead = ahead.filter(|ahead| ahead.with_y(0.0).length() > 0.5);
        ahead.map_or_else(Self::default, |ahead| Self::new(Vec3::Y, ahead))
    }

    /// Also says whether anything told its front from its back.
    pub(super) fn of_humanoid(anatomy: &Anatomy, legs: &Pair, arms: &Pair) -> (Self, bool) {
        let up = match (members(legs).next(), members(arms).next()) {
            (Some(_), Some(_)) => {
                mean(arms, |arm| arm.stick.root) - mean(legs, |leg| leg.stick.tip)
            }
            (Some(_), None) => -mean(legs, |leg| leg.stick.direction()),
            (None, _) => Vec3::Y,
        };
        // A labelled pair has its left first, which makes it the one to go by.
        let whole = [legs, arms].into_iter().filter_map(|&[a, b]| Some((a?, b?)));
        let across = whole.min_by_key(|(first, _)| !is_labelled(first));
        let is_sided = across.is_some_and(|(first, _)| is_labelled(&first));
        let left = across.map_or(Vec3::X, |(a, b)| a.stick.root - b.stick.root);
        let guess = Self::new(up, left.cross(up));

        let ahead = |pair: &Pair, cue: &dyn Fn(&super::TwoBoneLimb) -> Vec3| {
            let share = |limb: &Candidate| limb.limb.map_or(Vec3::ZERO, |l| cue(&l) / l.length);
            mean(pair, share).dot(guess.forward)
        };
        let from_ankle = |ankle: usize, to: Option<Vec3>| {
            to.map_or(Vec3::ZERO, |point| point - anatomy.at(ankle))
        };
        let toe = |ankle: usize| anatomy.way_down(ankle).last().map(|toe| anatomy.at(toe));
        let toes = ahead(legs, &|leg| from_ankle(leg.end, toe(leg.end)));
        let soles = ahead(legs, &|leg| from_ankle(leg.end, anatomy.flesh.centre(leg.end)));
        let bends = ahead(legs, &|leg| leg.bend(anatomy)) - ahead(arms, &|arm| arm.bend(anatomy));
        // Toes come before sides, which a mirror swaps.
        let cues = [(toes, 0.05), (f32::from(is_sided), 0.0), (soles + bends, 0.005)];
        let told = cues.into_iter().find(|(cue, least)| cue.abs() > *least).map(|(cue, _)| cue);
        let sign = told.unwrap_or(guess.forward.dot(Vec3::new(0.1, -0.5, 1.0)));
        let forward = if sign < 0.0 { -guess.forward } else { guess.forward };
        (Self { forward, ..guess }, told.is_some())
    }
}

pub(super) fn is_labelled(candidate: &Candidate) -> bool {
    candidate.limb.is_some_and(|limb| limb.evidence != Evidence::Shape)
}

/// The nearest of the six axes if it is within so many degrees, or else the unit direction itself.
pub(super) fn snapped(direction: Vec3, degrees: f32) -> Vec3 {
    let index = direction.abs().max_position();
    let axis = Vec3::AXES[index] * direction[index].signum();
    if axis.dot(direction) > degrees.to_radians().cos() { axis } else { direction }
}
