//! A foot that is not locked: it makes for the foothold ahead of it, and keeps out of the ground.
//!
//! Nothing is planned. In each frame the foot looks along its velocity, and its height closes on what
//! it finds there in the time that it takes to get there.

use super::contact::MAX_LOOK_AHEAD_TIME;
use super::context::Context;
use super::foot::{Foot, Lock, RELEASE_RATE, ROUNDING, SETTLE_RATE};
use super::foothold::{Approach, EDGE_MARGIN, Foothold, Footprint};
use super::ground::{MIN_EDGE_HEIGHT, Plane};
use super::sole::{BALL, HEEL, TIP};
use crate::math::{Vec3, smoothstep};
use crate::reflect::record;

// Lengths are in leg lengths, and speeds in leg lengths a second.

/// The fastest that a foot is pushed up: this, plus this share of its own speed.
const CLIMB_SPEED: f32 = 2.0;
const CLIMB_SHARE: f32 = 0.45;
/// A foot starts to rise for an edge this many seconds before it would hit it, at this rate a second.
const EDGE_WARNING: f32 = 0.05;
const EDGE_RATE: f32 = 35.0;
/// A foot passes this high above an edge, once it moves at `CLEARANCE_SPEED`.
const CLEARANCE: f32 = 0.03;
const CLEARANCE_SPEED: f32 = 2.0;
/// The most times in a frame that a foot is held back from a riser.
const WAITS: usize = 3;
/// The room that a foot wants behind its heel, for each unit of the slope that it goes down.
const HEEL_ROOM: f32 = 0.15;
/// A foot locks once it is this near to its foothold.
const LOCK_RANGE: f32 = 0.05;

/// A swinging foot rises with its hip, but for this much for each length that it will be ahead of it.
const REACH_DOWN: f32 = 1.5;
/// That rule fades out over the last this many seconds of a swing.
const LANDING_TIME: f32 = 0.1;
/// A foot takes stairs for a ramp with these shares of their slope, so that it is early for its tread.
const UPHILL_SHARE: f32 = 0.6;
const DOWNHILL_SHARE: f32 = 0.8;
/// A foot lands this much further uphill on a slope of 45°, which evens out the legs' lengths.
const UPHILL_SHIFT: f32 = 0.2;
/// The rate of the height's spring in mid-swing at the default `smoothing`, in radians a second.
const SWING_RATE: f32 = 25.0;
/// A spring has all but arrived after this many of its time constants.
const ARRIVAL: f32 = 3.0;
/// A foot rises for ground that it will reach within this many seconds.
const LEAD_TIME: f32 = 0.1;

/// A falling body readies its feet for ground that is this near.
const LANDING_GAP: f32 = 0.55;

/// Where a swinging foot is headed.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Landing {
    /// Relative to the point of `Foot::floor`.
    pub point: Vec3,
    /// About how many seconds it takes to get there.
    pub time: f32,
}

record!(Landing { point, time });

/// What a foot finds under it and ahead of it.
struct Survey {
    /// Its footprint's base now, and where it will land if it is not nudged.
    here: Footprint,
    there: Vec3,
    time: f32,
    foothold: Option<Foothold>,
    /// The plane under the sole, if there is no edge between it and the foothold.
    even: Option<Plane>,
    /// The height of the highest ground under the sole.
    under: Option<f32>,
}

