//! The body that a player or an AI drives.

mod body;
mod footing;
mod heading;

use ik_core::glam::Vec3;
use ik_core::{Caster, Driver, MoveInput, Mover, MoverStatus, RangeError, Transform};
use rapier3d::prelude::{Collider, ColliderHandle, Pose};

use self::body::Body;
use self::footing::Footing;
use crate::RapierGround;

/// The fastest fall, in metres a second.
const TERMINAL_SPEED: f32 = 55.0;
/// A faster wish is cut down to this many metres a second.
const TOP_SPEED: f32 = 1000.0;
/// A longer frame counts as this many seconds.
const LONGEST_STEP: f32 = 1.0;
/// Farther from the origin, in metres, a body stays where it is: an `f32` cannot hold its steps.
const FARTHEST: f32 = 1e6;

/// The running state of one [`Mover`], which it moves with rapier's `KinematicCharacterController`.
///
/// The capsule is no part of the rapier world, so no foot can stand on it. Clone it for a rollback.
///
/// ```
/// use ik_core::{Caster, MoveInput, Mover, Transform, glam::Vec3};
/// use ik_physics_rapier::{Motor, RapierGround, rapier3d::prelude::*};
///
/// let mut physics = PhysicsWorld::new();
/// physics.insert(RigidBodyBuilder::fixed(), ColliderBuilder::cuboid(5.0, 0.25, 5.0));
/// physics.step();
///
/// let (mover, hero, mut root) = (Mover::new(), Caster::default(), Transform::IDENTITY);
/// let (ground, input) = (RapierGround::new(&physics), MoveInput::new().velocity(Vec3::X * 2.0));
/// let status = Motor::new().step(&ground, &hero, &mover, &input, &mut root, 0.5)?;
/// assert!(status.grounded && root.translation.distance(Vec3::new(1.0, 0.25, 0.0)) < 1e-3);
/// # Ok::<(), ik_core::RangeError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Motor {
    /// Where the last step left it.
    position: Option<Vec3>,
    /// The wished velocity, after smoothing.
    pace: Vec3,
    /// Its velocity apart from `pace`: that of a jump or a fall, and of what it last stood on.
    drift: Vec3,
    /// What it stands on, and where that was.
    support: Option<(ColliderHandle, Pose)>,
    /// The normal of that, under the capsule.
    slope: Vec3,
}

impl Motor {
    /// At rest. Its first step puts it on the ground, if that is near or above it.
    pub fn new() -> Self {
        Self::default()
    }

    /// Moves and turns `root`, which is in world space, for `dt` seconds. Call it after the physics step.
    ///
    /// What is ground for `caster` is solid. A root that the host has moved by more than the
    /// radius starts afresh. An input or a `dt` that is not finite counts as zero, and after an
    /// error nothing has changed.
    pub fn step(
        &mut self,
        ground: &RapierGround<impl Fn(&Caster, ColliderHandle, &Collider) -> bool + Sync>,
        caster: &Caster,
        mover: &Mover,
        input: &MoveInput,
        root: &mut Transform,
        dt: f32,
    ) -> Result<MoverStatus, RangeError> {
        mover.check()?;
        let dt = if dt.is_finite() { dt.clamp(0.0, LONGEST_STEP) } else { 0.0 };
        let is_in_world = root.translation.length() < FARTHEST;
        let step = |body: Body| self.drive(body, input, root, dt);
        Ok(if is_in_world { Body::lend(ground, caster, mover, step) } else { MoverStatus::new() })
    }

