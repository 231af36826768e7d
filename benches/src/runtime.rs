//! The workload through `IkRuntime::update`, with an entity for each bone.

use std::sync::Arc;

use glam::Affine3A;
use hecs::{Entity, World};
use ik_world::{
    AnimationPlayer, GlobalTransform, IkRuntime, LookAt, Model, Name, NoPhysics, Run, Simd,
    Transform, TwoBoneIk, spawn_model,
};

use crate::workload::{self, CLIP, Crowd, DT, LIMBS, LOOKS, SPECTACLE};

pub struct RuntimeCrowd {
    world: World,
    ik: IkRuntime,
    bones: Vec<Entity>,
}

impl RuntimeCrowd {
    pub fn new(model: &Arc<Model>, count: usize, simd: Simd) -> Self {
        let duration =
            model.clips()[model.find_clip(&CLIP.into()).expect("the mannequin walks")].duration();
        let (mut world, mut bones) = (World::new(), Vec::new());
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
            bones.extend(instance.nodes());
        }
        let mut ik = IkRuntime::new();
        ik.set_simd(simd);
        Self { world, ik, bones }
    }
}

impl Crowd for RuntimeCrowd {
    fn step(&mut self) {
        self.ik.update(&mut self.world, &NoPhysics, DT);
    }

    fn matrices(&self) -> Vec<Affine3A> {
        self.bones
            .iter()
            .map(|&bone| self.world.get::<&GlobalTransform>(bone).expect("bones have one").0)
            .collect()
    }
}
