//! The parts of a rapier world that ragdolls use.

use std::fmt;

use rapier3d::prelude::{
    BroadPhaseBvh, ColliderSet, GenericJoint, ImpulseJointHandle, ImpulseJointSet,
    IntegrationParameters, IslandManager, MultibodyJointSet, NarrowPhase, PhysicsWorld,
    RigidBodyHandle, RigidBodySet, SoftBodySet, Vector,
};

/// A borrowed rapier world. `&mut PhysicsWorld` converts to it, and a host that keeps rapier's sets
/// separately fills in the fields.
#[allow(missing_docs, reason = "they are the fields of `PhysicsWorld` that have these names")]
pub struct RapierSets<'a> {
    pub gravity: Vector,
    pub integration_parameters: &'a IntegrationParameters,
    pub islands: &'a mut IslandManager,
    pub broad_phase: &'a BroadPhaseBvh,
    pub narrow_phase: &'a NarrowPhase,
    pub bodies: &'a mut RigidBodySet,
    pub colliders: &'a mut ColliderSet,
    pub impulse_joints: &'a mut ImpulseJointSet,
    pub multibody_joints: &'a mut MultibodyJointSet,
    pub soft_bodies: &'a mut SoftBodySet,
}

impl<'a> From<&'a mut PhysicsWorld> for RapierSets<'a> {
    fn from(physics: &'a mut PhysicsWorld) -> Self {
        Self {
            gravity: physics.gravity,
            integration_parameters: &physics.integration_parameters,
            islands: &mut physics.islands,
            broad_phase: &physics.broad_phase,
            narrow_phase: &physics.narrow_phase,
            bodies: &mut physics.bodies,
            colliders: &mut physics.colliders,
            impulse_joints: &mut physics.impulse_joints,
            multibody_joints: &mut physics.multibody_joints,
            soft_bodies: &mut physics.soft_bodies,
        }
    }
}

impl RapierSets<'_> {
    /// The length of a step, in seconds.
    pub(super) fn dt(&self) -> f32 {
        self.integration_parameters.dt
    }

    /// Removes a body with its joints. Its colliders go too, or else stay where they are.
    pub(super) fn remove_body(&mut self, body: RigidBodyHandle, removes_colliders: bool) {
        let Self {
            bodies, islands, colliders, impulse_joints, multibody_joints, soft_bodies, ..
        } = self;
        bodies.remove(
            body,
            islands,
            colliders,
            impulse_joints,
            multibody_joints,
            soft_bodies,
            removes_colliders,
        );
    }

    pub(super) fn insert_joint(
        &mut self,
        [first, second]: [RigidBodyHandle; 2],
        joint: GenericJoint,
    ) -> ImpulseJointHandle {
        let wakes_bodies = false;
        self.impulse_joints.insert(first, second, joint, wakes_bodies)
    }

    pub(super) fn remove_joint(&mut self, joint: ImpulseJointHandle) {
        let wakes_bodies = false;
        self.impulse_joints.remove(joint, wakes_bodies);
    }
}

impl fmt::Debug for RapierSets<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("RapierSets").field("bodies", &self.bodies.len()).finish_non_exhaustive()
    }
}
