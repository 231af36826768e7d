//! Watches the root: how it moves against what it stands on, and whether it is in the air.

use super::context::{Context, Motion, PERSON};
use super::foot::Foot;
use crate::constraints::common::{Anchor, MIN_DT, SNAP_TURN, is_teleport};
use crate::constraints::foot_ik::TELEPORT_DISTANCE;
use crate::math::{Vec3, one_minus_exp, rough_atan2, smoothstep};
use crate::reflect::record;

// Lengths are in leg lengths, and speeds in leg lengths a second.

/// A person's leg, as a fraction of their height.
pub(super) const LEG_SHARE: f32 = 0.48;
/// The smoothing rate of the velocity, per second.
const VELOCITY_SMOOTHING: f32 = 20.0;
/// A root this fast is walking. It takes `START_TIME` seconds to begin or to stop counting as that.
const WALKING_SPEED: f32 = 0.3;
const START_TIME: f32 = 0.2;
/// A root is at rest after `REST_TIME` seconds under this speed, and under as many radians a second.
const REST_SPEED: f32 = 0.02;
const REST_TIME: f32 = 0.4;
/// The gradient is averaged over this distance: a few stairs.
const GRADIENT_DISTANCE: f32 = 0.8;
/// With no controller to ask, a root that keeps rising this fast leaves the ground at this gap...
const TAKE_OFF_SPEED: f32 = 0.3;
const TAKE_OFF_GAP: f32 = 0.06;
/// ...and has landed at this one, or once it has stopped falling for `LANDING_TIME` seconds.
const LANDING_GAP: f32 = 0.03;
const LANDING_TIME: f32 = 0.05;
/// A fall is a downward acceleration above this, in leg lengths a second squared.
const FREE_FALL: f32 = 1.0;
/// A capsule starts to climb a step from this far away.
const CAPSULE_RADIUS: f32 = 0.4;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Root {
    /// The last frame's position, fixed to what it stands on. The normal holds its heading.
    last: Anchor,
    /// The last frame's velocity, and its smoothed horizontal part.
    last_velocity: Vec3,
    velocity: Vec3,
    gradient: Vec3,
    walking: f32,
    /// The seconds for which it has been at rest, and for which it has not been falling.
    rest_time: f32,
    steady_time: f32,
    /// Its height above the highest ground that the feet found in the last frame, in metres.
    gap: Option<f32>,
    is_airborne: bool,
}

record!(Root {
    last,
    last_velocity,
    velocity,
    gradient,
    walking,
    rest_time,
    steady_time,
    gap,
    is_airborne
});

impl Root {
    /// A root that stood at `last`, and moved at this velocity.
    pub fn resumed(last: Anchor, velocity: Vec3) -> Self {
        let walking = (velocity.length() / WALKING_SPEED).min(1.0);
        Self { last, last_velocity: velocity, velocity, walking, gap: Some(0.0), ..Self::default() }
    }

    /// Fills in the context's motion. `grounded` is what a controller says.
    pub fn update(&mut self, context: &mut Context, grounded: Option<bool>) {
        let (view, up) = (context.view, context.up);
        self.last.follow_body(view.ground);
        let step = context.root.position - (self.last.point - view.origin());
        let (from, to) = (context.horizontal(self.last.normal), context.heading);
        let turn = rough_atan2(from.cross(to).dot(up), from.dot(to));
        let limit = context.metres(context.settings.teleport_distance, TELEPORT_DISTANCE);
        let velocity = step * view.dt.max(MIN_DT).recip();
        let is_reset = view.is_first_frame
            || is_teleport(step, self.last_velocity * view.dt, limit)
            || turn.abs() > SNAP_TURN && self.walking < 1.0;
        if is_reset {
            let last_velocity = if view.is_first_frame { Vec3::ZERO } else { velocity };
            let is_airborne = grounded == Some(false);
            *self = Self {
                last_velocity,
                is_airborne,
                gap: Some(0.0),
                rest_time: REST_TIME,
                ..Self::default()
            };
            context.motion = Motion {
                is_airborne,
                is_reset,
                is_resting: true,
                gap: f32::INFINITY,
                ..Motion::default()
            };
            return;
        }

        let (was_airborne, leg) = (self.is_airborne, context.size * PERSON * LEG_SHARE);
        if view.dt > 0.0 {
            self.is_airborne = match grounded {
                Some(grounded) => !grounded,
                None => self.is_off_the_ground(up.dot(velocity), leg, context),
            };
            self.last_velocity = velocity;
            let rise = if was_airborne || self.is_airborne { 0.0 } else { up.dot(step) };
            self.measure_travel(context.horizontal(step), rise, turn, leg, view.dt);
        }
        context.motion = Motion {
            step,
            turn,
            velocity: self.velocity,
            gradient: self.gradient,
            walking: smoothstep(self.walking),
            is_resting: self.rest_time >= REST_TIME,
            // The frame that ends a fall is still part of it.
            is_airborne: self.is_airborne || was_airborne,
            is_reset,
            gap: f32::INFINITY,
        };
        if context.motion.is_airborne && up.dot(self.last_velocity) <= 0.0 {
            let root = context.root.position;
            let [ground] = context.ground_under([root], leg);
            context.motion.gap =
                ground.map_or(f32::INFINITY, |it| up.dot(root - it.point).max(0.0));
        }
    }

