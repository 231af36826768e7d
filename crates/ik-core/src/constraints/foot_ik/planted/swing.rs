//! A foot that is not locked, and makes for the foothold ahead of it.
//!
//! Nothing is planned. In each frame the foot looks along its velocity, and its height closes on what
//! it finds there in the time that it takes to get there.

use super::context::Context;
use super::foot::{Foot, Landing, RELEASE_RATE, SETTLE_RATE};
use super::plane::{NO_GROUND, Plane};
use super::survey::Survey;
use crate::math::{Flag, Lane, Vec3, each, select, smoothstep, zeroed};

// Lengths are in leg lengths. Rates are in radians a second, at the default `smoothing`.

/// The rate of the spring that sets the height in mid-swing.
const SWING_RATE: f32 = 25.0;
/// A spring has all but arrived after this many of its time constants.
const ARRIVAL: f32 = 3.0;
/// A foot is about to land, and rises for ground ahead, within this many seconds of it.
const LANDING_TIME: f32 = 0.1;
/// A foot locks once it is this near to its foothold.
const LOCK_RANGE: f32 = 0.05;
/// A foot this far above even ground is well clear of it.
const CLEAR_HEIGHT: f32 = 0.04;
/// A swinging foot rises with its hip, less this much for each length that it is ahead of it.
const REACH_DOWN: f32 = 1.5;
/// A foot takes stairs for a ramp with these shares of their slope, so that it is early for its tread.
const UPHILL_SHARE: f32 = 0.6;
const DOWNHILL_SHARE: f32 = 0.8;
/// A foot lands this much further uphill on a slope of 45°, which evens out the legs' lengths.
const UPHILL_SHIFT: f32 = 0.2;
/// A falling body readies its feet for ground that is this near.
const LANDING_GAP: f32 = 0.55;

impl<F: Lane> Foot<F> {
    /// Only the lanes of `mask` cast rays, so the others must be dropped.
    #[inline(always)]
    pub fn move_freely(&mut self, mut last_floor: Plane<F>, mask: F::Mask, context: &Context<F>) {
        let (motion, leg) = (&context.motion, self.pose.leg_length);
        let last_points = each!(self.pins, |pin| last_floor.point + pin);
        last_floor.point = last_floor.point.raised(motion.step.y.masked(motion.is_airborne.get()));

        // A foot that is about to lock stays where it is. Any other returns to the animation.
        let locks = self.is_down.get() & context.locks();
        let uphill = motion.gradient * (leg * UPHILL_SHIFT * motion.walking);
        let home = select::<F, _>(locks, self.shift.value, uphill);
        let mut survey = self.survey(home, &last_floor, mask, context);
        let (ground, is_found) = (survey.foothold.ground.plane, survey.foothold.ground.found());
        self.heights.highest_ground = survey.highest;
        self.heights.ground =
            (survey.under - context.root.position.y).masked(survey.under.over(NO_GROUND));
        self.is_down.set(self.is_down.get() & is_found);
        let has_foothold = is_found & !motion.is_airborne.get();
        let nudge = survey.foothold.nudge.horizontal().masked(has_foothold);
        let to_land = (leg.splat(ARRIVAL) / survey.time).clamp_to(SWING_RATE, SETTLE_RATE);
        self.shift_toward(home + nudge, nudge, locks, to_land, context);
        survey.there = survey.there + nudge;

        let here = self.footprint().base;
        let mut last_height = self.height_on(&last_floor) + self.hover.value;
        let floor = self.next_floor(&survey, here, &last_floor, &mut last_height, context);
        if F::any(motion.is_reset.get()) {
            let (is_reset, tilt, turned) = (motion.is_reset.get(), self.tilt, self.turned);
            self.turn_to(floor.normal, context);
            self.tilt = select::<F, _>(is_reset, self.tilt, tilt);
            self.turned = select::<F, _>(is_reset, self.turned, turned);
        }
        self.overhang = survey.foothold.overhang;
        let on_floor = self.height_on(&floor);
        // A leg that trails on a climb would hang straight, so it folds as the clip has it.
        let ahead = (here - self.pose.hip).dot(motion.way).non_negative();
        let tuck = (self.heights.hip - ahead * REACH_DOWN - on_floor).non_negative();
        let tuck = tuck * (survey.time * LANDING_TIME.recip()).at_most(1.0) * motion.walking;
        self.hover.value = last_height - on_floor;
        self.hover.follow(tuck + self.step_height(), context.damping(to_land));
        self.heights.foot = on_floor + self.hover.value;
        self.stay_within_reach(context);
        self.stay_above_ground(&survey.even, survey.there - here, last_points, mask, context);
        self.is_clear.set(survey.even.found() & self.heights.clearance.over(leg * CLEAR_HEIGHT));

        let points = self.sole_points();
        let floor = floor.at(self.contact.at_pivot(points));
        self.floor = context.anchor_at(&floor);
        self.pins = each!(points, |point| point - floor.point);
        let is_headed = has_foothold & !self.contact.bears_weight.get();
        let (offset, time) = (ground.at(survey.there).point - floor.point, survey.time);
        let landing = Landing { is_known: Flag::new(leg, is_headed), offset, time };
        self.landing = select::<F, _>(is_headed, landing, zeroed(leg));
        let is_there = !(self.shift.value - (home + nudge)).length_squared().over(0.0);
        self.lock_on(ground.point, has_foothold & locks & is_there, context);
    }

