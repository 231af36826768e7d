//! Tells from the animated pose alone whether a foot bears weight, and how far it has yet to swing.
//!
//! It reads no clip, so it is the same under a blend, a layer or a pose that the host writes.

use super::context::Context;
use super::sole::{FootPose, HEEL, TIP};
use crate::constraints::common::MIN_DT;
use crate::math::Vec3;
use crate::reflect::record;

// Lengths are in leg lengths, and speeds in leg lengths a second.

/// A foot takes weight once it is under all of these, and keeps it until it is over one of the next.
const PLANT: Thresholds = Thresholds { height: 0.03, speed: 0.14, share_of_root: 0.45 };
const RELEASE: Thresholds = Thresholds { height: 0.05, speed: 0.23, share_of_root: 0.7 };
/// A foot that the clip drags backward still bears weight, up to this multiple of the root's speed.
const MAX_DRAG: f32 = 5.0;
/// If a clip's feet never reach the floor, their lowest recent height stands for it, up to this.
const MAX_FLOOR_HEIGHT: f32 = 0.1;
/// That height is forgotten at this speed.
const FLOOR_RISE: f32 = 0.02;
/// The pivot counts as this much lower, so that it stays when the points are almost level.
const PIVOT_BIAS: f32 = 1e-4;
/// A swing is taken to be as long as the last, but to end between these many seconds of its speed
/// from here. With no last swing, it is the middle one.
const LOOK_AHEAD: [f32; 3] = [0.01, 0.08, MAX_LOOK_AHEAD_TIME];
pub(super) const MAX_LOOK_AHEAD_TIME: f32 = 0.17;
/// The farthest that a foot looks ahead.
const MAX_LOOK_AHEAD: f32 = 1.2;
/// A shorter swing is a scuff, and says nothing of the next.
const MIN_STRIDE: f32 = 0.2;

struct Thresholds {
    height: f32,
    /// The speed over the ground, plus this share of the root's: no clip matches its travel exactly.
    speed: f32,
    share_of_root: f32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Contact {
    pub bears_weight: bool,
    /// The index of the sole point that has stayed lowest through the last frame.
    pub pivot: usize,
    /// The animated foot's horizontal velocity over the ground.
    pub velocity: Vec3,
    /// The sole points of the last frame, in the root's space, and their heights. `None` at first.
    last: Option<([Vec3; 3], [f32; 3])>,
    /// The height that stands for the clip's floor, in metres.
    pub floor: f32,
    /// The length of the last swing, and of this one so far, in metres.
    stride: f32,
    swung: f32,
}

record!(Contact {
    bears_weight, pivot, velocity, last, floor, stride, swung
} where |contact| contact.pivot < 3);

impl Contact {
    pub fn new(bears_weight: bool) -> Self {
        Self { bears_weight, floor: f32::MAX, ..Self::default() }
    }

    pub fn update(&mut self, pose: &FootPose, context: &Context) {
        let (root, motion, dt) = (&context.root, &context.motion, context.view.dt);
        if dt == 0.0 && self.last.is_some() {
            return;
        }
        let leg = pose.leg_length;
        let points =
            pose.points.map(|point| root.axes.inverse_transform_vector(point - root.position));
        let last = self.last.replace((points, pose.heights));
        let (last_points, last_heights) = last.unwrap_or((points, pose.heights));
        let height = |point: usize| {
            let bias = if point == self.pivot { PIVOT_BIAS * leg } else { 0.0 };
            pose.heights[point].max(last_heights[point]) - bias
        };
        self.pivot =
            (1..3).fold(0, |low, point| if height(point) < height(low) { point } else { low });
        let risen = (self.floor + FLOOR_RISE * leg * dt).min(MAX_FLOOR_HEIGHT * leg);
        self.floor = risen.min(pose.lift()).max(0.0);
        if last.is_none() && !motion.is_reset {
            return;
        }

        // The root's turning is left out, since that is for the lock to resist.
        let rate = dt.max(MIN_DT).recip();
        let own = (root.axes * (points[self.pivot] - last_points[self.pivot])).horizontal() * rate;
        let travel = motion.step.horizontal() * rate;
        self.velocity = own + travel;
        let limits = if self.bears_weight { RELEASE } else { PLANT };
        let is_low = |height: f32| height < self.floor + limits.height * leg;
        let drag = self.velocity.dot(travel) / travel.length_squared().max(f32::MIN_POSITIVE);
        let slip = (self.velocity - travel * drag.clamp(-MAX_DRAG, 0.0)).length();
        let is_still = slip <= limits.speed * leg + limits.share_of_root * travel.length();
        // A clip that stands flat on a foot means it to stay, though the root may have set off.
        let stands =
            is_low(pose.heights[HEEL].max(pose.heights[TIP])) && own.length() < limits.speed * leg;
        let was_bearing = self.bears_weight;
        self.bears_weight = is_low(pose.lift()) && (is_still || stands && was_bearing);

        if !self.bears_weight {
            self.swung += self.velocity.length() * dt;
        } else if !was_bearing && self.swung > MIN_STRIDE * leg {
            self.stride = std::mem::take(&mut self.swung);
        } else if motion.is_resting {
            (self.stride, self.swung) = (0.0, 0.0);
        }
    }

    /// The seconds of its present velocity that take the foot to where it will land, or as far as it
    /// looks ahead.
    pub fn look_ahead(&self, leg_length: f32) -> f32 {
        let speed = self.velocity.length();
        if self.bears_weight || speed == 0.0 {
            return 0.0;
        }
        let [least, usual, most] = LOOK_AHEAD;
        let seconds = if self.stride > 0.0 { (self.stride - self.swung) / speed } else { usual };
        seconds.min(most).min(MAX_LOOK_AHEAD * leg_length / speed).max(least)
    }
}
