//! A host with one hero, and what can be measured of that hero's bones.

use std::sync::Arc;

use hecs::{Component, Entity, World};
use ik_core::glam::{Affine3A, Quat, Vec3};
use ik_physics_rapier::rapier3d::prelude::{ColliderBuilder, PhysicsWorld, RigidBodyBuilder};
use ik_physics_rapier::{Ragdolls, RapierGround};
use ik_world::*;

pub const DT: f32 = 1.0 / 60.0;
pub const MODES: [RagdollMode; 3] =
    [RagdollMode::Animated, RagdollMode::Powered, RagdollMode::Limp];

pub struct Game {
    pub world: World,
    pub physics: PhysicsWorld,
    pub ik: IkRuntime,
    pub ragdolls: Ragdolls,
    pub hero: Entity,
    pub model: Arc<Model>,
    /// The length of a frame, and the velocity at which the host moves the hero's root.
    pub dt: f32,
    pub velocity: Vec3,
    /// The seconds that the physics has yet to step.
    pub owed: f32,
}

/// Each node's world transform.
#[derive(Clone, PartialEq, Debug)]
pub struct Still(pub Vec<Affine3A>);

impl Game {
    /// A packed hero with a default ragdoll, in an empty world.
    pub fn in_the_void(model: &Arc<Model>, place: Transform, clip: &str) -> Self {
        let mut world = World::new();
        let hero =
            world.spawn((place, PackedModel::new(model), BoneMatrices::default(), Ragdoll::new()));
        if !clip.is_empty() {
            world.insert_one(hero, AnimationPlayer::new().clip(clip)).unwrap();
        }
        let (physics, ik, ragdolls) = (PhysicsWorld::new(), IkRuntime::new(), Ragdolls::new());
        Self {
            world,
            physics,
            ik,
            ragdolls,
            hero,
            model: model.clone(),
            dt: DT,
            velocity: Vec3::ZERO,
            owed: 0.0,
        }
    }

    /// The same on a floor at height 0.
    pub fn new(model: &Arc<Model>, place: Transform, clip: &str) -> Self {
        let mut game = Self::in_the_void(model, place, clip);
        game.add_box(Vec3::NEG_Y, Vec3::new(200.0, 1.0, 200.0));
        game
    }

    pub fn mannequin(clip: &str) -> Self {
        Self::new(&ik_samples::mannequin().into(), Transform::IDENTITY, clip)
    }

    pub fn add_box(&mut self, center: Vec3, half: Vec3) {
        let body = RigidBodyBuilder::fixed().translation(center);
        self.physics.insert(body, ColliderBuilder::cuboid(half.x, half.y, half.z));
    }

    pub fn get<T: Component>(&mut self) -> &mut T {
        self.world.query_one_mut::<&mut T>(self.hero).unwrap()
    }

    pub fn add(&mut self, component: impl Component) {
        self.world.insert_one(self.hero, component).unwrap();
    }

    pub fn set_mode(&mut self, mode: RagdollMode) {
        self.get::<Ragdoll>().mode = mode;
    }

    pub fn status(&self) -> RagdollStatus {
        self.world.get::<&RagdollStatus>(self.hero).map(|it| (*it).clone()).unwrap_or_default()
    }

    pub fn hit(&mut self, bone: &str, impulse: Vec3) {
        self.ik.control(&mut self.world).on(self.hero).ragdoll_hit(bone, impulse).unwrap();
    }

    pub fn simulate(&mut self) {
        let Self { world, physics, ik, ragdolls, .. } = self;
        ragdolls.sync(ik, world, &mut *physics, self.dt);
        self.owed += self.dt;
        while self.owed > 0.9999 * physics.integration_parameters.dt {
            self.owed -= physics.integration_parameters.dt;
            ragdolls.drive(&mut *physics);
            physics.step();
        }
        ragdolls.read(ik, world, &mut *physics);
        apply_ragdoll_roots(world);
    }

    pub fn update(&mut self) {
        if !self.status().is_down() {
            let step = self.velocity * self.dt;
            self.get::<Transform>().translation += step;
        }
        self.ik.update(&mut self.world, &RapierGround::new(&self.physics), self.dt);
    }

    pub fn frame(&mut self) -> Still {
        self.simulate();
        self.update();
        self.still()
    }

    pub fn play(&mut self, seconds: f32) -> Vec<Still> {
        (0..(seconds / self.dt).round() as usize).map(|_| self.frame()).collect()
    }

    pub fn still(&self) -> Still {
        let global = |&node: &Entity| self.world.get::<&GlobalTransform>(node).unwrap().0;
        Still(match self.world.get::<&BoneMatrices>(self.hero) {
            Ok(bones) => bones.get().iter().map(|&bone| bone.into()).collect(),
            Err(_) => self
                .world
                .get::<&ModelInstance>(self.hero)
                .unwrap()
                .nodes()
                .iter()
                .map(global)
                .collect(),
        })
    }

    pub fn node(&self, bone: &str) -> usize {
        self.model.find_node(bone).unwrap()
    }

    /// The nodes that have parts.
    pub fn part_nodes(&self) -> Vec<usize> {
        self.ragdolls.parts(self.hero).map(|part| part.node).collect()
    }

    /// The farthest that a body is from its bone.
    pub fn body_gap(&self) -> f32 {
        let still = self.still();
        let parts = self.ragdolls.parts(self.hero);
        largest(
            parts.map(|it| self.physics.bodies[it.body].translation().distance(still.at(it.node))),
        )
    }
}

impl Still {
    pub fn at(&self, node: usize) -> Vec3 {
        self.0[node].translation.into()
    }

    pub fn rotation(&self, node: usize) -> Quat {
        self.0[node].to_scale_rotation_translation().1.normalize()
    }

    /// The farthest that one of these nodes is from its place in `other`.
    pub fn gap(&self, other: &Self, nodes: &[usize]) -> f32 {
        largest(nodes.iter().map(|&node| self.at(node).distance(other.at(node))))
    }
}

/// How far two films are apart, in each frame.
pub fn gaps(film: &[Still], other: &[Still], nodes: &[usize]) -> Vec<f32> {
    film.iter().zip(other).map(|(one, other)| one.gap(other, nodes)).collect()
}

/// NaN wins, and so does nothing at all.
pub fn largest(values: impl IntoIterator<Item = f32>) -> f32 {
    values.into_iter().reduce(|a, b| if a.is_nan() || a > b { a } else { b }).unwrap_or(f32::NAN)
}

/// The farthest that a node is from where its last step would have taken it, in metres.
pub fn largest_jolt(film: &[Still], nodes: &[usize]) -> f32 {
    let jolt = |three: &[Still], node: usize| {
        (three[0].at(node) - 2.0 * three[1].at(node) + three[2].at(node)).length()
    };
    largest(film.windows(3).flat_map(|three| nodes.iter().map(move |&node| jolt(three, node))))
}

/// The most that a node turns in a frame, in degrees.
pub fn largest_turn(film: &[Still], nodes: &[usize]) -> f32 {
    let turn = |two: &[Still], node: usize| {
        let turn = two[0].rotation(node).inverse() * two[1].rotation(node);
        2.0 * turn.xyz().length().atan2(turn.w.abs()).to_degrees()
    };
    largest(film.windows(2).flat_map(|two| nodes.iter().map(move |&node| turn(two, node))))
}
