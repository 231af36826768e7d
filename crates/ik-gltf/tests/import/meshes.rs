use ik_core::glam::Vec3;
use ik_gltf::Loss;
use serde_json::json;

use crate::file::*;

#[test]
fn lists_strips_and_fans_cover_the_same_square_and_face_the_same_way() {
    let corners = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [1.0, 1.0, 0.0], [0.0, 1.0, 0.0]];
    let orders: [(u32, &[u8]); 4] = [
        (4, &[0, 1, 2, 0, 2, 3]),
        (5, &[0, 1, 3, 2]),
        (5, &[0, 0, 0, 1, 3, 2]),
        (6, &[0, 1, 2, 3]),
    ];
    for (mode, order) in orders {
        let mut file = File::one_node();
        let indices = file.packed(order, U8, "SCALAR", order.len());
        let shared = file.floats(&corners);
        file.mesh(
            json!({ "mode": mode, "attributes": { "POSITION": shared }, "indices": indices }),
        );
        let unindexed = file.floats(&Vec::from_iter(order.iter().map(|&at| corners[at as usize])));
        file.mesh(json!({ "mode": mode, "attributes": { "POSITION": unindexed } }));

        let model = file.model();
        assert_eq!(model.meshes().len(), 2);
        for mesh in model.meshes() {
            let (mut area, mut moment) = (Vec3::ZERO, Vec3::ZERO);
            for triangle in &mesh.triangles {
                let [a, b, c] = triangle.map(|vertex| mesh.positions[vertex as usize]);
                let facing = (b - a).cross(c - a) / 2.0;
                area += facing;
                moment += (a + b + c) / 3.0 * facing.z;
            }
            assert_near(area, Vec3::Z);
            assert_near(moment, [0.5, 0.5, 0.0]);
        }
    }
}

#[test]
fn each_node_that_carries_a_mesh_gets_it_with_its_colour_and_unit_normals() {
    let mut file = File::with_nodes(json!([{ "mesh": 0 }, {}]));
    let color = [0.25, 0.5, 0.75, 1.0];
    file.push("materials", json!({ "pbrMetallicRoughness": { "baseColorFactor": color } }));
    let attributes = json!({
        "POSITION": file.floats(&TRIANGLE),
        "NORMAL": file.floats(&[[0.0, 0.0, 0.99]; 3]),
    });
    file.mesh(json!({ "attributes": attributes, "material": 0 }));

    let model = file.model();
    assert_eq!(Vec::from_iter(model.meshes().iter().map(|mesh| mesh.node)), [0, 2]);
    for mesh in model.meshes() {
        assert_eq!(mesh.color, color);
        assert_near(mesh.normals[2], Vec3::Z);
    }
}

#[test]
fn points_and_lines_are_skipped_quietly() {
    let mut file = File::one_node();
    let positions = file.floats(&TRIANGLE);
    for mode in 0..4 {
        file.mesh(json!({ "mode": mode, "attributes": { "POSITION": positions } }));
    }
    assert_eq!(file.model().meshes(), []);
}

#[test]
fn a_damaged_mesh_costs_only_itself() {
    let mut file = File::sliding();
    let (good, not_finite) = (file.floats(&TRIANGLE), file.floats(&[[f32::NAN; 3]; 3]));
    let indices = file.packed(&[0, 1, 3], U8, "SCALAR", 3);
    for (primitive, words) in [
        (json!({ "attributes": { "POSITION": not_finite } }), "not finite"),
        (json!({ "attributes": { "POSITION": good }, "indices": indices }), "no vertex 3"),
        (json!({ "attributes": { "POSITION": good, "NORMAL": 0 } }), "differ in length"),
        (json!({ "attributes": { "POSITION": good }, "mode": 9 }), "mode is 9"),
        (json!({ "attributes": "none" }), "meshes[0] > primitives[0].attributes"),
    ] {
        let mut file = file.clone();
        file.mesh(primitive);
        file.mesh(json!({ "attributes": { "POSITION": good } }));
        let (model, warning) = file.model_and_warning();
        assert_eq!((warning.loss, model.meshes().len(), model.clips().len()), (Loss::Mesh, 1, 1));
        assert_says(warning, words);
    }
}

#[test]
fn a_damaged_material_leaves_the_mesh_white() {
    let mut file = File::one_node();
    file.push("materials", json!({ "pbrMetallicRoughness": { "baseColorFactor": "red" } }));
    let positions = file.floats(&TRIANGLE);
    file.mesh(json!({ "attributes": { "POSITION": positions }, "material": 0 }));
    let (model, warning) = file.model_and_warning();
    assert_eq!((warning.loss, model.meshes()[0].color), (Loss::Color, [1.0; 4]));
}
