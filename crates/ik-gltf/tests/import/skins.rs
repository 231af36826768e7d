use ik_core::Influence;
use ik_core::glam::{Affine3A, Mat4, Vec3};
use serde_json::json;

use crate::file::*;

#[test]
fn skins_keep_their_joints_and_matrices() {
    let mut file = File::with_nodes(json!([{}, {}, {}]));
    let shifts = [Vec3::X, Vec3::Y, Vec3::Z];
    let matrices = file.floats(&shifts.map(|shift| Mat4::from_translation(shift).to_cols_array()));
    file.push("skins", json!({ "joints": [2, 0], "inverseBindMatrices": matrices }));
    file.push("skins", json!({ "joints": [1] }));

    let model = file.model();
    let [bound, unbound] = model.skins() else { panic!("{:?}", model.skins()) };
    assert_eq!(bound.joints(), [2, 0]);
    assert_eq!(bound.inverse_binds(), [Vec3::X, Vec3::Y].map(Affine3A::from_translation));
    assert_eq!(unbound.inverse_binds(), [Affine3A::IDENTITY]);
}

#[test]
fn a_damaged_skin_is_an_error() {
    for (joints, number, words) in [
        (json!([5]), 1.0, "skins[0] > joints: there is no node 5"),
        (json!([0, 0]), 1.0, "at least the number of joints"),
        (json!([0]), f32::NAN, "not finite"),
    ] {
        let mut file = File::one_node();
        let matrices = file.floats(&[[number; 16]]);
        file.push("skins", json!({ "joints": joints, "inverseBindMatrices": matrices }));
        assert_says(file.error(), words);
    }
}

#[test]
fn a_vertex_keeps_its_four_heaviest_joints_with_weights_that_add_up_to_one() {
    let mut file = File::with_nodes(vec![json!({}); 6].into());
    let attributes = json!({
        "POSITION": file.floats(&TRIANGLE),
        "JOINTS_0": file.packed(&[0, 1, 2, 3, 255, 4, 255, 255, 0, 0, 0, 0], U8, "VEC4", 3),
        "WEIGHTS_0": file.floats(&[[0.5, 2.0, 1.0, 0.25], [0.0, 0.9, 0.0, 0.0], [0.0; 4]]),
        "JOINTS_1": file.packed(&short_bytes(&[5, 4, 0, 0].repeat(3)), U16, "VEC4", 3),
        "WEIGHTS_1": file.floats(&[[4.0, 1.0, 0.0, 0.0], [0.0; 4], [0.0; 4]]),
    });
    let node = file.mesh(json!({ "attributes": attributes }));
    file.json["nodes"][node]["skin"] = 0.into();
    file.push("skins", json!({ "joints": [0, 1, 2, 3, 4, 5] }));
    file.push("nodes", json!({ "mesh": 0 }));

    let model = file.model();
    let [skinned, rigid] = model.meshes() else { panic!("{:?}", model.meshes()) };
    assert_eq!(skinned.skin, Some(0));
    assert_eq!(
        skinned.influences,
        [
            Influence { joints: [5, 1, 2, 4], weights: [0.5, 0.25, 0.125, 0.125] },
            Influence { joints: [4, 0, 0, 0], weights: [1.0, 0.0, 0.0, 0.0] },
            Influence { joints: [0, 0, 0, 0], weights: [1.0, 0.0, 0.0, 0.0] },
        ]
    );
    assert_eq!((rigid.skin, rigid.influences.len()), (None, 0));
}
