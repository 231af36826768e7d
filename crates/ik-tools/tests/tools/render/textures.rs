use std::fs;

use image::RgbaImage;
use serde_json::json;
use tempfile::TempDir;

use super::*;

/// Red and green over blue and a hole.
fn quadrants() -> RgbaImage {
    let colors = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [255, 0, 255, 0]];
    RgbaImage::from_fn(64, 64, |x, y| colors[(x / 32 + y / 32 * 2) as usize].into())
}

/// Draws an upright square from the front, with `skin.png` on it. Returns the warnings too.
fn draw_flag(alpha_mode: &str, write_image: impl Fn(&std::path::Path)) -> (Picture, Vec<String>) {
    let corners = [[0f32, 2.0, 0.0], [0.0, 1.0, 0.0], [1.0, 1.0, 0.0], [1.0, 2.0, 0.0]];
    let uvs = corners.map(|[x, y, _]| [x, 2.0 - y]);
    let numbers = [corners.as_flattened(), uvs.as_flattened()].concat();
    let accessor = |offset: usize, shape: &str| json!({ "bufferView": 0, "byteOffset": offset, "componentType": 5126, "count": 4, "type": shape });
    let attributes = json!({ "POSITION": 0, "TEXCOORD_0": 1 });
    let color = json!({ "baseColorTexture": { "index": 0 } });
    let model = json!({
        "asset": { "version": "2.0" },
        "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": attributes, "material": 0, "mode": 6 }] }],
        "materials": [{ "pbrMetallicRoughness": color, "alphaMode": alpha_mode }],
        "textures": [{ "source": 0 }],
        "images": [{ "uri": "skin.png" }],
        "accessors": [accessor(0, "VEC3"), accessor(48, "VEC2")],
        "bufferViews": [{ "buffer": 0, "byteLength": 80 }],
        "buffers": [{ "uri": "flag.bin", "byteLength": 80 }],
    });
    let folder = TempDir::new().unwrap();
    let file = |name: &str| folder.path().join(name);
    fs::write(file("flag.bin"), Vec::from_iter(numbers.iter().flat_map(|it| it.to_le_bytes())))
        .unwrap();
    fs::write(file("flag.gltf"), model.to_string()).unwrap();
    write_image(&file("skin.png"));
    let text = r#"Scene(entities: [(model: "flag.gltf")])"#;
    let scene = Scene::from_text(text, file("s.ron"), &Options::default().textures(true)).unwrap();
    let renderer = Renderer::new(&scene, &small().yaw(0.0).pitch(0.0)).unwrap();
    (renderer.draw(&scene), renderer.warnings())
}

/// The pixels in which just these channels are bright.
fn pure(picture: &Picture, channels: [bool; 3]) -> Vec<Vec2> {
    let is_as_asked = |(level, is_on): (u8, bool)| if is_on { level > 120 } else { level < 60 };
    pixels_where(picture, |color| color.into_iter().zip(channels).all(is_as_asked))
}

#[test]
fn an_image_lies_upright_on_its_mesh_with_holes_only_where_the_material_has_them() {
    for (alpha_mode, has_hole) in [("OPAQUE", false), ("MASK", true)] {
        let (picture, warnings) = draw_flag(alpha_mode, |path| quadrants().save(path).unwrap());
        assert!(warnings.is_empty(), "{warnings:?}");
        let [red, green, blue] = [0, 1, 2].map(|channel| {
            let pixels = pure(&picture, [0, 1, 2].map(|it| it == channel));
            assert!(pixels.len() > 200, "{alpha_mode}: {} of channel {channel}", pixels.len());
            pixels.iter().sum::<Vec2>() / pixels.len() as f32
        });
        assert!((green - red).normalize().distance(Vec2::X) < 0.05, "{red} {green}");
        assert!((blue - red).normalize().distance(Vec2::Y) < 0.05, "{red} {blue}");
        assert_eq!(pure(&picture, [true, false, true]).len() < 200, has_hole);
    }
}

#[test]
fn a_damaged_image_is_a_warning_and_its_mesh_is_clay() {
    let (picture, warnings) = draw_flag("OPAQUE", |path| fs::write(path, "no image").unwrap());
    assert_eq!(warnings.len(), 1);
    assert!(pixels_where(&picture, is_warm).len() > 800);
}

#[test]
fn a_packed_model_looks_as_one_with_bone_entities() {
    let text = r#"Scene(entities: [(model: "builtin:mannequin", crowd: (count: 2), packed: true,
        components: [AnimationPlayer(clip: "Run"), FootIk()])])"#;
    let [packed, unpacked] = [true, false].map(|packing| {
        let scene = Scene::from_text(text, "s.ron", &Options::default().packing(packing)).unwrap();
        assert_eq!(scene.world().len() < 65, packing);
        Renderer::new(&scene, &small().gizmos(true)).unwrap().draw(&scene)
    });
    assert_eq!(packed.pixels(), unpacked.pixels());
}
