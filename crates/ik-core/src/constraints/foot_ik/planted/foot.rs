//! One foot's offsets from the animation, and the lock that holds it while it bears weight.

use super::contact::Contact;
use super::context::Context;
use super::foothold::Footprint;
use super::ground::{MIN_EDGE_HEIGHT, Plane};
use super::leg::Leg;
use super::sole::{BALL, FootPose, HEEL, Sole, TIP};
use super::swing::Landing;
use crate::constraint::FootEventKind;
use crate::constraints::common::{Anchor, Damped};
use crate::constraints::foot_ik::LOCK_DISTANCE;
use crate::math::{DEGREE, Quat, Vec3};
use crate::reflect::record;

// Lengths are in leg lengths.

/// The rates of the springs at the default `smoothing`, in radians a second: for giving back the
/// lock's offsets, for settling on the floor, and for tilting in the air.
pub(super) const RELEASE_RATE: f32 = 22.0;
pub(super) const SETTLE_RATE: f32 = 65.0;
const TILT_RATE: f32 = 30.0;
/// The seconds and the height of a step that takes a locked foot back to its animated place.
const STEP_TIME: f32 = 0.25;
const STEP_HEIGHT: f32 = 0.05;
/// Such a step starts upward at this many leg lengths a second, so that it does not scrape.
const STEP_LIFT_SPEED: f32 = 1.5;
/// A lock never holds a foot further than this from the animation, whatever `lock_distance` is.
const MAX_LOCK_DISTANCE: f32 = 0.45;
/// While another foot steps, a lock holds on to this multiple of its limits. Past that it is dragged.
const LOCK_TOLERANCE: f32 = 1.5;
/// The most that a foot turns from the animation, whatever `lock_angle` is.
const MAX_YAW: f32 = 65.0 * DEGREE;
/// A body at rest steps a foot back if its lock changes the pose by this much.
const SETTLE_TOLERANCE: f32 = 0.01;
/// A change of height under this is only rounding.
pub(super) const ROUNDING: f32 = 2e-4;

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Foot {
    pub sole: Sole,
    pub contact: Contact,
    pub leg: Leg,
    /// The plane that the foot stands on or makes for. Its point is under the pivot.
    pub floor: Anchor,
    /// The sole points of the last frame, relative to that point.
    pub pins: [Vec3; 3],
    /// The offsets from the animated foot: along the ground, about up in radians, and above `floor`.
    pub shift: Damped<Vec3>,
    pub yaw: Damped<f32>,
    pub hover: Damped<f32>,
    /// The sole's normal minus that of the clip's floor.
    pub tilt: Damped<Vec3>,
    /// How much of its heel hangs over a drop, in metres.
    pub overhang: f32,
    /// Whether it bears weight on the ground, and is not stepping.
    pub is_down: bool,
    pub lock: Option<Lock>,
    /// The seconds left of a step back to its animated place.
    pub step_left: f32,
    pub landing: Option<Landing>,

    // The rest is of this frame alone.
    pub pose: FootPose,
    /// All offsets together: a rotation about the ankle, and then a translation.
    pub rotation: Quat,
    pub offset: Vec3,
    /// How far its floor and its hover raise it, in metres.
    pub height: f32,
    /// How far it could sink before it met the ground, in metres.
    pub clearance: f32,
    /// The height of the ground under it, above the root.
    pub ground_height: f32,
    /// The height of the highest ground that it has found.
    pub highest_ground: Option<f32>,
}

record!(Foot {
    sole, contact, leg, floor, pins, shift, yaw, hover, tilt, overhang, is_down, lock, step_left, landing;
    skip pose, rotation, offset, height, clearance, ground_height, highest_ground
});

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Lock {
    /// The sole point that `Foot::floor` is under.
    pub pivot: usize,
    /// The shift with which it was locked.
    pub origin: Vec3,
    /// A point that bears the sole, in metres ahead of the ankle. One ray there checks the ground.
    pub support: f32,
    /// The shift that was last found to be fit for rest.
    pub settled: Option<Vec3>,
}

record!(Lock { pivot, origin, support, settled } where |lock| lock.pivot < 3);

impl Foot {
    pub fn is_stepping(&self) -> bool {
        self.step_left > 0.0
    }

