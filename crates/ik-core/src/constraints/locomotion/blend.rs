//! Chooses the clips' weights, their shared phase, and how far the legs and the body are turned.

use arrayvec::ArrayVec;

use super::Locomotion;
use super::air::{FALL, JUMP};
use super::clip_set::{ClipSet, IDLE};
use super::cycle::Cycle;
use super::ease::{Ease, Weights};
use super::flight::Flight;
use super::gaits::{choose_direction, foot_speed};
use super::spot_turn::SpotTurn;
use super::travel::Motion;
use crate::animation::Span;
use crate::constraints::common::RootTracker;
use crate::math::{DEGREE, Vec3};
use crate::reflect::record;

/// The time constants, in seconds. Weights and the warp are smoothed twice, since their goals jump.
const WEIGHT_TIME: f32 = 0.04;
const STRIDE_TIME: f32 = 0.07;
const WARP_TIME: f32 = 0.08;
const LEAN_TIME: f32 = 0.15;
/// The most by which the stride's direction is set ahead of the smoothed velocity.
const MAX_LAG: f32 = 12.0 * DEGREE;
/// The cadence changes by this share for each cycle that a member of a crowd has yet to drift.
const DRIFT_RATE: f32 = 0.4;
/// Below this share of the slowest gait's speed, the body stands.
const MIN_SPEED: f32 = 0.03;
/// Steps with less weight than this are too faint to be heard.
const MIN_EVENT_WEIGHT: f32 = 0.15;
/// How much the cadence rises for each unit of grade. Stairs have a grade of about 0.6.
const SLOPE_CADENCE: f32 = 0.8;
/// The share of its cadence that a gait keeps in the air, where there is no clip for that.
const AIR_CADENCE: f32 = 0.35;
/// The farthest that the legs turn toward the travel.
const MAX_WARP: f32 = 110.0 * DEGREE;
/// They turn half as far while the body turns this many radians a second.
const SPIN_RATE: f32 = 240.0 * DEGREE;
/// A body that moves within this many frames of being made was already moving.
const SPAWN_FRAMES: u8 = 3;
/// The limit on the `lean` field.
const MAX_LEAN_SETTING: f32 = 4.0;
/// The lean, as a share of the angle that would balance the turn, and its limit.
const LEAN_SHARE: f32 = 0.4;
const MAX_LEAN: f32 = 10.0 * DEGREE;

/// Which clips play, with what weights, and how far through their cycles they are.
#[derive(Clone, Debug, Default)]
pub(super) struct Blend {
    set_key: u32,
    pub weights: Weights,
    /// The weights and the warp after the first of their two smoothings.
    leading: (Weights, f32),
    /// The gaits' whole cycles, and their phase in the current one.
    pub cycles: u32,
    pub phase: f32,
    /// The cycles by which it has yet to get out of step with those who started as it did.
    drift: f32,
    /// Cycles a second.
    pub cadence: f32,
    /// The loops of the clip that stands still.
    pub idle_loops: f64,
    /// The velocity and the yaw rate that the feet keep pace with.
    pub velocity: Vec3,
    pub yaw_rate: f32,
    /// Radians by which the legs are turned toward the travel.
    warp: f32,
    pub spot: SpotTurn,
    /// The direction of the lean, times its angle in radians.
    pub lean: Vec3,
    direction: u8,
    /// The gait whose events are reported.
    leader: u8,
    /// The frames that it has run for, counted up to a few.
    age: u8,
    pub air: Flight,
    /// The parts of clips whose events the last update has crossed.
    pub played: ArrayVec<Played, 5>,
}

record!(Blend {
    set_key,
    weights,
    leading,
    cycles,
    phase,
    drift,
    cadence,
    idle_loops,
    velocity,
    yaw_rate,
    warp,
    spot,
    lean,
    direction,
    leader,
    age,
    air,
    played
});

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Played {
    pub clip: usize,
    pub span: Span,
    pub weight: f32,
}

