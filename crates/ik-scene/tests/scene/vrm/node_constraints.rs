//! `VRMC_node_constraint`, against the specification's pseudocode in glam.

use glam::{Quat, Vec3, vec3};
use hecs::World;
use ik_core::{NoPhysics, NodeConstraint, Transform, euler_degrees};
use ik_scene::Profile;
use ik_world::{GlobalTransform, IkRuntime};
use serde_json::{Value, json};

use super::{file, in_a_game};
use crate::support::*;

fn node(name: &str, at: Vec3, degrees: Vec3, children: &[usize], constraint: Value) -> Value {
    let rotation = euler_degrees(degrees).to_array();
    let extension = json!({ "specVersion": "1.0", "constraint": constraint });
    let extension = (!constraint.is_null()).then_some(extension);
    json!({
        "name": name, "translation": at.to_array(), "rotation": rotation, "children": children,
        "extensions": { "VRMC_node_constraint": extension },
    })
}

/// An arm and four helpers. `Echo` is above its source, and before it in the file.
fn arm() -> String {
    let roll = json!({ "roll": { "source": 2, "rollAxis": "Y", "weight": 0.6 } });
    let aim = json!({ "aim": { "source": 2, "aimAxis": "NegativeZ", "weight": 0.8 } });
    let rotation = |source| json!({ "rotation": { "source": source, "weight": 0.7 } });
    let nodes = json!([
        node("Upper", Vec3::Y, vec3(10.0, 20.0, 30.0), &[1, 3], Value::Null),
        node("Lower", Vec3::X, vec3(0.0, 40.0, 5.0), &[2, 4], Value::Null),
        node("Hand", Vec3::X, vec3(-25.0, 15.0, 50.0), &[], Value::Null),
        node("Echo", Vec3::Z, vec3(35.0, 0.0, -20.0), &[5, 6], rotation(5)),
        node("Twist", Vec3::X * 0.5, vec3(5.0, -30.0, 70.0), &[], roll),
        node("Copy", Vec3::Y, vec3(0.0, 65.0, 10.0), &[], rotation(4)),
        node("Sleeve", Vec3::X, vec3(45.0, 10.0, 0.0), &[], aim),
    ]);
    file(nodes, json!({}))
}

#[test]
fn roll_rotation_and_aim_follow_the_specification_in_dependency_order() {
    let root = Transform { rotation: Quat::from_rotation_y(1.0), ..Transform::IDENTITY };
    let (mut world, _, instance) = in_a_game(&arm(), root.with_scale(Vec3::splat(2.0)));
    let rest = |node: usize| instance.model().skeleton().nodes()[node].rest.rotation;
    let global = |world: &World, node: usize| {
        let global = world.get::<&GlobalTransform>(instance.nodes()[node]).unwrap();
        let (_, rotation, position) = global.0.to_scale_rotation_translation();
        (rotation, position)
    };
    let mut ik = IkRuntime::new();
    for degrees in [Vec3::ZERO, vec3(50.0, -70.0, 20.0), vec3(-80.0, 130.0, 95.0)] {
        let hand = rest(2) * euler_degrees(degrees);
        world.get::<&mut Transform>(instance.nodes()[2]).unwrap().rotation = hand;
        ik.update(&mut world, &NoPhysics, 0.01);

        let in_parent = rest(2) * (rest(2).inverse() * hand) * rest(2).inverse();
        let in_twist = rest(4).inverse() * in_parent * rest(4);
        let swing = Quat::from_rotation_arc(Vec3::Y, in_twist * Vec3::Y);
        let twist = rest(4).slerp(rest(4) * swing.inverse() * in_twist, 0.6);
        let copy = rest(5).slerp(rest(5) * rest(4).inverse() * twist, 0.7);
        let echo = rest(3).slerp(rest(3) * rest(5).inverse() * copy, 0.7);
        let parent = global(&world, 3).0;
        let to_hand = (global(&world, 2).1 - global(&world, 6).1).normalize();
        let arc = Quat::from_rotation_arc(parent * rest(6) * Vec3::NEG_Z, to_hand);
        let sleeve = rest(6).slerp(parent.inverse() * arc * parent * rest(6), 0.8);
        for (node, parent, want) in [(4, 1, twist), (5, 3, copy), (3, 0, echo), (6, 3, sleeve)] {
            let got = global(&world, parent).0.inverse() * global(&world, node).0;
            assert!((got.inverse() * want).xyz().length() < 1e-4, "node {node} at {degrees}");
        }
    }
}

#[test]
fn helpers_see_the_solved_pose_packed_or_not_and_without_springs() {
    let hero = |fields: &str, weight: f32| {
        let look = format!("LookAt(target_position: (9, 9, 0), max_angle: 180, weight: {weight})");
        let hero = format!(
            r#"(model: "a.gltf", {fields} bones: {{"Hand": [{look}]}},
                children: [(name: "Probe", socket: "Copy", position: (1, 1, 1))])"#
        );
        let mut scene = load_beside(&[("a.gltf", &arm())], &hero).unwrap();
        play(&mut scene, 1);
        at(&scene, "Probe")
    };
    assert!(hero("", 1.0).distance(hero("", 0.0)) > 0.05);
    assert_eq!(hero("packed: true,", 1.0), hero("", 1.0));
    assert_eq!(hero("springs: false,", 1.0), hero("", 1.0));
}

#[test]
fn a_captured_profile_holds_only_the_constraints_that_were_changed() {
    let (world, hero, instance) = in_a_game(&arm(), Transform::IDENTITY);
    world.get::<&mut NodeConstraint>(instance.nodes()[4]).unwrap().amount = 0.25;
    let text = Profile::capture(&world, hero).unwrap().to_ron().unwrap();
    assert_eq!(text.matches("NodeConstraint").count(), 1, "{text}");
    assert!(text.contains("amount: 0.25"), "{text}");
}
