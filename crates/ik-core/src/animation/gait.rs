//! Measures how a clip travels: its speed and heading, and when each foot is on the ground.
//!
//! A planted foot is low, and moves with the ground. Poses depend on the result, so it must have
//! the same bits everywhere.

use std::f32::consts::TAU;

use super::Clip;
use crate::math::{Quat, Vec3};
use crate::skeleton::Skeleton;

/// Samples for each second of a clip, and the limits on their number.
const SAMPLE_RATE: f32 = 240.0;
const MIN_SAMPLES: usize = 120;
const MAX_SAMPLES: usize = 4800;
/// The most gait cycles that are told apart in one clip.
const MAX_CYCLES: u32 = 48;
/// A foot this near to its lowest shows the ground's speed, as a fraction of the leg's length.
const PLANTED_HEIGHT: f32 = 0.02;
/// A foot may still be in contact up to this height, as it rolls over a point with no joint.
const CONTACT_HEIGHT: f32 = 0.06;
/// A foot in contact moves backward at this fraction of the ground's speed at least.
const CONTACT_SPEED: f32 = 0.4;
/// A cycle that covers less than this fraction of the leg's length is no gait, but a sway.
const MIN_STRIDE: f32 = 0.15;
/// In a gait, a foot travels backward while it is low for at least this share of all its movement
/// there. In a dance it goes to and fro.
const MIN_AGREEMENT: f32 = 0.25;
/// A clip's feet slide if they are off the ground's speed by more than this share of it...
const MAX_OWN_SLIDE: f32 = 0.1;
/// ...for more of their time down than this, which rolling over the heel and the toes takes.
const MAX_ROLLING_SHARE: f32 = 0.55;
/// Feet that are planted for less of the time than this run, and mostly land and leave.
const MIN_WALKING_DUTY: f32 = 0.25;
/// The limits on the share of a cycle for which a foot is down.
const MIN_DUTY: f32 = 0.05;
const MAX_DUTY: f32 = 0.9;

/// How a clip travels, as [`Model::gait`](crate::Model::gait) measures it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Gait {
    /// The body's velocity over the ground, in model space. It is zero for a clip that stands still.
    pub velocity: glam::Vec3,
    /// How often each foot steps in one loop of the clip: at least 1.
    pub cycles: u32,
    /// When each foot is down, in the order of the body's legs. Empty if the clip has no steps.
    pub contacts: Vec<Contact>,
    /// For each foot, at even steps of a loop: the offset that stops it from sliding, in the upright
    /// model's space. Empty unless the clip's own feet slide.
    corrections: Vec<Vec<Vec3>>,
}

/// The part of a gait's cycle for which one foot is on the ground.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Contact {
    /// The phase at its middle, from 0 at the clip's start to 1 a cycle later.
    pub middle: f32,
    /// Its share of the cycle.
    pub duty: f32,
}

/// What a gait is measured on.
pub(crate) struct Legs {
    pub feet: Vec<Foot>,
    /// The rotation that stands the model up along +Y.
    pub to_upright: Quat,
}

pub(crate) struct Foot {
    /// The joints that may touch the ground, such as the ankle and the toe.
    pub joints: Vec<usize>,
    pub leg_length: f32,
}

/// One foot between two samples, in the upright model's space.
#[derive(Clone, Copy)]
struct FootSample {
    /// How far its lowest joint is above its height on the floor, in leg lengths.
    height: f32,
    /// The horizontal velocity of that joint.
    velocity: Vec3,
}

impl FootSample {
    /// From 0 in the air to 1 on ground that moves at this velocity.
    fn grip(&self, ground: Vec3) -> f32 {
        let lowness = (2.0 - self.height / PLANTED_HEIGHT).clamp(0.0, 1.0);
        lowness * f32::from(self.velocity.dot(ground) > 0.0)
    }

    fn slide(&self, ground: Vec3) -> Vec3 {
        (self.velocity - ground) * self.grip(ground)
    }
}

