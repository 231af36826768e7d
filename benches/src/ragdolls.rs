//! Powered ragdolls that walk on a floor, with the time of the runtime apart from rapier's.

use std::sync::Arc;

use glam::{Affine3A, Vec3};
use hecs::World;
use ik_physics_rapier::rapier3d::prelude::{ColliderBuilder, PhysicsWorld};
use ik_physics_rapier::{Ragdolls, RapierGround};
use ik_samples::WALK_SPEED;
use ik_world::{
    AnimationPlayer, BoneMatrices, IkRuntime, Model, PackedModel, Ragdoll, RagdollMode, Transform,
};

use crate::workload::{self, DT, Work};

pub const COUNT: usize = 50;
/// In metres, so that no two touch.
const SPACING: f32 = 2.0;

/// Which part of the frame is timed.
#[derive(Clone, Copy)]
pub enum Share {
    /// The update, and each call of `Ragdolls`.
    Runtime,
    /// The step of the physics.
    Rapier,
}

pub struct PoweredCrowd {
    world: World,
    ik: IkRuntime,
    physics: PhysicsWorld,
    ragdolls: Ragdolls,
    share: Share,
}

impl PoweredCrowd {
    pub fn new(model: &Arc<Model>, share: Share) -> Self {
        let (mut world, mut physics) = (World::new(), PhysicsWorld::new());
        let floor = ColliderBuilder::cuboid(200.0, 1.0, 200.0).translation(Vec3::NEG_Y);
        physics.insert_collider(floor, None);
        for index in 0..COUNT {
            world.spawn((
                Transform::at(Vec3::X * (index as f32 * SPACING)),
                PackedModel::new(model),
                BoneMatrices::default(),
                AnimationPlayer::new().clip("Walk").time(workload::member(index).phase),
                Ragdoll::new().mode(RagdollMode::Powered),
            ));
        }
        Self { world, ik: IkRuntime::new(), physics, ragdolls: Ragdolls::new(), share }
    }

    fn run(&mut self, share: Share) {
        let Self { world, ik, physics, ragdolls, .. } = self;
        match share {
            Share::Rapier => physics.step(),
            Share::Runtime => {
                ragdolls.read(ik, world, &mut *physics);
                for root in world.query_mut::<&mut Transform>() {
                    root.translation.z += WALK_SPEED * DT;
                }
                ik.update(world, &RapierGround::new(physics), DT);
                ragdolls.sync(ik, world, &mut *physics, DT);
                ragdolls.drive(physics);
            }
        }
    }
}

impl Work for PoweredCrowd {
    fn prepare(&mut self) {
        self.run(match self.share {
            Share::Runtime => Share::Rapier,
            Share::Rapier => Share::Runtime,
        });
    }

    fn step(&mut self) {
        self.run(self.share);
    }

    fn matrices(&self) -> Vec<Affine3A> {
        workload::packed_matrices(&self.world)
    }
}
