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
