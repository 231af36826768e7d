//! The lock that holds a foot while it bears weight, and the step that it takes when it lets go.

use super::context::Context;
use super::foot::{Foot, MAX_SHIFT, ROUNDING, SETTLE_RATE};
use super::foothold::Footprint;
use super::plane::{MIN_EDGE_HEIGHT, Plane, Sample};
use super::sole::TIP;
use crate::constraints::common::DampedVec3;
use crate::constraints::foot_ik::LOCK_DISTANCE;
use crate::math::{DEGREE, Flag, Lane, Vec3, each, lanewise, select, zeroed};

// Lengths are in leg lengths.

/// A step back to the animated place: its seconds, its height, and its first upward speed.
const STEP_TIME: f32 = 0.25;
const STEP_HEIGHT: f32 = 0.05;
const STEP_LIFT_SPEED: f32 = 1.5;
/// While another foot steps, a lock holds on to this multiple of its limits.
const LOCK_TOLERANCE: f32 = 1.5;
/// The most that a foot turns from the animation, whatever `lock_angle` is.
pub(super) const MAX_YAW: f32 = 65.0 * DEGREE;
/// A body at rest steps a foot back if its lock changes the pose by this much.
const SETTLE_TOLERANCE: f32 = 0.01;
/// Rays check the ground after this many seconds, or once the tip has moved this far.
const CHECK_TIME: f32 = 0.09;
const CHECK_DISTANCE: f32 = 0.015;
/// On a body that is known to be still, only a collider that comes or goes can change the ground, so
/// they wait for longer than a step lasts.
const STILL_CHECK_TIME: f32 = 0.7;

lanewise! {
    pub(super) struct Lock<F> {
        pub is_set: Flag<F>,
        /// The sole point that `Foot::floor` is under.
        pivot: F,
        /// The shift with which it was locked, and the last that was found fit for rest, if any was.
        origin: Vec3<F>,
        settled: Vec3<F>,
        has_settled: Flag<F>,
        /// A point that bears the sole, in metres ahead of the ankle.
        support: F,
        /// The seconds since the ground was checked, and the footprint's direction then.
        unchecked_time: F,
        checked_front: Vec3<F>,
    }
}

#[inline(always)]
fn tolerance<F: Lane>(lanes: F, is_any_stepping: F::Mask) -> F {
    F::choose(is_any_stepping, lanes.splat(LOCK_TOLERANCE), lanes.splat(1.0))
}

impl<F: Lane> Foot<F> {
    /// Locks it where it is, in the lanes of `mask`. `support` is a point that bears it.
    #[inline(always)]
    pub fn lock_on(&mut self, support: Vec3<F>, mask: F::Mask, context: &Context<F>) {
        let Footprint { base, front } = self.footprint();
        let along = front.horizontal();
        self.lock = Lock {
            is_set: Flag::new(along.x, mask),
            pivot: self.contact.pivot,
            origin: self.shift.value,
            settled: self.shift.value,
            has_settled: context.motion.is_resting,
            support: ((support - base).dot(along) / along.length_squared().at_least(0.1))
                .masked(mask),
            unchecked_time: context.splat(0.0),
            checked_front: front,
        };
    }

    /// Whether a lock must let go rather than hold the foot at this yaw.
    #[inline(always)]
    pub fn is_twisted(&self, yaw: F, is_any_stepping: F::Mask, context: &Context<F>) -> F::Mask {
        let limit = context.params.lock_angle * tolerance(yaw, is_any_stepping);
        yaw.magnitude().over(limit.at_most(MAX_YAW))
    }

    /// Keeps the pivot of each locked foot where it was, or lets go.
    #[inline(always)]
    pub fn hold(
        &mut self,
        floor: Plane<F>,
        is_floor_still: F::Mask,
        is_any_stepping: F::Mask,
        context: &Context<F>,
    ) {
        let (leg, is_locked, before) =
            (self.pose.leg_length, self.lock.is_set.get(), self.placed());
        let pin = floor.point + self.contact.at_pivot(self.pins);
        let value = (pin - self.contact.at_pivot(self.turned.points)).horizontal();
        let held = DampedVec3 { value, velocity: zeroed(leg) };
        self.shift = held;

        let limit = context.metres(context.params.lock_distance, LOCK_DISTANCE);
        let (shift, drift) = (value.length(), (value - self.lock.origin).length());
        let is_strained = shift.at_most(drift).over(limit * tolerance(leg, is_any_stepping))
            | shift.over(leg * MAX_SHIFT);
        let ground = self.check_ground(&floor, is_floor_still, is_locked & !is_strained, context);
        let tidies = ground.found() & context.motion.is_resting.get() & !is_any_stepping;
        let is_untidy = self.is_untidy(&floor, tidies, context);
        self.settle(floor, ground.plane, pin, context);

        let holds = ground.found() & !is_untidy;
        self.put_back(!holds, before);
        self.shift = select::<F, _>(is_untidy, held, self.shift);
        self.lock.is_set.set(holds);
        self.step((is_locked & is_strained) | is_untidy);
    }

