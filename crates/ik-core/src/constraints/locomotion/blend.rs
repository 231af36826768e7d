//! Chooses the clips' weights, their shared phase, and how far the legs and the body are turned.

use arrayvec::ArrayVec;

use super::air::AirClip;
use super::clip_set::{ClipSet, Cycle, Direction, IDLE, SPEED_RANGE, wrap};
use super::travel::Motion;
use crate::animation::Span;
use crate::math::{DEGREE, Vec3, atan2, smoothstep};
use crate::reflect::record;

/// The most clips that are blended at once. A steady frame has one or two.
const MAX_ACTIVE: usize = 8;
/// The time constant of the weights and the stride, in seconds.
const BLEND_TIME: f32 = 0.07;
/// The same for the lean, which should lag a turn.
const LEAN_TIME: f32 = 0.15;
/// Smoothed values also close on their goals by this much a second, so that they arrive exactly.
const ARRIVAL_RATE: f32 = 0.1;
/// Below this share of the slowest gait's speed, the body stands.
const MIN_SPEED: f32 = 0.03;
/// A gait's cadence is at least this share of its clip's, and its stride at most this multiple.
const MIN_CADENCE: f32 = 0.6;
pub(super) const MAX_STRIDE: f32 = 1.25;
/// How much the cadence rises for each unit of grade. Stairs have a grade of about 0.6.
const SLOPE_CADENCE: f32 = 0.8;
/// The share of its cadence that a gait keeps in the air, where there is no clip for that.
const AIR_CADENCE: f32 = 0.35;
/// How much better another direction's clips must fit before they take over.
const HYSTERESIS: f32 = 15.0 * DEGREE;
/// What it costs to play clips in reverse, and to play them at twice or half the speed that suits them.
const REVERSE_COST: f32 = 10.0 * DEGREE;
const HASTE_COST: f32 = 400.0 * DEGREE;
/// The slowest that suits a gait, as a share of its own speed.
const SLOWEST_SHARE: f32 = 0.4;
/// The farthest that the legs turn toward the travel.
const MAX_WARP: f32 = 110.0 * DEGREE;
/// The lean, as a share of the angle that would balance the turn, and its limit.
const LEAN_SHARE: f32 = 0.4;
const MAX_LEAN: f32 = 10.0 * DEGREE;
/// A body that lands on the move gives this much weight to the landing, for this many seconds.
const MOVING_LANDING: f32 = 0.4;
const MOVING_LANDING_TIME: f32 = 0.15;
/// The share of a landing's clip after which a body that stands starts to leave it.
const LANDING_SHARE: f32 = 0.7;

/// An entry of the set, and its weight.
type Weights = ArrayVec<(u8, f32), MAX_ACTIVE>;

#[derive(Clone, Debug, Default)]
pub(super) struct Blend {
    set_key: u32,
    /// They add up to 1.
    pub weights: Weights,
    /// The gaits' whole cycles, and their phase in the current one.
    pub cycles: u32,
    pub phase: f32,
    /// Cycles a second.
    pub cadence: f32,
    /// The loops of the clip that stands still.
    pub idle_loops: f64,
    /// The velocity and the yaw rate that the feet keep pace with.
    pub velocity: Vec3,
    pub yaw_rate: f32,
    /// Radians by which the legs are turned toward the travel.
    pub warp: f32,
    /// The direction of the lean, times its angle in radians.
    pub lean: Vec3,
    direction: u8,
    /// The gait whose events are reported.
    leader: u8,
    /// The frames that it has run for, counted up to a few.
    age: u8,
    pub air: Air,
    /// The parts of clips whose events the last update has crossed.
    pub played: ArrayVec<Played, 5>,
}

record!(Blend {
    set_key,
    weights,
    cycles,
    phase,
    cadence,
    idle_loops,
    velocity,
    yaw_rate,
    warp,
    lean,
    direction,
    leader,
    age,
    air,
    played
});

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Air {
    /// The last frame's [`Motion::flight`].
    flight: Option<f32>,
    is_jumping: bool,
    /// The weight that the last landing calls for, until it is over.
    impact: f32,
    /// The seconds that the jump, the fall and the landing have played.
    seconds: [f32; 3],
}

