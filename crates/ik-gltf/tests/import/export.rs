//! Files that are added to, and read back.

use std::f32::consts::TAU;
use std::fs;

use ik_core::glam::{Affine3A, Mat4, Quat, Vec3, Vec4};
use ik_core::{Influence, Mesh, Model, Node, Skeleton, Skin, Transform};
use ik_gltf::{Curve, Export, Loss};
use serde_json::{Value, json};

use crate::compression::compressed;
use crate::file::*;

pub fn export(file: &File) -> Export {
    Export::from_slice(&file.glb(), None).unwrap()
}

pub fn written(export: Export) -> File {
    let bytes = export.into_glb().unwrap();
    let word = |at| u32::from_le_bytes(bytes[at..][..4].try_into().unwrap()) as usize;
    assert_eq!((word(8), word(12) % 4, bytes.len() % 4), (bytes.len(), 0, 0));
    let (json, rest) = bytes[20..].split_at(word(12));
    File {
        json: serde_json::from_slice(json).unwrap(),
        binary: rest.get(8..).unwrap_or(&[]).into(),
    }
}

pub fn view_bytes<'a>(file: &'a File, index: &Value) -> &'a [u8] {
    let number = |value: &Value| value.as_u64().unwrap() as usize;
    let view = &file.json["bufferViews"][number(index)];
    &file.binary[number(&view["byteOffset"])..][..number(&view["byteLength"])]
}

/// Each channel of the last clip: its node, its path and its numbers.
fn channels(file: &File) -> Vec<(u64, &str, Vec<f32>)> {
    let clip = file.json["animations"].as_array().unwrap().last().unwrap();
    let channels = clip["channels"].as_array().unwrap().iter().map(|channel| {
        let output = &clip["samplers"][channel["sampler"].as_u64().unwrap() as usize]["output"];
        let accessor = &file.json["accessors"][output.as_u64().unwrap() as usize];
        let bytes = view_bytes(file, &accessor["bufferView"]).as_chunks().0;
        let (node, path) = (&channel["target"]["node"], &channel["target"]["path"]);
        let numbers = bytes.iter().copied().map(f32::from_le_bytes).collect();
        (node.as_u64().unwrap(), path.as_str().unwrap(), numbers)
    });
    channels.collect()
}

fn moving(node: usize, keys: impl IntoIterator<Item = Transform>) -> Curve {
    Curve::Transform { node, keys: keys.into_iter().collect() }
}

#[test]
fn all_but_the_buffers_is_kept_as_it_was() {
    let mut source = compressed();
    source.json["extensions"] = json!({ "VRM": { "meta": { "title": "\"Él\"\n" } } });
    source.json["nodes"][0]["extras"] = json!({ "empty": null, "id": u64::MAX });
    let file = written(export(&source));
    assert_eq!(file.json, source.json);
    assert_eq!(file.binary, source.binary);
}

#[test]
fn a_number_keeps_its_last_digit() {
    let text = r#"{ "asset": { "version": "2.0" }, "extras": -0.18815206736326218 }"#;
    let glb = Export::from_slice(text.as_bytes(), None).unwrap().into_glb().unwrap();
    assert_says(String::from_utf8_lossy(&glb), "-0.18815206736326218");
}

#[test]
fn buffers_and_images_move_into_the_glb_and_compressed_views_follow() {
    let (folder, mut source) = (tempfile::tempdir().unwrap(), compressed());
    let png = b"\x89PNG and so on";
    fs::write(folder.path().join("skin 1.jpg"), png).unwrap();
    fs::write(folder.path().join("a.bin"), &source.binary).unwrap();
    source.json["images"] = json!([{ "uri": "skin%201.jpg" }, { "uri": "data:,%FF%D8%FFx" }]);
    // A buffer of an odd length takes index 0, and the streams' own goes last.
    let mut streams = source.json["buffers"][0].take();
    streams["uri"] = "a.bin".into();
    let moved = source.push("buffers", streams);
    source.json["buffers"][0] = json!({ "byteLength": 3, "uri": "data:,abc" });
    let text = source.json.to_string().replace("\"buffer\":0", &format!("\"buffer\":{moved}"));

    let export = Export::from_slice(text.as_bytes(), Some(folder.path())).unwrap();
    assert!(export.warnings().is_empty(), "{:?}", export.warnings());
    let file = written(export);
    assert!(!file.json.to_string().contains("uri"));
    let images = &file.json["images"];
    assert_eq!([&images[0]["mimeType"], &images[1]["mimeType"]], ["image/png", "image/jpeg"]);
    assert_eq!(view_bytes(&file, &images[0]["bufferView"]), png);
    assert_eq!(file.model().meshes(), compressed().model().meshes());
    assert_eq!(sampled(&file.model(), 1.5), sampled(&compressed().model(), 1.5));
}

