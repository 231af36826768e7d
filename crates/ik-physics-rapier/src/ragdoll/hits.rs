//! How a body takes hits, and when they knock it down.

use ik_core::glam::Vec3;

use super::doll::Doll;
use super::{RapierSets, tune};

// Speeds are in metres a second, for a person.

/// The most that a hit speeds up the part that it strikes. The rest passes on toward the hips, or a
/// light hand would be flung out of its joint.
const MAX_PART_SPEED: f32 = 5.0;
/// The most that it speeds up the whole body.
const MAX_BODY_SPEED: f32 = 30.0;
/// A hit that would give the whole body this speed loosens the struck part's pin fully...
const LOOSENING_SPEED: f32 = 0.4;
/// ...and the pin of each further neighbour by this share of the one before.
const SPREAD: f32 = 0.85;
/// A shove carries a standing person on for about this many seconds.
const SHOVE_TIME: f32 = 0.2;

impl Doll {
    /// Applies an impulse to a part of a simulated body.
    pub fn hit(&mut self, struck: usize, impulse: Vec3, physics: &mut RapierSets) {
        let pace = self.scale.sqrt();
        let impulse = impulse.clamp_length_max(MAX_BODY_SPEED * pace * self.mass);
        let (mut left, mut next) = (impulse, Some(struck));
        while let Some(part) = next.map(|index| &self.parts[index]) {
            let taken =
                left.clamp_length_max(tune("MAXP", MAX_PART_SPEED) * pace * part.shape.mass);
            physics.bodies[part.body].apply_impulse(taken, true);
            (left, next) = (left - taken, part.parent());
        }
        for part in &self.parts {
            physics.bodies[part.body].apply_impulse(left * (part.shape.mass / self.mass), true);
        }

        self.shove += impulse / self.mass;
        let severity = (impulse.length() / (self.mass * LOOSENING_SPEED * pace)).min(1.0);
        for index in 0..self.parts.len() {
            let share = (0..self.joints_between(struck, index))
                .fold(severity, |it, _| it * tune("SPREAD", SPREAD));
            // A foot keeps its place unless its own leg is struck.
            let is_planted =
                self.parts[index].shape.is_foot && self.joints_between(struck, index) > 2;
            let looseness = &mut self.parts[index].looseness;
            *looseness = (*looseness + if is_planted { 0.0 } else { share }).min(1.0);
        }
    }

    /// Whether its centre of mass is, or is about to be, over `distance` from the animation's.
    pub fn is_off_balance(&self, distance: f32) -> bool {
        let moments = self.parts.iter().map(|part| {
            (part.actual.now * part.center - part.goal.now * part.center) * part.shape.mass
        });
        let offset = moments.sum::<Vec3>() / self.mass;
        let expected = self.shove * (SHOVE_TIME * self.scale.sqrt());
        offset.length().max(expected.length()) > distance * self.scale
    }

    fn joints_between(&self, mut first: usize, mut second: usize) -> usize {
        let mut joints = 0;
        while first != second {
            // Parents come first, so the later part is not above the other.
            let later = if first > second { &mut first } else { &mut second };
            *later = self.parts[*later].parent().unwrap_or(0);
            joints += 1;
        }
        joints
    }
}
