//! One rigid body of a ragdoll, and the pin that holds it to the animation.

use ik_core::glam::Vec3;
use ik_core::integration::PartShape;
use rapier3d::parry::shape::Capsule;
use rapier3d::prelude::{
    ColliderBuilder, ColliderHandle, InteractionGroups, MassProperties, Pose, RigidBody,
    RigidBodyBuilder, RigidBodyHandle, SharedShape,
};

use super::RapierSets;
use super::joint::Joint;
use super::motion::{History, Velocity, turn_between};

/// Every part's radius of gyration is raised by this many metres on a person. A thin part has so
/// little inertia that the body's weight would twist it through its limits.
const EXTRA_GYRATION: f32 = 0.07;
/// Contacts are predicted this many metres ahead on a person, which is a step at 60 m/s.
const PREDICTION: f32 = 1.0;
/// An undisturbed pin gains this multiple of its frequency, so that it follows even a punch.
const FIRM_FREQUENCY: f32 = 17.0;
/// The share of its frequency that a pin loses to a hard hit.
const LOOSE_PIN: f32 = 0.95;
const FRICTION: f32 = 0.8;
/// A foot that follows the animation shrinks to this share of its radius and of its length, since a
/// rigid foot would dig into the floor as the animated one rolls over its toes.
const HELD_FOOT: f32 = 0.4;

#[derive(Clone, Debug)]
pub(super) struct Part {
    pub shape: PartShape,
    pub body: RigidBodyHandle,
    pub collider: ColliderHandle,
    pub joint: Option<Joint>,
    /// The index of the first part of its arm or leg, or else its own.
    pub limb: usize,
    /// Its centre of mass in its own space, and its moment of inertia about any axis through that.
    pub center: Vec3,
    pub inertia: f32,
    /// Where the animation had it in the last two frames, and where the final pose had it.
    pub target: History,
    pub shown: History,
    /// The velocity of `shown`, unless that has jumped.
    pub shown_velocity: Velocity,
    /// Its target's velocity from frame to frame, jumps included.
    pub frame_velocity: Velocity,
    /// Its target, and its own pose, at the last two steps.
    pub goal: History,
    pub actual: History,
    pub goal_velocity: Velocity,
    /// From 0 to 1: the strength that it is asked for, and the one that it has eased to.
    pub wanted_strength: f32,
    pub strength: f32,
    /// From 0 to 1: how far hits have loosened its pin.
    pub looseness: f32,
    /// From 0 to 1: how far its pin has stiffened since anything disturbed the body.
    pub firmness: f32,
    /// Whether it passes through the level, in which it was caught.
    pub is_slipping: bool,
    /// From 0 to 1: how far a foot has shrunk.
    pub shrunk: f32,
}

impl Part {
    /// A kinematic body at `pose`. `scale` is the body's size over a person's.
    pub fn new(
        shape: PartShape,
        pose: Pose,
        scale: f32,
        groups: InteractionGroups,
        physics: &mut RapierSets,
    ) -> Self {
        let PartShape { ends: [start, end], radius, mass, .. } = shape;
        let center = start.midpoint(end);
        // The same about every axis, so that a spin needs no torque to keep up.
        let extra = EXTRA_GYRATION * scale;
        let inertia =
            mass * (start.distance_squared(end) / 12.0 + 0.4 * radius * radius + extra * extra);
        let mut body = RigidBodyBuilder::kinematic_position_based()
            .pose(pose)
            .soft_ccd_prediction(PREDICTION * scale)
            .build();
        body.activation_mut().normalized_linear_threshold *= scale.sqrt();
        let body = physics.bodies.insert(body);
        let collider = ColliderBuilder::new(SharedShape::capsule(start, end, radius))
            .mass_properties(MassProperties::new(center, mass, Vec3::splat(inertia)))
            .friction(FRICTION)
            .collision_groups(groups);
        let collider = physics.colliders.insert_with_parent(collider, body, physics.bodies);
        // Rapier would wait for the next step, and a hit may come before that.
        physics.bodies[body].recompute_mass_properties_from_colliders(physics.colliders);
        let still = History::still(pose);
        Self {
            shape,
            body,
            collider,
            joint: None,
            limb: 0,
            center,
            inertia,
            target: still,
            shown: still,
            shown_velocity: Velocity::default(),
            frame_velocity: Velocity::default(),
            goal: still,
            actual: still,
            goal_velocity: Velocity::default(),
            wanted_strength: 1.0,
            strength: 1.0,
            looseness: 0.0,
            firmness: 1.0,
            is_slipping: false,
            shrunk: 0.0,
        }
    }

