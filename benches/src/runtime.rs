//! The workload through `IkRuntime::update`, and the variations on it that the targets name.

use std::sync::Arc;

use glam::{Affine3A, Vec3};
use hecs::{Entity, World};
use ik_core::{Node, Skeleton};
use ik_world::{
    AnimationPlayer, BoneMatrices, EntityTarget, GlobalTransform, IkRuntime, Lod, LookAt, Model,
    ModelInstance, Name, NoPhysics, PackedModel, Parent, Run, Simd, Socket, Timings, Transform,
    TwoBoneIk, add_packed_springs, spawn_model,
};

use crate::workload::{self, CLIP, DT, LIMBS, LOOKS, SPECTACLE, Work};

const HAS_BONE: &str = "the mannequin has this bone";
const LIVES: &str = "the entity lives";
/// In a restless crowd: the things that there are to reach for, and the frames between two changes
/// of one character's mind.
const LURES: usize = 50;
const PATIENCE: usize = 60;

#[derive(Clone, Copy, PartialEq)]
pub enum Bones {
    Entities,
    Packed,
}

pub struct Crowd {
    pub world: World,
    pub ik: IkRuntime,
    /// Each model with the looks, whose settings are the same for all and so are shared.
    models: Vec<PackedModel>,
    bones: Bones,
    roots: Vec<Entity>,
    lures: Vec<Entity>,
    /// How many are despawned, and how many spawned, in each frame.
    turnover: usize,
    random: fastrand::Rng,
}

impl Crowd {
    /// With one model they all walk. With several, they take turns at those and at their clips.
    pub fn new(models: &[Arc<Model>], count: usize, bones: Bones) -> Self {
        let mut world = World::new();
        world.spawn((Name::from("Spectacle"), Transform::at(SPECTACLE)));
        let (ik, random) = (IkRuntime::new(), fastrand::Rng::with_seed(1));
        let (roots, lures) = Default::default();
        let look = |all: PackedModel, (bone, look)| all.with(bone, look).expect(HAS_BONE);
        let models =
            models.iter().map(|it| looks().into_iter().fold(PackedModel::new(it), look)).collect();
        let mut crowd = Self { world, ik, models, bones, roots, lures, turnover: 0, random };
        crowd.roots = (0..count).map(|index| crowd.spawn(index)).collect();
        crowd
    }

    fn spawn(&mut self, index: usize) -> Entity {
        let (member, looking) = (workload::member(index), &self.models[index % self.models.len()]);
        let model = looking.model();
        let clip = match self.models.len() {
            1 => model.find_clip(&CLIP.into()).expect("the mannequin walks"),
            models => index / models % model.clips().len(),
        };
        let player = AnimationPlayer::new().clip(model.clips()[clip].name().as_str());
        let player = player.time(member.phase * model.clips()[clip].duration());
        let root = self.world.spawn((member.root, GlobalTransform::default(), player));

        let in_world = |place| member.root.to_affine().transform_point3(place);
        let limbs =
            LIMBS.map(|(bone, place)| (bone, TwoBoneIk::new().target_position(in_world(place))));
        if self.bones == Bones::Packed {
            let packed =
                limbs.into_iter().try_fold(looking.clone(), |all, it| all.with(it.0, it.1));
            self.world
                .insert(root, (packed.expect(HAS_BONE), BoneMatrices::default()))
                .expect(LIVES);
            add_packed_springs(&mut self.world, root).expect(LIVES);
        } else {
            let instance = spawn_model(&mut self.world, root, model).expect(LIVES);
            let bone = |name| instance.find(name).expect(HAS_BONE);
            looks()
                .into_iter()
                .for_each(|it| self.world.insert_one(bone(it.0), it.1).expect(LIVES));
            limbs.into_iter().for_each(|it| self.world.insert_one(bone(it.0), it.1).expect(LIVES));
        }
        root
    }

    pub fn simd(mut self, simd: Simd) -> Self {
        self.ik.set_simd(simd);
        self
    }

