//! A game's own components instead of the default ones.

use std::sync::Arc;

use ik_world::glam::{Affine3A, Mat4, Vec3, vec3};
use ik_world::hecs::{DynamicBundle, Entity, World};
use ik_world::*;

use crate::support::*;

const ARM: [(&str, Vec3); 3] =
    [("Shoulder", Vec3::Y), ("Elbow", vec3(0.3, 0.0, -0.1)), ("Hand", vec3(0.3, 0.0, 0.1))];

struct Centimetres([f32; 3]);
struct ChildOf(Entity);
enum Separate {}

impl Host for Separate {
    type Local = Centimetres;
    type World = Mat4;
    type Parent = ChildOf;
    type Name = String;

    fn local(local: &Centimetres) -> Transform {
        Transform::at(Vec3::from(local.0) / 100.0)
    }
    fn set_world(world: &mut Mat4, solved: Affine3A) {
        *world = solved.into();
    }
    fn parent(parent: &ChildOf) -> Option<Entity> {
        Some(parent.0)
    }
    fn name(name: &String) -> &str {
        name
    }
}

#[test]
fn a_host_keeps_its_own_types_and_may_edit_a_name_in_place() {
    let (mut world, mut ik) = (World::new(), IkRuntime::<Separate>::default());
    let parts =
        |name: &str, at: Vec3| (name.to_owned(), Centimetres((at * 100.0).into()), Mat4::ZERO);
    let handle = world.spawn(parts("Handle", HANDLE));
    let mut hand = world.spawn(parts("Hero", Vec3::ZERO));
    for (name, at) in ARM {
        let parent = std::mem::replace(&mut hand, world.spawn(parts(name, at)));
        world.insert_one(hand, ChildOf(parent)).unwrap();
    }
    world.insert_one(hand, reach("Handle")).unwrap();
    for (first_letter, expected, binds) in
        [("H", HANDLE, 1), ("H", HANDLE, 1), ("C", RESTING_HAND, 2)]
    {
        world.get::<&mut String>(handle).unwrap().replace_range(..1, first_letter);
        ik.update(&mut world, &NoPhysics, DT);
        assert_near(world.get::<&Mat4>(hand).unwrap().w_axis.truncate(), expected);
        assert_eq!(ik.stats().binds, binds);
    }
}

struct SceneNode {
    label: &'static str,
    parent: Option<Entity>,
    local: Vec3,
    world: Vec3,
}

impl Host for SceneNode {
    type Local = Self;
    type World = Self;
    type Parent = Self;
    type Name = Self;

    fn local(node: &Self) -> Transform {
        Transform::at(node.local)
    }
    fn set_world(node: &mut Self, solved: Affine3A) {
        node.world = solved.translation.into();
    }
    fn parent(node: &Self) -> Option<Entity> {
        node.parent
    }
    fn name(node: &Self) -> &str {
        node.label
    }
}

#[test]
fn one_component_may_hold_transforms_parent_and_name() {
    let (mut world, mut ik) = (World::new(), IkRuntime::<SceneNode>::default());
    let mut spawn = |parent, (label, local)| {
        Some(world.spawn((SceneNode { label, parent, local, world: Vec3::NAN },)))
    };
    spawn(None, ("Handle", HANDLE));
    let hand = ARM.into_iter().fold(None, &mut spawn);
    let (torch, hand) = (spawn(hand, ("Torch", Vec3::Y)).unwrap(), hand.unwrap());
    world.insert_one(hand, reach("Handle")).unwrap();
    for (parent, expected) in [(Some(hand), HANDLE + Vec3::Y), (None, Vec3::Y)] {
        world.get::<&mut SceneNode>(torch).unwrap().parent = parent;
        ik.update(&mut world, &NoPhysics, DT);
        assert_near(world.get::<&SceneNode>(torch).unwrap().world, expected);
    }
}

#[test]
fn the_control_api_finds_bones_by_a_hosts_names() {
    let (mut world, mut ik) = (World::new(), IkRuntime::<SceneNode>::default());
    let mut parent = None;
    let [shoulder, _, hand] = ARM.map(|(label, local)| {
        let bone = world.spawn((SceneNode { label, parent, local, world: Vec3::NAN },));
        *parent.insert(bone)
    });
    world.insert_one(hand, TwoBoneIk::new()).unwrap();
    ik.control(&mut world).on(shoulder).ik_set_target("Hand", HANDLE).unwrap();
    ik.update(&mut world, &NoPhysics, DT);
    assert_near(world.get::<&SceneNode>(hand).unwrap().world, HANDLE);
}

/// Wraps [`Transform`], so that poses can be compared with the default host's bit for bit.
struct WrappedTransform(Transform);
enum Wrapped {}

impl Host for Wrapped {
    type Local = WrappedTransform;
    type World = Affine3A;
    type Parent = ChildOf;
    type Name = String;

