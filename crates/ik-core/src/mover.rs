//! What moves a character's root: the settings and the input that a player and an AI share.
//!
//! This is only data. `ik-physics-rapier` moves the body, and `ik-nav` steers it.

use std::fmt;
use std::ops::RangeInclusive;

use glam::Vec3;

use crate::query::Target;
use crate::reflect::{named_variants, serde_settings};

/// Who gives a [`Mover`] its input.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize, serde::Serialize))]
pub enum Driver {
    /// Whoever writes [`Mover::input`].
    #[default]
    Player,
    /// The [`NavAgent`] beside it.
    Ai,
}
named_variants!(Driver: Player, Ai);

/// How a [`NavAgent`] is getting on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize, serde::Serialize))]
#[non_exhaustive]
pub enum NavState {
    /// It has no goal, or the player drives.
    #[default]
    Idle,
    /// It follows a route.
    Moving,
    /// It is within its `stop_distance`, or as near as its body fits.
    Arrived,
    /// The goal cannot be reached. It stops, and keeps looking.
    NoRoute,
}
named_variants!(NavState: Idle, Moving, Arrived, NoRoute);

serde_settings! {
    /// What a body is asked to do in one frame, in world space. Heights are ignored.
    pub struct MoveInput {
        /// In metres a second.
        velocity: Vec3 = Vec3::ZERO,
        /// The direction to turn to. Zero is the way that it is asked to go.
        facing: Vec3 = Vec3::ZERO,
        /// Leaves the ground, if it stands on any.
        jump: bool = false,
    }
}

serde_settings! {
    /// An upright capsule that walks, climbs steps, falls and jumps, with its entity's origin at its foot.
    pub struct Mover {
        /// It may change in any frame.
        driver: Driver = Driver::Player,
        /// The player's input.
        input: MoveInput = MoveInput::new(),
        /// Seconds in which the player's velocity covers 63% of a change. At 0 it answers at once.
        smoothing: f32 = 0.0,
        /// Of the capsule.
        radius: f32 = 0.3,
        /// Of the capsule, end to end. Less than twice the radius counts as that: a ball.
        height: f32 = 1.8,
        /// The highest ledge that it walks onto, and the deepest drop that it stays on the ground over.
        step_height: f32 = 0.35,
        /// The steepest ground that it stands on, in degrees.
        max_slope: f32 = 45.0,
        /// Downward, in metres a second squared.
        gravity: f32 = 9.81,
        /// How far a jump rises.
        jump_height: f32 = 1.0,
        /// In degrees a second. At 0 it never turns.
        turn_speed: f32 = 540.0,
        /// The entity's own axis that is turned to the facing.
        forward: Vec3 = Vec3::Z,
    }
}

serde_settings! {
    /// Steers the [`Mover`] beside it along a navmesh, while that one's driver is [`Driver::Ai`].
    pub struct NavAgent {
        /// The entity to go to.
        target: Target as impl Into<Target> = Target::None,
        /// The place to go to, if there is no `target`. Its height only chooses between floors.
        target_position: Option<Vec3> = None,
        /// How far from the goal it stops, along the route.
        stop_distance: f32 = 0.0,
        /// Its top speed, in metres a second.
        speed: f32 = 2.0,
        /// The most that its velocity changes in a second.
        acceleration: f32 = 8.0,
        /// The side of the navmesh's cells. Unset, it follows from the body's radius.
        cell_size: Option<f32> = None,
    }
}

serde_settings! {
    /// What a [`Mover`] did in the latest frame. It is an output: a write changes nothing.
    pub struct MoverStatus {
        /// In world space, with that of what carries it.
        velocity: Vec3 = Vec3::ZERO,
        /// Whether it stands on something.
        grounded: bool = false,
        /// Whether it jumped in this frame.
        jumped: bool = false,
        /// Whether a jump or a fall ended in this frame.
        landed: bool = false,
        /// How its [`NavAgent`] is getting on.
        nav: NavState = NavState::Idle,
    }
}

impl Mover {
    /// The player's input for this frame. A jump is asked for once, so it is cleared.
    pub fn take_input(&mut self) -> MoveInput {
        let jump = std::mem::take(&mut self.input.jump);
        self.input.clone().jump(jump)
    }

    /// The height that the capsule really has.
    pub fn full_height(&self) -> f32 {
        self.height.max(2.0 * self.radius)
    }

    /// Finds the first setting that no body can have.
    pub fn check(&self) -> Result<(), RangeError> {
        within("smoothing", self.smoothing, 0.0..=100.0)?;
        within("radius", self.radius, 0.01..=100.0)?;
        within("height", self.height, 0.01..=1000.0)?;
        within("step_height", self.step_height, 0.0..=100.0)?;
        within("max_slope", self.max_slope, 1.0..=85.0)?;
        within("gravity", self.gravity, 0.0..=1000.0)?;
        within("jump_height", self.jump_height, 0.0..=1000.0)?;
        within("turn_speed", self.turn_speed, 0.0..=1e6)
    }
}

impl NavAgent {
    /// Finds the first setting that no agent can have.
    pub fn check(&self) -> Result<(), RangeError> {
        within("stop_distance", self.stop_distance, 0.0..=1e6)?;
        within("speed", self.speed, 0.0..=1000.0)?;
        within("acceleration", self.acceleration, 0.01..=1e6)?;
        self.cell_size.map_or(Ok(()), |size| within("cell_size", size, 0.001..=100.0))
    }
}

/// A setting that is outside its range, or NaN.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RangeError {
    /// Its name.
    pub field: &'static str,
    /// What it may be.
    pub allowed: RangeInclusive<f32>,
}

impl fmt::Display for RangeError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { field, allowed } = self;
        write!(f, "`{field}` must be from {} to {}", allowed.start(), allowed.end())
    }
}

impl std::error::Error for RangeError {}

fn within(field: &'static str, value: f32, allowed: RangeInclusive<f32>) -> Result<(), RangeError> {
    if allowed.contains(&value) { Ok(()) } else { Err(RangeError { field, allowed }) }
}
