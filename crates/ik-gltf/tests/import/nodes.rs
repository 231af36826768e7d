use ik_core::glam::{Mat4, Quat, Vec3};
use ik_gltf::Loss;
use serde_json::json;

use crate::file::*;

fn with_matrix(matrix: Mat4) -> File {
    File::with_nodes(json!([{ "matrix": matrix.to_cols_array() }]))
}

#[test]
fn nodes_keep_their_order_and_names() {
    let nodes =
        json!([{ "name": "Épaule.右" }, { "children": [0] }, { "name": "", "children": [1] }]);
    let model = File::with_nodes(nodes).model();
    let nodes = model.skeleton().nodes().iter().map(|node| (node.name.as_str(), node.parent));
    assert_eq!(
        Vec::from_iter(nodes),
        [("Épaule.右", Some(1)), ("node_1", Some(2)), ("node_2", None)]
    );
}

#[test]
fn a_child_is_scaled_then_rotated_then_translated() {
    let half = 0.5_f32.sqrt();
    let parent = json!({
        "children": [1],
        "translation": [0, 0, 5],
        "rotation": [0, 0, half, half],
        "scale": [-2, 1, 1],
        "matrix": Mat4::IDENTITY.to_cols_array(),
    });
    let model = File::with_nodes(json!([parent, { "translation": [1, 0, 0] }])).model();
    assert_near(model.skeleton().model_pose(&[])[1].translation.into(), [0.0, -2.0, 5.0]);
}

#[test]
fn a_matrix_comes_back_whole_even_if_it_mirrors_or_flattens() {
    let mut random = fastrand::Rng::with_seed(1);
    let quarter = std::f32::consts::FRAC_PI_2;
    for case in 0..2000 {
        let scale = Vec3::from([(); 3].map(|_| [-3.0, -1.0, 0.0, 0.01, 1.0][random.usize(..5)]));
        // Right angles put a surviving axis exactly where a flattened one would be.
        let mut angle =
            || if case % 2 == 0 { random.f32() * 7.0 } else { f32::from(random.u8(..4)) * quarter };
        let rotation = Quat::from_rotation_x(angle())
            * Quat::from_rotation_y(angle())
            * Quat::from_rotation_z(angle());
        let matrix =
            Mat4::from_scale_rotation_translation(scale, rotation, Vec3::new(1.0, 2.0, 3.0));

        let rest = with_matrix(matrix).model().skeleton().nodes()[0].rest;
        let found =
            Mat4::from_scale_rotation_translation(rest.scale, rest.rotation, rest.translation);
        assert!(rest.rotation.is_normalized(), "{rest:?}");
        assert!(found.abs_diff_eq(matrix, 1e-5), "{matrix} came back as {found}");
    }
}

#[test]
fn shear_is_dropped_with_a_warning() {
    let mut matrix = Mat4::from_scale(Vec3::new(2.0, 1.0, 1.0));
    matrix.y_axis.x = 0.5;
    let (model, warning) = with_matrix(matrix).model_and_warning();
    assert_eq!((warning.loss, warning.reason.place.as_str()), (Loss::Shear, "nodes[0]"));
    assert_near(model.skeleton().nodes()[0].rest.scale, [2.0, 1.0, 1.0]);
}

#[test]
fn nodes_that_make_no_tree_are_refused() {
    for (nodes, words) in [
        (json!([{ "children": [0] }]), "node 0 is its own ancestor"),
        (json!([{ "children": [1] }, { "children": [0] }]), "its own ancestor"),
        (
            json!([{ "children": [2] }, { "children": [2] }, {}]),
            "node 2 already has another parent",
        ),
        (json!([{ "children": [7] }]), "nodes[0] > children: there is no nodes[7]"),
        (json!([{}, { "scale": [1, "2", 3] }]), "nodes[1] > scale[1]: "),
        (json!([{ "translation": [1e39, 0, 0] }]), "not finite"),
        (json!([{ "matrix": vec![1e39; 16] }]), "not finite"),
        (json!({}), "nodes: invalid JSON: expected an array"),
    ] {
        assert_says(File::with_nodes(nodes).error(), words);
    }
}

#[test]
fn a_very_deep_chain_needs_no_deep_stack() {
    let links = (1..=50_000).map(|child| json!({ "children": [child], "translation": [1, 0, 0] }));
    let model = File::with_nodes(links.chain([json!({})]).collect()).model();
    assert_eq!(model.skeleton().model_pose(&[])[50_000].translation.x, 50_000.0);
}

#[test]
fn more_nodes_than_the_limit_are_refused() {
    let error = File::with_nodes(vec![json!({}); 100_001].into()).error();
    assert!(error.to_string().contains("limit of 100000 nodes"), "{error}");
}
