//! What a file shows: its default scene, instances, and the extensions that it cannot do without.

use ik_core::Model;
use ik_core::glam::{Quat, Vec3};
use ik_gltf::Loss;
use serde_json::{Value, json};

use crate::file::*;

/// Nodes 1 to 3 have a triangle each, and node 1 is a child of node 0.
fn three_triangles() -> File {
    let mut file = File::with_nodes(json!([{ "children": [1] }]));
    let positions = file.floats(&TRIANGLE);
    let normals = file.floats(&[[0.0, 0.0, 1.0]; 3]);
    (0..3).for_each(|_| {
        _ = file.mesh(json!({ "attributes": { "POSITION": positions, "NORMAL": normals } }))
    });
    file
}

fn carriers(model: &Model) -> Vec<usize> {
    model.meshes().iter().map(|mesh| mesh.node).collect()
}

#[test]
fn only_the_default_scene_has_meshes() {
    let mut file = three_triangles();
    assert_eq!(carriers(&file.model()), [1, 2, 3]);
    file.json["scenes"] = json!([{ "nodes": [0] }, { "nodes": [2] }]);
    assert_eq!(carriers(&file.model()), [1]);
    file.json["scene"] = 1.into();
    assert_eq!(carriers(&file.model()), [2]);
    assert_eq!(file.model().skeleton().nodes().len(), 4);

    file.json["scene"] = 7.into();
    let (model, warning) = file.model_and_warning();
    assert_eq!((carriers(&model), warning.loss), (vec![1, 2, 3], Loss::Scene));
}

fn instanced(file: &mut File, attributes: Value) {
    file.json["nodes"][1]["extensions"] =
        json!({ "EXT_mesh_gpu_instancing": { "attributes": attributes } });
    file.json["extensionsRequired"] = json!(["EXT_mesh_gpu_instancing"]);
}

#[test]
fn a_mesh_stands_at_each_instance_and_faces_the_way_that_its_normals_do() {
    let mut file = three_triangles();
    let quarter = Quat::from_rotation_y(90_f32.to_radians()).to_array();
    let attributes = json!({
        "TRANSLATION": file.floats(&[[5.0, 0.0, 0.0], [0.0, 1.0, 0.0]]),
        "ROTATION": file.floats(&[quarter, [0.0, 0.0, 0.0, 1.0]]),
        "SCALE": file.floats(&[[2.0; 3], [-1.0, 1.0, 1.0]]),
    });
    instanced(&mut file, attributes);
    let model = file.model();
    let mesh = &model.meshes()[0];
    let expected = [
        [5.0, 0.0, 0.0],
        [5.0, 0.0, -4.0],
        [5.0, 6.0, 0.0],
        [0.0, 1.0, 0.0],
        [-2.0, 1.0, 0.0],
        [0.0, 4.0, 0.0],
    ];
    assert_eq!((mesh.positions.len(), mesh.triangles.len()), (6, 2));
    mesh.positions.iter().zip(expected).for_each(|(&found, expected)| assert_near(found, expected));
    for (triangle, front) in mesh.triangles.iter().zip([Vec3::X, Vec3::Z]) {
        let [a, b, c] = triangle.map(|corner| mesh.positions[corner as usize]);
        assert_near((b - a).cross(c - a).normalize(), front);
        assert_near(mesh.normals[triangle[0] as usize], front);
    }
}

#[test]
fn damaged_or_countless_instances_cost_their_mesh() {
    let mut file = three_triangles();
    let (one, two) = (file.floats(&[[1.0; 3]]), file.floats(&[[1.0; 3]; 2]));
    let countless =
        file.push("accessors", json!({ "componentType": F32, "type": "VEC3", "count": 1_500_000 }));
    for (attributes, words) in [
        (json!({ "TRANSLATION": one, "SCALE": two }), "differ in their counts"),
        (json!({ "ROTATION": one }), "nodes[1] > extensions > EXT_mesh_gpu_instancing > ROTATION"),
        (json!({ "TRANSLATION": countless }), "limit"),
    ] {
        instanced(&mut file, attributes);
        let (model, warning) = file.model_and_warning();
        assert_eq!(carriers(&model), [2, 3]);
        assert_says(warning, words);
    }
}

#[test]
fn a_required_extension_that_could_move_a_bone_or_the_ground_is_named() {
    let mut file = File::one_node();
    for name in ["VRMC_springBone_limit", "KHR_node_visibility", "KHR_materials_displacement"] {
        file.json["extensionsRequired"] = json!(["VRMC_vrm", "VRMC_materials_mtoon", name]);
        assert_says(file.model_and_warning().1, name);
    }
}
