//! Hills in a rapier world, and crowds that walk on them with rays included.

use std::sync::Arc;

use glam::{Affine3A, Quat, Vec3};
use hecs::{DynamicBundle, World};
use ik_physics_rapier::RapierGround;
use ik_physics_rapier::rapier3d::parry::utils::Array2;
use ik_physics_rapier::rapier3d::prelude::{ColliderBuilder, PhysicsWorld, RigidBodyBuilder};
use ik_samples::{RUN_SPEED, WALK_SPEED};
use ik_world::{
    BoneMatrices, FootIk, GlobalTransform, IkRuntime, Locomotion, LookAt, Name, PackedModel,
    Timings, Transform, TwoBoneIk, Walker, WalkerLeg, add_packed_springs,
};

use crate::workload::{self, DT, LOOK_TARGET, Work};

const CELLS: usize = 256;
const SIZE: f32 = 128.0;
/// Each member walks round a circle with this radius in metres, and so stays on the hills.
const COURSE_RADIUS: f32 = 12.0;
const SPIDER_SPEED: f32 = 1.2;

pub fn height(x: f32, z: f32) -> f32 {
    (x * 0.3).sin() * (z * 0.2).cos()
}

/// A world with one heightfield, centred on the origin. It has not been stepped.
pub fn hills() -> PhysicsWorld {
    let along = |index: usize| (index as f32 / CELLS as f32 - 0.5) * SIZE;
    let heights =
        Array2::from_fn(CELLS + 1, CELLS + 1, |row, column| height(along(column), along(row)));
    let mut physics = PhysicsWorld::new();
    let field = ColliderBuilder::heightfield(heights, Vec3::new(SIZE, 1.0, SIZE));
    physics.insert(RigidBodyBuilder::fixed(), field);
    physics
}

pub struct CrowdOnHills {
    world: World,
    ik: IkRuntime,
    physics: PhysicsWorld,
    /// In metres a second.
    speed: f32,
}

impl CrowdOnHills {
    /// Characters as a game ships them: between two gaits, with planted feet, one arm, two look-ats
    /// and 20 spring joints.
    pub fn game_characters(count: usize) -> Self {
        let look = LookAt::new().target("Spectacle");
        let arm = TwoBoneIk::new().target("Hips").target_offset(Vec3::new(-0.3, 0.2, 0.3));
        let bones = PackedModel::new(&Arc::new(ik_samples::tasselled()))
            .with("RightHand", arm)
            .and_then(|bones| bones.with("Neck", look.clone().max_angle(40.0).weight(0.4)))
            .and_then(|bones| bones.with("Head", look.max_angle(50.0)))
            .expect("the mannequin has these bones");
        let locomotion = Locomotion::new().clips(["Idle", "Walk", "Run"]);
        let parts = |phase| (bones.clone(), locomotion.clone().phase(phase), FootIk::new());
        Self::new(count, 0.5 * (WALK_SPEED + RUN_SPEED), parts)
    }

    /// Walkers with eight legs of three bones.
    pub fn spiders(count: usize) -> Self {
        let bones = PackedModel::new(&Arc::new(ik_samples::spider()));
        let leg = |leg| WalkerLeg::new().root(format!("Hip{leg}")).foot(format!("Foot{leg}"));
        let walker = Walker::new().legs((0..8).map(leg).collect());
        Self::new(count, SPIDER_SPEED, |_| (bones.clone(), walker.clone()))
    }

    fn new<Parts: DynamicBundle>(count: usize, speed: f32, parts: impl Fn(f32) -> Parts) -> Self {
        let mut world = World::new();
        world.spawn((Name::from("Spectacle"), Transform::at(LOOK_TARGET)));
        for mut member in (0..count).map(workload::member) {
            member.root.translation -= Vec3::new(31.0, 0.0, 31.0);
            let outputs = (GlobalTransform::default(), BoneMatrices::default());
            let root = world.spawn((member.root, outputs.0, outputs.1));
            world.insert(root, parts(member.phase)).expect("the entity lives");
            add_packed_springs(&mut world, root).expect("the entity lives");
        }
        let mut physics = hills();
        physics.step();
        let mut crowd = Self { world, ik: IkRuntime::new(), physics, speed };
        // Until every member is in its stride.
        for _ in 0..60 {
            crowd.prepare();
            crowd.step();
        }
        crowd
    }
}

impl Work for CrowdOnHills {
    fn prepare(&mut self) {
        let turn = Quat::from_rotation_y(self.speed / COURSE_RADIUS * DT);
        for root in self.world.query_mut::<&mut Transform>().with::<&PackedModel>() {
            let place = root.translation + root.rotation * Vec3::Z * (self.speed * DT);
            root.translation = place.with_y(height(place.x, place.z));
            root.rotation = (root.rotation * turn).normalize();
        }
    }

    fn step(&mut self) {
        self.ik.update(&mut self.world, &RapierGround::new(&self.physics), DT);
    }

    fn matrices(&self) -> Vec<Affine3A> {
        workload::packed_matrices(&self.world)
    }

    fn timings(&mut self) -> Option<Timings> {
        Some(workload::timed_frame(self, |crowd| &mut crowd.ik))
    }
}
