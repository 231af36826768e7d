//! Role names, wherever a bone is named.

use std::sync::Arc;

use glam::{Vec3, vec3};
use ik_core::{CopyPosition, HumanBone, Name, NoPhysics, Transform};
use ik_scene::ik_world::{
    EntityTarget, GlobalTransform, IkRuntime, PackedModel, Parent, spawn_model,
};
use ik_scene::{Options, Scene};

use super::{Folder, assert_near, awkward, name_of, position, stranger};
use crate::init::rig::Rig;

#[test]
fn each_of_the_mannequins_names_finds_its_bone_on_a_stranger() {
    let mut rig = stranger();
    // Fingers with no names are told apart by their places, which is tested elsewhere.
    for joint in rig.0.iter_mut().filter(|joint| joint.tag.ends_with(['1', '2', '3'])) {
        joint.name = format!("x_{}", joint.tag);
    }
    let model = rig.model();
    let is_tip = |tag: &str| tag.ends_with("End") || tag.ends_with('4');
    for (node, joint) in rig.0.iter().enumerate().filter(|(_, joint)| !is_tip(&joint.tag)) {
        assert_eq!(model.find_node(&joint.tag), Some(node), "{}", joint.tag);
    }
    for (role, node) in model.body().roles() {
        assert_eq!(model.find_node(&format!("rig:{role}").to_uppercase()), Some(node));
    }
    assert_eq!(model.find_node("LeftArm/LeftHand"), Some(rig.index("LeftHand")));
    assert_eq!(
        ["LeftArm/RightHand", "Jaw", "Tail", ""].map(|name| model.find_node(name)),
        [None; 4]
    );
    assert!(HumanBone::ALL.iter().all(|&role| HumanBone::from_name(role.name()) == Some(role)));
}

#[test]
fn a_real_name_wins_over_a_role() {
    let mut rig = stranger();
    rig.joint("LeftHandIndex3").name = "chest".into();
    assert_eq!(rig.model().find_node("Chest"), Some(rig.index("LeftHandIndex3")));

    let rig = stranger();
    let folder = Folder::with(&rig);
    folder.write("p.ron", r#"(bones: {"Head": [CopyPosition(source: "Chest")]})"#);
    let scene = folder.load(
        r#"(name: "Chest", position: (5, 0, 0)),
        (model: "m.gltf", profile: "p.ron", children: [(name: "Head")])"#,
    );
    assert_eq!(position(&scene, "Head"), vec3(5.0, 0.0, 0.0));
}

#[test]
fn bones_sockets_targets_and_paths_take_roles() {
    let mut rig = awkward();
    let folder = Folder::with(&rig);
    let goal = rig.joint("RightArm").at + vec3(0.1, -0.1, -0.2);
    for packed in [false, true] {
        let scene = folder.load(&format!(
            r#"(name: "Guard", model: "m.gltf", packed: {packed},
                bones: {{"RightHand": [TwoBoneIk(target_position: ({}, {}, {}))]}},
                children: [
                    (name: "Sword", socket: "RightHand"),
                    (name: "Own", components: [CopyPosition(source: "LeftForeArm")]),
                    (name: "Path", components: [CopyPosition(source: "RightArm/Sword", run: Late)]),
                ]),
            (name: "Other", components: [CopyPosition(source: "Guard/Head")])"#,
            goal.x, goal.y, goal.z
        ));
        let expected = [goal, goal, rig.joint("LeftForeArm").at, rig.joint("Head").at];
        for (name, expected) in ["Sword", "Path", "Own", "Other"].into_iter().zip(expected) {
            assert_near(position(&scene, name), expected, 1e-4);
        }
        let elbow = position(&scene, name_of(&rig, "RightForeArm"));
        let forearm = rig.joint("RightForeArm").at.distance(rig.joint("RightHand").at);
        assert!((elbow.distance(goal) - forearm).abs() < 1e-4, "the twist bone has bent");
    }
}