    pub fn lod(mut self, lod: &Lod) -> Self {
        for (&root, phase) in self.roots.iter().zip(0..) {
            self.world.insert_one(root, lod.clone().phase(phase)).expect(LIVES);
        }
        self
    }

    /// For a packed crowd.
    pub fn turnover(self, turnover: usize) -> Self {
        Self { turnover, ..self }
    }

    /// Gives each of a packed crowd up to three props on random bones, and has its right hand reach
    /// for one of some moving entities, and for another each second.
    pub fn restless(mut self) -> Self {
        let nodes = self.models[0].model().skeleton().nodes().len();
        for &root in &self.roots {
            for _ in 0..self.random.usize(..=3) {
                let socket = Socket(self.random.usize(..nodes));
                self.world.spawn((
                    Transform::at(Vec3::Y * 0.1),
                    GlobalTransform::default(),
                    Parent(root),
                    socket,
                ));
            }
        }
        self.lures =
            (0..LURES).map(|lure| self.world.spawn((workload::member(lure * 16).root,))).collect();
        (0..self.roots.len()).for_each(|index| self.retarget(index));
        self
    }

    fn retarget(&mut self, index: usize) {
        let packed = self.world.query_one_mut::<&mut PackedModel>(self.roots[index]).expect(LIVES);
        let hand = packed.find("RightHand").and_then(|hand| packed.get_mut::<TwoBoneIk>(hand));
        hand.expect(HAS_BONE).target = self.lures[self.random.usize(..LURES)].as_target();
    }
}

fn looks() -> [(&'static str, LookAt); 4] {
    LOOKS.map(|(bone, cone)| {
        (bone, LookAt::new().target("Spectacle").max_angle(cone).run(Run::Early))
    })
}

impl Work for Crowd {
    fn prepare(&mut self) {
        for _ in 0..self.turnover {
            let index = self.random.usize(..self.roots.len());
            self.world.despawn(self.roots[index]).expect(LIVES);
            self.roots[index] = self.spawn(index);
        }
        if !self.lures.is_empty() {
            for &lure in &self.lures {
                self.world.query_one_mut::<&mut Transform>(lure).expect(LIVES).translation.y =
                    self.random.f32();
            }
            let first = self.ik.frame() as usize % PATIENCE;
            (first..self.roots.len()).step_by(PATIENCE).for_each(|index| self.retarget(index));
        }
    }

    fn step(&mut self) {
        self.ik.update(&mut self.world, &NoPhysics, DT);
    }

    fn matrices(&self) -> Vec<Affine3A> {
        let of_entity = |&bone: &Entity| self.world.get::<&GlobalTransform>(bone).expect(LIVES).0;
        let of_root = |&root: &Entity| match self.world.get::<&BoneMatrices>(root) {
            Ok(bones) => Vec::from_iter(bones.get().iter().map(|&matrix| matrix.into())),
            Err(_) => self
                .world
                .get::<&ModelInstance>(root)
                .expect(LIVES)
                .nodes()
                .iter()
                .map(of_entity)
                .collect(),
        };
        self.roots.iter().flat_map(of_root).collect()
    }

    fn timings(&mut self) -> Option<Timings> {
        self.prepare();
        self.ik.set_timed(true);
        self.step();
        self.ik.set_timed(false);
        Some(self.ik.timings())
    }
}

/// The mannequin at another size, with one more bone in a place of its own, and with its own copies
/// of the clips. No two of these share a rig.
pub fn variant(mannequin: &Model, number: usize) -> Arc<Model> {
    let mut nodes = mannequin.skeleton().nodes().to_vec();
    nodes.iter_mut().for_each(|node| node.rest.translation *= 0.9 + 0.01 * number as f32);
    nodes.push(Node::new("Extra", Some(number), Transform::at(Vec3::Z * 0.1)));
    let mut model = Model::new(Skeleton::new(nodes).expect("a leaf makes no cycle"));
    for clip in mannequin.clips() {
        model.add_clip(clip.clone()).expect(HAS_BONE);
    }
    Arc::new(model)
}
