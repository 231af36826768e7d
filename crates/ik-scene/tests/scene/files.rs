use std::{fs, thread};

use ik_scene::{LoadError, Options, Scene};
use tempfile::TempDir;

use crate::support::*;

fn load_bytes(bytes: &[u8]) -> Result<Scene, LoadError> {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("s.ron"), bytes).unwrap();
    Scene::load(folder.path().join("s.ron"), &Options::default())
}

#[test]
fn a_file_saved_on_windows_loads_and_its_lines_count_the_same() {
    let saved = |entity| format!("\u{feff}{} // the end", text(entity).replace('\n', "\r\n"));
    let scene =
        load_bytes(saved("(name: \"Höhe\", // up\n position: (0, 2, 0) // two\n)").as_bytes());
    assert_near(at(&scene.unwrap(), "Höhe"), [0.0, 2.0, 0.0], 0.0);
    assert!(load_errors(load_bytes(saved("\n(nmae: 1)").as_bytes()))[0].contains("s.ron:3:2"));
}

#[test]
fn utf_16_of_either_byte_order_loads() {
    let text = format!("\u{feff}{}", text("(name: \"Höhe😀\", position: (0, 2, 0))"));
    for bytes_of in [u16::to_le_bytes, u16::to_be_bytes] {
        let scene = load_bytes(&Vec::from_iter(text.encode_utf16().flat_map(bytes_of))).unwrap();
        assert_near(at(&scene, "Höhe😀"), [0.0, 2.0, 0.0], 0.0);
    }
}

#[test]
fn windows_paths_lead_to_their_files_and_are_saved_as_portable_ones() {
    let profile = "Profile(components: [LookAt(target_position: (9, 0, 0), max_angle: 90)])";
    for written in [r"mes réglages\\turn.RON", r".\\mes réglages\\turn.RON"] {
        let scene = text(&format!("(name: \"Eye\", profile: \"{written}\")"));
        let folder = folder_with(&[("mes réglages/turn.RON", profile), ("s.ron", &scene)]);
        let scene = Scene::load(folder.path().join("s.ron"), &Options::default()).unwrap();
        assert_near(pose(&scene, "Eye").rotation * glam::Vec3::Z, [1.0, 0.0, 0.0], 1e-5);
        let copy = folder.path().join("mes réglages/copy.ron");
        scene.save(&copy).unwrap();
        assert_eq!(Scene::load(copy, &Options::default()).unwrap().hash(), scene.hash());
    }
}

#[test]
fn an_unescaped_backslash_in_a_path_is_an_error_at_the_path() {
    for (escape, name) in [(r"\t", "a tab"), (r"\n", "a newline"), (r"\r", "a carriage return")] {
        for field in [
            "model: @",
            "profile: @",
            r#"model: "builtin:mannequin", clips: {"Run": @}"#,
            "components: [Script(path: @)]",
            "components: [Collider(shape: Mesh(model: @))]",
        ] {
            let entity = format!("({})", field.replace('@', &format!("\"rigs{escape}a\"")));
            let column = entity.find("\"rigs").unwrap() + 1;
            let problems = load_errors(try_load(&entity));
            let expected = format!(
                ":2:{column}: this path contains {name}; `{escape}` in a RON string is {name}: \
                 write `/` or `\\\\` between folders"
            );
            assert!(problems.len() == 1 && problems[0].ends_with(&expected), "{problems:?}");
        }
    }
}

#[test]
fn a_file_past_the_limit_is_refused() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("s.ron");
    fs::File::create(&path).unwrap().set_len(65 << 20).unwrap();
    assert!(load_errors(Scene::load(path, &Options::default()))[0].contains("limit of 64 MiB"));
}

#[test]
fn bare_carriage_returns_end_comments() {
    let scene = load_bytes(b"// One entity.\rScene(entities: [()])\r").unwrap();
    assert_eq!(scene.entities().count(), 1);
}

#[test]
fn other_kinds_of_file_are_named_as_such() {
    assert!(
        load_errors(load_bytes(b"Scene(\nentities: [(name: \"H\xf6he\")])"))[0]
            .contains(":2:21: this is not UTF-8")
    );
    assert!(load_errors(load_bytes(b"glTF\x02\0\0\0\xff"))[0].contains("looks like a model"));
    let pointer = b"version https://git-lfs.github.com/spec/v1\noid sha256:0";
    assert!(load_errors(load_bytes(pointer))[0].contains("git lfs pull"));
    assert!(load_errors(load_bytes(b""))[0].contains("empty"));
    assert!(
        load_errors(Scene::load("nowhere.ron", &Options::default()))[0]
            .contains("cannot read nowhere.ron")
    );
}

fn nested(depth: usize) -> String {
    let leaf = r#"(name: "Leaf", components: [Keyframes(keys: [(position: (1, 0, 0))])])"#;
    format!("{}{leaf}{}", "(position: (0, 1, 0), children: [".repeat(depth), "])".repeat(depth))
}

#[test]
fn deep_nesting_loads_or_is_refused_on_a_small_stack() {
    let test = || {
        for depth in [200, 256] {
            assert_near(at(&load(&nested(depth)), "Leaf"), [1.0, depth as f32, 0.0], 1e-3);
        }
        let brackets = |depth| format!("(name: {}{})", "[".repeat(depth), "]".repeat(depth));
        for too_deep in [nested(257), nested(100_000), brackets(200), brackets(100_000)] {
            assert!(load_errors(try_load(&too_deep))[0].contains("nested too deeply"));
        }
    };
    thread::Builder::new().stack_size(512 << 10).spawn(test).unwrap().join().unwrap();
}
