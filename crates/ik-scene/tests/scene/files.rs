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
    assert!(refusal(load_bytes(saved("\n(nmae: 1)").as_bytes()))[0].contains("s.ron:3:2"));
}

#[test]
fn bare_carriage_returns_end_comments() {
    let scene = load_bytes(b"// One entity.\rScene(entities: [()])\r").unwrap();
    assert_eq!(scene.entities().count(), 1);
}

#[test]
fn other_kinds_of_file_are_named_as_such() {
    assert!(
        refusal(load_bytes(b"Scene(\nentities: [(name: \"H\xf6he\")])"))[0]
            .contains(":2:21: this is not UTF-8")
    );
    assert!(refusal(load_bytes(b"glTF\x02\0\0\0\xff"))[0].contains("looks like a model"));
    assert!(refusal(load_bytes(b""))[0].contains("empty"));
    assert!(
        refusal(Scene::load("nowhere.ron", &Options::default()))[0]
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
            assert!(refusal(try_load(&too_deep))[0].contains("nested too deeply"));
        }
    };
    thread::Builder::new().stack_size(512 << 10).spawn(test).unwrap().join().unwrap();
}