#[test]
fn scripts_tracks_and_overrides_take_roles() {
    let rig = stranger();
    let entity = r##"(model: "m.gltf",
        bones: {"LeftHand": [CopyPosition()], "RightHand": [CopyPosition()], "Head": [CopyPosition()]},
        children: [(name: "Mark", position: (1, 2, 3))],
        components: [
            Tracks(list: [(bone: "LeftHand", path: "CopyPosition.source", keys: [(value: "Mark")])]),
            Script(source: r#"function on_ready()
                set("RightArm/RightHand", "CopyPosition.source", "Mark")
                print(body().roles.LeftFoot, body().forward.z)
            end"#),
        ])"##;
    let options = Options::default().set(r#"Head.CopyPosition.source="Mark""#.parse().unwrap());
    let scene = Folder::with(&rig).try_load(entity, &options).unwrap();
    assert!(scene.script_errors().is_empty(), "{:?}", scene.script_errors());
    for tag in ["LeftHand", "RightHand", "Head"] {
        assert_near(position(&scene, name_of(&rig, tag)), vec3(1.0, 2.0, 3.0), 1e-4);
    }
    let printed = &scene.printed()[0];
    assert!(printed.contains(&format!("{}\t1", name_of(&rig, "LeftFoot"))), "{printed}");
}

#[test]
fn under_a_level_roles_come_from_the_own_body_and_join_its_parts() {
    let mut rig = stranger();
    let person = |x: f32| {
        format!(
            r#"(position: ({x}, 0, 0), children: [
                (model: "m.gltf", components: [FootIk()]),
                (name: "Hat{x}", components: [CopyPosition(source: "Head")]),
            ])"#
        )
    };
    let folder = Folder::with(&rig);
    let scene = folder.load(&format!("(children: [{}, {}])", person(1.0), person(5.0)));
    for x in [1.0, 5.0] {
        assert_near(position(&scene, &format!("Hat{x}")), rig.joint("Head").at + Vec3::X * x, 1e-3);
    }
    assert_eq!(scene.runtime().characters().count(), 2);
}

#[test]
fn a_mask_takes_roles() {
    let folder = Folder::with(&Rig::mannequin());
    let masked = |bone: &str| {
        let player = format!(r#"AnimationPlayer(layers: [(clip: "Run", mask: ["{bone}"])])"#);
        let mut scene: Scene =
            folder.load(&format!(r#"(model: "builtin:mannequin", components: [{player}])"#));
        scene.step();
        scene.hash()
    };
    assert_eq!(masked("LeftUpperArm"), masked("LeftArm"));
    assert_ne!(masked("LeftUpperArm"), masked("LeftLowerArm"));
}

#[test]
fn an_entitys_bone_is_found_once_a_model_appears_under_it() {
    let mut rig = stranger();
    let model = Arc::new(rig.model());
    for is_packed in [false, true] {
        let (mut world, mut ik) = (hecs::World::new(), IkRuntime::new());
        let guard = world.spawn((Transform::at(Vec3::X), Name::from("Guard")));
        let holder = world.spawn((Transform::IDENTITY, Parent(guard)));
        let copy = CopyPosition::new().source(guard.bone("Head"));
        let hat = world.spawn((Transform::IDENTITY, GlobalTransform::default(), copy));
        ik.update(&mut world, &NoPhysics, 0.0);
        assert_eq!(ik.diagnostics().count(), 1);

        let body = world.spawn((Transform::IDENTITY, Parent(holder)));
        match is_packed {
            true => world.insert_one(body, PackedModel::new(&model)).unwrap(),
            false => drop(spawn_model(&mut world, body, &model).unwrap()),
        }
        ik.update(&mut world, &NoPhysics, 0.0);
        let at = world.get::<&GlobalTransform>(hat).unwrap().0.translation.into();
        assert_near(at, rig.joint("Head").at + Vec3::X, 1e-4);
        assert_eq!(ik.diagnostics().count(), 0);
    }
}

#[test]
fn names_that_all_match_recognise_nothing() {
    let folder = Folder::with(&Rig::mannequin());
    let is_recognised = |head: &str| {
        let bones = format!(r#""{head}": [LookAt()], "LeftHand": [TwoBoneIk()]"#);
        let scene = folder.load(&format!(
            r#"(model: "m.gltf", components: [FootIk(mode: Simple)], bones: {{{bones}}})"#
        ));
        format!("{:?}", super::scenes::models(&scene)[0]).contains("Recognition")
    };
    assert_eq!(["Head", "UpperChest"].map(is_recognised), [false, true]);
}
