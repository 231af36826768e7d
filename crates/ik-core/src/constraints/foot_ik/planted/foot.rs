//! One foot, and its offsets from the animation.

use super::contact::Contact;
use super::context::{Context, Plane};
use super::foothold::Footprint;
use super::leg::Leg;
use super::lock::{Lock, MAX_YAW};
use super::sole::{BALL, FootPose, HEEL, Sole, TIP};
use crate::constraint::FootEventKind;
use crate::constraints::common::{Anchor, Damped};
use crate::math::{DEGREE, Quat, Vec3};
use crate::reflect::record;

/// The rates of the springs at the default `smoothing`, in radians a second: for settling on the floor,
/// and for tilting in the air.
pub(super) const SETTLE_RATE: f32 = 65.0;
const TILT_RATE: f32 = 30.0;
/// A foot is never shifted further than this many leg lengths, for any cause.
pub(super) const MAX_SHIFT: f32 = 0.45;
/// A change of height under this many leg lengths is only rounding.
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
    /// While it swings: where it is headed, relative to that point, and in about how many seconds.
    pub landing: Option<(Vec3, f32)>,
    /// The offsets from the animated foot: along the ground, about up in radians, above `floor`, and of
    /// the sole's normal.
    pub shift: Damped<Vec3>,
    pub yaw: Damped<f32>,
    pub hover: Damped<f32>,
    pub tilt: Damped<Vec3>,
    /// How much of its heel hangs over a drop, in metres.
    pub overhang: f32,
    /// Whether it bears weight on the ground, and is not stepping.
    pub is_down: bool,
    pub lock: Option<Lock>,
    /// The seconds left of a step back to its animated place.
    pub step_left: f32,

    // The rest is of this frame alone, and in metres.
    pub pose: FootPose,
    /// The pose after `rotation` about the ankle. Add `offset()` for where the foot is.
    pub turned: TurnedFoot,
    /// How far its floor and its hover raise it.
    pub height: f32,
    /// How far it could sink before it met the ground.
    pub clearance: f32,
    /// The ground under it, above the root; and the height of the highest ground that it has found.
    pub ground_height: f32,
    pub highest_ground: Option<f32>,
}

record!(Foot {
    sole, contact, leg, floor, pins, landing, shift, yaw, hover, tilt, overhang, is_down, lock, step_left;
    skip pose, turned, height, clearance, ground_height, highest_ground
});

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct TurnedFoot {
    pub rotation: Quat,
    pub points: [Vec3; 3],
    pub front: Vec3,
    /// The point of the clip's floor that was under the ankle.
    base: Vec3,
}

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
            let (floor, leg) = (context.anchor_at(&context.clip_floor), self.leg.take_reset());
            let (sole, pose, contact) = (self.sole, self.pose, Contact::new(false));
            *self = Self { sole, pose, contact, leg, floor, ..Self::default() };
        }
        self.floor.follow_body(context.view.ground);
        self.contact.update(&self.pose, context);
        self.step_left = (self.step_left - context.view.dt).max(0.0);
        self.is_down = self.contact.bears_weight && !motion.is_airborne && !self.is_stepping();
        self.leg.begin(&mut self.pose, hip_rise, context);

        let lock = self.lock.take().filter(|_| self.is_down && context.settings.lock);
        self.lock = lock.and_then(|lock| self.hold(lock, is_any_stepping, context));
        if self.lock.is_none() {
            self.move_freely(context);
        }
        let kind = if self.is_down { FootEventKind::Plant } else { FootEventKind::Lift };
        (self.is_down != was_down && !motion.is_reset).then_some(kind)
    }

    pub fn offset(&self) -> Vec3 {
        self.shift.value.with_y(self.height)
    }

    pub fn sole_points(&self) -> [Vec3; 3] {
        self.turned.points.map(|point| point + self.offset())
    }

    /// Where the foot would lie if it were laid flat about its pivot. It stays still as a foot rolls.
    pub fn footprint(&self) -> Footprint {
        let (pivot, front) = (self.contact.pivot, self.turned.front);
        let base = self.turned.points[pivot] + self.shift.value - front * self.pose.offsets[pivot];
        Footprint { base, front }
    }

    /// Tilts the foot toward ground with this normal, within `max_slope`, and updates `turned`.
    pub fn turn_to(&mut self, mut normal: Vec3, context: &Context) {
        let (up, pose, settings) = (context.clip_floor.normal, &self.pose, context.settings);
        let max_tilt =
            if settings.align_to_ground { settings.max_slope.max(0.0) * DEGREE } else { 0.0 };
        // A chord is shorter than its arc by under 10%, up to a quarter turn.
        if (normal - up).length_squared() > 0.8 * max_tilt * max_tilt {
            (normal, _) = up.rotate_toward(normal, max_tilt, pose.front);
        }
        self.tilt.follow(
            normal - up,
            context.damping(if self.is_down { SETTLE_RATE } else { TILT_RATE }),
        );

        let base = pose.ankle + up * up.dot(context.root.position - pose.ankle);
        self.turned =
            TurnedFoot { rotation: Quat::IDENTITY, points: pose.points, front: pose.front, base };
        let mut rotation = Quat::IDENTITY;
        if self.yaw.value != 0.0 {
            rotation = Quat::from_axis_angle(up, self.yaw.value.clamp(-MAX_YAW, MAX_YAW));
        }
        if self.tilt.value != Vec3::ZERO {
            rotation =
                Quat::from_rotation_arc(up, (up + self.tilt.value).normalize_or(up), pose.front)
                    * rotation;
        }
        if rotation != Quat::IDENTITY {
            let turn = |point: Vec3| pose.ankle + rotation * (point - pose.ankle);
            let (points, front) = (pose.points.map(turn), rotation * pose.front);
            self.turned = TurnedFoot { rotation, points, front, base: turn(base) };
        }
    }

    /// The `height` at which the foot is as high above `floor` as it is animated above the clip's.
    pub fn height_on(&self, floor: &Plane) -> f32 {
        let FootPose { offsets, heights, .. } = &self.pose;
        // If the tilt is limited, the uphill end of the sole rests on the floor.
        let end = if self.turned.front.dot(floor.normal) < 0.0 { TIP } else { HEEL };
        let height =
            floor.above(self.turned.base + self.shift.value + self.turned.front * offsets[end]);
        if self.overhang == 0.0 {
            return height;
        }
        // A heel over a drop strikes nothing, so the sole comes down until it meets the edge.
        let at_edge = self.overhang / (offsets[BALL] - offsets[HEEL]).max(self.overhang);
        height - (heights[BALL] - heights[HEEL]).max(0.0) * at_edge
    }

    /// Moves the foot up or down at once, and stops its spring from going the other way.
    pub fn raise(&mut self, by: f32) {
        (self.hover.value, self.height) = (self.hover.value + by, self.height + by);
        if self.hover.velocity * by < 0.0 {
            self.hover.velocity = 0.0;
        }
    }
}
