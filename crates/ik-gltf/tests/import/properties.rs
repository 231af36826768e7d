//! Morph weights and `KHR_animation_pointer`.

use std::fs;

use ik_core::glam::Vec3;
use ik_gltf::{Curve, Export, Loader, Loss, PropertyClip};
use serde_json::{Value, json};

use crate::export::{export, view_bytes, written};
use crate::file::*;

const COLOR: &str = "/materials/0/pbrMetallicRoughness/baseColorFactor";

fn pointer(to: &str) -> Value {
    json!({ "path": "pointer", "extensions": { "KHR_animation_pointer": { "pointer": to } } })
}

/// Adds a clip of one channel, with keys at 0 and 1 s.
fn clip<const N: usize>(file: &mut File, target: Value, interpolation: &str, keys: &[[f32; N]]) {
    file.push("animations", json!({ "channels": [], "samplers": [] }));
    let output = file.floats(keys);
    file.channel(target, interpolation, &[0.0, 1.0], output);
}

/// One node whose mesh has these morph targets, and these materials.
fn face(morphs: &[&str], materials: &[&str]) -> File {
    let mut file = File::with_nodes(json!([{ "name": "Face", "mesh": 0 }]));
    let primitive = json!({ "attributes": {}, "targets": vec![json!({}); morphs.len()] });
    file.push("meshes", json!({ "primitives": [primitive], "extras": { "targetNames": morphs } }));
    materials.iter().for_each(|name| _ = file.push("materials", json!({ "name": name })));
    file
}

/// The target and the last value of each channel of a new clip that shows `clip` at 0 and 0.5 s.
fn replayed(mut export: Export, clip: &PropertyClip) -> Vec<(Value, Vec<f32>)> {
    let lists = [0.0, 0.5].map(|time| clip.sample(time, export.properties().rest()));
    export.add_clip("New", &[0.0, 0.5], &[Curve::Properties(lists.into())]).unwrap();
    let file = written(export);
    let new = file.json["animations"].as_array().unwrap().last().unwrap();
    let channels =
        new["channels"].as_array().unwrap().iter().zip(new["samplers"].as_array().unwrap());
    let last_value = |(channel, sampler): (&Value, &Value)| {
        let accessor = &file.json["accessors"][sampler["output"].as_u64().unwrap() as usize];
        let numbers = view_bytes(&file, &accessor["bufferView"]).as_chunks().0;
        let last = numbers[numbers.len() / 2..].iter().copied().map(f32::from_le_bytes);
        (channel["target"].clone(), last.collect())
    };
    channels.map(last_value).collect()
}

fn adopted(hero: &File, library: &File) -> (Export, PropertyClip) {
    let (folder, mut export) = (tempfile::tempdir().unwrap(), export(hero));
    let path = folder.path().join("library.glb");
    fs::write(&path, library.glb()).unwrap();
    let clip = export.adopt_property_clip(&Loader::new(), &path, 0).unwrap();
    (export, clip)
}

#[test]
fn a_pointer_to_a_transform_plays_and_one_into_it_is_named() {
    let mut file = File::one_node();
    clip(&mut file, pointer("/nodes/0/translation"), "LINEAR", &[[0.0; 3], [2.0, 4.0, 6.0]]);
    assert_slides(file.import());
    clip(&mut file, pointer("/nodes/0/translation/1"), "LINEAR", &[[0.0], [1.0]]);
    let (_, warning) = file.model_and_warning();
    assert_eq!(warning.loss, Loss::Channel);
    assert_says(warning, "animations[1] > channels[0]");
}

#[test]
fn morph_weights_are_interpolated_target_by_target() {
    let mut source = face(&["Smile", "Blink"], &[]);
    source.json["meshes"][0]["weights"] = json!([0.25, 0.5]);
    // For each key: in-tangents, values and out-tangents.
    let spline = [0.0, 0.0, 0.0, 1.0, 4.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0].map(|it| [it]);
    let weights = json!({ "node": 0, "path": "weights" });
    clip(&mut source, weights.clone(), "CUBICSPLINE", &spline);
    clip(&mut source, weights, "STEP", &spline[..3]);
    clip(&mut source, pointer("/nodes/0/weights/1"), "LINEAR", &[[0.0], [2.0]]);
    let export = export(&source);
    let sample = |clip| export.property_clip(clip).unwrap().sample(0.5, export.properties().rest());
    assert_near(Vec3::new(sample(0)[0], sample(0)[1], 0.0), [1.0, 0.5, 0.0]);
    assert_eq!([sample(1), sample(2)], [[0.25, 0.5], [0.25, 1.0]]);
    assert_says(&export.property_clip(1).unwrap().losses()[0], "animations[1] > channels[0]");
}

