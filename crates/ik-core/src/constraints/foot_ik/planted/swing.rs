//! A foot that is not locked, and makes for the foothold ahead of it.
//!
//! Nothing is planned. In each frame the foot looks along its velocity, and its height closes on what
//! it finds there in the time that it takes to get there.

use super::contact::MAX_LOOK_AHEAD_TIME;
use super::context::{Context, Plane};
use super::foot::{Foot, SETTLE_RATE};
use super::foothold::{Approach, EDGE_MARGIN, Foothold, Footprint};
use crate::math::{Vec3, smoothstep};

// Lengths are in leg lengths. Rates are in radians a second, at the default `smoothing`.

/// The rates of the springs that give back a lock's offsets, and that set the height in mid-swing.
const RELEASE_RATE: f32 = 22.0;
const SWING_RATE: f32 = 25.0;
/// A spring has all but arrived after this many of its time constants.
const ARRIVAL: f32 = 3.0;
/// A foot is about to land, and rises for ground ahead, within this many seconds of it.
const LANDING_TIME: f32 = 0.1;
/// A foot locks once it is this near to its foothold.
const LOCK_RANGE: f32 = 0.05;
/// The room that a foot wants behind its heel, when it comes down from `DESCENT` above its tread.
const HEEL_ROOM: f32 = 0.075;
const DESCENT: f32 = 0.15;
/// A swinging foot rises with its hip, less this much for each length that it is ahead of it.
const REACH_DOWN: f32 = 1.5;
/// A foot takes stairs for a ramp with these shares of their slope, so that it is early for its tread.
const UPHILL_SHARE: f32 = 0.6;
const DOWNHILL_SHARE: f32 = 0.8;
/// A foot lands this much further uphill on a slope of 45°, which evens out the legs' lengths.
const UPHILL_SHIFT: f32 = 0.2;
/// A falling body readies its feet for ground that is this near.
const LANDING_GAP: f32 = 0.55;

/// What a foot finds under it and ahead of it.
struct Survey {
    /// Its footprint's base when it lands, in about `time` seconds.
    there: Vec3,
    time: f32,
    foothold: Option<Foothold>,
    /// The plane under the sole, if there is no edge between it and the foothold.
    even: Option<Plane>,
    /// The height of the highest ground under the sole.
    under: Option<f32>,
}

impl Foot {
    pub fn move_freely(&mut self, context: &Context) {
        let (motion, leg) = (&context.motion, self.pose.leg_length);
        let mut last_floor = context.plane_of(&self.floor);
        let last_points = self.pins.map(|pin| last_floor.point + pin);
        last_floor.point.y += if motion.is_airborne { motion.step.y } else { 0.0 };
        self.yaw.follow(0.0, context.damping(RELEASE_RATE));
        self.turn_to(last_floor.normal, context);

        // A foot that is about to lock stays where it is. Any other returns to the animation.
        let locks = self.is_down && context.settings.lock;
        let home = if locks {
            self.shift.value
        } else {
            motion.gradient * (UPHILL_SHIFT * leg * motion.walking)
        };
        let mut survey = self.survey(home, &last_floor, context);
        self.is_down &= survey.foothold.is_some();
        let foothold = survey.foothold.filter(|_| !motion.is_airborne);
        let nudge = foothold.map_or(Vec3::ZERO, |it| it.nudge.horizontal());
        let to_land = (ARRIVAL / survey.time).clamp(SWING_RATE, SETTLE_RATE);
        if locks && nudge.length() < LOCK_RANGE * leg {
            self.shift.value = home + nudge;
        } else {
            let rate = if nudge.is_zero() || self.is_stepping() { RELEASE_RATE } else { to_land };
            self.shift.follow(home + nudge, context.damping(rate));
        }
        survey.there = survey.there + nudge;

        let here = self.footprint().base;
        let mut last_height = self.height_on(&last_floor) + self.hover.value;
        let floor = self.next_floor(&survey, here, &last_floor, &mut last_height, context);
        if motion.is_reset {
            self.turn_to(floor.normal, context);
        }
        self.overhang = survey.foothold.map_or(0.0, |it| it.overhang);
        let on_floor = self.height_on(&floor);
        // A leg that trails on a climb would hang straight, so it folds as the clip has it.
        let ahead = (here - self.pose.hip).dot(motion.way).max(0.0);
        let tuck = (self.leg.hip_rise - REACH_DOWN * ahead - on_floor).max(0.0);
        let tuck = tuck * (survey.time / LANDING_TIME).min(1.0) * motion.walking;
        self.hover.value = last_height - on_floor;
        self.hover.follow(tuck + self.step_height(), context.damping(to_land));
        self.height = on_floor + self.hover.value;
        self.stay_within_reach(context);
        self.stay_above_ground(survey.even, survey.there - here, last_points, context);

        let points = self.sole_points();
        let floor = floor.at(points[self.contact.pivot]);
        (self.floor, self.pins) = (context.anchor_at(&floor), points.map(|it| it - floor.point));
        let headed = foothold.filter(|_| !self.contact.bears_weight);
        self.landing =
            headed.map(|it| (it.plane.at(survey.there).point - floor.point, survey.time));
        if let Some(foothold) = foothold.filter(|_| locks && self.shift.value == home + nudge) {
            self.lock_on(foothold.plane.point, context);
        }
    }

