//! Watches the root: its velocity against what it stands on, the slope, and whether it is in the air.

use super::clip_set::ClipSet;
use crate::constraint::BadInput;
use crate::constraints::common::{MIN_DT, RootTracker, SNAP_TURN};
use crate::math::{Affine, Mat3, Vec3};
use crate::query::{BodyId, Cast, Caster, Ground};
use crate::reflect::record;

const GRAVITY: f32 = 9.81;
/// A root that strays this many leg lengths from where it was heading has been teleported...
const TELEPORT_DISTANCE: f32 = 0.35;
/// ...unless it could get there at this multiple of its fastest gait's speed.
const MAX_SPEED_FACTOR: f32 = 4.0;
/// What it stands on is looked up after this many seconds...
const CAST_INTERVAL: f32 = 0.25;
/// ...or at once if its velocity changes by this share of its slowest gait's speed.
const SUDDEN_CHANGE: f32 = 0.1;
/// The ray starts this far above the floor and ends as far below it, in leg lengths. Ground within
/// it may be a stair's next tread.
const RAY_REACH: f32 = 0.5;
/// The body touches ground that is this near, in leg lengths.
const TOUCHING: f32 = 0.08;
/// The slope is averaged over this distance, in leg lengths: a few stairs.
const SLOPE_DISTANCE: f32 = 0.8;
/// With no controller to ask, the body is in the air after this many seconds of free fall...
const FREE_FALL_TIME: f32 = 0.04;
/// ...which is a downward acceleration of at least this many metres a second squared.
const FREE_FALL: f32 = 0.4 * GRAVITY;

/// What a locomotion sees of its character and the world.
pub(crate) struct Surroundings<'a> {
    /// The world transform of the model.
    pub root: Affine,
    pub ground: &'a dyn Ground,
    pub caster: &'a Caster,
    /// Whether it stands on something, if that is known.
    pub grounded: Option<bool>,
    /// The time step in seconds: finite, and not negative.
    pub dt: f32,
    pub is_first_frame: bool,
}

/// How the body moves. Vectors are horizontal and in body space, and lengths in the model's units.
pub(super) struct Motion {
    pub velocity: Vec3,
    /// Its rotation about +Y in this frame, in radians. Zero for a snap turn.
    pub turn: f32,
    /// Radians a second about +Y, smoothed.
    pub yaw_rate: f32,
    /// The same for the direction of its velocity in the world.
    pub swerve: f32,
    /// The acceleration across its path, as a fraction of gravity.
    pub centripetal: Vec3,
    /// The rise for each unit of travel.
    pub grade: f32,
    /// Its upward speed if it is in the air, as a multiple of the speed of a fall from hip height.
    pub flight: Option<f32>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Travel {
    tracker: RootTracker,
    position: Vec3,
    support: Option<BodyId>,
    since_cast: f32,
    /// The last frame's upward speed, in metres a second.
    rise_rate: f32,
    grade: f32,
    /// The seconds for which it has been falling freely, or if negative, has not.
    free_fall_time: f32,
    is_airborne: bool,
}

record!(Travel {
    tracker,
    position,
    support,
    since_cast,
    rise_rate,
    grade,
    free_fall_time,
    is_airborne
});

impl Travel {
    /// In world space, and against what it stands on.
    pub fn position_and_velocity(&self) -> (Vec3, Vec3) {
        (self.position, self.tracker.velocity)
    }

