//! A small world to test on, and ways to read it that do not go through the runtime.

use std::sync::{Arc, LazyLock};

use ik_world::glam::{Affine3A, Vec3, vec3};
use ik_world::hecs::{Component, DynamicBundle, Entity, RefMut, World};
use ik_world::*;

pub const DT: f32 = 1.0 / 60.0;
/// The tolerance, in metres or as the chord between unit directions.
const TOLERANCE: f32 = 1e-4;

pub static MANNEQUIN: LazyLock<Arc<Model>> = LazyLock::new(|| Arc::new(ik_samples::mannequin()));

/// A world and its runtime.
#[derive(Default)]
pub struct TestApp {
    pub world: World,
    pub ik: IkRuntime,
}

/// A root with a head, and a bent arm that reaches 0.63 m from (0, 1, 0).
#[derive(Clone, Copy)]
pub struct TestCharacter {
    pub root: Entity,
    pub head: Entity,
    pub shoulder: Entity,
    pub elbow: Entity,
    pub hand: Entity,
}

/// A position that a test character at the origin can reach.
pub const HANDLE: Vec3 = vec3(0.2, 0.8, 0.3);
/// The authored position of a test character's hand.
pub const RESTING_HAND: Vec3 = vec3(0.6, 1.0, 0.0);

impl TestApp {
    /// Spawns a top-level entity.
    pub fn top(&mut self, name: &str, at: Vec3) -> Entity {
        self.world.spawn((Name::from(name), Transform::at(at), GlobalTransform::default()))
    }

    pub fn child(&mut self, parent: Entity, name: &str, at: Vec3) -> Entity {
        let child = self.top(name, at);
        self.put(child, Parent(parent));
        child
    }

    pub fn character(&mut self, name: &str, at: Vec3) -> TestCharacter {
        let root = self.top(name, at);
        let head = self.child(root, "Head", vec3(0.0, 1.5, 0.0));
        let shoulder = self.child(root, "Shoulder", Vec3::Y);
        let elbow = self.child(shoulder, "Elbow", vec3(0.3, 0.0, -0.1));
        let hand = self.child(elbow, "Hand", vec3(0.3, 0.0, 0.1));
        TestCharacter { root, head, shoulder, elbow, hand }
    }

    pub fn mannequin(&mut self, name: &str, at: Vec3) -> (Entity, ModelInstance) {
        let root = self.top(name, at);
        (root, spawn_model(&mut self.world, root, &MANNEQUIN).unwrap())
    }

    pub fn put(&mut self, entity: Entity, component: impl Component) {
        self.put_all(entity, (component,));
    }

    pub fn put_all(&mut self, entity: Entity, components: impl DynamicBundle) {
        self.world.insert(entity, components).unwrap();
    }

    pub fn take<C: Component>(&mut self, entity: Entity) -> C {
        self.world.remove_one(entity).unwrap()
    }

    pub fn edit<C: Component>(&mut self, entity: Entity) -> RefMut<'_, C> {
        self.world.get::<&mut C>(entity).unwrap()
    }

    pub fn despawn(&mut self, entity: Entity) {
        self.world.despawn(entity).unwrap();
    }

    pub fn update(&mut self) {
        self.update_by(DT);
    }

    pub fn update_by(&mut self, dt: f32) {
        self.ik.update(&mut self.world, &NoPhysics, dt);
    }

    pub fn global(&self, entity: Entity) -> Affine3A {
        self.world.get::<&GlobalTransform>(entity).unwrap().0
    }

    pub fn position(&self, entity: Entity) -> Vec3 {
        self.global(entity).translation.into()
    }

    pub fn aim(&self, entity: Entity) -> Vec3 {
        self.global(entity).z_axis.normalize().into()
    }

    /// The product of the `Transform`s from the root to an entity, computed with glam.
    pub fn authored(&self, entity: Entity) -> Affine3A {
        let local = affine(&self.world.get::<&Transform>(entity).unwrap());
        self.world.get::<&Parent>(entity).map_or(local, |parent| self.authored(parent.0) * local)
    }

    pub fn problems(&self) -> Vec<Problem> {
        self.ik.diagnostics().map(|diagnostic| diagnostic.problem.clone()).collect()
    }

    pub fn messages(&self) -> Vec<String> {
        self.ik.diagnostics().map(Diagnostic::to_string).collect()
    }

    /// The bits of every `GlobalTransform`.
    pub fn bits(&self) -> Vec<(Entity, [u32; 12])> {
        let mut query = self.world.query::<(Entity, &GlobalTransform)>();
        let mut all: Vec<_> = query.iter().map(|(entity, at)| (entity, bits(at.0))).collect();
        all.sort_unstable();
        all
    }

    #[track_caller]
    pub fn assert_at(&self, entity: Entity, expected: Vec3) {
        assert_near(self.position(entity), expected);
    }

    #[track_caller]
    pub fn assert_aims_at(&self, entity: Entity, point: Vec3) {
        assert_near(self.aim(entity), (point - self.position(entity)).normalize());
    }

    #[track_caller]
    pub fn assert_watches(&self, entity: Entity, target: Entity) {
        self.assert_aims_at(entity, self.position(target));
    }

    #[track_caller]
    pub fn assert_as_authored(&self, entity: Entity) {
        assert_same_transform(self.global(entity), self.authored(entity));
    }

    #[track_caller]
    pub fn assert_no_problems(&self) {
        assert_eq!(self.messages(), [""; 0]);
    }
}

/// A look-at with no cone, so that its aim shows which entity it found.
pub fn watch(target: impl Into<Target>) -> LookAt {
    LookAt::new().target(target).max_angle(180.0)
}

pub fn reach(target: impl Into<Target>) -> TwoBoneIk {
    TwoBoneIk::new().target(target)
}

pub fn affine(local: &Transform) -> Affine3A {
    Affine3A::from_scale_rotation_translation(local.scale, local.rotation, local.translation)
}

pub fn bits(matrix: Affine3A) -> [u32; 12] {
    matrix.to_cols_array().map(f32::to_bits)
}

#[track_caller]
pub fn assert_near(found: Vec3, expected: Vec3) {
    assert!(found.distance(expected) < TOLERANCE, "{found} is not at {expected}");
}

#[track_caller]
pub fn assert_same_transform(found: Affine3A, expected: Affine3A) {
    assert!(found.abs_diff_eq(expected, TOLERANCE), "{found} is not {expected}");
}