impl Gait {
    pub(crate) fn measure(clip: &Clip, skeleton: &Skeleton, legs: &Legs) -> Self {
        let length = clip.loop_length();
        let travel = if length > 0.0 { clip.loop_travel() * length.recip() } else { Vec3::ZERO };
        let has_steps = length > 0.0 && !legs.feet.is_empty();
        let of_feet =
            has_steps.then(|| Self::of_feet(clip, &sample_feet(clip, skeleton, legs), legs));
        // Feet that find no steps overrule a drift of the root, but not a real glide.
        let min_travel = legs.feet.first().map_or(0.0, |foot| foot.leg_length * MIN_STRIDE);
        let velocity = if travel.length() * length > min_travel { travel } else { Vec3::ZERO };
        of_feet.flatten().unwrap_or(Self {
            velocity: velocity.into(),
            cycles: 1,
            contacts: Vec::new(),
            corrections: Vec::new(),
        })
    }

    /// The offset that stops a foot from sliding, at a fraction of the clip's loop.
    pub(crate) fn correction(&self, foot: usize, fraction: f32) -> Vec3 {
        let Some(offsets) = self.corrections.get(foot) else { return Vec3::ZERO };
        let place = fraction * offsets.len() as f32;
        let [from, to] = [0, 1].map(|next| offsets[(place as usize + next) % offsets.len()]);
        from.lerp(to, place.fract())
    }

    fn of_feet(clip: &Clip, feet: &[Vec<FootSample>], legs: &Legs) -> Option<Self> {
        let all = || feet.iter().flatten();
        let lowness = |sample: &FootSample| (1.0 - sample.height / CONTACT_HEIGHT).clamp(0.0, 1.0);
        let drift = all().fold(Vec3::ZERO, |sum, sample| sum + sample.velocity * lowness(sample));
        let movement: f32 = all().map(|sample| sample.velocity.length() * lowness(sample)).sum();
        if drift.length() <= MIN_AGREEMENT * movement {
            return None;
        }
        // Swinging feet that pass low bias `drift`. The median of those that go backward does not.
        let planted = all().filter(|it| it.height < PLANTED_HEIGHT && it.velocity.dot(drift) > 0.0);
        // It is taken over distance and not time, since a foot may linger as it lands and leaves.
        let median = |of: fn(Vec3) -> f32| {
            let mut values =
                Vec::from_iter(planted.clone().map(|it| (of(it.velocity), it.velocity.length())));
            values.sort_by(|a, b| a.0.total_cmp(&b.0));
            let mut left = values.iter().map(|(_, distance)| distance).sum::<f32>() * 0.5;
            let is_past_half = |&(_, distance): &(f32, f32)| {
                left -= distance;
                left <= 0.0
            };
            values.into_iter().find(is_past_half).map(|(value, _)| value)
        };
        let mut ground = Vec3::new(median(|v| v.x)?, 0.0, median(|v| v.z)?);
        let is_off =
            |it: &&FootSample| (it.velocity - ground).length() > MAX_OWN_SLIDE * ground.length();
        let slides = planted.clone().filter(is_off).count() as f32
            > MAX_ROLLING_SHARE * planted.clone().count() as f32;
        let planted: f32 = all().map(|sample| sample.grip(ground)).sum();
        if slides && planted > MIN_WALKING_DUTY * all().count() as f32 {
            // At their mean speed, walking feet need only be retimed, and not stretched.
            let net = all().fold(Vec3::ZERO, |sum, sample| sum + sample.slide(ground));
            ground = ground + net * planted.recip();
        }

        let speeds =
            |foot: &Vec<FootSample>| Vec::from_iter(foot.iter().map(|it| it.velocity.dot(ground)));
        let speeds = Vec::from_iter(feet.iter().map(speeds));
        let power = |cycles| {
            speeds.iter().map(|foot| harmonic(foot, cycles).0).sum::<f32>() / cycles as f32
        };
        let most_cycles = MAX_CYCLES.min(feet[0].len() as u32 / 16);
        let powers = (1..=most_cycles).map(|cycles| (cycles, power(cycles)));
        let (cycles, _) = powers.max_by(|a, b| a.1.total_cmp(&b.1))?;

        let contact = |(foot, speeds): (&Vec<FootSample>, &Vec<f32>)| {
            let is_down = |(sample, &speed): (&FootSample, &f32)| {
                sample.height < CONTACT_HEIGHT && speed > CONTACT_SPEED * ground.length_squared()
            };
            let down = Vec::from_iter(foot.iter().zip(speeds).map(is_down).map(f32::from));
            let duty = down.iter().sum::<f32>() / down.len() as f32;
            // A foot that never keeps pace, as in a limp, is down when it comes nearest.
            let (_, middle) = harmonic(if duty > 0.0 { &down } else { speeds }, cycles);
            Contact { middle, duty: duty.clamp(MIN_DUTY, MAX_DUTY) }
        };
        let stride = ground.length() * clip.loop_length() / cycles as f32;
        (stride > MIN_STRIDE * legs.feet[0].leg_length && stride.is_finite()).then(|| Self {
            velocity: (legs.to_upright.inverse() * -ground).into(),
            cycles,
            contacts: feet.iter().zip(&speeds).map(contact).collect(),
            corrections: feet
                .iter()
                .filter(|_| slides)
                .map(|foot| corrections(foot, ground, clip.loop_length()))
                .collect(),
        })
    }
}

