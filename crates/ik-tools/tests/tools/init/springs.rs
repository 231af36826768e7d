//! Hair, tails and cloth that a starter scene finds by their names.

use std::sync::Arc;

use glam::{Quat, Vec3, vec3};
use ik_core::{BoneCloth, Model, SpringBones, SpringCollider};
use ik_scene::{Options, Scene};
use ik_tools::starter::Starter;

use super::rig::Rig;

fn started(model: Model) -> Scene {
    let text = Starter::new(&model, "m.glb").text;
    let options = Options::default().model("m.glb", Arc::new(model));
    let mut scene = Scene::from_text(&text, "s.ron", &options)
        .unwrap_or_else(|error| panic!("{error}\n{text}"));
    scene.step();
    assert_eq!(scene.runtime().diagnostics().count(), 0, "{text}");
    scene
}

/// Each component of a kind, with the name of its entity, in the order of the names.
fn all<C: hecs::Component + Clone>(scene: &Scene) -> Vec<(String, C)> {
    let mut query = scene.world().query::<(&ik_core::Name, &C)>();
    let mut found = Vec::from_iter(query.iter().map(|(name, it)| (name.to_string(), it.clone())));
    found.sort_by(|a, b| a.0.cmp(&b.0));
    found
}

fn names<C>(found: &[(String, C)]) -> Vec<&str> {
    found.iter().map(|(name, _)| name.as_str()).collect()
}

#[test]
fn hair_and_tails_swing_and_panels_are_linked_in_order_around_the_body() {
    let mut rig = Rig::mannequin();
    let down = Vec3::NEG_Y * 0.1;
    rig.chain("PonyTail_", "Head", vec3(0.0, 1.75, -0.12), down, 4);
    rig.chain("DEF-tail.00", "Hips", vec3(0.0, 1.0, -0.15), Vec3::NEG_Z * 0.1, 3);
    rig.chain("ChairDetail", "Spine", vec3(0.0, 1.1, 0.2), down, 3);
    rig.add("Skirt", Some("Hips"), vec3(0.0, 1.0, 0.0));
    // The names are in no order around the ring.
    let bearings =
        [("a", 0.0), ("b", 180.0), ("c", 60.0), ("d", 300.0), ("e", 120.0), ("f", 240.0)];
    for (name, degrees) in bearings {
        let out = Quat::from_rotation_y(f32::to_radians(degrees)) * Vec3::Z * 0.2;
        rig.chain(&format!("skirt_{name}_"), "Skirt", out + Vec3::Y, down, 3);
    }
    for (name, x) in [("M", 0.0), ("L", 0.15), ("R", -0.15)] {
        rig.chain(&format!("Cloak_{name}"), "Spine2", vec3(x, 1.45, -0.15), down, 4);
    }
    let scene = started(rig.model());

    let chains = all::<SpringBones>(&scene);
    assert_eq!(names(&chains), ["DEF-tail.000", "PonyTail_0"]);
    assert!(chains[0].1.ground && !chains[1].1.ground);
    let cloths = all::<BoneCloth>(&scene);
    assert_eq!(names(&cloths), ["Skirt", "Spine2"]);
    let letters =
        |cloth: &BoneCloth| String::from_iter(cloth.chains.iter().map(|name| &name[6..7]));
    assert!(cloths[0].1.closed && "acebfdacebfd".contains(&letters(&cloths[0].1)));
    assert!(!cloths[1].1.closed && letters(&cloths[1].1) == "LMR");
}

#[test]
fn a_body_named_tail_and_a_models_own_springs_are_left_alone() {
    let mut snake = Rig(Vec::new());
    snake.add("head", None, Vec3::ZERO);
    snake.chain("tail", "head", Vec3::NEG_Z * 0.1, Vec3::NEG_Z * 0.1, 12);
    assert!(all::<SpringBones>(&started(snake.model())).is_empty());
    assert!(!Starter::new(&ik_samples::dancer(), "builtin:dancer").text.contains("BoneCloth"));
}

#[test]
fn colliders_are_fitted_to_the_body_and_not_to_what_hangs_on_it() {
    let dancer = ik_samples::dancer();
    let mut bare = Model::new(dancer.skeleton().clone());
    dancer.skins().iter().for_each(|skin| _ = bare.add_skin(skin.clone()).unwrap());
    dancer.meshes().iter().for_each(|mesh| _ = bare.add_mesh(mesh.clone()).unwrap());
    let scene = started(bare);
    let cloths = all::<BoneCloth>(&scene);
    assert_eq!(names(&cloths), ["Cape", "Skirt"]);
    assert_eq!(cloths[1].1.tip_length, 0.0, "the hem's joints move no vertex");
    let colliders = all::<SpringCollider>(&scene);
    let radius = |bone: &str| colliders.iter().find(|(name, _)| name == bone).unwrap().1.radius;
    // Half the depth of the mannequin's skull, chest and pelvis.
    for (bone, half_depth) in [("Head", 0.1), ("Spine2", 0.12), ("Hips", 0.1)] {
        assert!((radius(bone) - half_depth).abs() < 0.01, "{bone}: {}", radius(bone));
    }
    assert_eq!(colliders.len(), 13);
}