    pub fn parent(&self) -> Option<usize> {
        self.shape.joint.map(|joint| joint.parent)
    }

    /// Puts its body at a pose, as if it had always been there.
    pub fn place(&mut self, pose: Pose, physics: &mut RapierSets) {
        physics.bodies[self.body].set_position(pose, true);
        self.actual = History::still(pose);
    }

    pub fn set_simulated(&self, is_simulated: bool, body: &mut RigidBody) {
        use rapier3d::prelude::RigidBodyType::{Dynamic, KinematicPositionBased};
        body.set_body_type(if is_simulated { Dynamic } else { KinematicPositionBased }, true);
        body.set_angular_damping(0.0);
        body.set_additional_solver_iterations(0);
        body.set_additional_pgs_iterations(0);
    }

    /// Gives the body its share of its goal's acceleration and takes as much of its weight. Then a
    /// critically damped spring, of `frequency` radians a second, has only disturbances to correct.
    pub fn pin(&mut self, body: &mut RigidBody, frequency: f32, dt: f32) {
        let velocity = self.goal.velocity(self.center, dt);
        let last = std::mem::replace(&mut self.goal_velocity, velocity);
        let support = self.support();
        let firm = self.firmness * self.firmness * self.firmness;
        let grip = 1.0 - self.looseness * LOOSE_PIN + firm * FIRM_FREQUENCY;
        let frequency = frequency * self.strength.sqrt() * grip;
        // An implicit step, which is stable at any length.
        let (stiffness, damping) = (frequency * frequency * dt, 2.0 * frequency * dt);
        let steer = |actual: Vec3, wanted: Vec3, last: Vec3, error: Vec3| {
            let excess = actual + (wanted - last) * support - wanted;
            wanted + (excess - error * stiffness) / (1.0 + damping + stiffness * dt)
        };
        let (pose, goal) = (*body.position(), self.goal.before);
        let offset = pose * self.center - goal * self.center;
        let turn = turn_between(goal.rotation, pose.rotation);
        body.set_linvel(steer(body.linvel(), velocity.linear, last.linear, offset), true);
        body.set_angvel(steer(body.angvel(), velocity.angular, last.angular, turn), true);
        body.set_gravity_scale(1.0 - support, false);
    }

    /// The share of its weight and its motion that the animation carries.
    pub fn support(&self) -> f32 {
        self.strength * (2.0 - self.strength)
    }

    /// How far its centre of mass is from its goal's.
    pub fn offset(&self) -> Vec3 {
        self.actual.now * self.center - self.goal.now * self.center
    }

    pub fn slip(&mut self, is_slipping: bool, physics: &mut RapierSets) {
        if std::mem::replace(&mut self.is_slipping, is_slipping) != is_slipping
            && let Some(collider) = physics.colliders.get_mut(self.collider)
        {
            collider.set_sensor(is_slipping);
        }
    }

    /// Shrinks a foot toward its heel, by an amount from 0 to 1.
    pub fn shrink_foot(&mut self, amount: f32, physics: &mut RapierSets) {
        if !self.shape.is_foot || std::mem::replace(&mut self.shrunk, amount) == amount {
            return;
        }
        let PartShape { ends: [heel, toe], radius, .. } = self.shape;
        let share = 1.0 - amount * (1.0 - HELD_FOOT);
        let collider = physics.colliders.get_mut(self.collider);
        if let Some(capsule) = collider.and_then(|it| it.shape_mut().as_capsule_mut()) {
            *capsule = Capsule::new(heel, heel.lerp(toe, share), radius * share);
        }
    }
}
