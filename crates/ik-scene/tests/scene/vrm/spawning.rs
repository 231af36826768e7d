//! A model's springs in games and in scenes: replaced, left out, scaled and saved.

use glam::Vec3;
use ik_core::{SpringBones, SpringCollider, Transform};
use ik_scene::{Profile, Scene};
use ik_world::{ModelSprings, spawn_bare_model, spawn_model};
use serde_json::json;

use super::{file, in_a_game, model};
use crate::support::*;

/// Two strands hang from a head, and the nodes below their roots share one name. The head has two
/// spheres, of which `Left` meets the one that is in its way, and `Right` the other, which is not.
/// `Right` also meets a chest, and does not feel the motion of node 8.
fn avatar() -> String {
    let strand = |child: Option<usize>| json!({ "name": "Hair", "translation": [0, -0.1, 0], "children": Vec::from_iter(child) });
    let nodes = json!([
        { "name": "Head", "children": [1, 4] },
        { "name": "Left", "translation": [0.02, 0, 0], "children": [2] }, strand(Some(3)), strand(None),
        { "name": "Right", "translation": [-0.02, 0, 0], "children": [5] }, strand(Some(6)), strand(None),
        { "name": "Chest", "translation": [0, -1, 0] },
        { "name": "Hair", "children": [0, 7] },
    ]);
    let sphere = |node, y| json!({ "node": node, "shape": { "sphere": { "offset": [0, y, 0], "radius": 0.05 } } });
    let joints = |nodes: [usize; 3]| {
        nodes.map(|node| json!({ "node": node, "gravityPower": 0.1, "hitRadius": 0.01 }))
    };
    let springs = json!({
        "colliders": [sphere(0, -0.2), sphere(0, 0.2), sphere(7, 0.0)],
        "colliderGroups": [{ "colliders": [0] }, { "colliders": [1, 2] }],
        "springs": [
            { "joints": joints([1, 2, 3]), "colliderGroups": [0] },
            { "joints": joints([4, 5, 6]), "colliderGroups": [1], "center": 8 },
        ],
    });
    file(nodes, json!({ "VRMC_springBone": springs }))
}