record!(Air { flight, is_jumping, impact, seconds });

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
        let weights = [(IDLE, 1.0)].into_iter().collect();
        Self { set_key: set.key, weights, phase, idle_loops: phase.into(), ..Self::default() }
    }

    /// Whether it can go on with this set. Restored state may be of another, or damaged.
    #[inline]
    pub fn fits(&self, set: &ClipSet) -> bool {
        let sum =
            self.phase + self.warp + self.yaw_rate + (self.velocity + self.lean).length_squared();
        self.set_key == set.key
            && sum.is_finite()
            && !self.weights.is_empty()
            && self.weights.iter().all(|&(entry, _)| usize::from(entry) < set.entries.len())
    }

    pub fn weight_of(&self, entry: u8) -> f32 {
        self.weights.iter().find(|&&(other, _)| other == entry).map_or(0.0, |&(_, weight)| weight)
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
    pub fn update(&mut self, set: &ClipSet, motion: &Motion, lean: f32, dt: f32) {
        self.played.clear();
        self.age = self.age.saturating_add(1);
        // Feet cannot keep up with a spin, and would gallop on the spot if they tried.
        let max_yaw_rate = set.slowest / set.stance.radius;
        let mut yaw_rate = motion.yaw_rate.clamp(-max_yaw_rate, max_yaw_rate);
        let mut velocity = motion.velocity;
        let mut speed = foot_speed(set, velocity, yaw_rate);
        let mut goals = Weights::new();
        let (mut stepping, mut warp) = (0.0, 0.0);
        if speed > MIN_SPEED * set.slowest
            && let Some((direction, angle)) = self.choose_direction(set, velocity, speed)
        {
            stepping = direction.weigh(set, speed, &mut goals);
            let is_upright = !set.figure.spine.is_empty();
            warp =
                if is_upright { angle.clamp(-MAX_WARP, MAX_WARP) * stepping.sqrt() } else { 0.0 };
        } else {
            (velocity, yaw_rate, speed) = (Vec3::ZERO, 0.0, 0.0);
        }
        if stepping < 1.0 {
            goals.push((IDLE, 1.0 - stepping));
        }
        if stepping > 0.0 && self.gaits(set).next().is_none() {
            self.start_stepping(set, velocity, yaw_rate, goals[0].0);
        }
        if motion.flight.is_some() || self.air.flight.is_some() || self.air.impact > 0.0 {
            self.weigh_air(set, motion.flight, stepping, &mut goals);
        }

        let ease = Ease::new(BLEND_TIME, dt);
        self.approach(&goals, ease);
        self.velocity = ease.vector(self.velocity, velocity, set.slowest);
        self.yaw_rate = ease.number(self.yaw_rate, yaw_rate);
        self.warp = ease.number(self.warp, warp);
        let mut tilt = motion.centripetal * (LEAN_SHARE * stepping);
        if !tilt.is_zero() {
            tilt = tilt * (lean * (MAX_LEAN / tilt.length()).min(1.0));
        }
        self.lean = Ease::new(LEAN_TIME, dt).vector(self.lean, tilt, 0.1);
        self.advance_gaits(set, motion, speed, dt);
        self.advance_others(set, dt);
    }

    /// The direction whose clips fit best, and the angle from it to the travel.
    #[inline]
    fn choose_direction<'a>(
        &mut self,
        set: &'a ClipSet,
        velocity: Vec3,
        speed: f32,
    ) -> Option<(&'a Direction, f32)> {
        // A turn on the spot has no heading, and steps as if it went forward.
        let bias = (speed * speed - velocity.length_squared()).max(0.0).sqrt();
        let is_on_the_spot = velocity.length_squared() < 0.1 * bias * bias;
        let heading = if is_on_the_spot {
            0.0
        } else {
            atan2(velocity.x.abs(), velocity.z) * velocity.x.signum()
        };
        let current = self.gaits(set).next().map(|_| usize::from(self.direction));
        let speed = speed.clamp(set.slowest, set.fastest);
        let cost = |index: usize, direction: &Direction| {
            let top_speed = direction.gaits.last().map_or(0.0, |&(_, speed)| speed) * SPEED_RANGE;
            let haste = if speed > top_speed { speed / top_speed - 1.0 } else { 0.0 };
            let low_speed = direction.gaits[0].1 * SLOWEST_SHARE;
            let sloth = if speed < low_speed { low_speed / speed - 1.0 } else { 0.0 };
            wrap(heading - direction.heading).abs()
                + HASTE_COST * (haste + sloth)
                + REVERSE_COST * f32::from(direction.is_reversed)
                - HYSTERESIS * f32::from(current == Some(index))
        };
        let costs = set.directions.iter().enumerate().map(|(index, it)| (cost(index, it), index));
        let (_, index) = costs.reduce(|best, next| if next.0 < best.0 { next } else { best })?;
        self.direction = index as u8;
        let direction = &set.directions[index];
        Some((direction, wrap(heading - direction.heading)))
    }

    /// Starts with one foot in mid-swing, so that the others are about where they stand. That is
    /// the foot on the side of the travel or the turn, or else the one that is behind.
    #[cold]
    fn start_stepping(&mut self, set: &ClipSet, velocity: Vec3, yaw_rate: f32, gait: u8) {
        self.leader = gait;
        // A body that was already moving when it was made keeps its own phase.
        let Some(cycle) = set.entries[usize::from(gait)].cycle.as_ref().filter(|_| self.age > 3)
        else {
            return;
        };
        let toward = Vec3::new(velocity.x + yaw_rate * set.stance.radius, 0.0, -velocity.z);
        let feet = set.stance.ankles.iter().zip(&cycle.contacts);
        let first = feet.max_by(|(a, _), (b, _)| a.dot(toward).total_cmp(&b.dot(toward)));
        self.phase = first.map_or(0.0, |(_, [middle, _])| (middle + 0.5).rem_euclid(1.0));
    }

    /// Gives the jump, the fall or the landing their share of `goals`.
    fn weigh_air(
        &mut self,
        set: &ClipSet,
        flight: Option<f32>,
        stepping: f32,
        goals: &mut Weights,
    ) {
        let clips = [set.jump, set.fall, set.land];
        let showing = clips.map(|clip| clip.map_or(0.0, |clip| self.weight_of(clip.entry)));
        let air = &mut self.air;
        // To rewind a clip that still shows would be a pop.
        let mut rewind = |kind: usize| air.seconds[kind] *= f32::from(showing[kind] > 0.1);
        match (air.flight, flight) {
            (None, Some(rise)) => {
                (0..2).for_each(&mut rewind);
                (air.is_jumping, air.impact) = (rise > 0.1, 0.0);
            }
            (Some(rise), None) => {
                rewind(2);
                air.impact = (-rise).clamp(0.2, 1.0);
            }
            _ => {}
        }
        // The frame of a landing has only part of the fall's speed.
        air.flight =
            flight.map(|rise| if rise < 0.0 { rise.min(air.flight.unwrap_or(0.0)) } else { rise });
        air.is_jumping &= flight.is_some_and(|rise| rise > 0.0);

        let (clip, weight) = match (flight, set.land) {
            (Some(_), _) if air.is_jumping => (set.jump.or(set.fall), 1.0),
            (Some(_), _) => (set.fall.or(set.jump), 1.0),
            (None, land) => {
                let standing_time =
                    land.map_or(0.0, |land| LANDING_SHARE * (land.until - land.from));
                let time =
                    standing_time + (MOVING_LANDING_TIME - standing_time).min(0.0) * stepping;
                air.impact *= f32::from(air.seconds[2] < time);
                (land, air.impact * (1.0 + (MOVING_LANDING - 1.0) * stepping))
            }
        };
        if let Some(clip) = clip.filter(|_| weight > 0.0) {
            goals.iter_mut().for_each(|(_, goal)| *goal *= 1.0 - weight);
            goals.retain(|(_, goal)| *goal > 0.0);
            goals.push((clip.entry, weight));
        }
    }

    #[inline]
    fn approach(&mut self, goals: &Weights, ease: Ease) {
        for &(entry, _) in goals {
            if !self.weights.iter().any(|&(other, _)| other == entry) {
                // If there is no room, it waits for another to fade out.
                _ = self.weights.try_push((entry, 0.0));
            }
        }
        let mut total = 0.0;
        self.weights.retain(|(entry, weight)| {
            let goal =
                goals.iter().find(|(other, _)| other == entry).map_or(0.0, |&(_, goal)| goal);
            *weight = ease.number(*weight, goal);
            total += *weight;
            *weight > 0.0
        });
        if self.weights.is_empty() {
            self.weights.clone_from(goals);
        } else if total != 1.0 {
            self.weights.iter_mut().for_each(|(_, weight)| *weight /= total);
        }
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
        self.cadence = cadence / total;
        let from = f64::from(self.cycles) + f64::from(self.phase);
        let phase = self.phase
            + self.cadence * dt * if motion.flight.is_some() { AIR_CADENCE } else { 1.0 };
        let is_mid_stance = (2.0 * phase) as u32 != (2.0 * self.phase) as u32;
        self.cycles = self.cycles.wrapping_add(phase as u32);
        self.phase = (phase - (phase as u32) as f32).min(1.0);

        let leader = set.entries.get(usize::from(self.leader));
        let leader = leader.and_then(|entry| Some((entry.clip?, entry.cycle.as_ref()?)));
        if let Some((clip, cycle)) = leader.filter(|_| total > MIN_SPEED.sqrt()) {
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
        for (kind, air_clip) in [set.jump, set.fall, set.land].into_iter().enumerate() {
            let Some(air_clip) = air_clip else { continue };
            let weight = self.weight_of(air_clip.entry);
            if let Some(clip) =
                set.entries[usize::from(air_clip.entry)].clip.filter(|_| weight > 0.0)
            {
                let before = self.air.seconds[kind];
                self.air.seconds[kind] += dt;
                let [(from, loops_before), (to, loops)] =
                    [before, before + dt].map(|it| air_clip.time_after(it));
                // An event before the take-off or the touchdown is reported as the clip starts.
                let from = if before == 0.0 && dt > 0.0 { 0.0 } else { from };
                self.played.push(Played {
                    clip,
                    span: Span { from, to, loops: loops - loops_before },
                    weight,
                });
            }
        }
    }

    /// The clip time of an entry that is no gait, `ahead` seconds on.
    #[inline]
    pub fn time_of(&self, set: &ClipSet, entry: u8, ahead: f32) -> f32 {
        let mut air = [set.jump, set.fall, set.land].into_iter().zip(self.air.seconds);
        let playing =
            air.find_map(|(clip, seconds)| Some((clip.filter(|it| it.entry == entry)?, seconds)));
        if let Some((clip, seconds)) = playing {
            return AirClip::time_after(clip, seconds + ahead).0;
        }
        let idle = &set.entries[usize::from(IDLE)];
        idle.start
            + (self.idle_loops - f64::from(self.idle_loops as u32)) as f32 * idle.length
            + ahead
    }
}

