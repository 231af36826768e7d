//! Whatever the input: no panic, no huge allocation, and messages that are safe to print.

use ik_gltf::{Cause, Error, Import, from_slice};
use serde_json::{Value, json};

use crate::compression::compressed;
use crate::file::*;

/// A file that goes through most of the reader.
fn specimen() -> File {
    let mut file = compressed();
    let keys = file.floats(&[[1.0, 2.0, 3.0]; 6]);
    file.clip("scale", "CUBICSPLINE", &[0.0, 1.0], keys);
    let (indices, matrix) = (file.view(&[1]), ik_core::glam::Mat4::from_rotation_x(1.0));
    file.json["accessors"][keys]["sparse"] = json!({
        "count": 1,
        "indices": { "bufferView": indices, "componentType": U8 },
        "values": { "bufferView": indices - 2 },
    });
    let matrices = file.floats(&[matrix.to_cols_array(); 2]);
    file.push("skins", json!({ "joints": [0, 1], "inverseBindMatrices": matrices }));
    file.push("materials", json!({ "pbrMetallicRoughness": { "baseColorFactor": [1, 0, 0, 1] } }));
    let attributes = json!({
        "POSITION": file.floats(&TRIANGLE),
        "JOINTS_0": file.packed(&[1; 12], U8, "VEC4", 3),
        "WEIGHTS_0": file.floats(&[[0.25; 4]; 3]),
    });
    let node = file.mesh(json!({ "attributes": attributes, "material": 0, "mode": 5 }));
    file.json["nodes"][node]["skin"] = 0.into();
    file.push(
        "nodes",
        json!({ "name": "Root", "children": [0, 1], "matrix": matrix.to_cols_array() }),
    );
    file.json["extensionsRequired"] = json!(["KHR_meshopt_compression"]);
    assert_eq!(file.model().meshes().len(), 3);
    file
}

/// Checks that a model is fit to use, and that any message is one short line.
fn assert_valid(outcome: &Result<Import, Error>) {
    let assert_printable = |message: String| {
        assert!(message.len() < 1000 && !message.contains(char::is_control), "{message:?}");
    };
    let Import { model, warnings, .. } = match outcome {
        Ok(import) => import,
        Err(error) => return assert_printable(error.to_string()),
    };
    warnings.iter().map(ToString::to_string).for_each(assert_printable);
    for clip in model.clips() {
        let mut pose = model.skeleton().rest_pose();
        clip.sample(clip.duration() * 0.4, &mut pose);
        assert!(clip.duration() >= 0.0 && pose.iter().all(|local| local.rotation.is_finite()));
    }
    for mesh in model.meshes() {
        assert!(mesh.positions.iter().chain(&mesh.normals).all(|vector| vector.is_finite()));
        for influence in &mesh.influences {
            assert!((influence.weights.iter().sum::<f32>() - 1.0).abs() < 1e-5, "{influence:?}");
        }
    }
}

#[test]
fn every_truncation_is_an_error() {
    let file = specimen();
    for bytes in [file.glb(), file.embedded().into_bytes()] {
        for length in 0..bytes.len() {
            let outcome = from_slice(&bytes[..length], None);
            assert!(outcome.is_err(), "{length} of {} bytes", bytes.len());
            assert_valid(&outcome);
        }
    }
}

#[test]
fn random_bytes_may_change() {
    let (file, mut random) = (specimen(), fastrand::Rng::with_seed(7));
    let whole = file.glb();
    // Most changes to the JSON stop at the parser, so the headers and the data are also changed
    // separately.
    let regions = [0..20, 0..whole.len(), whole.len() - file.binary.len() - 8..whole.len()];
    for region in regions.iter().cycle().take(6000) {
        let mut bytes = whole.clone();
        for _ in 0..random.usize(1..6) {
            bytes[random.usize(region.clone())] = random.u8(..);
        }
        assert_valid(&from_slice(&bytes, None));
    }
}

/// The JSON pointer of every value within this one.
fn pointers(value: &Value) -> Vec<String> {
    let children: Vec<(String, &Value)> = match value {
        Value::Array(items) => (0..).map(|at: usize| at.to_string()).zip(items).collect(),
        Value::Object(members) => members.keys().cloned().zip(members.values()).collect(),
        _ => Vec::new(),
    };
    let below = children.into_iter().flat_map(|(key, child)| {
        pointers(child).into_iter().map(move |rest| format!("/{key}{rest}"))
    });
    below.chain([String::new()]).collect()
}

#[test]
fn any_value_in_the_json_may_be_anything() {
    let file = specimen();
    let noisy = "\u{1b}[2J\n".repeat(500);
    let numbers = json!([0, 1, 2, 3, 5, 255, -1, 0.5, 1e300, u32::MAX, u64::MAX, u64::MAX / 4 + 1]);
    let others = json!([null, true, [], {}, [[]], noisy, { &noisy: &noisy }]);
    for pointer in pointers(&file.json) {
        for value in [&numbers, &others].into_iter().flat_map(|list| list.as_array().unwrap()) {
            let mut file = file.clone();
            *file.json.pointer_mut(&pointer).unwrap() = value.clone();
            assert_valid(&file.import());
        }
    }
}

#[test]
fn a_small_file_cannot_claim_a_billion_keys() {
    let mut file = File::sliding();
    file.json["accessors"][1]["count"] = 1_000_000_000.into();
    assert!(matches!(file.error().cause, Cause::CutShort { needed: 4_000_000_000, present: 8 }));
    file.json["accessors"][1].as_object_mut().unwrap().remove("bufferView");
    assert!(matches!(file.error().cause, Cause::TooLarge { .. }));
}

#[test]
fn a_small_file_cannot_multiply_a_mesh_without_end() {
    let mut file = File::with_nodes(vec![json!({ "mesh": 0 }); 10_000].into());
    let positions = file.floats(&[[1.0; 3]; 30_000]);
    file.mesh(json!({ "attributes": { "POSITION": positions } }));
    let (model, warning) = file.model_and_warning();
    assert!(matches!(warning.reason.cause, Cause::TooLarge { .. }), "{warning}");
    assert_eq!(model.meshes(), []);
}

#[test]
fn clips_times_nodes_are_limited() {
    let mut file = File::with_nodes(vec![json!({}); 10_000].into());
    file.json["animations"] = file.json["nodes"].clone();
    assert_says(file.error(), "limit of 50000000 clips times nodes");
}

#[test]
fn deep_nesting_is_refused() {
    let text = format!(r#"{{ "extras": {}"#, "[".repeat(100_000));
    assert_says(from_slice(text.as_bytes(), None).unwrap_err(), "recursion limit");
}