    fn local(local: &WrappedTransform) -> Transform {
        local.0
    }
    fn set_world(world: &mut Affine3A, solved: Affine3A) {
        *world = solved;
    }
    fn parent(parent: &ChildOf) -> Option<Entity> {
        Some(parent.0)
    }
    fn name(name: &String) -> &str {
        name
    }
}

impl WritableHost for Wrapped {
    fn node(name: &Name, local: Transform, parent: Entity) -> impl DynamicBundle {
        (name.to_string(), WrappedTransform(local), Affine3A::ZERO, ChildOf(parent))
    }
    fn set_local(local: &mut WrappedTransform, transform: Transform) {
        local.0 = transform;
    }
}

/// A head that moves at 1 m/s, with two sphere colliders, one of which blocks its hair. It is built
/// only from names that `ik_world` exports.
fn avatar() -> Arc<Model> {
    let hanging = Transform::at(vec3(0.01, -0.1, 0.0));
    let hair = (0..3).map(|index| Node::new(format!("Hair{index}"), Some(index), hanging));
    let head = Node::new("Head", None, Transform::IDENTITY);
    let mut model = Model::new(Skeleton::new([head].into_iter().chain(hair).collect()).unwrap());
    let stride =
        Track::translation(0, Interpolation::Linear, vec![0.0, 1.0], &[Vec3::ZERO, Vec3::Z]);
    model.add_clip(Clip::new("Walk", &[stride]).unwrap()).unwrap();
    for (name, height) in [("Low", -0.3), ("High", 0.3)] {
        let sphere = SpringCollider::new().radius(0.08).offset(Vec3::Y * height);
        model.add_spring_collider(0, name, sphere).unwrap();
    }
    model
        .add_spring_chain(1, SpringBones::new().joints_only(true).colliders(vec!["Low".into()]))
        .unwrap();
    assert_eq!(model.human_bone(HumanBone::Head), None);
    model.into()
}

/// The end of the avatar's hair after half a second, under a parent that doubles its size.
fn hair_end<H: WritableHost>(is_packed: bool, to_affine: fn(&H::World) -> Affine3A) -> Vec3 {
    let (mut world, mut ik, model) = (World::new(), IkRuntime::<H>::default(), avatar());
    let (level, doubled) = (world.spawn(()), Transform::IDENTITY.with_scale(Vec3::splat(2.0)));
    let giant = world.spawn(H::node(&"Giant".into(), doubled, level));
    let hero = world.spawn(H::node(&"Hero".into(), Transform::IDENTITY, giant));
    world
        .insert_one(hero, AnimationPlayer::new().clip("Walk").root_motion(RootMotion::Apply))
        .unwrap();
    let end = if is_packed {
        world.insert(hero, (PackedModel::new(&model), BoneMatrices::default())).unwrap();
        add_packed_springs_with::<H>(&mut world, hero).unwrap();
        None
    } else {
        spawn_model_with::<H>(&mut world, hero, &model).unwrap().find("Hair2")
    };
    for _ in 0..30 {
        apply_root_motion_with::<H>(&mut world, DT);
        ik.update(&mut world, &NoPhysics, DT);
    }
    assert_eq!(ik.diagnostics().count(), 0);
    let end = match end {
        Some(end) => to_affine(&world.get::<&H::World>(end).unwrap()).translation.into(),
        None => world.get::<&BoneMatrices>(hero).unwrap().get()[3].translation,
    };
    despawn_model(&mut world, hero).unwrap();
    assert!(world.len() == 2 && world.contains(giant));
    end
}

#[test]
fn a_model_is_spawned_swung_moved_and_despawned_with_a_hosts_components() {
    let ours = hair_end::<DefaultHost>(false, |world| world.0);
    let sphere = vec3(0.0, -0.6, 1.0);
    assert!((ours.distance(sphere) - 2.0 * (0.08 + 0.02)).abs() < 0.01, "{ours}");
    for is_packed in [false, true] {
        assert_eq!(hair_end::<Wrapped>(is_packed, |world| *world), ours);
    }
}

#[test]
fn a_ground_can_be_written_with_only_ik_world_imports() {
    struct Shelf;
    impl Ground for Shelf {
        fn cast(&self, _: &Caster, casts: &[Cast], hits: &mut [Option<Hit>]) {
            for (cast, hit) in casts.iter().zip(hits) {
                let top = cast.origin.with_y(0.1);
                *hit =
                    (cast.direction.y < 0.0).then(|| Hit::new(cast.origin.y - 0.1, top, Vec3::Y));
            }
        }
    }
    let ankle = |ground: &dyn Ground| {
        let mut world = World::new();
        let hero = world.spawn((Transform::IDENTITY, FootIk::new()));
        let bones = spawn_model(&mut world, hero, &Arc::new(ik_samples::mannequin())).unwrap();
        IkRuntime::new().update(&mut world, ground, DT);
        world.get::<&GlobalTransform>(bones.find("LeftFoot").unwrap()).unwrap().position()
    };
    assert_near(ankle(&Shelf), ankle(&NoPhysics) + Vec3::Y * 0.1);
}
