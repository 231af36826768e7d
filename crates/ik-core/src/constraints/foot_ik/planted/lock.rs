//! The lock that holds a foot while it bears weight, and the step that it takes when it lets go.

use super::context::{Context, MIN_EDGE_HEIGHT, Plane};
use super::foot::{Foot, MAX_SHIFT, ROUNDING, SETTLE_RATE};
use super::foothold::Footprint;
use super::sole::TIP;
use crate::constraints::common::Damped;
use crate::constraints::foot_ik::LOCK_DISTANCE;
use crate::math::{DEGREE, Vec3};
use crate::reflect::record;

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

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Lock {
    /// The sole point that `Foot::floor` is under.
    pivot: usize,
    /// The shift with which it was locked, and the last that was found fit for rest.
    origin: Vec3,
    settled: Option<Vec3>,
    /// A point that bears the sole, in metres ahead of the ankle.
    support: f32,
    /// The seconds since the ground was checked, and the footprint's direction then.
    unchecked_time: f32,
    checked_front: Vec3,
}

record!(Lock { pivot, origin, settled, support, unchecked_time, checked_front } where |it| it.pivot < 3);

impl Foot {
    /// Locks it where it is. `support` is a point that bears it.
    pub fn lock_on(&mut self, support: Vec3, context: &Context) {
        let Footprint { base, front } = self.footprint();
        let along = front.horizontal();
        self.lock = Some(Lock {
            pivot: self.contact.pivot,
            origin: self.shift.value,
            settled: context.motion.is_resting.then_some(self.shift.value),
            support: (support - base).dot(along) / along.length_squared().max(0.1),
            unchecked_time: 0.0,
            checked_front: front,
        });
    }

    /// Keeps the pivot where it was, or returns `None` to let go.
    pub fn hold(
        &mut self,
        mut lock: Lock,
        is_any_stepping: bool,
        context: &Context,
    ) -> Option<Lock> {
        let (leg, pivot, settings) = (self.pose.leg_length, self.contact.pivot, context.settings);
        let mut floor = context.plane_of(&self.floor);
        let (pin, before) = (floor.point + self.pins[pivot], (self.shift, self.yaw));
        self.yaw = Damped::at(self.yaw.value - context.motion.turn);
        self.turn_to(floor.normal, context);
        self.shift = Damped::at((pin - self.turned.points[pivot]).horizontal());

        let tolerance = if is_any_stepping { LOCK_TOLERANCE } else { 1.0 };
        let (shift, drift) = (self.shift.value.length(), (self.shift.value - lock.origin).length());
        let is_strained = shift.min(drift)
            > context.metres(settings.lock_distance, LOCK_DISTANCE) * tolerance
            || shift > MAX_SHIFT * leg
            || self.yaw.value.abs() > (settings.lock_angle * DEGREE * tolerance).min(MAX_YAW);
        let Some(ground) = self.check_ground(&mut lock, &floor, context).filter(|_| !is_strained)
        else {
            (self.shift, self.yaw) = before;
            return self.let_go(is_strained);
        };
        if context.motion.is_resting
            && !is_any_stepping
            && self.is_untidy(&mut lock, &floor, context)
        {
            return self.let_go(true);
        }

        // Anchoring it again in each frame would let rounding make it creep.
        let rise = -floor.above(ground.point);
        if lock.pivot != pivot || rise.abs() > ROUNDING * leg || ground.body != floor.body {
            floor = Plane { normal: floor.normal, ..ground }.at(pin);
            (self.floor, self.hover.value) = (context.anchor_at(&floor), self.hover.value - rise);
        }
        self.hover.follow(0.0, context.damping(SETTLE_RATE));
        (self.clearance, self.ground_height) = (0.0, self.height_on(&floor));
        self.height = self.ground_height + self.hover.value;
        self.stay_within_reach(context);
        self.highest_ground = Some(floor.point.y);
        self.pins = self.sole_points().map(|point| point - floor.point);
        self.pins[pivot] = Vec3::ZERO.with_y(self.pins[pivot].y);
        Some(Lock { pivot, ..lock })
    }

    /// The ground that bears the foot, unless that has gone or the tip has turned into a riser.
    fn check_ground(&self, lock: &mut Lock, floor: &Plane, context: &Context) -> Option<Plane> {
        let (leg, Footprint { base, front }) = (self.pose.leg_length, self.footprint());
        lock.unchecked_time += context.view.dt;
        let swept = (front - lock.checked_front) * self.pose.offsets[TIP];
        if lock.unchecked_time < CHECK_TIME && swept.length() < CHECK_DISTANCE * leg {
            return Some(*floor);
        }
        let points = [base + front * lock.support, self.turned.points[TIP] + self.shift.value];
        let [ground, at_tip] = context.ground_under(points, leg);
        let rise = ground.map_or(f32::MAX, |ground| floor.above(ground.point).abs());
        // Ground that moves with no body to follow is watched in each frame.
        lock.unchecked_time = if rise > ROUNDING * leg { CHECK_TIME } else { 0.0 };
        lock.checked_front = front;
        let riser = at_tip.map_or(0.0, |ground| -floor.above(ground.point));
        ground.filter(|_| rise.max(riser) < MIN_EDGE_HEIGHT * leg)
    }

    fn let_go(&mut self, steps: bool) -> Option<Lock> {
        if steps {
            (self.step_left, self.is_down) = (STEP_TIME, false);
            self.hover.velocity = STEP_LIFT_SPEED * self.pose.leg_length;
        }
        None
    }

    /// Whether the lock holds the hips or the foot at another height than a fresh start would.
    fn is_untidy(&self, lock: &mut Lock, floor: &Plane, context: &Context) -> bool {
        let (shift, tolerance) = (self.shift.value, SETTLE_TOLERANCE * self.pose.leg_length);
        if lock.settled.is_some_and(|settled| (shift - settled).length() < tolerance) {
            return false;
        }
        lock.settled = Some(shift);
        let here = self.footprint();
        let home = Footprint { base: here.base - shift, ..here };
        home.foothold_at_rest(&self.pose, context).is_some_and(|found| {
            let climb =
                found.plane.at(home.base + found.nudge).point.y - floor.at(here.base).point.y;
            // A straight leg needs the hips this much lower to reach that far aside.
            let drop = (shift - found.nudge).length_squared() / (2.0 * self.pose.leg_length);
            climb.abs().max(drop) > tolerance
        })
    }

    /// The height of the arc of a step, in metres. It peaks after a third, when the foot is fastest.
    pub fn step_height(&self) -> f32 {
        let left = self.step_left / STEP_TIME;
        6.75 * left * left * (1.0 - left) * STEP_HEIGHT * self.pose.leg_length
    }
}
