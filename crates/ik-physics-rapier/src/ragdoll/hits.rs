//! How a body takes hits, and when they knock it down.

use ik_core::glam::Vec3;

use super::RapierSets;
use super::doll::Doll;

// Speeds are in metres a second, for a person.

/// The most that a hit speeds up the part that it strikes. The rest passes on toward the hips, or a
/// light hand would be flung out of its joint.
const MAX_PART_SPEED: f32 = 5.0;
/// The most that it speeds up the whole body.
const MAX_BODY_SPEED: f32 = 30.0;
/// A hit that would give the whole body this speed loosens the struck part's pin fully...
const LOOSENING_SPEED: f32 = 0.3;
/// ...and those of the parts that hang on it. Each joint toward the hips passes on this share.
const SPREAD: f32 = 0.8;
/// A shove carries a standing person on for about this many seconds.
const SHOVE_TIME: f32 = 0.2;

impl Doll {
    /// Applies an impulse to a part of a simulated body.
    pub fn hit(&mut self, struck: usize, impulse: Vec3, physics: &mut RapierSets) {
        let pace = self.scale.sqrt();
        let impulse = impulse.clamp_length_max(MAX_BODY_SPEED * pace * self.mass);
        let (mut left, mut next) = (impulse, Some(struck));
        while let Some(part) = next.map(|index| &self.parts[index]) {
            let taken = left.clamp_length_max(MAX_PART_SPEED * pace * part.shape.mass);
            physics.bodies[part.body].apply_impulse(taken, true);
            (left, next) = (left - taken, part.parent());
        }
        for part in &self.parts {
            physics.bodies[part.body].apply_impulse(left * (part.shape.mass / self.mass), true);
        }

        (self.shove, self.calm) = (self.shove + impulse / self.mass, 0.0);
        self.loosen(struck, impulse.length());
    }

    /// Loosens the pins around a part, by the size of the impulse that it has taken.
    pub fn loosen(&mut self, struck: usize, impulse: f32) {
        let speed = impulse / (self.mass * self.scale.sqrt());
        let severity = (speed / LOOSENING_SPEED).sqrt().min(1.0);
        for index in 0..self.parts.len() {
            let [rootward, outward] = self.joints_between(struck, index);
            let part = &mut self.parts[index];
            // A foot keeps its place unless its own leg is struck.
            if !part.shape.is_foot || (rootward == 0 && struck != 0 && outward <= 2) {
                let share = (0..rootward).fold(severity, |it, _| it * SPREAD);
                part.looseness = part.looseness.max(share);
            }
        }
    }

    /// Whether its centre of mass is, or is about to be, over `distance` from the animation's.
    pub fn is_off_balance(&self, distance: f32) -> bool {
        let moments = self.parts.iter().map(|part| part.offset() * part.shape.mass);
        let offset = match self.propped > 0.0 {
            // A body that leans on a wall is not losing its balance, unless its hips are held back.
            true => self.parts[0].offset(),
            false => moments.sum::<Vec3>() / self.mass,
        };
        let expected = self.shove * (SHOVE_TIME * self.scale.sqrt());
        offset.length().max(expected.length()) > distance * self.scale
    }

    /// The joints from each of two parts up to the one that both hang on.
    fn joints_between(&self, first: usize, second: usize) -> [usize; 2] {
        let (mut parts, mut joints) = ([first, second], [0; 2]);
        while parts[0] != parts[1] {
            // Parents come first, so the later part is not above the other.
            let later = usize::from(parts[1] > parts[0]);
            parts[later] = self.parts[parts[later]].parent().unwrap_or(0);
            joints[later] += 1;
        }
        joints
    }
}