    fn measure_travel(&mut self, step: Vec3, rise: f32, turn: f32, leg: f32, dt: f32) {
        let velocity = step * dt.max(MIN_DT).recip();
        let gap = (self.velocity - velocity) * (1.0 - one_minus_exp(VELOCITY_SMOOTHING * dt));
        self.velocity = if gap.is_zero() { velocity } else { velocity + gap };
        let speed = self.velocity.length() / leg;
        let change = (speed / WALKING_SPEED).min(1.0) - self.walking;
        self.walking += change.clamp(-dt / START_TIME, dt / START_TIME);
        let is_still = speed < REST_SPEED && turn.abs() < REST_SPEED * dt;
        self.rest_time = if is_still { (self.rest_time + dt).min(REST_TIME) } else { 0.0 };
        // Averaged over distance, since a controller climbs a stair in a few jerks.
        let (run, distance) = (step.length(), GRADIENT_DISTANCE * leg);
        let rise = if speed > REST_SPEED { rise } else { 0.0 };
        let sum = self.gradient * distance + step.normalize_or(Vec3::ZERO) * rise;
        let gradient = sum * (distance + run).max(sum.length()).recip();
        self.gradient = if gradient.is_zero() { Vec3::ZERO } else { gradient };
    }

    /// Tells a jump or a fall from the ground under the feet, and from the root's upward speed.
    fn is_off_the_ground(&mut self, rise_rate: f32, leg: f32, context: &Context) -> bool {
        let (dt, last_rate) = (context.view.dt, context.up.dot(self.last_velocity));
        let is_falling = rise_rate - last_rate < -FREE_FALL * leg * dt
            || rise_rate.abs() > TAKE_OFF_SPEED * leg + self.velocity.length();
        self.steady_time = if is_falling { 0.0 } else { (self.steady_time + dt).min(LANDING_TIME) };
        let Some(gap) = self.gap.map(|gap| gap + rise_rate * dt) else { return true };
        if self.is_airborne {
            return gap > LANDING_GAP * leg && self.steady_time < LANDING_TIME;
        }
        // One frame's rise is a controller that hops up a step.
        let is_rising = rise_rate.min(last_rate) > TAKE_OFF_SPEED * leg;
        is_rising && gap > TAKE_OFF_GAP * leg && {
            let root = context.root.position;
            let ahead = root + self.velocity.normalize_or(Vec3::ZERO) * (CAPSULE_RADIUS * leg);
            let mut near = context.ground_under([root, ahead], leg).into_iter().flatten();
            near.all(|plane| context.up.dot(root - plane.point) > TAKE_OFF_GAP * leg)
        }
    }

    /// Anchors it to what the feet stand on, so that riding a platform is standing still.
    pub fn stand_on(&mut self, feet: &[Foot], context: &Context) {
        let highest = feet.iter().filter_map(|foot| foot.highest_ground).reduce(f32::max);
        self.gap = highest.map(|height| context.up.dot(context.root.position) - height);
        // With no foot down it goes on with what it last stood on, as a jump from a platform does.
        let support = feet.iter().find(|foot| foot.is_down).map(|foot| foot.floor.body);
        let (point, view) = (context.root.position + context.view.origin(), context.view);
        self.last =
            Anchor::new(point, context.heading, support.unwrap_or(self.last.body), view.ground);
    }
}
