use std::sync::Arc;

use ik_core::Wrap;
use ik_core::glam::Vec2;
use ik_gltf::{Import, Loader, Loss};
use serde_json::{Value, json};

use crate::file::*;

/// Two triangles of one material, whose image is the bytes `PNG!`.
fn textured(info: Value) -> File {
    let mut file = File::one_node();
    let view = file.view(b"PNG!");
    file.push("images", json!({ "bufferView": view }));
    file.push("samplers", json!({ "wrapS": 33071, "wrapT": 33648 }));
    file.push("textures", json!({ "source": 0, "sampler": 0 }));
    let color = json!({ "baseColorTexture": info });
    file.push(
        "materials",
        json!({ "pbrMetallicRoughness": color, "alphaMode": "MASK", "alphaCutoff": 0.25 }),
    );
    let attributes = json!({
        "POSITION": file.floats(&TRIANGLE),
        "TEXCOORD_0": file.floats(&[[0.5, 0.5]; 3]),
        "TEXCOORD_1": file.floats(&[[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]]),
    });
    for _ in 0..2 {
        file.mesh(json!({ "attributes": attributes, "material": 0 }));
    }
    file
}

fn import(file: &File) -> Import {
    Loader::new().textures(true).load_slice(&file.glb(), None).unwrap()
}

#[test]
fn meshes_share_their_image_and_get_it_only_on_request() {
    let file = textured(json!({ "index": 0 }));
    assert!(file.model().meshes().iter().all(|it| it.texture.is_none() && it.uvs.is_empty()));
    let model = import(&file).model;
    let [first, second] = [0, 1].map(|mesh| model.meshes()[mesh].texture.clone().unwrap());
    assert!(Arc::ptr_eq(&first.image, &second.image));
    assert_eq!(*first.image, *b"PNG!");
    assert_eq!((first.wrap, first.alpha_cutoff), ([Wrap::Clamp, Wrap::Mirror], 0.25));
    assert_eq!(model.meshes()[0].uvs, [Vec2::splat(0.5); 3]);
}

#[test]
fn coordinates_come_from_the_named_set_through_the_texture_transform() {
    // The example of `KHR_texture_transform`: the lower left quadrant, turned a quarter.
    let transform =
        json!({ "offset": [0, 1], "rotation": std::f32::consts::FRAC_PI_2, "scale": [0.5, 0.5] });
    let extensions = json!({ "KHR_texture_transform": transform });
    let model =
        import(&textured(json!({ "index": 0, "texCoord": 1, "extensions": extensions }))).model;
    for (uv, expected) in model.meshes()[0].uvs.iter().zip([[0.0, 1.0], [0.0, 0.5], [0.5, 1.0]]) {
        assert_near(uv.extend(0.0), Vec2::from(expected).extend(0.0));
    }
}

#[test]
fn a_texture_that_cannot_be_read_is_a_warning_and_its_mesh_stays() {
    let mut outside = textured(json!({ "index": 0 }));
    outside.json["images"][0] = json!({ "uri": "../skin.png" });
    let cases = [
        (textured(json!({ "index": 7 })), "7"),
        (textured(json!({ "index": 0, "texCoord": 2 })), "TEXCOORD_2"),
        (textured(json!("skin.png")), "baseColorTexture"),
        (outside, "skin.png"),
    ];
    for (file, words) in cases {
        let Import { model, warnings, .. } = import(&file);
        assert_eq!(warnings[0].loss, Loss::Texture);
        assert_says(&warnings[0], words);
        assert_eq!(Vec::from_iter(model.meshes().iter().map(|it| it.texture.is_none())), [true; 2]);
    }
}
