use ik_gltf::{Cause, from_slice, load};
use serde_json::json;

use crate::file::*;

#[test]
fn content_decides_the_format_whatever_the_name() {
    let (folder, file) = (tempfile::tempdir().unwrap(), File::sliding());
    for bytes in [file.glb(), file.embedded().into_bytes()] {
        for name in ["a.gltf", "b.GLB", "c.vrm", "héros 1"] {
            let path = folder.path().join(name);
            std::fs::write(&path, &bytes).unwrap();
            assert_slides(load(path));
        }
    }
}

#[test]
fn text_may_be_saved_as_windows_editors_save_it() {
    let mut file = File::sliding();
    file.json["nodes"][0]["name"] = "左手🖐".into();
    let text = format!("\u{feff}\r\n{}\r\n", file.embedded());
    let utf16 = |bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
    for bytes in [text.as_bytes().to_vec(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)] {
        let import = from_slice(&bytes, None);
        assert_eq!(import.as_ref().unwrap().model.skeleton().find("左手🖐"), Some(0));
        assert_slides(import);
    }
}

#[test]
fn a_glb_may_have_zero_padding_unknown_chunks_and_bytes_after_its_end() {
    let file = File::sliding();
    let json = format!("{}\0\0\0", file.json);
    let mut bytes = glb(&[(b"JSON", json.as_bytes()), (b"BIN\0", &file.binary), (b"MINE", b"?")]);
    bytes.extend(b"some trailing bytes");
    assert_slides(from_slice(&bytes, None));
}

#[test]
fn whole_numbers_may_have_a_fraction_and_absent_properties_be_null() {
    let mut file = File::sliding();
    file.json["accessors"][0]["count"] = json!(2.0);
    file.json["accessors"][0]["bufferView"] = json!(0.0);
    file.json["nodes"][0]["children"] = json!(null);
    file.json["skins"] = json!(null);
    assert_slides(file.import());
}

#[test]
fn other_kinds_of_file_are_named() {
    let cases: [(&[u8], &str); 9] = [
        (b"", "empty"),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:00\n", "git lfs pull"),
        (b"Kaydara FBX Binary  \0\x1a\0", "FBX"),
        (b"; FBX 7.4.0 project file", "FBX"),
        (b"\x89PNG\r\n", "not a glTF"),
        (br#"{ "name": "a package" }"#, "not glTF"),
        (br#"{ "asset": { "version": "1.0" }, "nodes": {} }"#, "version \"1.0\""),
        (b"glTF\x01\0\0\0\x0c\0\0\0", "version \"1\""),
        (b"{\n  \"asset\": oops", "line 2 column 12"),
    ];
    for (bytes, words) in cases {
        assert_says(from_slice(bytes, None).unwrap_err(), words);
    }
}

#[test]
fn errors_and_warnings_name_the_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("hero.glb");
    let error = load(&path).unwrap_err();
    assert!(matches!(error.cause, Cause::Io(_)), "{error}");
    assert_says(error, "hero.glb: cannot read");
    assert_says(load(folder.path()).unwrap_err(), "folder");

    std::fs::write(&path, File::with_nodes(json!([{ "mesh": 3 }])).glb()).unwrap();
    assert_says(&load(&path).unwrap().warnings[0], "hero.glb: there is no meshes[3]");
}

#[test]
fn only_required_extensions_that_may_matter_are_reported() {
    let mut file = File::one_node();
    file.json["extensionsRequired"] = json!(["EXT_texture_webp", "KHR_materials_unlit", "ACME_x"]);
    assert_says(file.model_and_warning().1, "extensionsRequired[2]: the extension \"ACME_x\"");
    file.json["extensionsRequired"] =
        json!(["VRMC_springBone", "VRMC_springBone_extended_collider", "VRMC_springBone_limit"]);
    assert_says(file.model_and_warning().1, "extensionsRequired[2]");
}

#[test]
fn a_later_version_is_read_unless_it_rules_out_a_reader_of_2_0() {
    let mut file = File::sliding();
    for asset in [json!({ "version": "2.1" }), json!({ "version": "2.10", "minVersion": "2.0" })] {
        file.json["asset"] = asset;
        assert_slides(file.import());
    }
    for least in ["2.1", "2.10"] {
        file.json["asset"]["minVersion"] = least.into();
        assert_says(file.error(), &format!("version {least:?}"));
    }
}