#[test]
fn what_cannot_be_embedded_keeps_its_uri_and_is_named() {
    let (folder, mut source) = (tempfile::tempdir().unwrap(), File::sliding());
    fs::create_dir(folder.path().join("model")).unwrap();
    fs::write(folder.path().join("outside.png"), b"\x89PNG").unwrap();
    source.json["images"] = json!([{ "uri": "../outside.png" }, { "uri": "data:,text" }]);
    source.push("buffers", json!({ "uri": "gone.bin", "byteLength": 4 }));
    let export = Export::from_slice(&source.glb(), Some(&folder.path().join("model"))).unwrap();
    assert_eq!(export.warnings().len(), 3);
    for (warning, words) in export.warnings().iter().zip(["gone.bin", "outside.png", "not a PNG"]) {
        assert_eq!(warning.loss, Loss::Attachment);
        assert_says(warning, words);
    }
    assert_eq!(written(export).json, source.json);
}

#[test]
fn only_an_animated_matrix_is_decomposed() {
    let rest = Transform::at(Vec3::X).with_rotation(Quat::from_rotation_y(1.0));
    let matrix = Mat4::from(rest.to_affine()).to_cols_array();
    let mut export = export(&File::with_nodes(json!([{ "matrix": matrix }, { "matrix": matrix }])));
    let rest = export.nodes()[0].rest;
    let curves = [moving(0, [rest, rest.with_scale(Vec3::splat(3.0))]), moving(1, [rest; 2])];
    export.add_clip("Grow", &[0.0, 1.0], &curves).unwrap();
    let file = written(export);
    assert!(
        file.json["nodes"][0]["matrix"].is_null() && file.json["nodes"][1]["matrix"].is_array()
    );
    let halfway = sampled(&file.model(), 0.5).to_affine().transform_point3(Vec3::Z);
    assert_near(halfway, [1.0 + 2.0 * 1_f32.sin(), 0.0, 2.0 * 1_f32.cos()]);
}

#[test]
fn rotation_keys_are_of_unit_length_and_stay_in_one_hemisphere() {
    let mut random = fastrand::Rng::with_seed(4);
    let times: Vec<_> = (0..40).map(|key| key as f32).collect();
    let turn = |time: f32| Quat::from_rotation_x(time * TAU / 10.0);
    let keys = times.iter().map(|&time| turn(time) * if random.bool() { 3.0 } else { -0.5 });
    let mut export = export(&File::one_node());
    let curve = moving(0, keys.map(|rotation| Transform::IDENTITY.with_rotation(rotation)));
    export.add_clip("Roll", &times, &[curve]).unwrap();
    let file = written(export);
    let [(0, "rotation", numbers)] = &channels(&file)[..] else { panic!("{}", file.json) };
    assert_eq!(numbers.len(), 4 * times.len());
    for (key, &time) in numbers.chunks(4).zip(&times) {
        assert!(Vec4::from_slice(key).abs_diff_eq(turn(time).into(), 1e-5), "at {time}: {key:?}");
    }
}

#[test]
fn a_still_channel_has_two_keys_or_none_if_nothing_could_show_in_its_place() {
    let mut export = export(&File::sliding());
    let still = Transform::IDENTITY.with_scale(Vec3::splat(2.0));
    export.add_clip("Hold", &[0.0, 1.0, 3.0], &[moving(0, [still; 3])]).unwrap();
    let file = written(export);
    assert_eq!(channels(&file), [(0, "translation", vec![0.0; 6]), (0, "scale", vec![2.0; 6])]);
    assert_eq!(file.model().clips()[1].duration(), 3.0);
}

#[test]
fn a_clip_of_nothing_keeps_its_length_and_gets_a_name_of_its_own() {
    let mut export = export(&File::one_node());
    let rest = [moving(0, [Transform::IDENTITY; 2])];
    let names = ["Rest", "rest", "Rest"].map(|name| export.add_clip(name, &[0.0, 2.0], &rest));
    assert_eq!(names.map(|name| name.unwrap().to_string()), ["Rest", "rest.001", "Rest.002"]);
    assert!(written(export).model().clips().iter().all(|clip| clip.duration() == 2.0));
}

#[test]
fn bad_keys_are_refused_and_change_nothing() {
    let mut export = export(&File::sliding());
    let (good, bad) = (Transform::IDENTITY, Transform::IDENTITY.with_rotation(Quat::NAN));
    for (times, curves, words) in [
        (&[0.0, 0.0][..], vec![moving(0, [good; 2])], "rise"),
        (&[], vec![moving(0, [])], "a node and a key"),
        (&[0.0], vec![moving(1, [good])], "no node 1"),
        (&[0.0], vec![moving(0, [good; 2])], "do not fit"),
        (&[0.0], vec![Curve::Properties(vec![])], "do not fit"),
        (&[0.0], vec![moving(0, [bad])], "not finite"),
        (&[0.0], vec![moving(0, [good]), moving(0, [good])], "the same node"),
    ] {
        assert_says(export.add_clip("Bad", times, &curves).unwrap_err(), words);
    }
    assert_says(export.add_node(Node::new("", Some(1), good)).unwrap_err(), "no node 1");
    assert_eq!(written(export).json, File::sliding().json);
}