impl Foot {
    pub(super) fn move_freely(&mut self, hip_rise: f32, context: &Context) {
        let mut last_floor = context.plane_of(&self.floor);
        let last_points = self.pins.map(|pin| last_floor.point + pin);
        if context.motion.is_airborne {
            last_floor.point = last_floor.point + context.up * context.up.dot(context.motion.step);
        }
        self.yaw.follow(0.0, context.damping(RELEASE_RATE));
        self.turn_to(last_floor.normal, context);
        self.place_on(&last_floor, context);

        // A foot that is about to lock stays where it is. Any other returns to the animation.
        let locks = self.is_down && context.settings.lock;
        let uphill = context.motion.gradient
            * (UPHILL_SHIFT * self.pose.leg_length * context.motion.walking);
        let home = if locks { self.shift.value } else { uphill };
        let mut survey = self.survey(home, &last_floor, context);
        self.is_down &= survey.foothold.is_some();
        let is_placed = self.shift_to_foothold(home, locks, &mut survey, context);
        let floor = self.rise_to_foothold(&survey, &last_floor, hip_rise, context);
        self.stay_within_reach(hip_rise, context);
        self.stay_above_ground(&survey, last_points, hip_rise, context);

        let points = self.sole_points();
        let floor = context.project(&floor, points[self.contact.pivot]);
        self.floor = context.anchor_at(&floor);
        self.pins = points.map(|point| point - floor.point);
        self.landing = None;
        let Some(Foothold { plane, .. }) = survey.foothold else { return };
        if locks && is_placed {
            let Footprint { base, front } = survey.here;
            let [to_support, front] = [plane.point - base, front].map(|it| context.horizontal(it));
            self.lock = Some(Lock {
                pivot: self.contact.pivot,
                origin: self.shift.value,
                support: to_support.dot(front) / front.length_squared().max(0.1),
                settled: context.motion.is_resting.then_some(self.shift.value),
            });
        } else if !self.contact.bears_weight && !context.motion.is_airborne {
            let point = context.project(&plane, survey.there).point - floor.point;
            self.landing = Some(Landing { point, time: survey.time });
        }
    }

    /// Casts rays under the sole, and where it would land with a shift of `home`.
    fn survey(&mut self, home: Vec3, last_floor: &Plane, context: &Context) -> Survey {
        let (leg, up) = (self.pose.leg_length, context.up);
        let (here, time) = (self.footprint(context), self.contact.look_ahead(leg));
        let there = here.base + (home - self.shift.value) + self.contact.velocity * time;
        let ahead = Footprint { base: there, ..here };
        let mut approach = Approach::standing(context);
        if context.motion.walking > 0.5 {
            // Going down, a heel that lands hard by the riser would have to drop from the tread above.
            let descent =
                (-context.motion.gradient.dot(here.front)).max(self.hover.value / (0.3 * leg));
            let descent = descent * f32::from(!self.is_down);
            approach = Approach {
                height: up.dot(last_floor.point + self.landing.unwrap_or_default().point),
                lateness: 1.0 - time / MAX_LOOK_AHEAD_TIME,
                heel_room: EDGE_MARGIN + HEEL_ROOM * descent.clamp(0.0, 0.5),
                has_landed: self.is_down,
            };
        }
        let ([heel, _, tip], [back, front]) =
            (self.sole_points(), ahead.ends(&approach, &self.pose));
        let found = context.ground_under([heel, tip, back, front], leg);
        let highest = |found: &[Option<Plane>]| {
            found.iter().flatten().map(|it| up.dot(it.point)).reduce(f32::max)
        };
        self.highest_ground = highest(&found);
        let under = highest(&found[..2]);
        self.ground_height = under.map_or(0.0, |height| height - up.dot(context.root.position));
        let mut foothold = ahead.foothold_on([found[2], found[3]], &approach, &self.pose, context);
        if context.motion.is_resting {
            foothold = foothold.map(|found| ahead.narrowed(found, &self.pose, context));
        }
        let even =
            even_ground(&found, leg).filter(|_| foothold.is_some_and(|it| it.nudge.is_zero()));
        Survey { here, there, time, foothold, even, under }
    }

    /// Moves along the ground toward `home` and its nudge. Returns whether it has arrived.
    fn shift_to_foothold(
        &mut self,
        home: Vec3,
        locks: bool,
        survey: &mut Survey,
        context: &Context,
    ) -> bool {
        let (leg, last) = (self.pose.leg_length, self.shift.value);
        let foothold = survey.foothold.filter(|_| !context.motion.is_airborne);
        let nudge = foothold.map_or(Vec3::ZERO, |it| context.horizontal(it.nudge));
        if locks && nudge.length() < LOCK_RANGE * leg {
            self.shift.value = home + nudge;
        } else {
            let rate = if nudge.is_zero() || self.is_stepping() {
                RELEASE_RATE
            } else {
                self.rate_to_land(survey.time)
            };
            self.shift.follow(home + nudge, context.damping(rate));
        }
        survey.here.base = survey.here.base + (self.shift.value - last);
        survey.there = survey.there + nudge;
        self.shift.value == home + nudge
    }

    /// A spring's rate that has all but arrived after `time` seconds.
    fn rate_to_land(&self, time: f32) -> f32 {
        (ARRIVAL / time).clamp(SWING_RATE, SETTLE_RATE)
    }