fn scene(fields: &str) -> Scene {
    let entity = format!(r#"(name: "Hero", model: "a.vrm", {fields})"#);
    let scene = load_beside(&[("a.vrm", &avatar())], &entity).unwrap();
    assert!(scene.warnings().is_empty(), "{:?}", scene.warnings());
    scene
}

fn reloaded(scene: &Scene) -> Scene {
    let folder = folder_with(&[("a.vrm", &avatar()), ("s.ron", &scene.to_ron().unwrap())]);
    Scene::load(folder.path().join("s.ron"), &Default::default()).unwrap()
}

/// The ends of `Left` and `Right` after a second, from the head.
fn ends(mut scene: Scene) -> [Vec3; 2] {
    play(&mut scene, 60);
    [3, 6].map(|node| scene.entities().nth(1 + node).unwrap().pose().position - at(&scene, "Head"))
}

fn counts(world: &hecs::World) -> [usize; 2] {
    [world.query::<&SpringBones>().iter().count(), world.query::<&SpringCollider>().iter().count()]
}

const WALKING: &str = "components: [Motion(velocity: (0, 0, 1))]";
const RIGHT_AT_REST: Vec3 = Vec3::new(-0.02, -0.2, 0.0);

#[test]
fn each_chain_meets_its_own_colliders_and_has_its_own_centre() {
    let [left, right] = ends(scene(""));
    assert!((left.distance(Vec3::Y * -0.2) - 0.06).abs() < 1e-3, "{left}");
    assert_near(right, RIGHT_AT_REST, 1e-5);

    let [left, right] = ends(scene(WALKING));
    assert!(left.z < -0.05, "{left}");
    assert_near(right, RIGHT_AT_REST, 1e-4);
}

#[test]
fn a_scaled_avatar_moves_as_a_scaled_picture_of_itself() {
    let small = ends(scene(WALKING));
    for settings in ["", "CharacterSettings(length_scale: 3)"] {
        let giant =
            scene(&format!("scale: 3, components: [Motion(velocity: (0, 0, 3)), {settings}]"));
        ends(giant)
            .into_iter()
            .zip(small)
            .for_each(|(end, small)| assert_near(end / 3.0, small, 1e-4));
    }
}

#[test]
fn two_avatars_in_one_character_keep_to_their_own_bones() {
    let pair = r#"(children: [(model: "a.vrm"), (model: "a.vrm", position: (5, 0, 0))])"#;
    let mut scene = load_beside(&[("a.vrm", &avatar())], pair).unwrap();
    play(&mut scene, 10);
    assert!(scene.warnings().is_empty(), "{:?}", scene.warnings());
    let nodes: Vec<_> = scene.entities().skip(1).map(|node| node.pose().position).collect();
    (0..10).for_each(|node| assert_near(nodes[10 + node] - Vec3::X * 5.0, nodes[node], 1e-4));
}

#[test]
fn a_scenes_own_components_replace_the_files() {
    let still = scene(r#"bones: {"Left": [SpringBones(weight: 0)]}"#);
    assert_eq!(counts(still.world()), [2, 3]);
    assert_near(ends(still)[0], [0.02, -0.2, 0.0], 1e-6);

    // This collider replaces both of the head's spheres, so both strands collide with it.
    let wide = scene(r#"bones: {"Head": [SpringCollider(radius: 0.07, offset: (0, -0.2, 0))]}"#);
    assert_eq!(counts(wide.world()), [2, 2]);
    for end in ends(wide) {
        assert!((end.distance(Vec3::Y * -0.2) - 0.08).abs() < 1e-3, "{end}");
    }
}

#[test]
fn springs_can_be_left_out() {
    let bare = scene("springs: false");
    assert_eq!([counts(bare.world()), counts(reloaded(&bare).world())], [[0, 0]; 2]);
    assert!(load_errors(try_load("(springs: false)"))[0].contains("`model`"));

    let mut world = hecs::World::new();
    let hero = world.spawn(());
    spawn_bare_model(&mut world, hero, &model(&avatar())).unwrap();
    assert_eq!((counts(&world), world.len()), ([0, 0], 10));
}

#[test]
fn a_saved_scene_holds_only_the_chains_that_were_tuned() {
    let mut untouched = scene(WALKING);
    untouched.keep_settings().unwrap();
    assert!(!untouched.to_ron().unwrap().contains("Spring"));
    assert_eq!(hash_after(reloaded(&untouched), 20), hash_after(untouched, 20));

    let mut tuned = scene(WALKING);
    let left = entity(&tuned, "Left");
    tuned.world_mut().get::<&mut SpringBones>(left).unwrap().drag = 2.0;
    tuned.keep_settings().unwrap();
    assert_eq!(tuned.to_ron().unwrap().matches("Spring").count(), 1);
    let again = reloaded(&tuned);
    assert_eq!((counts(again.world()), again.warnings().len()), ([2, 3], 0));
    assert_eq!(hash_after(again, 20), hash_after(tuned, 20));
}

#[test]
fn a_captured_profile_holds_only_the_chains_that_were_tuned() {
    let (world, hero, instance) =
        in_a_game(&avatar(), Transform::IDENTITY.with_scale(Vec3::splat(2.0)));
    let captured =
        || Profile::capture(&world, hero).unwrap().to_ron().unwrap().matches("Spring").count();
    assert_eq!((counts(&world), captured()), ([2, 3], 0));
    world.get::<&mut SpringBones>(instance.nodes()[1]).unwrap().weight = 0.5;
    assert_eq!(captured(), 1);
}

#[test]
fn an_avatar_can_be_despawned_whole_and_swapped_for_another() {
    let (mut world, hero, instance) = in_a_game(&avatar(), Transform::IDENTITY);
    let springs = ModelSprings::clone(&world.get::<&ModelSprings>(hero).unwrap());
    instance
        .nodes()
        .iter()
        .chain(springs.mounts())
        .for_each(|&entity| world.despawn(entity).unwrap());
    assert_eq!(world.len(), 1);
    spawn_model(&mut world, hero, &model(&avatar())).unwrap();
    assert_eq!(counts(&world), [2, 3]);
}

#[test]
fn an_override_reaches_a_chain_of_the_model() {
    let folder = folder_with(&[("a.vrm", &avatar())]);
    let options = ik_scene::Options::default().set("Left.SpringBones.weight=0".parse().unwrap());
    let hero = text(&format!(r#"(name: "Hero", model: "a.vrm", {WALKING})"#));
    let [left, _] = ends(Scene::from_text(&hero, folder.path().join("s.ron"), &options).unwrap());
    assert_near(left, (0.02, -0.2, 0.0), 1e-5);
}