    /// Lets a held foot down onto its floor, which `ground` may have moved.
    #[inline(always)]
    fn settle(
        &mut self,
        mut floor: Plane<F>,
        ground: Plane<F>,
        pin: Vec3<F>,
        context: &Context<F>,
    ) {
        let (rise, pivot) = (-floor.above(ground.point), self.contact.pivot);
        // Anchoring it again in each frame would let rounding make it creep.
        let has_changed = self.lock.pivot.differs_from(pivot)
            | rise.magnitude().over(self.pose.leg_length * ROUNDING)
            | ground.body.differs_from(floor.body);
        if F::any(has_changed & self.lock.is_set.get()) {
            floor = select::<F, _>(
                has_changed,
                Plane { normal: floor.normal, ..ground }.at(pin),
                floor,
            );
            self.floor = select::<F, _>(has_changed, context.anchor_at(&floor), self.floor);
            self.hover.value = self.hover.value - rise.masked(has_changed);
        }
        self.hover.follow(context.splat(0.0), context.damping(SETTLE_RATE));
        self.heights.clearance = context.splat(0.0);
        self.heights.ground = self.height_on(&floor);
        self.heights.foot = self.heights.ground + self.hover.value;
        self.heights.highest_ground = floor.point.y;
        self.stay_within_reach(context);
        let points = self.sole_points();
        self.pins = each!([0, 1, 2], |index| {
            let pin = points[index] - floor.point;
            select::<F, _>(pivot.differs_from(index as f32), pin, Vec3::up(pin.y))
        });
        self.lock.pivot = pivot;
    }

    /// The ground that bears the foot in the lanes of `mask`, unless that has gone or the tip has turned
    /// into a riser.
    #[inline(always)]
    fn check_ground(
        &mut self,
        floor: &Plane<F>,
        is_still: F::Mask,
        mask: F::Mask,
        context: &Context<F>,
    ) -> Sample<F> {
        let (leg, Footprint { base, front }) = (self.pose.leg_length, self.footprint());
        let (lock, unchecked) = (&mut self.lock, Sample::new(*floor, mask));
        lock.unchecked_time = lock.unchecked_time + context.dt;
        let interval = F::choose(is_still, leg.splat(STILL_CHECK_TIME), leg.splat(CHECK_TIME));
        let swept = ((front - lock.checked_front) * self.pose.offsets[TIP]).length();
        let is_due =
            mask & !(lock.unchecked_time.under(interval) & swept.under(leg * CHECK_DISTANCE));
        if !F::any(is_due) {
            return unchecked;
        }
        let points = [base + front * lock.support, self.turned.points[TIP] + self.shift.value];
        let [ground, at_tip] = context.ground_under(points, leg, is_due);
        let rise = floor.above(ground.plane.point).magnitude();
        // Ground that moves with no body to follow is watched in each frame.
        let waited = interval.masked(rise.over(leg * ROUNDING));
        lock.unchecked_time = F::choose(is_due, waited, lock.unchecked_time);
        lock.checked_front = select::<F, _>(is_due, front, lock.checked_front);
        let riser = (-floor.above(at_tip.plane.point)).masked(at_tip.found());
        let bears = ground.found() & rise.at_least(riser).under(leg * MIN_EDGE_HEIGHT);
        select::<F, _>(is_due, Sample::new(ground.plane, bears), unchecked)
    }

    /// Starts a step back to its animated place, in the lanes of `mask`.
    #[inline(always)]
    pub fn step(&mut self, mask: F::Mask) {
        let leg = self.pose.leg_length;
        self.step_left = F::choose(mask, leg.splat(STEP_TIME), self.step_left);
        self.is_down.set(self.is_down.get() & !mask);
        self.hover.velocity = F::choose(mask, leg * STEP_LIFT_SPEED, self.hover.velocity);
    }

    /// The lanes of `mask` in which the lock holds the hips or the foot at another height than a fresh
    /// start would.
    #[inline(always)]
    fn is_untidy(&mut self, floor: &Plane<F>, mask: F::Mask, context: &Context<F>) -> F::Mask {
        let (shift, leg, lock) = (self.shift.value, self.pose.leg_length, &mut self.lock);
        let tolerance = leg * SETTLE_TOLERANCE;
        let is_due =
            mask & !(lock.has_settled.get() & (shift - lock.settled).length().under(tolerance));
        if !F::any(is_due) {
            return is_due;
        }
        lock.settled = select::<F, _>(is_due, shift, lock.settled);
        lock.has_settled.set(lock.has_settled.get() | is_due);
        let here = self.footprint();
        let home = Footprint { base: here.base - shift, ..here };
        let found = home.foothold_at_rest(self.pose.size(), is_due, context);
        let climb =
            found.ground.plane.at(home.base + found.nudge).point.y - floor.at(here.base).point.y;
        // A straight leg needs the hips this much lower to reach that far aside.
        let drop = (shift - found.nudge).length_squared() / (leg * 2.0);
        is_due & found.ground.found() & climb.magnitude().at_least(drop).over(tolerance)
    }

    /// The height of the arc of a step, in metres. It peaks after a third, when the foot is fastest.
    #[inline(always)]
    pub fn step_height(&self) -> F {
        let left = self.step_left * STEP_TIME.recip();
        left * left * (-left + 1.0) * (6.75 * STEP_HEIGHT) * self.pose.leg_length
    }
}
