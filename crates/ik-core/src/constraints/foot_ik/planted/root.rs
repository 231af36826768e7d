//! Watches the root: how it moves against what it stands on, and whether it is in the air.

use super::context::{Context, Plane};
use super::foot::Foot;
use crate::constraints::common::{Anchor, Damping, MIN_DT, SNAP_TURN, is_teleport};
use crate::constraints::foot_ik::TELEPORT_DISTANCE;
use crate::math::{Vec3, rough_atan2, smoothstep};
use crate::reflect::record;

// Lengths are in leg lengths, and speeds in leg lengths a second.

/// The height in metres of the person whom the default lengths suit, and their leg's share of it.
pub(super) const PERSON: f32 = 1.8;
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

/// How the root moves against what it stands on, in this frame.
#[derive(Clone, Copy, Default)]
pub(super) struct Motion {
    /// Its displacement, and its rotation about up in radians.
    pub step: Vec3,
    pub turn: f32,
    /// Its smoothed horizontal velocity, and the unit direction of that or zero.
    pub velocity: Vec3,
    pub way: Vec3,
    /// The rise of its recent path, for each metre along the ground.
    pub gradient: Vec3,
    /// From 0 while it stands to 1 while it walks.
    pub walking: f32,
    /// Whether it has stood still for long enough to tidy its feet.
    pub is_resting: bool,
    pub is_airborne: bool,
    /// While it falls: its height above the ground under it, in metres.
    pub gap: Option<f32>,
    /// True in the first frame and after a teleport, when nothing is smoothed.
    pub is_reset: bool,
}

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
    pub fn update(&mut self, context: &mut Context, local_up: Vec3, grounded: Option<bool>) {
        let (view, root, leg) =
            (context.view, context.root.position, context.size * PERSON * LEG_SHARE);
        self.last.follow_body(view.ground);
        let Plane { point, normal: from, .. } = context.plane_of(&self.last);
        let (step, to) = (root - point, heading(local_up, context));
        let turn = rough_atan2(from.cross(to).y, from.horizontal().dot(to));
        let velocity = step * view.dt.max(MIN_DT).recip();
        let limit = context.metres(context.settings.teleport_distance, TELEPORT_DISTANCE);
        if view.is_first_frame
            || is_teleport(step, self.last_velocity * view.dt, limit)
            || turn.abs() > SNAP_TURN && self.walking < 1.0
        {
            let last_velocity = if view.is_first_frame { Vec3::ZERO } else { velocity };
            let is_airborne = grounded == Some(false);
            *self = Self { last_velocity, is_airborne, rest_time: REST_TIME, ..Self::default() };
            context.motion =
                Motion { is_airborne, is_reset: true, is_resting: true, ..Motion::default() };
            return;
        }

        // The frame that ends a fall is still part of it.
        let mut is_airborne = self.is_airborne;
        if view.dt > 0.0 {
            self.is_airborne =
                grounded.map_or_else(|| self.is_off_the_ground(velocity.y, leg, context), |it| !it);
            is_airborne |= self.is_airborne;
            self.last_velocity = velocity;
            self.measure_travel(
                if is_airborne { step.horizontal() } else { step },
                turn,
                leg,
                view.dt,
            );
        }
        let below = (is_airborne && self.last_velocity.y <= 0.0)
            .then(|| context.ground_under([root], leg)[0]);
        context.motion = Motion {
            step,
            turn,
            velocity: self.velocity,
            way: self.velocity.normalize_or(Vec3::ZERO),
            gradient: self.gradient,
            walking: smoothstep(self.walking),
            is_resting: self.rest_time >= REST_TIME,
            is_airborne,
            gap: below.flatten().map(|ground| (root.y - ground.point.y).max(0.0)),
            is_reset: false,
        };
    }

    fn measure_travel(&mut self, step: Vec3, turn: f32, leg: f32, dt: f32) {
        let velocity = step.horizontal() * dt.max(MIN_DT).recip();
        let gap = (self.velocity - velocity) * Damping::new(VELOCITY_SMOOTHING, dt).remaining();
        self.velocity = if gap.is_zero() { velocity } else { velocity + gap };
        let speed = self.velocity.length() / leg;
        let change = (speed / WALKING_SPEED).min(1.0) - self.walking;
        self.walking += change.clamp(-dt / START_TIME, dt / START_TIME);
        let is_still = speed < REST_SPEED && turn.abs() < REST_SPEED * dt;
        self.rest_time = if is_still { (self.rest_time + dt).min(REST_TIME) } else { 0.0 };
        // Averaged over distance, since a controller climbs a stair in a few jerks.
        let (run, distance) = (step.horizontal().length(), GRADIENT_DISTANCE * leg);
        let grade = if speed > REST_SPEED && run > 0.0 { step.y / run } else { 0.0 };
        let sum = self.gradient * distance + step.horizontal() * grade;
        self.gradient = if sum.is_zero() {
            Vec3::ZERO
        } else {
            sum * (distance + run).max(sum.length()).recip()
        };
    }

    /// Tells a jump or a fall from the ground under the feet, and from the root's upward speed.
    fn is_off_the_ground(&mut self, rise_rate: f32, leg: f32, context: &Context) -> bool {
        let (dt, last_rate, root) = (context.view.dt, self.last_velocity.y, context.root.position);
        let is_falling = rise_rate - last_rate < -FREE_FALL * leg * dt
            || rise_rate.abs() > TAKE_OFF_SPEED * leg + self.velocity.length();
        self.steady_time = if is_falling { 0.0 } else { (self.steady_time + dt).min(LANDING_TIME) };
        let Some(gap) = self.gap.map(|gap| gap + rise_rate * dt) else { return true };
        if self.is_airborne {
            return gap > LANDING_GAP * leg && self.steady_time < LANDING_TIME;
        }
        // One frame's rise is a controller that hops up a step.
        rise_rate.min(last_rate) > TAKE_OFF_SPEED * leg && gap > TAKE_OFF_GAP * leg && {
            let ahead = root + self.velocity.normalize_or(Vec3::ZERO) * (CAPSULE_RADIUS * leg);
            let mut near = context.ground_under([root, ahead], leg).into_iter().flatten();
            near.all(|ground| root.y - ground.point.y > TAKE_OFF_GAP * leg)
        }
    }

    /// Anchors it to what the feet stand on, so that riding a platform is standing still.
    pub fn stand_on(&mut self, feet: &[Foot], local_up: Vec3, context: &Context) {
        let highest = feet.iter().filter_map(|foot| foot.highest_ground).reduce(f32::max);
        self.gap = highest.map(|height| context.root.position.y - height);
        // With no foot down it goes on with what it last stood on, as a jump from a platform does.
        let body = feet.iter().find(|foot| foot.is_down).map_or(self.last.body, |it| it.floor.body);
        let (point, normal) = (context.root.position, heading(local_up, context));
        self.last = context.anchor_at(&Plane { point, normal, body });
    }
}

/// The direction that the root's turning is measured by.
fn heading(local_up: Vec3, context: &Context) -> Vec3 {
    context.root.axes
        * if local_up.z.abs() < 0.9 { Vec3::FORWARD } else { local_up.any_perpendicular() }
}
