use ik_core::glam::{Quat, Vec3};
use meshopt::{EncodeExpMode, encode_vertex_buffer, encode_vertex_buffer_level};
use serde_json::{Value, json};

use crate::file::*;

const EXT: &str = "EXT_meshopt_compression";
const KHR: &str = "KHR_meshopt_compression";

/// A compressed view, over a fallback buffer that does not exist.
fn view(file: &mut File, name: &str, stream: &[u8], count: usize, mut layout: Value) -> usize {
    layout.as_object_mut().unwrap().append(file.store(stream).as_object_mut().unwrap());
    layout["count"] = count.into();
    let length = count * layout["byteStride"].as_u64().unwrap() as usize;
    let fallback = json!({ "byteLength": length, "extensions": { name: { "fallback": true } } });
    let buffer = file.push("buffers", fallback);
    let view = json!({ "buffer": buffer, "byteLength": length, "extensions": { name: layout } });
    file.push("bufferViews", view)
}

fn filtered<T>(
    file: &mut File,
    elements: &[T],
    filter: &str,
    component: u32,
    shape: &str,
) -> usize {
    let layout = json!({ "mode": "ATTRIBUTES", "byteStride": size_of::<T>(), "filter": filter });
    let view = view(file, KHR, &encode_vertex_buffer(elements).unwrap(), elements.len(), layout);
    file.json["bufferViews"][view]["byteStride"] = size_of::<T>().into();
    let accessor = file.accessor(view, component, shape, elements.len());
    file.json["accessors"][accessor]["normalized"] = (component != F32).into();
    accessor
}

/// A clip that turns and moves, and two triangles with normals, all compressed.
pub fn compressed() -> File {
    let mut file = File::one_node();
    let turns = [0.0, -2.0].map(|angle| Quat::from_rotation_z(angle).to_array());
    let turns = meshopt::encode_filter_quat(&turns, 16);
    let turns = filtered(&mut file, &turns, "QUATERNION", I16, "VEC4");
    file.clip("rotation", "LINEAR", &[0.0, 2.0], turns);
    let places = meshopt::encode_filter_exp(&TRIANGLE, 20, EncodeExpMode::SharedVector);
    let places = filtered(&mut file, &places, "EXPONENTIAL", F32, "VEC3");
    file.channel(json!({ "node": 0, "path": "translation" }), "LINEAR", &[0.0, 1.0, 2.0], places);

    let normals = [[0.6, 0.0, -0.8, 0.0]; 3];
    let coarse = meshopt::encode_filter_oct::<i8>(&normals, 8);
    let coarse = filtered(&mut file, &coarse, "OCTAHEDRAL", I8, "VEC3");
    let fine = meshopt::encode_filter_oct::<i16>(&normals, 16);
    let fine = filtered(&mut file, &fine, "OCTAHEDRAL", I16, "VEC3");
    for (normals, stream, mode, stride, component) in [
        (coarse, meshopt::encode_index_buffer(&[0, 1, 2], 3), "TRIANGLES", 2, U16),
        (fine, meshopt::encode_index_sequence(&[2, 1, 0], 3), "INDICES", 4, U32),
    ] {
        let layout = json!({ "mode": mode, "byteStride": stride });
        let view = view(&mut file, EXT, &stream.unwrap(), 3, layout);
        let indices = file.accessor(view, component, "SCALAR", 3);
        let attributes = json!({ "POSITION": places, "NORMAL": normals });
        file.mesh(json!({ "attributes": attributes, "indices": indices }));
    }
    file
}

#[test]
fn clips_come_through_the_quaternion_and_exponential_filters() {
    let pose = sampled(&compressed().model(), 1.5);
    assert_near(pose.rotation * Vec3::X, [1.5_f32.cos(), -1.5_f32.sin(), 0.0]);
    assert_near(pose.translation, [1.0, 1.5, 0.0]);
}

#[test]
fn meshes_come_through_both_index_codecs_and_the_octahedral_filter() {
    let model = compressed().model();
    let [coarse, fine] = model.meshes() else { panic!("{:?}", model.meshes()) };
    assert_eq!([&coarse.triangles, &fine.triangles], [&[[0, 1, 2]], &[[2, 1, 0]]]);
    assert!(coarse.normals[0].distance(Vec3::new(0.6, 0.0, -0.8)) < 0.02);
    assert_near(fine.normals[0], [0.6, 0.0, -0.8]);
}

#[test]
fn the_colour_filter_is_undone_at_both_widths() {
    let mut file = File::one_node();
    let colors = [[0.8, 0.4, 0.2, 1.0]; 3];
    let coarse =
        filtered(&mut file, &meshopt::encode_filter_color::<u8>(&colors, 8), "COLOR", U8, "VEC3");
    let fine = filtered(
        &mut file,
        &meshopt::encode_filter_color::<u16>(&colors, 16),
        "COLOR",
        U16,
        "VEC3",
    );
    for positions in [coarse, fine] {
        file.mesh(json!({ "attributes": { "POSITION": positions } }));
    }
    let model = file.model();
    for mesh in 0..2 {
        assert!(model.meshes()[mesh].positions[0].distance(Vec3::new(0.8, 0.4, 0.2)) < 0.01);
    }
}

#[test]
fn the_widest_elements_decode_in_both_versions_at_the_best_ratio() {
    const COUNT: usize = 3000;
    let element: [f32; 64] = std::array::from_fn(|at| at as f32);
    for (extension, version) in [(EXT, 0), (KHR, 1)] {
        let mut file = File::one_node();
        let stream = encode_vertex_buffer_level(&vec![element; COUNT], 2, Some(version)).unwrap();
        let layout = json!({ "mode": "ATTRIBUTES", "byteStride": 256 });
        let view = view(&mut file, extension, &stream, COUNT, layout);
        file.json["bufferViews"][view]["byteStride"] = 256.into();
        let positions = file.accessor(view, F32, "VEC3", COUNT);
        file.json["accessors"][positions]["byteOffset"] = 244.into();
        file.mesh(json!({ "attributes": { "POSITION": positions } }));
        assert_eq!(file.model().meshes()[0].positions, vec![Vec3::new(61.0, 62.0, 63.0); COUNT]);
    }
}

#[test]
fn layouts_that_the_format_rules_out_are_refused() {
    for (property, value, words) in [
        ("byteStride", json!(0), "byteStride is 0"),
        ("byteStride", json!(6), "byteStride is 6"),
        ("byteStride", json!(260), "byteStride is 260"),
        ("mode", json!("TRIANGLES"), "a multiple of 3"),
        ("mode", json!("INDICES"), "2 or 4"),
        ("filter", json!("SEPIA"), "filter is \"SEPIA\""),
        ("count", json!(1_000_000), "cut short"),
        ("byteLength", json!(10), "damaged"),
    ] {
        let mut file = compressed();
        file.json["bufferViews"][0]["extensions"][KHR][property] = value;
        assert_says(file.error(), words);
    }
}
