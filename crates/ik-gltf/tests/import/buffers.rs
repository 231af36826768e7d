use std::fs;
use std::path::Path;

use ik_gltf::{Cause, Error, Import, Loader, Loss, from_slice, load};
use serde_json::json;

use crate::file::*;

fn sliding_from(uri: &str, folder: &Path) -> Result<Import, Error> {
    let path = folder.join("model.gltf");
    fs::write(&path, File::sliding().gltf(uri)).unwrap();
    load(path)
}

#[test]
fn a_path_may_be_percent_encoded_or_as_typed() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("my data")).unwrap();
    fs::write(folder.path().join("my data/é 5%.bin"), File::sliding().binary).unwrap();
    for uri in [
        "my%20data/%C3%A9%205%25.bin",
        "my data/é 5%.bin",
        ".\\my data\\é 5%.bin",
        "other/../my data/é 5%.bin",
    ] {
        assert_slides(sliding_from(uri, folder.path()));
    }
}

#[test]
#[cfg(unix)]
fn a_colon_is_part_of_a_name_unless_it_ends_a_scheme() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("rig:hero.bin"), File::sliding().binary).unwrap();
    for uri in ["rig%3Ahero.bin", "./rig:hero.bin"] {
        assert_slides(sliding_from(uri, folder.path()));
    }
    for uri in ["rig:hero.bin", "C:\\hero.bin"] {
        let error = sliding_from(uri, folder.path()).unwrap_err();
        assert!(matches!(error.cause, Cause::NotRelative), "{uri}: {error}");
    }
}

#[test]
fn a_data_uri_may_be_base64_or_percent_encoded() {
    let file = File::sliding();
    let escaped: String = file.binary.iter().map(|byte| format!("%{byte:02x}")).collect();
    let unpadded = file.embedded().replace('=', "");
    assert_ne!(unpadded, file.embedded());
    for text in [file.embedded(), unpadded, file.gltf(&format!("data:,{escaped}"))] {
        assert_slides(from_slice(text.as_bytes(), None));
    }
    let damaged = file.gltf("data:;base64,@@@@");
    assert_says(from_slice(damaged.as_bytes(), None).unwrap_err(), "not valid base64");
}

#[test]
fn a_path_cannot_leave_the_folder() {
    let outer = tempfile::tempdir().unwrap();
    let (folder, outside) = (outer.path().join("model"), outer.path().join("outside.bin"));
    fs::create_dir(&folder).unwrap();
    fs::write(&outside, File::sliding().binary).unwrap();
    let absolute = outside.to_str().unwrap();
    let url = format!("file://{absolute}");
    let mut uris = vec![
        "../outside.bin",
        "../absent.bin",
        "..\\outside.bin",
        "%2e%2e%2foutside.bin",
        "a/../../outside.bin",
    ];
    #[cfg(unix)]
    std::os::unix::fs::symlink(&outside, folder.join("link.bin")).unwrap();
    uris.extend(cfg!(unix).then_some("link.bin"));
    for uri in uris {
        let error = sliding_from(uri, &folder).unwrap_err();
        assert!(matches!(error.cause, Cause::OutsideFolder), "{uri}: {error}");
        assert_says(error, "--allow-folder");
        let loaded =
            |allowed: &Path| Loader::new().allow_folder(allowed).load(folder.join("model.gltf"));
        assert!(matches!(
            loaded(&outer.path().join("mod")).unwrap_err().cause,
            Cause::OutsideFolder
        ));
        if uri.contains("absent") {
            assert!(matches!(loaded(outer.path()).unwrap_err().cause, Cause::Io(_)));
        } else {
            assert_slides(loaded(&folder.join("..")));
        }
    }
    for uri in [absolute, &url] {
        let error = sliding_from(uri, &folder).unwrap_err();
        assert!(matches!(error.cause, Cause::NotRelative), "{uri}: {error}");
    }
}

#[test]
fn every_file_that_a_model_names_is_listed_even_if_it_is_never_read() {
    let outer = tempfile::tempdir().unwrap();
    let outer = outer.path().canonicalize().unwrap();
    let mut file = File::one_node();
    let far = outer.join("far.png");
    file.json["images"] =
        json!([{ "uri": "..\\my%20skin.png" }, { "uri": "data:,x" }, { "uri": far }]);
    file.json["extensions"] = json!({ "KHR_audio": { "audio": [{ "uri": "sounds/step.mp3" }] } });
    let import = from_slice(&file.glb(), Some(&outer)).unwrap();
    let expected = [outer.with_file_name("my skin.png"), far, outer.join("sounds/step.mp3")];
    assert_eq!(import.attachments, expected);
}

#[test]
fn with_no_folder_no_file_is_opened() {
    let error = from_slice(File::sliding().gltf("Cargo.toml").as_bytes(), None).unwrap_err();
    assert!(matches!(error.cause, Cause::NoFolder), "{error}");
}

#[test]
fn a_clip_whose_buffer_is_unusable_is_an_error_with_its_json_path() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("lfs.bin"), "version https://git-lfs.github.com/spec/v1").unwrap();
    fs::write(folder.path().join("short.bin"), [0; 5]).unwrap();
    let error = |uri| sliding_from(uri, folder.path()).unwrap_err();
    assert_eq!(
        error("gone.bin").place,
        r#"animations[0] > channels[0] > accessors[1] > bufferViews[1] > buffers[0] > "gone.bin""#
    );
    assert_says(error("lfs.bin"), "Git LFS");
    assert_says(error("short.bin"), "32 bytes are needed, and 5 present");
}

#[test]
fn a_missing_buffer_that_only_a_mesh_uses_costs_the_mesh() {
    let mut file = File::sliding();
    let buffer = file.push("buffers", json!({ "uri": "mesh.bin", "byteLength": 36 }));
    file.push("buffers", json!({ "uri": "texture.bin", "byteLength": 36 }));
    let view = file.push("bufferViews", json!({ "buffer": buffer, "byteLength": 36 }));
    let positions = file.accessor(view, F32, "VEC3", 3);
    file.mesh(json!({ "attributes": { "POSITION": positions } }));

    let (model, warning) = file.model_and_warning();
    assert_eq!((model.meshes().len(), warning.loss), (0, Loss::Mesh));
    assert_says(warning, "\"mesh.bin\"");
    assert_slides(file.import());
}

#[test]
#[cfg(unix)]
fn files_are_listed_from_where_a_link_leads_and_as_laxer_programs_find_them() {
    let outer = tempfile::tempdir().unwrap();
    let (link, library) =
        (outer.path().join("hero.glb"), outer.path().canonicalize().unwrap().join("library"));
    let mut file = File::one_node();
    file.json["images"] =
        json!([{ "uri": "a.png" }, { "uri": "b%20.png" }, { "uri": "c.png?v=2" }]);
    fs::create_dir(&library).unwrap();
    fs::write(library.join("hero.glb"), file.glb()).unwrap();
    std::os::unix::fs::symlink("library/hero.glb", &link).unwrap();
    for image in ["a.png", "b%20.png", "c.png"].map(|name| library.join(name)) {
        fs::write(&image, "").unwrap();
        assert!(load(&link).unwrap().attachments.contains(&image), "{image:?}");
    }
}
