use std::fs;

use ik_gltf::Export;
use serde_json::{Value, json};

use super::*;

/// Its weight rests at 0.25; `Smile` raises it from 0 to 1 in a second.
fn face() -> Value {
    let clip = |name, path, output| {
        let channel = json!({ "sampler": 0, "target": { "node": 0, "path": path } });
        json!({ "name": name, "channels": [channel], "samplers": [{ "input": 0, "output": output }] })
    };
    json!({
        "asset": { "version": "2.0" },
        "nodes": [{ "name": "Face", "mesh": 0 }, { "name": "Leg" }],
        "meshes": [{ "primitives": [{ "attributes": {}, "targets": [{}] }], "weights": [0.25] }],
        "animations": [clip("Smile", "weights", 0), clip("Stand", "translation", 1)],
        "accessors": [
            { "bufferView": 0, "componentType": 5126, "type": "SCALAR", "count": 2 },
            { "componentType": 5126, "type": "VEC3", "count": 2 },
        ],
        "bufferViews": [{ "buffer": 0, "byteLength": 8 }],
        "buffers": [{ "byteLength": 8, "uri": "data:,%00%00%00%00%00%00%80%3F" }],
    })
}

/// Bakes an entity beside `face.gltf`, and `mute.gltf`, which lacks its clips.
fn baked(entity: &str) -> Baked {
    let (folder, mut face) = (tempfile::tempdir().unwrap(), face());
    fs::write(folder.path().join("face.gltf"), face.to_string()).unwrap();
    face["animations"] = json!([]);
    fs::write(folder.path().join("mute.gltf"), face.to_string()).unwrap();
    bake(load_warned(folder.path(), entity), &BakeOptions::default(), 20).unwrap()
}

fn weight_at_half_a_second(baked: &Baked, clip: usize) -> f32 {
    let export = Export::from_slice(&baked.glb, None).unwrap();
    export.property_clip(clip).unwrap().sample(0.5, &[f32::NAN])[0]
}

fn baked_weight(fields: &str) -> f32 {
    weight_at_half_a_second(&baked(&format!(r#"(model: "face.gltf", {fields})"#)), 2)
}

#[test]
fn morph_weights_keep_step_with_the_player() {
    for (player, expected) in [
        (r#"clip: "Smile", speed: 3, time: 0.2"#, 0.7),
        (r#"clip: "Stand""#, 0.25),
        (r#"clip: "Smile"), Timeline(list: [(time: 0, clip: "Stand", fade: 1)]"#, 0.375),
        (r#"layers: [(clip: "Smile", weight: 0.2)]"#, 0.3),
        (r#"layers: [(clip: "Smile", blend: Additive, mask: ["Face"])]"#, 0.75),
        (r#"layers: [(clip: "Smile", mask: ["Leg"])]"#, 0.25),
    ] {
        let weight = baked_weight(&format!("components: [AnimationPlayer({player})]"));
        assert!((weight - expected).abs() < 1e-4, "{player}: {weight}");
    }
}

#[test]
fn a_clip_that_is_replaced_takes_its_weights_with_it() {
    let fields = r#"clips: {"Smile": (file: "face.gltf", clip: "Stand")},
        components: [AnimationPlayer(clip: "Smile")]"#;
    assert_eq!(baked_weight(fields), 0.25);
}

#[test]
fn a_clip_from_another_file_brings_its_weights_from_the_moment_that_it_plays() {
    let cue = r#"clips: {"Grin": (file: "face.gltf", clip: "Smile")},
        components: [AnimationPlayer(), Timeline(list: [(time: 0.3, clip: "Grin")])]"#;
    let kept = baked(&format!(r#"(model: "mute.gltf", {cue})"#));
    assert!(kept.warnings.is_empty(), "{:?}", kept.warnings);
    let weight = weight_at_half_a_second(&kept, 0);
    assert!((weight - 0.2).abs() < 1.01 / FPS, "{weight}");
    let export = Export::from_slice(&kept.glb, None).unwrap();
    assert_eq!(export.property_clip(0).unwrap().sample(0.1, &[f32::NAN]), [0.25]);

    let faceless = baked(&format!(r#"(model: "builtin:mannequin", {cue})"#));
    let [lost] = &faceless.warnings[..] else { panic!("{:?}", faceless.warnings) };
    assert!(lost.to_string().contains("/nodes/0/weights Face"), "{lost}");
}

#[test]
fn a_vrms_springs_are_in_the_clip_or_in_the_file_and_never_in_both() {
    let hair = json!({
        "asset": { "version": "2.0" },
        "nodes": [{ "children": [1] }, { "translation": [0.2, 0, 0] }],
        "extensions": { "VRMC_springBone": { "springs": [{ "joints": [{ "node": 0, "gravityPower": 1 }, { "node": 1 }] }] } },
    });
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.vrm"), hair.to_string()).unwrap();
    let stilled = r#"bones: {"node_0": [SpringBones(weight: 0)]}"#;
    for (fields, is_baked) in [("", true), ("springs: false", false), (stilled, false)] {
        let scene = load(folder.path(), &format!(r#"(model: "a.vrm", {fields})"#));
        let baked = bake(scene, &BakeOptions::default(), 20).unwrap();
        let model = ik_gltf::from_slice(&baked.glb, None).unwrap().model;
        let mut pose = model.skeleton().rest_pose();
        model.clips()[0].sample(0.5, &mut pose);
        let droops = model.skeleton().model_pose(&pose)[1].translation.y < -0.01;
        assert_eq!(
            [droops, model.spring_chains().is_empty(), !baked.warnings.is_empty()],
            [is_baked; 3],
            "{fields}"
        );
    }
}