/// The speed of the ground under the feet, from the body's travel and its turning.
#[inline]
fn foot_speed(set: &ClipSet, velocity: Vec3, yaw_rate: f32) -> f32 {
    let turning = yaw_rate * set.stance.radius;
    (velocity.length_squared() + turning * turning).sqrt()
}

impl Direction {
    /// Adds the weights of its gaits at a speed to `goals`, and returns their sum.
    #[inline]
    fn weigh(&self, set: &ClipSet, speed: f32, goals: &mut Weights) -> f32 {
        let faster = self.gaits.partition_point(|&(_, own)| own < speed);
        match (faster.checked_sub(1).map(|slower| self.gaits[slower]), self.gaits.get(faster)) {
            // Most speeds are one gait's, stretched. A mix of a walk and a run looks like neither.
            (Some((slower, low)), Some(&(faster, high))) => {
                let between = (speed - low) / (high - low);
                let middle = ((low * high).sqrt() - low) / (high - low);
                let weight = smoothstep((between - middle) * 3.0 + 0.5);
                goals.extend(
                    [(slower, 1.0 - weight), (faster, weight)].into_iter().filter(|it| it.1 > 0.0),
                );
                1.0
            }
            (Some((fastest, _)), None) => {
                goals.push((fastest, 1.0));
                1.0
            }
            // Below the slowest, the whole motion shrinks toward standing as the stride does.
            (None, Some(&(slowest, own))) => {
                let cycle = set.entries[usize::from(slowest)].cycle.as_ref();
                let stride = cycle.map_or(1.0, |cycle| speed / own / cycle.cadence_factor(speed));
                goals.push((slowest, stride));
                stride
            }
            (None, None) => 0.0,
        }
    }
}

