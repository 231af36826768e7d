use std::sync::Arc;

use ik_world::ModelInstance;

use crate::support::*;

#[test]
fn nodes_come_after_their_entity_and_before_its_children() {
    let scene = load_beside_a_model(
        r#"(name: "A", model: "models/arm.gltf", children: [(name: "B")]), (name: "C")"#,
    )
    .unwrap();
    let order: Vec<_> = scene.entities().map(|entity| (entity.root, entity.name)).collect();
    assert_eq!(order, [("A", "A"), ("A", "Rig"), ("A", "mixamorig:Hand"), ("A", "B"), ("C", "C")]);
}

#[test]
fn a_file_is_loaded_once_however_it_is_spelled() {
    let scene = load_beside_a_model(
        r#"(model: "models/arm.gltf"), (model: "./models/../models/arm.gltf")"#,
    )
    .unwrap();
    let mut instances = scene.world().query::<&ModelInstance>();
    let models: Vec<_> = instances.iter().map(ModelInstance::model).collect();
    assert!(Arc::ptr_eq(models[0], models[1]));
}

#[test]
fn a_socket_drops_the_models_scale_and_keeps_the_scenes() {
    for scale in [1.0, 2.0] {
        let scene = load_beside_a_model(&format!(
            r#"(model: "models/arm.gltf", scale: {scale}, bones: {{"Hand": [Keyframes(keys: [(rotation: (0, 90, 0))])]}},
                children: [(name: "Torch", socket: "hand", position: (0, 0, 0.1))])"#
        ));
        assert_near(at(&scene.unwrap(), "Torch"), [0.1 * scale, scale, 0.0], 1e-6);
    }
}

#[test]
fn a_bone_that_is_listed_twice_gets_both_lists() {
    let scene = load(
        r#"(model: "builtin:mannequin", bones: {
            "RightHand": [TwoBoneIk(target_position: (-0.2, 1.3, 0.3))],
            "RightHand": [Keyframes(keys: [(rotation: (0, 0, 90))])],
        })"#,
    );
    assert_near(at(&scene, "RightHand"), [-0.2, 1.3, 0.3], 1e-4);
    let at_rest = pose(&load(r#"(model: "builtin:mannequin")"#), "RightHand").rotation;
    assert!(pose(&scene, "RightHand").rotation.dot(at_rest).abs() < 0.9);
}

#[test]
fn a_name_that_two_skins_share_is_reported_and_a_path_picks_one() {
    let twins = serde_json::json!({
        "asset": { "version": "2.0" },
        "nodes": [
            { "name": "A", "children": [1] }, { "name": "Neck", "children": [2] }, { "name": "Head" },
            { "name": "B", "children": [4], "translation": [5, 0, 0] }, { "name": "Neck", "children": [5] }, { "name": "Head" },
        ],
        "skins": [{ "joints": [1, 2] }, { "joints": [4, 5] }],
    });
    let twins = twins.to_string();
    let pair = |bone: &str| {
        let entity = format!(
            r#"(model: "m.gltf", bones: {{"{bone}": [LookAt(target_position: (9, 0, 0), max_angle: 180)]}},
                children: [(name: "Hat", socket: "{bone}", position: (0, 0, 1))])"#
        );
        load_beside(&[("m.gltf", &twins)], &entity).unwrap()
    };
    let warnings = Vec::from_iter(pair("Head").warnings().iter().map(ToString::to_string));
    assert_eq!(warnings.len(), 2);
    assert!(
        warnings.iter().all(|warning| warning.ends_with("write `A/Head` or `B/Head`")),
        "{warnings:?}"
    );
    for (bone, hat) in [("A/Head", 1.0), ("B/Head", 6.0), ("b/neck/head", 6.0), ("#5", 6.0)] {
        let mut scene = pair(bone);
        assert!(scene.warnings().is_empty(), "{:?}", scene.warnings());
        assert_near(at(&scene, "Hat"), [hat, 0.0, 0.0], 1e-4);

        let neck = scene.entities().filter(|entity| entity.name == "Neck").last().unwrap().entity;
        scene.world_mut().insert_one(neck, ik_world::SpringCollider::new()).unwrap();
        scene.keep_settings().unwrap();
        assert!(scene.to_ron().unwrap().contains(r#""B/Neck": [SpringCollider()]"#));
    }
}