    fn drive(
        &mut self,
        mut body: Body,
        input: &MoveInput,
        root: &mut Transform,
        dt: f32,
    ) -> MoverStatus {
        let (mover, mut status) = (body.mover, MoverStatus::new());
        body.position = root.translation;
        if !self.position.is_some_and(|last| last.distance(body.position) <= mover.radius) {
            *self = Self::new();
            let footing = body.place();
            self.stand(&mut body, footing);
        }
        if dt > 0.0 {
            let (start, wish) = (body.position, level(input.velocity));
            let carried = self.ride(&mut body, root, dt);
            body.leave_solids();
            let stride = self.stride(mover, wish, dt);
            status.jumped = input.jump && self.jump(mover);
            if self.support.is_some() {
                self.walk(&mut body, stride);
            } else {
                status.landed = self.fly(&mut body, stride - carried, dt);
            }
            let facing = Some(level(input.facing)).filter(|&facing| facing != Vec3::ZERO);
            heading::turn_toward(&mut root.rotation, mover, facing.unwrap_or(wish), dt);
            status.velocity = (body.position - start) / dt;
        }
        (root.translation, self.position) = (body.position, Some(body.position));
        status.grounded(self.support.is_some())
    }

    /// Goes along with what it stands on, and returns how far. The controller would do so only in
    /// frames that bump into it.
    fn ride(&mut self, body: &mut Body, root: &mut Transform, dt: f32) -> Vec3 {
        let Some((collider, before)) = self.support else { return Vec3::ZERO };
        let mut travel = Vec3::ZERO;
        if let Some(now) = body.pose_of(collider).filter(|&now| now != before) {
            travel = now * before.inverse_transform_point(body.position) - body.position;
            body.carry(travel, collider);
            heading::turn_with(&mut root.rotation, now.rotation * before.rotation.inverse());
        }
        self.drift = (travel / dt).clamp_length_max(TOP_SPEED);
        travel
    }

    /// How far it wants to go. The lag is integrated exactly, so the frame rate does not matter.
    fn stride(&mut self, mover: &Mover, wish: Vec3, dt: f32) -> Vec3 {
        let is_smoothed = mover.driver == Driver::Player && mover.smoothing > 0.0;
        let (lag, time) = (self.pace - wish, mover.smoothing);
        let closed = if is_smoothed { -libm::expm1f(-dt / time) } else { 1.0 };
        self.pace = wish + lag * (1.0 - closed);
        wish * dt + if is_smoothed { lag * (time * closed) } else { Vec3::ZERO }
    }

    fn jump(&mut self, mover: &Mover) -> bool {
        let speed = (2.0 * mover.gravity * mover.jump_height).sqrt();
        let jumps = speed > 0.0 && self.support.take().is_some();
        if jumps {
            self.drift.y = self.drift.y.max(0.0) + speed;
        }
        jumps
    }

    fn walk(&mut self, body: &mut Body, stride: Vec3) {
        body.walk(stride, self.slope);
        let footing = body.footing(body.mover.step_height + body.steepest_drop(stride.length()));
        self.stand(body, footing);
    }

    /// Returns whether it landed.
    fn fly(&mut self, body: &mut Body, stride: Vec3, dt: f32) -> bool {
        let speed = (self.drift.y - body.mover.gravity * dt).max(-TERMINAL_SPEED);
        let rise = stride.y + (self.drift.y + speed) / 2.0 * dt;
        self.drift.y = speed;
        // Apart, since the controller lets whatever moves upward slide up a cliff.
        body.slide((stride + self.drift * dt).with_y(0.0));
        if rise > 0.0 {
            if body.slide(Vec3::Y * rise).y < rise / 2.0 {
                self.drift.y = speed.min(0.0);
            }
            return false;
        }
        let footing = body.footing(-rise).or_else(|| {
            body.slide(Vec3::Y * rise);
            body.footing(0.0)
        });
        self.stand(body, footing);
        self.support.is_some()
    }

    fn stand(&mut self, body: &mut Body, footing: Option<Footing>) {
        self.support = footing.and_then(|Footing { collider, drop, touch }| {
            self.slope = touch.normal;
            body.position.y -= drop;
            Some((collider, body.pose_of(collider)?))
        });
    }
}

fn level(vector: Vec3) -> Vec3 {
    let level = vector.with_y(0.0);
    if level.length().is_finite() { level.clamp_length_max(TOP_SPEED) } else { Vec3::ZERO }
}