    /// Moves the shift toward `goal`, of which `nudge` is for the foothold's sake. A foot that `locks`
    /// takes a short nudge at once.
    #[inline(always)]
    fn shift_toward(
        &mut self,
        goal: Vec3<F>,
        nudge: Vec3<F>,
        locks: F::Mask,
        to_land: F,
        context: &Context<F>,
    ) {
        let mut eased = self.shift;
        let rate =
            F::choose(nudge.is_zero() | self.is_stepping(), context.splat(RELEASE_RATE), to_land);
        eased.follow(goal, context.damping(rate));
        self.shift.value = goal;
        let is_near = locks & nudge.length().under(self.pose.leg_length * LOCK_RANGE);
        self.shift = select::<F, _>(is_near, self.shift, eased);
    }

    /// The plane that leads to the foothold. `height` is carried along with it.
    #[inline(always)]
    fn next_floor(
        &self,
        survey: &Survey<F>,
        here: Vec3<F>,
        last: &Plane<F>,
        height: &mut F,
        context: &Context<F>,
    ) -> Plane<F> {
        let (foothold, is_down) = (survey.foothold.ground, self.is_down.get());
        let mut floor = select::<F, _>(is_down, foothold.plane, survey.even.plane);
        let is_on_ramp = foothold.found() & !is_down & !survey.even.found();
        if F::any(is_on_ramp) {
            let (ramp, rise) = self.ramp(survey, here, last, context);
            floor = select::<F, _>(is_on_ramp, ramp, floor);
            *height = *height + rise.masked(is_on_ramp);
        }
        let is_airborne = context.motion.is_airborne.get();
        if F::any(is_airborne) {
            floor =
                select::<F, _>(is_airborne, self.floor_in_the_air(&floor, here, context), floor);
        }
        select::<F, _>(foothold.found(), floor, context.clip_floor)
    }

    /// Takes the stairs on the way to the foothold for a ramp. Also returns how much more that has risen
    /// in this frame than the last floor did.
    #[inline(always)]
    fn ramp(
        &self,
        survey: &Survey<F>,
        here: Vec3<F>,
        last: &Plane<F>,
        context: &Context<F>,
    ) -> (Plane<F>, F) {
        let (gradient, velocity, plane) =
            (context.motion.gradient, self.contact.velocity, survey.foothold.ground.plane);
        let share = F::choose(
            gradient.dot(velocity).over(0.0),
            context.splat(UPHILL_SHARE),
            context.splat(DOWNHILL_SHARE),
        );
        let (slope, step) = (gradient * share, velocity * context.splat(context.dt));
        let rise = slope.dot(step) - (last.above(here) - last.above(here - step));
        let landing = plane.at(survey.there).point.y;
        let on_ramp = landing - slope.dot(survey.there - here);
        // A foot does not leap for a tread that is far off, nor dive into the one under it.
        let under = F::choose(survey.under.over(NO_GROUND), survey.under, on_ramp);
        let lead = (landing - under).non_negative()
            * (context.splat(LANDING_TIME) / survey.time).at_most(1.0);
        (Plane { point: here.with_y(on_ramp.at_most(under + lead).at_least(under)), ..plane }, rise)
    }

    /// In the air a foot goes with the root. As the ground nears, it draws up by as much as its own ground
    /// is higher than the root's.
    #[inline(always)]
    fn floor_in_the_air(&self, ground: &Plane<F>, here: Vec3<F>, context: &Context<F>) -> Plane<F> {
        let (motion, floor) = (&context.motion, context.clip_floor.at(here));
        let nearness = smoothstep(motion.gap * -2.0 / (self.pose.leg_length * LANDING_GAP) + 2.0);
        let (nearness, depth) =
            (nearness.masked(motion.is_landing.get()), ground.above(floor.point));
        let rise = ((depth + motion.gap) * nearness).at_least(depth).non_negative();
        let normal =
            floor.normal.lerp(ground.normal, nearness).normalize_or(Vec3::up(context.splat(1.0)));
        Plane { point: floor.point.raised(rise), normal, ..floor }
    }
}
