//! The workload through `IkRuntime::update`, with an entity for each bone.

use std::sync::Arc;

use glam::{Affine3A, Vec3};
use hecs::World;
use ik_world::{
    AnimationPlayer, GlobalTransform, IkRuntime, LookAt, Model, ModelInstance, Name, NoPhysics,
    Parent, Run, Simd, SpringBones, SpringCollider, Transform, TwoBoneIk, spawn_model,
};

use crate::workload::{self, CLIP, Crowd, DT, LIMBS, LOOKS, SPECTACLE};

pub struct RuntimeCrowd {
    world: World,
    ik: IkRuntime,
    instances: Vec<ModelInstance>,
}

impl RuntimeCrowd {
    pub fn new(model: &Arc<Model>, count: usize, simd: Simd) -> Self {
        let duration =
            model.clips()[model.find_clip(&CLIP.into()).expect("the mannequin walks")].duration();
        let (mut world, mut instances) = (World::new(), Vec::new());
        world.spawn((Name::from("Spectacle"), Transform::at(SPECTACLE)));
        for member in workload::members(count) {
            let player = AnimationPlayer::new().clip(CLIP).time(member.phase * duration);
            let root = world.spawn((member.root, GlobalTransform::default(), player));
            let instance = spawn_model(&mut world, root, model).expect("the root lives");
            let bone = |name| instance.find(name).expect("the mannequin has this bone");
            for (name, cone) in LOOKS {
                let look = LookAt::new().target("Spectacle").max_angle(cone).run(Run::Early);
                world.insert_one(bone(name), look).expect("the bone lives");
            }
            for (name, place) in LIMBS {
                let reach = TwoBoneIk::new()
                    .target_position(member.root.to_affine().transform_point3(place));
                world.insert_one(bone(name), reach).expect("the bone lives");
            }
            instances.push(instance);
        }
        let mut ik = IkRuntime::new();
        ik.set_simd(simd);
        Self { world, ik, instances }
    }

    /// Adds twenty spring joints to each character, in four chains of five, and two colliders.
    pub fn with_springs(mut self) -> Self {
        let strands = [("Head", 0.04), ("Head", -0.04), ("Hips", 0.08), ("Hips", -0.08)];
        for instance in &self.instances {
            let bone = |name| instance.find(name).expect("the mannequin has this bone");
            let world = &mut self.world;
            for (on, x) in strands {
                let root = (
                    Transform::at(Vec3::new(x, 0.1, -0.12)),
                    GlobalTransform::default(),
                    Parent(bone(on)),
                );
                let mut last = world.spawn(root);
                world.insert_one(last, SpringBones::new()).expect("the joint lives");
                for _ in 0..5 {
                    last = world.spawn((
                        Transform::at(Vec3::NEG_Y * 0.09),
                        GlobalTransform::default(),
                        Parent(last),
                    ));
                }
            }
            let back = SpringCollider::new().radius(0.12).tail(Vec3::Y * 0.15);
            world.insert_one(bone("Spine2"), back).expect("the bone lives");
            world
                .insert_one(bone("Hips"), SpringCollider::new().radius(0.12))
                .expect("the bone lives");
        }
        self
    }
}

impl Crowd for RuntimeCrowd {
    fn step(&mut self) {
        self.ik.update(&mut self.world, &NoPhysics, DT);
    }

    fn matrices(&self) -> Vec<Affine3A> {
        self.instances
            .iter()
            .flat_map(ModelInstance::nodes)
            .map(|&bone| self.world.get::<&GlobalTransform>(bone).expect("bones have one").0)
            .collect()
    }
}