impl Cycle {
    /// Its cadence at a speed, as a multiple of its own. The stride makes up the rest.
    #[inline]
    fn cadence_factor(&self, speed: f32) -> f32 {
        let ratio = speed / self.speed;
        if !self.can_stretch {
            return ratio.max(MIN_CADENCE);
        }
        // A slow runner keeps most of the rhythm, and shortens the flight instead.
        let factor = if self.is_run && ratio < 1.0 { ratio.sqrt().sqrt() } else { ratio.sqrt() };
        factor.max(MIN_CADENCE).max(ratio / MAX_STRIDE)
    }
}

/// One frame of exponential smoothing that arrives exactly.
#[derive(Clone, Copy)]
struct Ease {
    /// The share of the gap that is left.
    left: f32,
    step: f32,
}

impl Ease {
    #[inline]
    fn new(time_constant: f32, dt: f32) -> Self {
        // A Padé form of exp(−x): never negative, and within 2% of it.
        let x = dt / time_constant;
        Self { left: (1.0 + x + 0.48 * x * x + 0.235 * x * x * x).recip(), step: ARRIVAL_RATE * dt }
    }

    #[inline]
    fn number(self, value: f32, goal: f32) -> f32 {
        let gap = (value - goal) * self.left;
        goal + (gap - gap.clamp(-self.step, self.step))
    }

    /// `unit` is a typical length of the vectors.
    #[inline]
    fn vector(self, value: Vec3, goal: Vec3, unit: f32) -> Vec3 {
        goal + ((value - goal) * self.left).shortened_by(self.step * unit)
    }
}