    #[inline]
    pub fn update(&mut self, set: &ClipSet, around: &Surroundings) -> Result<Motion, BadInput> {
        let &Surroundings { root, ground, dt, .. } = around;
        let body_axes = root.axes * Mat3::from_rotation(set.figure.to_body.inverse());
        let volume = body_axes.determinant();
        let scale = body_axes.y.length();
        let leg = set.figure.leg_length * scale;
        BadInput::check_finite(
            root.position.length_squared() + leg * leg + volume + volume.recip(),
        )?;
        if around.is_first_frame {
            *self = Self {
                tracker: RootTracker::stationary(&root),
                since_cast: CAST_INTERVAL,
                ..Self::default()
            };
            self.tracker.set_anchor(&root, None, ground);
        }

        let before = self.tracker;
        let dt = if around.is_first_frame { 0.0 } else { dt };
        let (mut step, turn) = self.tracker.update(&root, ground, dt);
        let mut turn = if dt > 0.0 { turn } else { 0.0 };
        let expected = before.velocity.with_y(self.rise_rate) * dt;
        let surprise = (step - expected).length();
        if surprise > TELEPORT_DISTANCE * leg + MAX_SPEED_FACTOR * set.fastest * scale * dt {
            (self.tracker, step, turn) = (before, expected, 0.0);
        }
        self.since_cast += dt;
        let is_steady = surprise <= SUDDEN_CHANGE * set.slowest * scale * dt;
        let is_watching =
            around.grounded.is_none() && (self.is_airborne || self.free_fall_time > 0.0);
        let mut clearance = None;
        if self.since_cast >= CAST_INTERVAL || !is_steady || is_watching {
            clearance = self.cast(root.position + body_axes.y * set.standing.centre.y, leg, around);
        }
        self.position = root.position;
        self.tracker.set_anchor(&root, self.support, ground);

        let rate = if dt > 0.0 { dt.max(MIN_DT).recip() } else { 0.0 };
        let fall_speed = (2.0 * GRAVITY * leg).sqrt();
        if dt > 0.0 {
            self.watch_height(step.y * rate, clearance, fall_speed, dt);
        }
        self.is_airborne = around.grounded.map_or(self.is_airborne, |grounded| !grounded);
        // Averaged over distance, since a controller climbs a stair in a few jerks.
        let run = step.horizontal().length();
        let rise = if self.is_airborne { 0.0 } else { step.y };
        let distance = SLOPE_DISTANCE * leg;
        self.grade = ((self.grade * distance + rise) / (distance + run)).clamp(-1.0, 1.0);

        let velocity = self.tracker.velocity;
        let mut swerve = 0.0;
        if !velocity.is_zero() && !before.velocity.is_zero() {
            swerve = before.velocity.cross(velocity).y / velocity.length_squared() * rate;
        }
        let centripetal = Vec3::UP.cross(velocity) * (swerve * scale / GRAVITY);
        let in_body = |vector| body_axes.inverse_transform_vector(vector).horizontal();
        let motion = Motion {
            velocity: in_body(velocity),
            turn: if turn.abs() < SNAP_TURN { turn * volume.signum() } else { 0.0 },
            yaw_rate: self.tracker.yaw_rate * volume.signum(),
            swerve: swerve * volume.signum(),
            centripetal: in_body(centripetal),
            grade: self.grade,
            flight: self.is_airborne.then(|| self.rise_rate / fall_speed),
        };
        let sum = motion.velocity.length_squared() + motion.centripetal.length_squared();
        BadInput::check_finite(sum + motion.yaw_rate + self.grade + self.rise_rate)?;
        Ok(motion)
    }

    /// Finds what it stands on, and returns how far that is below `floor`, in leg lengths.
    fn cast(&mut self, floor: Vec3, leg: f32, around: &Surroundings) -> Option<f32> {
        let reach = RAY_REACH * leg;
        let ray = Cast::ray((floor + Vec3::UP * reach).into(), glam::Vec3::NEG_Y, 2.0 * reach);
        let mut hits = [None];
        around.ground.cast(around.caster, &[ray], &mut hits);
        self.since_cast = 0.0;
        let [hit] = hits;
        // In a jump, or with its centre past an edge, it still goes with the platform that it left.
        if hit.is_some() || !(self.is_airborne || around.grounded.is_some()) {
            self.support = hit.and_then(|hit| hit.body);
        }
        hit.map(|hit| (hit.distance - reach) / leg)
    }

    /// Tells from the root's rise whether it is in the air. Missing ground is no sign of that: a
    /// host may have no physics.
    fn watch_height(&mut self, rise_rate: f32, clearance: Option<f32>, fall_speed: f32, dt: f32) {
        let change = rise_rate - std::mem::replace(&mut self.rise_rate, rise_rate);
        let is_free = change < -FREE_FALL * dt;
        // A whole frame may be longer than the time that is asked for, and one frame proves nothing.
        let counted = dt.min(0.6 * FREE_FALL_TIME);
        self.free_fall_time = match is_free {
            true => self.free_fall_time.max(0.0) + counted,
            false => (self.free_fall_time.min(0.0) - counted).max(-FREE_FALL_TIME),
        };
        let is_slow = rise_rate.abs() < 0.25 * fall_speed;
        if self.is_airborne {
            let touches = rise_rate <= 0.0 && clearance.is_some_and(|gap| gap < TOUCHING);
            let has_stopped =
                self.free_fall_time <= -FREE_FALL_TIME && (is_slow || clearance.is_some());
            self.is_airborne = !touches && !has_stopped;
        } else if self.free_fall_time >= FREE_FALL_TIME {
            let is_leaping = rise_rate > 0.5 * fall_speed;
            self.is_airborne = clearance.is_none_or(|gap| gap > TOUCHING && is_leaping) && !is_slow;
        }
    }
}