    /// Moves the foot by one frame, and tells if it met or left the ground. `hip_rise` is about how
    /// far its hip will be raised.
    pub fn update(
        &mut self,
        hip_rise: f32,
        is_any_stepping: bool,
        context: &Context,
    ) -> Option<FootEventKind> {
        let (motion, was_down) = (&context.motion, self.is_down);
        if motion.is_reset {
            self.reset(context);
        }
        self.floor.follow_body(context.view.ground);
        self.contact.update(&self.pose, context);
        self.step_left = (self.step_left - context.view.dt).max(0.0);
        self.is_down = self.contact.bears_weight && !motion.is_airborne && !self.is_stepping();
        self.leg.fit_to_clip_floor(&mut self.pose, context);

        let lock = self.lock.take().filter(|_| self.is_down && context.settings.lock);
        self.lock = lock.and_then(|lock| self.hold(lock, hip_rise, is_any_stepping, context));
        if self.lock.is_none() {
            self.move_freely(hip_rise, context);
        }
        let kind = if self.is_down { FootEventKind::Plant } else { FootEventKind::Lift };
        (self.is_down != was_down && !motion.is_reset).then_some(kind)
    }

    fn reset(&mut self, context: &Context) {
        let floor = context.anchor_at(&context.clip_floor());
        let leg = self.leg.take_reset();
        let (sole, pose, contact) = (self.sole, self.pose, Contact::new(false));
        *self =
            Self { sole, pose, contact, leg, floor, rotation: Quat::IDENTITY, ..Self::default() };
    }

    /// Keeps the pivot where it was, or returns `None` to let go.
    fn hold(
        &mut self,
        mut lock: Lock,
        hip_rise: f32,
        is_any_stepping: bool,
        context: &Context,
    ) -> Option<Lock> {
        let (leg, pivot) = (self.pose.leg_length, self.contact.pivot);
        let mut floor = context.plane_of(&self.floor);
        let pin = floor.point + self.pins[pivot];
        let before = (self.shift, self.yaw);
        self.yaw = Damped::at(self.yaw.value - context.motion.turn);
        self.turn_to(floor.normal, context);
        let gap =
            pin - self.pose.ankle - self.rotation * (self.pose.points[pivot] - self.pose.ankle);
        self.shift = Damped::at(context.horizontal(gap));

        let tolerance = if is_any_stepping { LOCK_TOLERANCE } else { 1.0 };
        let [max_shift, max_yaw] = self.limits(tolerance, context);
        let (shift, drift) = (self.shift.value.length(), (self.shift.value - lock.origin).length());
        let is_strained = shift.min(drift) > max_shift
            || shift > self.max_shift()
            || self.yaw.value.abs() > max_yaw;
        let Footprint { base, front } = self.footprint(context);
        let tip = self.pose.ankle
            + self.rotation * (self.pose.points[TIP] - self.pose.ankle)
            + self.shift.value;
        let [ground, at_tip] = context.ground_under([base + front * lock.support, tip], leg);
        let is_stubbed = at_tip
            .is_some_and(|it| -context.height_above(&floor, it.point) > MIN_EDGE_HEIGHT * leg);
        let rise = ground.map(|ground| -context.height_above(&floor, ground.point));
        let Some(rise) =
            rise.filter(|rise| rise.abs() < MIN_EDGE_HEIGHT * leg && !is_strained && !is_stubbed)
        else {
            (self.shift, self.yaw) = before;
            self.step_if(is_strained);
            return None;
        };
        if context.motion.is_resting
            && !is_any_stepping
            && self.is_untidy(&mut lock, &floor, context)
        {
            self.step_if(true);
            return None;
        }

        // Anchoring it again in each frame would let rounding make it creep.
        let body = ground.and_then(|ground| ground.body);
        if lock.pivot != pivot || rise.abs() > ROUNDING * leg || body != floor.body {
            floor = Plane {
                point: context.project(&floor, pin).point + context.up * rise,
                body,
                ..floor
            };
            self.floor = context.anchor_at(&floor);
            self.hover.value -= rise;
        }
        self.hover.follow(0.0, context.damping(SETTLE_RATE));
        self.place_on(&floor, context);
        if self.hover.value > ROUNDING * leg {
            self.stay_within_reach(hip_rise, context);
        }
        (self.clearance, self.ground_height) = (0.0, self.height - self.hover.value);
        self.highest_ground = ground.map(|ground| context.up.dot(ground.point));
        self.pins = self.sole_points().map(|point| point - floor.point);
        self.pins[pivot] = context.up * context.up.dot(self.pins[pivot]);
        Some(Lock { pivot, ..lock })
    }

    /// The limits on the shift in metres, and on the yaw in radians.
    fn limits(&self, tolerance: f32, context: &Context) -> [f32; 2] {
        let distance = context.metres(context.settings.lock_distance, LOCK_DISTANCE);
        [
            (distance * tolerance).max(0.0),
            (context.settings.lock_angle * DEGREE * tolerance).min(MAX_YAW).max(0.0),
        ]
    }

