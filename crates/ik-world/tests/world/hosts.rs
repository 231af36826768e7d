//! A game's own components in place of ours.

use ik_world::glam::{Affine3A, Mat4, Vec3, vec3};
use ik_world::hecs::{Entity, World};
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
fn one_component_may_play_every_part() {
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
