//! A rigid body that follows an entity.

use glam::Affine3A;
use hecs::Entity;
use ik_physics_rapier::rapier3d::prelude::{
    ColliderBuilder, PhysicsWorld, Pose, RigidBodyBuilder, RigidBodyHandle, RigidBodyType,
};

use crate::load::{ColliderShape, WorldPose};

/// A body farther than this from the origin, in metres, is disabled: its bounds could overflow.
const MAX_DISTANCE: f32 = 1e9;
/// A smaller solved offset, in metres, is rounding error even at the origin.
const MIN_OFFSET: f32 = 1e-5;
/// The rounding error of a position, as a fraction of its distance from the origin.
const RELATIVE_ERROR: f32 = 1e-6;
/// A solved rotation whose half angle is smaller, in radians, is rounding error.
const MIN_HALF_ANGLE: f32 = 1e-5;

/// A body has its entity's solved pose once the frame is solved. For the rays that are cast before
/// that, it has this frame's authored pose, plus the offset that solving added in the last frame.
pub(super) struct Body {
    pub entity: Entity,
    pub handle: RigidBodyHandle,
    /// Its entity's transform when it was last moved, unless something else has changed since.
    placed_at: Option<Affine3A>,
    authored: Pose,
    /// The solved pose relative to `authored`. `None` if clips and constraints do not move the
    /// entity.
    solved_offset: Option<Pose>,
    current_pose: Option<Pose>,
}

impl Body {
    pub fn new(rapier: &mut PhysicsWorld, entity: Entity, shape: &ColliderShape) -> Self {
        // No density, since nothing falls and a large mesh's mass takes long to work out.
        let collider =
            ColliderBuilder::new(shape.shape.clone()).sensor(shape.is_sensor).density(0.0);
        let (handle, _) = rapier.insert(RigidBodyBuilder::fixed().enabled(false), collider);
        Self {
            entity,
            handle,
            placed_at: None,
            authored: Pose::IDENTITY,
            solved_offset: None,
            current_pose: None,
        }
    }

    /// Whether moving it there would change nothing. Most bodies never move, so this is quick.
    #[inline]
    pub fn is_at(&self, authored: Option<Affine3A>) -> bool {
        authored.is_some() && self.placed_at == authored
    }

    /// Moves the body, and returns whether anything changed. It is fixed until it first moves, then
    /// kinematic.
    pub fn move_to(&mut self, rapier: &mut PhysicsWorld, authored: Option<Affine3A>) -> bool {
        self.placed_at = authored.filter(|_| self.solved_offset.is_none());
        let pose = authored.map(|authored| {
            self.authored = rigid(authored);
            self.solved_offset.map_or(self.authored, |offset| self.authored * offset)
        });
        let pose = pose.filter(|pose| pose.translation.length() < MAX_DISTANCE);
        if pose == self.current_pose {
            return false;
        }
        let body = &mut rapier.bodies[self.handle];
        body.set_enabled(pose.is_some());
        let wake_up = true;
        if self.current_pose.is_some() {
            body.set_body_type(RigidBodyType::KinematicPositionBased, wake_up);
        }
        if let Some(pose) = pose {
            body.set_position(pose, wake_up);
        }
        self.current_pose = pose;
        true
    }

    /// `None` while it is disabled.
    pub fn pose(&self) -> Option<Pose> {
        self.current_pose
    }

    /// Returns whether clips and constraints move the entity, or did in the last frame.
    #[inline]
    pub fn record_solved(&mut self, solved: Affine3A) -> bool {
        let is_unmoved = self.placed_at.is_some_and(|at| at.abs_diff_eq(solved, 0.1 * MIN_OFFSET));
        !is_unmoved && self.record_offset(solved)
    }

    fn record_offset(&mut self, solved: Affine3A) -> bool {
        let offset = self.authored.inverse() * rigid(solved);
        // The runtime multiplies the same transforms in another order, so its last bits differ.
        let rounding = MIN_OFFSET + RELATIVE_ERROR * self.authored.translation.length();
        let is_real = offset.translation.length() > rounding
            || offset.rotation.xyz().length() > MIN_HALF_ANGLE;
        self.placed_at = self.placed_at.filter(|_| !is_real);
        std::mem::replace(&mut self.solved_offset, is_real.then_some(offset)).is_some() || is_real
    }
}

fn rigid(world: Affine3A) -> Pose {
    let WorldPose { position, rotation } = world.into();
    Pose::from_parts(position, rotation)
}