    /// The farthest that a foot may be shifted for any cause, in metres.
    pub fn max_shift(&self) -> f32 {
        MAX_LOCK_DISTANCE * self.pose.leg_length
    }

    fn step_if(&mut self, is_due: bool) {
        if is_due {
            (self.step_left, self.is_down) = (STEP_TIME, false);
            self.hover.velocity = STEP_LIFT_SPEED * self.pose.leg_length;
        }
    }

    /// Whether the lock keeps the body from the pose that it would have had from the start.
    fn is_untidy(&self, lock: &mut Lock, floor: &Plane, context: &Context) -> bool {
        let tolerance = SETTLE_TOLERANCE * self.pose.leg_length;
        if lock.settled.is_some_and(|settled| (self.shift.value - settled).length() < tolerance) {
            return false;
        }
        lock.settled = Some(self.shift.value);
        let here = self.footprint(context);
        let home = Footprint { base: here.base - self.shift.value, ..here };
        home.foothold_at_rest(&self.pose, context).is_some_and(|found| {
            let [there, here] = [(&found.plane, home.base), (floor, here.base)]
                .map(|(plane, base)| context.up.dot(context.project(plane, base).point));
            let stray = (self.shift.value - found.nudge).length_squared();
            // A straight leg needs the hips this much lower to reach that far aside.
            (there - here).abs() > tolerance || stray / (2.0 * self.pose.leg_length) > tolerance
        })
    }

    /// The height of the arc of a step, in metres.
    pub fn step_height(&self) -> f32 {
        let t = self.step_left / STEP_TIME;
        // It peaks a third of the way through, when the foot moves fastest.
        6.75 * t * t * (1.0 - t) * STEP_HEIGHT * self.pose.leg_length
    }

    /// Where the foot would lie if it were laid flat about its pivot. It stays still as a foot rolls.
    pub fn footprint(&self, context: &Context) -> Footprint {
        let (pose, pivot) = (&self.pose, self.contact.pivot);
        let front = self.rotation * pose.front;
        let under = pose.points[pivot] - context.clip_up * pose.heights[pivot].min(0.0);
        let under = pose.ankle + self.rotation * (under - pose.ankle) + self.shift.value;
        Footprint { base: under - front * pose.offsets[pivot], front }
    }

    /// Tilts the foot toward ground with this normal, and updates `rotation`.
    pub fn turn_to(&mut self, normal: Vec3, context: &Context) {
        let up = context.clip_up;
        let rate = if self.is_down { SETTLE_RATE } else { TILT_RATE };
        self.tilt.follow(context.sole_normal(normal) - up, context.damping(rate));
        self.rotation = Quat::IDENTITY;
        if self.yaw.value != 0.0 {
            self.rotation = Quat::from_axis_angle(up, self.yaw.value.clamp(-MAX_YAW, MAX_YAW));
        }
        if self.tilt.value != Vec3::ZERO {
            let normal = (up + self.tilt.value).normalize_or(up);
            self.rotation = Quat::from_rotation_arc(up, normal, self.pose.front) * self.rotation;
        }
    }

    /// Updates `height` and `offset`, so that the foot is as high above `floor` as it is animated
    /// above the clip's, plus its hover.
    pub fn place_on(&mut self, floor: &Plane, context: &Context) {
        let pose = &self.pose;
        let down = context.clip_up * context.clip_up.dot(context.root.position - pose.ankle);
        let base = pose.ankle + self.rotation * down + self.shift.value;
        // If the tilt is limited, the uphill end of the sole rests on the floor.
        let front = self.rotation * pose.front;
        let [heel, tip] =
            [HEEL, TIP].map(|end| context.height_above(floor, base + front * pose.offsets[end]));
        // A heel over a drop strikes nothing, so the sole comes down until it meets the edge.
        let at_edge = self.overhang / (pose.offsets[BALL] - pose.offsets[HEEL]).max(self.overhang);
        let sink = if self.overhang > 0.0 {
            (pose.heights[BALL] - pose.heights[HEEL]).max(0.0) * at_edge
        } else {
            0.0
        };
        self.height = heel.max(tip) + self.hover.value - sink;
        self.offset = self.shift.value + context.up * self.height;
    }

    /// Maps a point of the animated foot to its place. It is written as a sum of offsets, so that no
    /// offset at all returns the point bit for bit.
    pub fn transform_point(&self, point: Vec3) -> Vec3 {
        let arm = point - self.pose.ankle;
        point + (self.rotation * arm - arm) + self.offset
    }

    pub fn sole_points(&self) -> [Vec3; 3] {
        self.pose.points.map(|point| self.transform_point(point))
    }
}
