//! `KHR_draco_mesh_compression`.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use ik_core::glam::Vec3;
use serde_json::json;

use crate::file::*;

const CORNERS: [[f32; 3]; 4] = [[0.0; 3], [1.0, 0.0, 0.0], [0.0, 2.0, 0.0], [0.0, 0.0, 3.0]];
/// A tetrahedron of `CORNERS`, as Google's encoder writes it. The third corner gives 80% of its
/// weight to joint 1, and everything else follows joint 0.
const STREAM: &str = "\
    RFJBQ08CAgEBAAAABAQCAwAAAS8BARD/AmZA/wJmQAP/AAAAAAABAAABAAkDAAACAQQCBAABAQEEAgQA\
    AgEBAQEADwMBEC8BMAMAUIIEAFZVAQAAYFUBAFWVVQUAAAAAAAD/PwAAAAAAAAAAAAAAAAAAAABAQA4B\
    AQEAAgMBQAEAEBEAAAAAAQAAAAEBAQECZwEkAQT/iwEMAQwGAPji5KmAAAAAAP8AAAA=";

fn tetrahedron(stream: &[u8]) -> File {
    let mut file = File::with_nodes(json!([{ "children": [1] }, {}]));
    file.json["extensionsRequired"] = json!(["KHR_draco_mesh_compression"]);
    file.json["skins"] = json!([{ "joints": [0, 1] }]);
    file.json["accessors"] = json!([
        { "componentType": F32, "type": "VEC3", "count": 4 },
        { "componentType": U8, "type": "VEC4", "count": 4 },
        { "componentType": U8, "type": "VEC4", "count": 4, "normalized": true },
        { "componentType": U16, "type": "SCALAR", "count": 12 },
    ]);
    let attributes = json!({ "POSITION": 0, "JOINTS_0": 1, "WEIGHTS_0": 2 });
    let draco = json!({ "bufferView": file.view(stream), "attributes": attributes });
    let extensions = json!({ "KHR_draco_mesh_compression": draco });
    let node =
        file.mesh(json!({ "attributes": attributes, "indices": 3, "extensions": extensions }));
    file.json["nodes"][node]["skin"] = 0.into();
    file
}

fn stream() -> Vec<u8> {
    STANDARD.decode(STREAM).unwrap()
}

#[test]
fn a_skinned_mesh_keeps_its_shape_its_winding_and_its_weights() {
    let model = tetrahedron(&stream()).model();
    let [mesh] = model.meshes() else { panic!("{:?}", model.meshes()) };
    let corners = |triangle: &[u32; 3]| triangle.map(|vertex| mesh.positions[vertex as usize]);
    let volumes = mesh.triangles.iter().map(corners).map(|[a, b, c]| a.dot(b.cross(c)) / 6.0);
    assert!((volumes.sum::<f32>() - 1.0).abs() < 1e-3);
    for (corner, weight) in CORNERS.into_iter().zip([1.0, 1.0, 0.8, 1.0]) {
        let vertex = mesh.positions.iter().position(|at| at.distance(Vec3::from(corner)) < 1e-3);
        let influence = mesh.influences[vertex.unwrap()];
        assert_eq!(influence.joints[0], u16::from(weight < 1.0));
        assert!((influence.weights[0] - weight).abs() < 1e-6);
    }
}

#[test]
fn an_uncompressed_copy_is_read_in_place_of_the_stream() {
    let mut file = File::one_node();
    let positions = file.floats(&TRIANGLE);
    let draco = json!({ "KHR_draco_mesh_compression": { "bufferView": 0 } });
    file.mesh(json!({ "attributes": { "POSITION": positions }, "extensions": draco }));
    assert_eq!(file.model().meshes()[0].positions, TRIANGLE.map(Vec3::from));
}

#[test]
fn a_damaged_stream_costs_only_its_mesh() {
    let whole = stream();
    let (model, warning) = tetrahedron(&whole[..60]).model_and_warning();
    assert_eq!((model.meshes().len(), model.skins().len()), (0, 1));
    assert_says(warning, "KHR_draco_mesh_compression: the Draco stream cannot be decoded");
    for at in 0..whole.len() {
        for byte in [0, 0x7f, 0xff] {
            let mut damaged = whole.clone();
            damaged[at] = byte;
            tetrahedron(&damaged).import().unwrap();
        }
    }
}

#[test]
fn counts_past_the_limit_are_refused_before_decoding() {
    let mut file = tetrahedron(&stream());
    file.json["accessors"][3]["count"] = 300_000_000.into();
    assert_says(file.model_and_warning().1, "passes the limit");
}