    /// Casts rays under the sole, and where it would land with a shift of `home`.
    fn survey(&mut self, home: Vec3, last_floor: &Plane, context: &Context) -> Survey {
        let (leg, motion) = (self.pose.leg_length, &context.motion);
        let (here, time) = (self.footprint(), self.contact.look_ahead(leg));
        let there = here.base + (home - self.shift.value) + self.contact.velocity * time;
        let (ahead, mut approach) =
            (Footprint { base: there, ..here }, Approach::standing(context));
        if motion.walking > 0.5 {
            // Going down, a heel that lands hard by the riser would have to drop from the tread above.
            let descent =
                (-2.0 * motion.gradient.dot(here.front)).max(self.hover.value / (DESCENT * leg));
            approach = Approach {
                height: last_floor.point.y + self.landing.map_or(0.0, |(point, _)| point.y),
                lateness: 1.0 - time / MAX_LOOK_AHEAD_TIME,
                heel_room: EDGE_MARGIN + HEEL_ROOM * descent.clamp(0.0, f32::from(!self.is_down)),
                has_landed: self.is_down,
            };
        }
        let [heel, _, tip] = self.turned.points.map(|point| point + self.shift.value);
        let [back, front] = ahead.ends(&approach, &self.pose);
        let found = context.ground_under([heel, tip, back, front], leg);
        let highest =
            |found: &[Option<Plane>]| found.iter().flatten().map(|it| it.point.y).reduce(f32::max);
        let under = highest(&found[..2]);
        self.highest_ground = highest(&found);
        self.ground_height = under.map_or(0.0, |height| height - context.root.position.y);

        let mut foothold = ahead.foothold_on([found[2], found[3]], &approach, &self.pose, context);
        if motion.is_resting {
            foothold = foothold.map(|found| ahead.narrowed(found, &self.pose, context));
        }
        let mut even = None;
        if let [Some(heel), Some(tip), Some(back), Some(front)] = &found
            && foothold.is_some_and(|it| it.nudge.is_zero())
            && heel.is_parallel_to(tip)
            && ![(heel, tip), (tip, back), (back, front)].iter().any(|(a, b)| a.has_edge_to(b, leg))
        {
            even = Some(heel.through(tip, leg));
        }
        Survey { there, time, foothold, even, under }
    }

    /// The plane that leads to the foothold. `height` is carried along with it.
    fn next_floor(
        &self,
        survey: &Survey,
        here: Vec3,
        last: &Plane,
        height: &mut f32,
        context: &Context,
    ) -> Plane {
        let (motion, velocity) = (&context.motion, self.contact.velocity);
        let floor = match (survey.foothold, survey.even) {
            (Some(foothold), _) if self.is_down => foothold.plane,
            (_, Some(even)) => even,
            (Some(Foothold { plane, .. }), None) => {
                let share =
                    if motion.gradient.dot(velocity) > 0.0 { UPHILL_SHARE } else { DOWNHILL_SHARE };
                let (slope, step) = (motion.gradient * share, velocity * context.view.dt);
                *height += slope.dot(step) - (last.above(here) - last.above(here - step));
                let landing = plane.at(survey.there).point.y;
                let on_ramp = landing - slope.dot(survey.there - here);
                // A foot does not leap for a tread that is far off, nor dive into the one under it.
                let under = survey.under.unwrap_or(on_ramp);
                let lead = (landing - under).max(0.0) * (LANDING_TIME / survey.time).min(1.0);
                Plane { point: here.with_y(on_ramp.min(under + lead).max(under)), ..plane }
            }
            (None, None) => return context.clip_floor,
        };
        if !motion.is_airborne {
            return floor;
        }
        // In the air a foot goes with the root. As the ground nears, it draws up by as much as its own
        // ground is higher than the root's.
        let Plane { point, normal, .. } = context.clip_floor.at(here);
        let nearness = motion
            .gap
            .map_or(0.0, |gap| smoothstep(2.0 - 2.0 * gap / (LANDING_GAP * self.pose.leg_length)));
        let rise =
            ((floor.above(point) + motion.gap.unwrap_or(0.0)) * nearness).max(floor.above(point));
        let normal = normal.lerp(floor.normal, nearness).normalize_or(Vec3::UP);
        Plane { point: point.with_y(point.y + rise.max(0.0)), normal, body: None }
    }
}
