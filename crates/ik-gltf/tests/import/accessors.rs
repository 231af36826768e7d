use ik_core::glam::Vec3;
use serde_json::json;

use crate::file::*;

fn positions(mut file: File, accessor: usize) -> Vec<[f32; 3]> {
    file.mesh(json!({ "attributes": { "POSITION": accessor } }));
    file.model().meshes()[0].positions.iter().map(Vec3::to_array).collect()
}

#[test]
fn integers_are_taken_as_they_are_or_normalised() {
    let cases = [
        (I8, vec![0x80, 0x7f, 0], [-128.0, 127.0, 0.0], [-1.0, 1.0, 0.0]),
        (U8, vec![0xff, 51, 0], [255.0, 51.0, 0.0], [1.0, 0.2, 0.0]),
        (I16, vec![0, 0x80, 0xff, 0x7f, 0, 0], [-32768.0, 32767.0, 0.0], [-1.0, 1.0, 0.0]),
        (U16, vec![0xff, 0xff, 0x33, 0x33, 0, 0], [65535.0, 13107.0, 0.0], [1.0, 0.2, 0.0]),
    ];
    for (component, bytes, plain, normalised) in cases {
        let mut file = File::one_node();
        let accessor = file.packed(&bytes.repeat(3), component, "VEC3", 3);
        assert_eq!(positions(file.clone(), accessor), [plain; 3]);
        file.json["accessors"][accessor]["normalized"] = true.into();
        assert_eq!(positions(file, accessor), [normalised; 3]);
    }
}

#[test]
fn interleaved_elements_need_no_padding_after_the_last() {
    let mut file = File::one_node();
    let vertices = TRIANGLE.map(|[x, y, z]| [-9.0, -9.0, x, y, z]);
    let accessor = file.packed(&float_bytes(vertices.as_flattened()), F32, "VEC3", 3);
    file.json["bufferViews"][0]["byteStride"] = 20.into();
    file.json["accessors"][accessor]["byteOffset"] = 8.into();
    assert_eq!(positions(file, accessor), TRIANGLE);
}

/// Replaces one element of accessor 0 with (7, 8, 9).
fn make_sparse(file: &mut File, index: u8, (index_type, index_size): (u32, usize)) {
    let indices = file.view(&[9, 9, 9, 9, index, 0, 0, 0][..4 + index_size]);
    let values = file.view(&float_bytes(&[0.0, 7.0, 8.0, 9.0]));
    file.json["accessors"][0]["sparse"] = json!({
        "count": 1,
        "indices": { "bufferView": indices, "byteOffset": 4, "componentType": index_type },
        "values": { "bufferView": values, "byteOffset": 4 },
    });
}

#[test]
fn sparse_values_replace_stored_ones_or_zeros() {
    for index_type in [(U8, 1), (U16, 2), (U32, 4)] {
        let mut file = File::one_node();
        let accessor = file.floats(&TRIANGLE);
        make_sparse(&mut file, 1, index_type);
        assert_eq!(positions(file.clone(), accessor), [TRIANGLE[0], [7.0, 8.0, 9.0], TRIANGLE[2]]);
        file.json["accessors"][accessor].as_object_mut().unwrap().remove("bufferView");
        assert_eq!(positions(file, accessor), [[0.0; 3], [7.0, 8.0, 9.0], [0.0; 3]]);
    }
}

#[test]
fn a_sparse_index_past_the_end_is_an_error() {
    let mut file = File::sliding();
    make_sparse(&mut file, 2, (U8, 1));
    assert_says(file.error(), "accessors[0] > sparse: an index is 2");
}

#[test]
fn elements_stay_within_their_view() {
    for (list, property, value, words) in [
        ("accessors", "byteOffset", 4, "28 bytes are needed, and 24 present"),
        ("bufferViews", "byteLength", 23, "24 bytes are needed, and 23 present"),
        ("bufferViews", "byteStride", 8, "byteStride is 8"),
    ] {
        let mut file = File::sliding();
        file.json[list][0][property] = value.into();
        assert_says(file.error(), words);
    }
}