#[test]
fn a_property_that_only_another_clip_drives_is_held_at_its_default() {
    let mut source = face(&["Smile"], &["Skin"]);
    clip(&mut source, pointer(COLOR), "LINEAR", &[[0.0; 4], [0.0; 4]]);
    clip(&mut source, pointer("/materials/0/emissiveFactor"), "LINEAR", &[[0.0; 3], [1.0; 3]]);
    let export = export(&source);
    let glow = export.property_clip(1).unwrap().clone();
    let expected =
        [(pointer("/materials/0/emissiveFactor"), vec![0.5; 3]), (pointer(COLOR), vec![1.0; 4])];
    assert_eq!(replayed(export, &glow), expected);
}

#[test]
fn a_colour_stays_within_its_range() {
    let mut source = face(&[], &["Skin"]);
    clip(&mut source, pointer(COLOR), "LINEAR", &[[0.0; 4], [4.0, -2.0, 1.0, 1.0]]);
    let export = export(&source);
    let overshoot = export.property_clip(0).unwrap().clone();
    assert_eq!(replayed(export, &overshoot), [(pointer(COLOR), vec![1.0, 0.0, 0.5, 0.5])]);
}

#[test]
fn a_boolean_stays_a_stepped_byte() {
    let mut source = File::with_nodes(json!([{ "extensions": { "KHR_node_visibility": {} } }]));
    source.push("animations", json!({ "channels": [], "samplers": [] }));
    let output = source.packed(&[1, 0], U8, "SCALAR", 2);
    let visible = pointer("/nodes/0/extensions/KHR_node_visibility/visible");
    source.channel(visible, "STEP", &[0.0, 1.0], output);
    let mut export = export(&source);
    export.add_clip("New", &[0.0, 1.0], &[Curve::Properties(vec![vec![], vec![0.2]])]).unwrap();
    let file = written(export);
    let sampler = &file.json["animations"][1]["samplers"][0];
    let accessor = &file.json["accessors"][sampler["output"].as_u64().unwrap() as usize];
    assert_eq!(
        (&sampler["interpolation"], &accessor["componentType"]),
        (&json!("STEP"), &json!(U8))
    );
    assert_eq!(view_bytes(&file, &accessor["bufferView"]), [1, 0]);
    assert_eq!(file.json["extensionsUsed"], json!(["KHR_animation_pointer"]));
}

#[test]
fn another_files_morph_targets_go_by_name_and_a_missing_one_is_named() {
    let mut library = face(&["Smile", "Frown", "Blink"], &[]);
    let keys = [0.0, 0.0, 0.0, 0.5, 1.0, 1.5].map(|it| [it]);
    clip(&mut library, json!({ "node": 0, "path": "weights" }), "LINEAR", &keys);
    let mut hero = face(&["Blink", "Puff", "Smile"], &[]);
    hero.json["nodes"] = json!([{ "name": "Face" }, { "name": "rig:face", "mesh": 0 }]);
    let (export, clip) = adopted(&hero, &library);
    let [lost] = clip.losses() else { panic!("{:?}", clip.losses()) };
    assert_says(
        lost,
        "library.glb: animations[0] > channels[0]: the model has nothing that matches \"Frown\"",
    );
    let weights = json!({ "node": 1, "path": "weights" });
    assert_eq!(replayed(export, &clip), [(weights, vec![0.75, 0.0, 0.25])]);
}

#[test]
fn another_files_materials_go_by_name() {
    let mut library = face(&[], &["Skin"]);
    clip(&mut library, pointer(COLOR), "LINEAR", &[[0.0; 4], [1.0; 4]]);
    let (export, blush) = adopted(&face(&[], &["Hair", "Skin"]), &library);
    assert_eq!(replayed(export, &blush), [(pointer(&COLOR.replace('0', "1")), vec![0.5; 4])]);
    assert_says(&adopted(&face(&[], &["Hair"]), &library).1.losses()[0], "/materials/0 Skin");
}