    /// Takes the floor that leads to the foothold, and eases the foot's height toward it.
    fn rise_to_foothold(
        &mut self,
        survey: &Survey,
        last_floor: &Plane,
        hip_rise: f32,
        context: &Context,
    ) -> Plane {
        let (motion, up, here) = (&context.motion, context.up, survey.here.base);
        self.place_on(last_floor, context);
        let mut last_height = self.height;
        self.overhang = survey.foothold.map_or(0.0, |it| it.overhang);
        let floor = match (survey.foothold, survey.even) {
            (Some(foothold), _) if self.is_down => Some(foothold.plane),
            (Some(Foothold { plane, .. }), None) => {
                // Stairs are taken for a ramp at the slope of the root's path.
                let is_uphill = motion.gradient.dot(self.contact.velocity) > 0.0;
                let slope = motion.gradient * if is_uphill { UPHILL_SHARE } else { DOWNHILL_SHARE };
                let step = self.contact.velocity * context.view.dt;
                let along_plane = context.height_above(last_floor, here)
                    - context.height_above(last_floor, here - step);
                last_height += slope.dot(step) - along_plane;
                let landing = up.dot(context.project(&plane, survey.there).point);
                let height = landing - slope.dot(survey.there - here);
                // A foot does not leap for a tread that is still far off, nor dive into the one under it.
                let share = (LEAD_TIME / survey.time).min(1.0);
                let height = survey.under.map_or(height, |under| {
                    height.min(under + (landing - under).max(0.0) * share).max(under)
                });
                Some(Plane { point: context.horizontal(here) + up * height, ..plane })
            }
            (_, even) => even,
        };
        let floor = match floor {
            Some(floor) if motion.is_airborne => {
                floor_in_the_air(&floor, here, self.pose.leg_length, context)
            }
            floor => floor.unwrap_or(context.clip_floor()),
        };
        if motion.is_reset {
            self.turn_to(floor.normal, context);
        }
        self.place_on(&floor, context);
        let on_floor = self.height - self.hover.value;
        self.hover.value = last_height - on_floor;

        // A leg that trails on a climb would hang straight, so it folds as the clip has it.
        let ahead = (here - self.pose.hip).dot(motion.velocity.normalize_or(Vec3::ZERO)).max(0.0);
        let tuck = (hip_rise - REACH_DOWN * ahead - on_floor).max(0.0)
            * (survey.time / LANDING_TIME).min(1.0)
            * motion.walking;
        self.hover
            .follow(tuck + self.step_height(), context.damping(self.rate_to_land(survey.time)));
        self.place_on(&floor, context);
        floor
    }

    /// Keeps the knee from snapping, and a lifted foot between the heights at which its leg would be
    /// straight and too folded.
    pub(super) fn stay_within_reach(&mut self, hip_rise: f32, context: &Context) {
        if context.motion.is_reset {
            return;
        }
        let hip = self.pose.hip + context.up * hip_rise;
        let [least, most] = self.rise_range(hip, context);
        let rise = match self.is_down {
            true => least.min(self.hover.value).max(0.0),
            false => least
                .max(self.out_of_reach(hip, context))
                .max(0.0)
                .min(most)
                .min(-self.beyond_fold(hip, context)),
        };
        if rise.abs() > ROUNDING * self.pose.leg_length {
            self.raise(rise, context);
        }
    }