record!(Played { clip, span, weight });

impl Blend {
    pub fn start(set: &ClipSet, phase: f32) -> Self {
        let phase = phase.rem_euclid(1.0);
        let weights = Weights::from_iter([(IDLE, 1.0)]);
        let leading = (weights.clone(), 0.0);
        Self {
            set_key: set.key,
            weights,
            leading,
            phase,
            idle_loops: phase.into(),
            ..Self::default()
        }
    }

    /// Goes on with another set in the same phase, as if that had long been playing.
    #[cold]
    pub fn cut_to(&mut self, set: &ClipSet, motion: &Motion, settings: &Locomotion) {
        /// Long enough for every smoothed value to arrive.
        const SETTLING_TIME: f32 = 10.0;
        let mut settled = Self::start(set, 0.0);
        settled.update(set, motion, settings, SETTLING_TIME);
        *self = Self { phase: self.phase, idle_loops: self.idle_loops, lean: self.lean, ..settled };
    }

    /// Whether it can go on with this set. Restored state may be of another.
    #[inline]
    pub fn fits(&self, set: &ClipSet) -> bool {
        let mut entries = self.weights.iter().chain(&self.leading.0);
        self.set_key == set.key
            && !self.weights.is_empty()
            && entries.all(|&(entry, _)| usize::from(entry) < set.entries.len())
    }

    /// Whether its numbers are in their ranges.
    pub fn is_sane(&self) -> bool {
        let weights = self.weights.iter().chain(&self.leading.0).map(|&(_, weight)| weight);
        let lengths =
            [self.velocity.length() * 1e-9, self.yaw_rate.abs() * 1e-9, self.lean.length()];
        let angles = [self.warp, self.leading.1].map(|angle| angle.abs() * 0.5);
        let mut fractions =
            weights.chain(lengths).chain(angles).chain([self.phase, self.drift.abs()]);
        fractions.all(|fraction| (0.0..=1.001).contains(&fraction))
            && (0.0..1e15).contains(&self.idle_loops)
            && self.air.is_sane()
            && self.spot.is_sane()
    }

    /// The radians by which the legs are turned from the body's front.
    #[inline]
    pub fn legs_yaw(&self) -> f32 {
        (self.warp - self.spot.trail).clamp(-MAX_WARP, MAX_WARP)
    }

    pub fn weight_of(&self, entry: u8) -> f32 {
        self.weights.iter().find(|&&(other, _)| other == entry).map_or(0.0, |&(_, weight)| weight)
    }

    /// The weight of all but the jump and the fall.
    #[inline]
    pub fn ground_share(&self, set: &ClipSet) -> f32 {
        let in_air = [set.air[JUMP], set.air[FALL]].into_iter().flatten();
        in_air.fold(1.0, |left, clip| left - self.weight_of(clip.entry))
    }

