//! A hecs world and a rapier world, with bipeds that stand in both.

use hecs::{Entity, World};
use ik_core::glam::Vec3;
use ik_physics_rapier::rapier3d::prelude::*;
use ik_physics_rapier::{RapierGround, physics_handles};
use ik_world::{FootIk, FootMode, GlobalTransform, IkRuntime, Name, Parent, Transform};

/// The ankle's height above the sole, in metres.
pub const ANKLE_HEIGHT: f32 = 0.08;
pub const HIP_HEIGHT: f32 = 0.88;
/// The left foot is this far along +X from the root, and the right one along −X.
pub const FOOT_OFFSET: f32 = 0.15;

const DT: f32 = 1.0 / 60.0;

pub struct Biped {
    /// Holds the `FootIk`.
    pub root: Entity,
    pub hips: Entity,
    /// Left, then right.
    pub feet: [Entity; 2],
}

pub struct Game {
    pub world: World,
    pub physics: PhysicsWorld,
    pub groups: InteractionGroups,
    ik: IkRuntime,
}

impl Game {
    pub fn new(scenery: impl IntoIterator<Item = ColliderBuilder>) -> Self {
        let physics = crate::support::world_of(scenery);
        Self {
            world: World::new(),
            physics,
            groups: InteractionGroups::all(),
            ik: IkRuntime::new(),
        }
    }

    pub fn node(&mut self, name: &str, parent: Option<Entity>, at: impl Into<Vec3>) -> Entity {
        let parts = (Name::from(name), Transform::at(at.into()), GlobalTransform::default());
        let entity = self.world.spawn(parts);
        if let Some(parent) = parent {
            self.world.insert_one(entity, Parent(parent)).unwrap();
        }
        entity
    }

    /// A biped with bent knees, whose soles are at `at` in its parent's space.
    pub fn biped(&mut self, parent: Option<Entity>, at: impl Into<Vec3>) -> Biped {
        let root = self.node("Biped", parent, at);
        self.world.insert_one(root, FootIk::new().mode(FootMode::Simple)).unwrap();
        let hips = self.node("Hips", Some(root), Vec3::Y * HIP_HEIGHT);
        let half_leg = (HIP_HEIGHT - ANKLE_HEIGHT) / 2.0;
        let feet = [("LeftFoot", FOOT_OFFSET), ("RightFoot", -FOOT_OFFSET)].map(|(foot, x)| {
            let thigh = self.node("Thigh", Some(hips), [x, 0.0, 0.0]);
            let knee = self.node("Knee", Some(thigh), [0.0, -half_leg, 0.1]);
            self.node(foot, Some(knee), [0.0, -half_leg, -0.1])
        });
        Biped { root, hips, feet }
    }

    /// A body that stays where its collider was built.
    pub fn body(&mut self, collider: ColliderBuilder) -> RigidBodyHandle {
        self.physics.insert(RigidBodyBuilder::kinematic_position_based(), collider).0
    }

    /// Makes a body, and lists it on `owner`.
    pub fn give_body(&mut self, owner: Entity, collider: ColliderBuilder) {
        let handles = physics_handles([self.body(collider)], []);
        self.world.insert_one(owner, handles).unwrap();
    }

    pub fn run_frame(&mut self) {
        self.physics.step();
        let ground = RapierGround::new(&self.physics).with_groups(self.groups);
        self.ik.update(&mut self.world, &ground, DT);
        let diagnostics: Vec<_> = self.ik.diagnostics().collect();
        assert!(diagnostics.is_empty(), "{diagnostics:?}");
    }

    /// Runs until smoothing has no gap left to close.
    pub fn settle(&mut self) {
        (0..60).for_each(|_| self.run_frame());
    }

    pub fn placement(&self, entity: Entity) -> GlobalTransform {
        *self.world.get::<&GlobalTransform>(entity).unwrap()
    }

    pub fn height(&self, entity: Entity) -> f32 {
        self.placement(entity).position().y
    }

    #[track_caller]
    pub fn assert_soles_at(&self, biped: &Biped, expected: [f32; 2]) {
        let soles = biped.feet.map(|foot| self.height(foot) - ANKLE_HEIGHT);
        let is_right = |foot: usize| (soles[foot] - expected[foot]).abs() < 1e-3;
        assert!(is_right(0) && is_right(1), "soles at {soles:?}, not {expected:?}");
    }
}