#[test]
fn new_roots_leave_each_scene_with_what_it_showed() {
    let mut source = File::with_nodes(json!([{}, {}, {}]));
    source.json["scenes"] = json!([{ "nodes": [0, 1, 2] }, { "nodes": [2] }]);
    let mut export = export(&source);
    assert_eq!(export.add_roots("Top"), [3, 4]);
    let json = written(export).json;
    assert_eq!(json["scenes"], json!([{ "nodes": [3, 4] }, { "nodes": [4] }]));
    assert_eq!([3, 4].map(|root| json["nodes"][root]["children"].to_string()), ["[0,1]", "[2]"]);
}

#[test]
fn a_binary_chunk_that_is_cut_short_is_not_dropped_in_silence() {
    let mut source = File::sliding();
    source.binary.truncate(8);
    let export = export(&source);
    let [warning] = export.warnings() else { panic!("{:?}", export.warnings()) };
    assert_says(warning, "buffers[0]: the data is cut short");
}

/// A triangle that is skinned to two nodes, of which the first has no parent.
fn skinned(second_parent: Option<usize>, bind: Affine3A, edit: impl Fn(&mut Mesh)) -> Model {
    let nodes = [None, second_parent].map(|parent| Node::new("", parent, Transform::at(Vec3::Y)));
    let mut model = Model::new(Skeleton::new(nodes.into()).unwrap());
    let mut mesh = Mesh::new(0, TRIANGLE.map(Vec3::from).into(), vec![[0, 1, 2]]);
    mesh.skin = Some(model.add_skin(Skin::new([(0, bind), (1, bind)])).unwrap());
    mesh.influences = vec![Influence { joints: [0, 1, 0, 0], weights: [0.5, 0.5, 0.0, 0.0] }; 3];
    edit(&mut mesh);
    model.add_mesh(mesh).unwrap();
    model
}

#[test]
fn the_joints_of_a_skin_share_a_root_in_the_scene_and_do_not_move() {
    for (second_parent, nodes, height) in [(Some(0), 3, 2.0), (None, 4, 1.0)] {
        let mut export = Export::new();
        let model = skinned(second_parent, Affine3A::IDENTITY, |_| {});
        assert_eq!(export.add_model(&model, None).unwrap(), 0);
        let file = written(export);
        let model = file.model();
        let skeleton = model.skeleton();
        let [first, second] = [0, 1].map(|joint| skeleton.ancestors(joint).last().unwrap_or(joint));
        assert_eq!((first, skeleton.nodes().len()), (second, nodes));
        assert!(file.json["scenes"][0]["nodes"].as_array().unwrap().contains(&json!(first)));
        assert_near(skeleton.model_pose(&[])[1].translation.into(), [0.0, height, 0.0]);
    }
}

#[test]
fn a_model_brings_no_number_that_gltf_forbids() {
    let mut export = Export::new();
    for model in [
        skinned(Some(0), Affine3A::NAN, |_| {}),
        skinned(Some(0), Affine3A::IDENTITY, |mesh| mesh.positions[1].x = f32::INFINITY),
    ] {
        assert_says(export.add_model(&model, None).unwrap_err(), "not finite");
    }
    assert_eq!(export.nodes(), []);

    let glowing = |mesh: &mut Mesh| mesh.color = [4.0, -1.0, f32::NAN, 0.5];
    export.add_model(&skinned(Some(0), Affine3A::IDENTITY, glowing), None).unwrap();
    let material = &written(export).json["materials"][0];
    assert_eq!(material["pbrMetallicRoughness"]["baseColorFactor"], json!([1.0, 0.0, 1.0, 0.5]));
}

#[test]
fn only_the_springs_that_a_clip_holds_are_taken_out() {
    let chain = |nodes: [usize; 2]| json!({ "joints": nodes.map(|node| json!({ "node": node })) });
    let mut source = File::with_nodes(json!([{ "children": [1] }, {}, { "children": [3] }, {}]));
    source.json["extensionsUsed"] = json!(["VRM", "VRMC_springBone"]);
    source.json["extensions"] = json!({
        "VRMC_springBone": { "springs": [chain([0, 1]), chain([2, 3])] },
        "VRM": { "secondaryAnimation": { "boneGroups": [{ "bones": [0, 2] }] } },
    });
    let without = |swung: &[usize]| {
        let mut export = export(&source);
        export.remove_springs(&swung.iter().copied().collect());
        written(export).json
    };
    assert_eq!(without(&[])["extensions"], source.json["extensions"]);
    let extensions = &without(&[2])["extensions"];
    assert_eq!(extensions["VRMC_springBone"]["springs"], json!([chain([0, 1])]));
    assert_eq!(extensions["VRM"]["secondaryAnimation"]["boneGroups"], json!([{ "bones": [0] }]));
    let json = without(&[0, 2]);
    assert_eq!(
        json["extensions"],
        json!({ "VRM": { "secondaryAnimation": { "boneGroups": [] } } })
    );
    assert_eq!(json["extensionsUsed"], json!(["VRM"]));
}