    /// Raises the foot out of the ground and over the next edge. One that cannot rise fast enough
    /// waits at the riser.
    fn stay_above_ground(
        &mut self,
        survey: &Survey,
        last_points: [Vec3; 3],
        hip_rise: f32,
        context: &Context,
    ) {
        let (leg, velocity) = (self.pose.leg_length, self.contact.velocity);
        let [heel, ball, tip] = self.sole_points();
        let (_, mut depth) = self.deepest([survey.even; 3], context);
        let mut early = 0.0;
        if survey.even.is_none() {
            let velocity = velocity + self.shift.velocity;
            let leading = if velocity.dot(tip - heel) > 0.0 { tip } else { heel };
            // It looks no further than its foothold.
            let way = context.horizontal(survey.there - survey.here.base);
            let soon = leading + way * (velocity.length() * EDGE_WARNING / way.length()).min(1.0);
            let [mut ground @ .., ahead] = context.ground_under([heel, ball, tip, soon], leg);
            let mut point;
            (point, depth) = self.deepest(ground, context);
            let speed = velocity.length();
            let max_rise = self.max_rise(hip_rise, speed, context);
            if !self.is_down {
                let clearance = CLEARANCE * (speed / CLEARANCE_SPEED).min(leg);
                let wanted =
                    ahead.map_or(depth, |plane| context.height_above(&plane, soon).max(depth));
                early =
                    ((wanted + clearance) * (1.0 - context.damping(EDGE_RATE).left)).min(max_rise);
            }
            // As one end of a turning foot is held back, the other may swing into the riser.
            for attempt in (0..WAITS).take_while(|_| max_rise < f32::MAX) {
                let (last, now) =
                    (last_points[point], self.transform_point(self.pose.points[point]));
                let back = context.horizontal(last - now);
                let back =
                    back + back.normalize_or(Vec3::ZERO) * (EDGE_MARGIN * leg * attempt as f32);
                let is_riser = |plane| context.height_above(&plane, last) > MIN_EDGE_HEIGHT * leg;
                let can_wait = (self.shift.value + back).length() < self.max_shift();
                if !(depth > max_rise && can_wait && ground[point].is_some_and(is_riser)) {
                    break;
                }
                (self.shift.value, self.offset) = (self.shift.value + back, self.offset + back);
                ground = context.ground_under(self.sole_points(), leg);
                (point, depth) = self.deepest(ground, context);
                // Held back, the leg is straighter and has more room.
                early = self.max_rise(hip_rise, 2.0 * speed, context);
            }
        }
        let rise = early.max(depth).max(0.0);
        self.raise(rise, context);
        self.clearance = rise - depth;
    }

    /// How far a foot at this speed may be pushed up in this frame. It has no limit where nothing is
    /// smoothed.
    fn max_rise(&self, hip_rise: f32, speed: f32, context: &Context) -> f32 {
        let [_, room] = self.rise_range(self.pose.hip + context.up * hip_rise, context);
        let climb = (CLIMB_SPEED * self.pose.leg_length + CLIMB_SHARE * speed) * context.view.dt;
        if room == f32::MAX { room } else { room.max(0.0).min(climb) }
    }

    /// The sole point that is deepest in the ground under it, and its depth. What the clip itself puts
    /// under its floor does not count.
    fn deepest(&self, ground: [Option<Plane>; 3], context: &Context) -> (usize, f32) {
        let depth = |point: usize| {
            let (at, own) =
                (self.transform_point(self.pose.points[point]), self.pose.heights[point].min(0.0));
            (point, ground[point].map_or(f32::MIN, |plane| context.height_above(&plane, at) + own))
        };
        [BALL, TIP].map(depth).into_iter().fold(depth(HEEL), |a, b| if b.1 > a.1 { b } else { a })
    }

    /// Moves the foot up or down at once, and stops its spring from going the other way.
    fn raise(&mut self, by: f32, context: &Context) {
        self.hover.value += by;
        if self.hover.velocity * by < 0.0 {
            self.hover.velocity = 0.0;
        }
        self.height += by;
        self.offset = self.offset + context.up * by;
    }
}

/// The plane under the heel and the tip, if all samples lie on one surface.
fn even_ground(found: &[Option<Plane>; 4], leg_length: f32) -> Option<Plane> {
    let [heel, tip, back, front] = [found[0]?, found[1]?, found[2]?, found[3]?];
    let has_edge = heel.has_edge_to(&tip, leg_length)
        || tip.has_edge_to(&back, leg_length)
        || back.has_edge_to(&front, leg_length);
    (!has_edge && heel.is_parallel_to(&tip)).then(|| heel.through(&tip, leg_length))
}

/// In the air a foot goes with the root. As the ground nears, it draws up by as much as its own
/// ground is higher than the root's.
fn floor_in_the_air(ground: &Plane, here: Vec3, leg_length: f32, context: &Context) -> Plane {
    let (clip_floor, gap) = (context.project(&context.clip_floor(), here), context.motion.gap);
    let height = context.height_above(ground, clip_floor.point);
    let nearness = smoothstep(2.0 - 2.0 * gap / (LANDING_GAP * leg_length));
    let rise = if nearness > 0.0 { (height + gap) * nearness } else { 0.0 };
    Plane {
        point: clip_floor.point + context.up * rise.max(height).max(0.0),
        normal: clip_floor.normal.lerp(ground.normal, nearness).normalize_or(context.up),
        body: None,
    }
}