/// Samples each foot evenly over one loop of the clip.
fn sample_feet(clip: &Clip, skeleton: &Skeleton, legs: &Legs) -> Vec<Vec<FootSample>> {
    let count = ((clip.loop_length() * SAMPLE_RATE) as usize).clamp(MIN_SAMPLES, MAX_SAMPLES);
    let step = clip.loop_length() / count as f32;
    let mut paths =
        Vec::from_iter(legs.feet.iter().map(|foot| vec![Vec::new(); foot.joints.len()]));
    for sample in 0..=count {
        let mut pose = skeleton.rest_pose();
        clip.sample_in_place(clip.start() + step * sample as f32, &mut pose);
        let pose = skeleton.affine_pose(&pose);
        for (foot, paths) in legs.feet.iter().zip(&mut paths) {
            for (&joint, path) in foot.joints.iter().zip(paths) {
                path.push(legs.to_upright * pose[joint].position);
            }
        }
    }
    let rest = skeleton.affine_pose(&skeleton.rest_pose());
    let of_foot = |(foot, paths): (&Foot, &Vec<Vec<Vec3>>)| {
        // A joint that dips below its height at rest has gone through the floor.
        let floor = |(path, &joint): (&Vec<Vec3>, &usize)| {
            let lowest = path.iter().map(|at| at.y).fold(f32::MAX, f32::min);
            let at_rest = (legs.to_upright * rest[joint].position).y;
            let is_near = at_rest < lowest + CONTACT_HEIGHT * foot.leg_length;
            if is_near { lowest.max(at_rest) } else { lowest }
        };
        let floors = Vec::from_iter(paths.iter().zip(&foot.joints).map(floor));
        let at = |sample: usize| {
            let joints = paths.iter().zip(&floors).map(|(path, floor)| {
                let (from, to) = (path[sample], path[sample + 1]);
                let height = ((from.y + to.y) * 0.5 - floor) / foot.leg_length;
                FootSample { height, velocity: (to - from).horizontal() * step.recip() }
            });
            joints.min_by(|a, b| a.height.total_cmp(&b.height))
        };
        (0..count).filter_map(at).collect()
    };
    legs.feet.iter().zip(&paths).map(of_foot).collect()
}

/// The offsets that make a planted foot move at the ground's velocity. It gives them back in the air.
fn corrections(foot: &[FootSample], ground: Vec3, seconds: f32) -> Vec<Vec3> {
    let planted: f32 = foot.iter().map(|sample| sample.grip(ground)).sum();
    let net = foot.iter().fold(Vec3::ZERO, |sum, sample| sum + sample.slide(ground));
    let given_back = net * (foot.len() as f32 - planted).max(1.0).recip();
    let (mut offset, mut mean) = (Vec3::ZERO, Vec3::ZERO);
    let offsets = Vec::from_iter(foot.iter().map(|sample| {
        let (before, grip) = (offset, sample.grip(ground));
        let rate = given_back * (1.0 - grip) - sample.slide(ground);
        offset = offset + rate * (seconds / foot.len() as f32);
        mean = mean + before * (grip / planted.max(1.0));
        before
    }));
    offsets.into_iter().map(|offset| offset - mean).collect()
}

/// The amplitude of the wave that repeats `cycles` times in `values`, and the phase of its peak.
fn harmonic(values: &[f32], cycles: u32) -> (f32, f32) {
    let (mut x, mut y) = (0.0, 0.0);
    for (index, value) in values.iter().enumerate() {
        let turns = (index as f32 + 0.5) * cycles as f32 / values.len() as f32;
        let (sin, cos) = libm::sincosf(TAU * turns.fract());
        (x, y) = (x + value * cos, y + value * sin);
    }
    (libm::hypotf(x, y), (libm::atan2f(y, x) / TAU).rem_euclid(1.0))
}