    /// The gaits that have weight.
    #[inline]
    pub fn gaits<'a>(&self, set: &'a ClipSet) -> impl Iterator<Item = (u8, &'a Cycle, f32)> {
        let gait = |&(entry, weight): &(u8, f32)| {
            Some((entry, set.entries[usize::from(entry)].cycle.as_ref()?, weight))
        };
        self.weights.iter().filter_map(gait)
    }

    #[inline]
    pub fn update(&mut self, set: &ClipSet, motion: &Motion, settings: &Locomotion, dt: f32) {
        self.played.clear();
        self.age = self.age.saturating_add(1);
        let is_biped = set.figure.legs.len() == 2;
        let yaw_rate = if is_biped { self.spot.pace(set, motion, dt) } else { motion.yaw_rate };
        // Feet cannot keep up with a spin, and would gallop on the spot if they tried.
        let max_yaw_rate = set.slowest / set.standing.radius;
        let mut yaw_rate = yaw_rate.clamp(-max_yaw_rate, max_yaw_rate);
        let mut velocity = motion.velocity;
        let mut speed = foot_speed(set, velocity, yaw_rate);
        let mut goals = Weights::new();
        let (mut stepping, mut warp) = (0.0, 0.0);
        let is_stepping = self.gaits(set).next().is_some();
        let current = is_stepping.then_some(self.direction);
        if speed > MIN_SPEED * set.slowest
            && let Some((direction, angle)) = choose_direction(set, motion, speed, current)
        {
            self.direction = direction;
            stepping = set.directions[usize::from(direction)].weigh(set, speed, &mut goals);
            // A body that spins toward its travel will face it before the legs could turn.
            let spin = motion.yaw_rate / SPIN_RATE;
            let share = f32::from(!set.figure.spine.is_empty()) * stepping.sqrt()
                / (1.0 + spin * spin * spin * spin);
            warp = angle.clamp(-MAX_WARP, MAX_WARP) * share;
        } else {
            (velocity, yaw_rate, speed) = (Vec3::ZERO, 0.0, 0.0);
        }
        if stepping < 1.0 {
            goals.push((IDLE, 1.0 - stepping));
        }
        if stepping > 0.0 && !is_stepping {
            self.start_stepping(set, velocity, yaw_rate, goals[0].0);
            self.drift =
                if self.age > SPAWN_FRAMES { settings.phase - settings.phase.round() } else { 0.0 };
        }
        if motion.flight.is_some() || self.air.is_active() {
            self.air.weigh(set, motion.flight, stepping, &self.weights, &mut goals);
            self.air.advance_tuck(set, dt);
        }

        let ease = Ease::new(WEIGHT_TIME, dt);
        ease.weights(&mut self.leading.0, &goals);
        ease.weights(&mut self.weights, &self.leading.0);
        let ease = Ease::new(WARP_TIME, dt);
        self.leading.1 = ease.number(self.leading.1, warp);
        self.warp = ease.number(self.warp, self.leading.1);
        let ease = Ease::new(STRIDE_TIME, dt);
        // Smoothing makes a turning velocity lag, which the feet would show as a sideways slide.
        let lag =
            motion.swerve * RootTracker::LAG + (motion.swerve - motion.yaw_rate) * STRIDE_TIME;
        let velocity = velocity + Vec3::UP.cross(velocity) * lag.clamp(-MAX_LAG, MAX_LAG);
        self.velocity = ease.vector(self.velocity, velocity, set.slowest);
        self.yaw_rate = ease.number(self.yaw_rate, yaw_rate);
        if is_biped && !set.figure.spine.is_empty() {
            self.spot.fall_behind(motion, self.yaw_rate, stepping > 0.0, dt);
        }
        let mut tilt = motion.centripetal * (LEAN_SHARE * stepping);
        if !tilt.is_zero() {
            tilt = tilt
                * (settings.lean.clamp(0.0, MAX_LEAN_SETTING)
                    * (MAX_LEAN / tilt.length()).min(1.0));
        }
        self.lean = Ease::new(LEAN_TIME, dt).vector(self.lean, tilt, 0.1);
        self.advance_gaits(set, motion, speed, dt);
        self.advance_others(set, dt);
    }

    /// Starts with one foot in mid-swing, so that the others are about where they stand. That is
    /// the foot on the side of the travel or the turn, or else the one that is behind.
    #[cold]
    fn start_stepping(&mut self, set: &ClipSet, velocity: Vec3, yaw_rate: f32, gait: u8) {
        self.leader = gait;
        // A body that was already moving when it was made keeps its own phase.
        let Some(cycle) =
            set.entries[usize::from(gait)].cycle.as_ref().filter(|_| self.age > SPAWN_FRAMES)
        else {
            return;
        };
        let toward = Vec3::new(velocity.x + yaw_rate * set.standing.radius, 0.0, -velocity.z);
        let feet = set.standing.ankles.iter().zip(&cycle.contacts);
        let first = feet.max_by(|(a, _), (b, _)| a.dot(toward).total_cmp(&b.dot(toward)));
        self.phase = first.map_or(0.0, |(_, [middle, _])| (middle + 0.5).rem_euclid(1.0));
    }

    #[inline]
    fn advance_gaits(&mut self, set: &ClipSet, motion: &Motion, speed: f32, dt: f32) {
        let speed = speed.max(foot_speed(set, self.velocity, self.yaw_rate));
        let on_slope = 1.0 + SLOPE_CADENCE * motion.grade.abs();
        let (mut total, mut cadence, mut heaviest) = (0.0, 0.0, (0.0, self.leader));
        for (entry, cycle, weight) in self.gaits(set) {
            total += weight;
            cadence += weight
                * cycle.cadence
                * cycle.cadence_factor(speed)
                * if cycle.can_stretch { on_slope } else { 1.0 };
            heaviest = if weight > heaviest.0 { (weight, entry) } else { heaviest };
        }
        if total == 0.0 {
            return;
        }
        let cadence = cadence.max(self.spot.cadence(self.yaw_rate) * total);
        let extra = DRIFT_RATE * self.drift * cadence / total;
        self.cadence = cadence / total + extra;
        self.drift -= (extra * dt).clamp(-self.drift.abs(), self.drift.abs());
        let from = f64::from(self.cycles) + f64::from(self.phase);
        let phase = self.phase
            + self.cadence * dt * if motion.flight.is_some() { AIR_CADENCE } else { 1.0 };
        let is_mid_stance = (2.0 * phase) as u32 != (2.0 * self.phase) as u32;
        self.cycles = self.cycles.wrapping_add(phase as u32);
        self.phase = (phase - (phase as u32) as f32).min(1.0);

        let leader = set.entries.get(usize::from(self.leader));
        let leader = leader.and_then(|entry| Some((entry.clip?, entry.cycle.as_ref()?)));
        if let Some((clip, cycle)) = leader.filter(|_| total > MIN_EVENT_WEIGHT) {
            let loops = |cycles: f64| {
                (f64::from(cycle.origin) + f64::from(cycle.sign) * cycles) / f64::from(cycle.count)
            };
            let to = f64::from(self.cycles) + f64::from(self.phase);
            let span = set.library.clips[clip].span_between(loops(from), loops(to));
            self.played.push(Played { clip, span, weight: total });
        }
        // The leader changes only in mid-stance, so that no footstep is reported twice or never.
        if is_mid_stance {
            self.leader = heaviest.1;
        }
    }

    /// Advances the clips that are not gaits.
    #[inline]
    fn advance_others(&mut self, set: &ClipSet, dt: f32) {
        let idle = &set.entries[usize::from(IDLE)];
        if let Some(clip) = idle.clip.filter(|_| idle.length > 0.0) {
            let from = self.idle_loops;
            self.idle_loops += f64::from(dt) / f64::from(idle.length);
            let weight = self.weight_of(IDLE);
            if weight > 0.0 {
                let span = set.library.clips[clip].span_between(from, self.idle_loops);
                self.played.push(Played { clip, span, weight });
            }
        }
        for &(entry, weight) in &self.weights {
            if let Some((span, clip)) =
                self.air.advance(set, entry, dt).zip(set.entries[usize::from(entry)].clip)
            {
                // Only damaged state can list an entry twice.
                _ = self.played.try_push(Played { clip, span, weight });
            }
        }
    }

    /// The clip time of an entry that is no gait, `ahead` seconds on.
    #[inline]
    pub fn time_of(&self, set: &ClipSet, entry: u8, ahead: f32) -> f32 {
        if let Some(time) = self.air.time_of(set, entry, ahead) {
            return time;
        }
        let idle = &set.entries[usize::from(IDLE)];
        idle.start
            + (self.idle_loops - f64::from(self.idle_loops as u32)) as f32 * idle.length
            + ahead
    }
}
