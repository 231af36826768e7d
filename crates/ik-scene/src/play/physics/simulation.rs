//! The scene's ragdolls, in a rapier world of their own that is stepped at a fixed rate.
//!
//! The world that rays are cast in takes a step whenever a collider moves, which would make a fall
//! depend on the frame rate. This one has a twin of each of its bodies, under the same handle.

use hecs::{Entity, World};
use ik_core::{Ragdoll, RagdollStatus};
use ik_physics_rapier::Ragdolls;
use ik_physics_rapier::rapier3d::prelude::{
    ColliderBuilder, PhysicsWorld, Pose, RigidBodyBuilder, RigidBodyType, SharedShape, Vector,
};
use ik_world::{IkRuntime, apply_ragdoll_roots};

use super::body::Body;

/// Steps a second.
const RATE: f64 = 60.0;
/// A longer frame than this many steps loses the rest of its time.
const MAX_STEPS: f64 = 600.0;
/// A collider that moves faster than this many metres a second has been teleported.
const MAX_SPEED: f32 = 100.0;

pub(super) struct Simulation {
    rapier: PhysicsWorld,
    ragdolls: Ragdolls,
    /// Where each twin's original was in the last frame.
    poses: Vec<Option<Pose>>,
    /// The steps that are due, and the fraction of one more.
    due: f64,
}

impl Simulation {
    /// `None` if the world has no ragdoll.
    pub fn start(world: &mut World, bodies: &[Body], originals: &PhysicsWorld) -> Option<Self> {
        let entities = Vec::from_iter(world.query_mut::<Entity>().with::<&Ragdoll>());
        entities.first()?;
        entities.into_iter().for_each(|entity| _ = world.insert_one(entity, RagdollStatus::new()));
        let mut rapier = PhysicsWorld::new();
        rapier.integration_parameters.dt = RATE.recip() as f32;
        for body in bodies {
            let original = &originals.colliders[originals.bodies[body.handle].colliders()[0]];
            let collider = ColliderBuilder::new(original.shared_shape().clone());
            let collider = collider.sensor(original.is_sensor()).density(0.0);
            rapier.insert(RigidBodyBuilder::fixed().enabled(false), collider);
        }
        if bodies.is_empty() {
            // The floor that feet fall back on.
            rapier.insert(
                RigidBodyBuilder::fixed(),
                ColliderBuilder::new(SharedShape::halfspace(Vector::Y)),
            );
        }
        Some(Self { rapier, ragdolls: Ragdolls::new(), poses: vec![None; bodies.len()], due: 0.0 })
    }

    /// Simulates `dt` seconds, during which the twins move to where their originals are now.
    pub fn advance(
        &mut self,
        world: &mut World,
        runtime: &mut IkRuntime,
        bodies: &[Body],
        dt: f64,
    ) {
        self.ragdolls.sync(runtime, world, &mut self.rapier, dt as f32);
        let frame = dt * RATE;
        // The margin keeps rounding from moving a step to the next frame.
        let steps = (self.due + frame + 1e-6).floor();
        self.due += frame - steps;
        self.teleport_twins(bodies, dt as f32);
        for left in (0..steps.min(MAX_STEPS) as u32).rev() {
            self.move_twins(bodies, (1.0 - (self.due + f64::from(left)) / frame) as f32);
            self.ragdolls.drive(&mut self.rapier);
            self.rapier.step();
        }
        self.poses.iter_mut().zip(bodies).for_each(|(pose, body)| *pose = body.pose());
        self.ragdolls.read(runtime, world, &mut self.rapier);
        apply_ragdoll_roots(world);
    }

    /// Places the twins that have appeared, gone or jumped. One that moves becomes kinematic.
    fn teleport_twins(&mut self, bodies: &[Body], dt: f32) {
        for (last, body) in
            self.poses.iter_mut().zip(bodies).filter(|(last, it)| **last != it.pose())
        {
            let twin = &mut self.rapier.bodies[body.handle];
            let step = last.zip(body.pose()).map(|(a, b)| a.translation.distance(b.translation));
            if step.is_some() {
                twin.set_body_type(RigidBodyType::KinematicPositionBased, true);
            }
            if step.is_none_or(|step| step > MAX_SPEED * dt) {
                *last = body.pose();
                twin.set_enabled(last.is_some());
                last.inspect(|&pose| twin.set_position(pose, true));
            }
        }
    }

    fn move_twins(&mut self, bodies: &[Body], fraction: f32) {
        for (last, body) in self.poses.iter().zip(bodies) {
            let Some((from, to)) = last.zip(body.pose()) else { continue };
            if *self.rapier.bodies[body.handle].position() != to {
                let translation = from.translation.lerp(to.translation, fraction);
                let between =
                    Pose::from_parts(translation, from.rotation.lerp(to.rotation, fraction));
                let pose = if from == to { to } else { between };
                self.rapier.bodies[body.handle].set_next_kinematic_position(pose);
            }
        }
    }
}
