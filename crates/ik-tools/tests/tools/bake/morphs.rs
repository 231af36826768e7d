use std::fs;

use ik_gltf::Export;
use serde_json::json;

use super::*;

/// The weight at 0.5 s. It rests at 0.25; `Smile` raises it from 0 to 1 in a second.
fn baked_weight(fields: &str) -> f32 {
    let clip = |name, path, output| {
        let channel = json!({ "sampler": 0, "target": { "node": 0, "path": path } });
        json!({ "name": name, "channels": [channel], "samplers": [{ "input": 0, "output": output }] })
    };
    let face = json!({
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
    });
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("face.gltf"), face.to_string()).unwrap();
    let scene = load(folder.path(), &format!(r#"(model: "face.gltf", {fields})"#));
    let glb = bake(scene, &BakeOptions::default(), 20).unwrap().glb;
    Export::from_slice(&glb, None).unwrap().morphs().sample(2, 0.5, &[f32::NAN])[0]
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
