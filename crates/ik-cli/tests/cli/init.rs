use crate::support::Folder;

const STICK: &str = r#"{"asset": {"version": "2.0"}, "nodes": [{"name": "A", "children": [1]},
    {"name": "B", "translation": [0, 150, 0]}]}"#;

#[test]
fn with_no_model_it_writes_a_scene_for_the_mannequin_that_checks() {
    let folder = Folder::with_scene("");
    let outcome = folder.ik("init");
    assert_eq!((outcome.code, outcome.stderr.as_str()), (0, ""));
    assert!(outcome.stdout.contains("LeftUpLeg > LeftLeg > LeftFoot, by its Mixamo names"));
    let scene = folder.read("scene.ron");
    assert!(["FootIk(", "TwoBoneIk(", "LookAt("].iter().all(|part| scene.contains(part)));
    assert_eq!(folder.ik("check scene.ron").code, 0);
}

#[test]
fn a_file_is_replaced_only_when_asked_and_the_model_never() {
    let folder = Folder::with_scene("");
    let before = folder.read("s.ron");
    let refused = folder.ik("init -o s.ron");
    assert!(refused.code == 1 && refused.stderr.contains("--force"), "{}", refused.stderr);
    assert_eq!(folder.ik("init missing.glb -o s.ron --force").code, 1);
    assert_eq!(folder.read("s.ron"), before);
    assert_eq!(folder.ik("init -o s.ron --force").code, 0);
    assert_ne!(folder.read("s.ron"), before);

    folder.write("m.gltf", STICK);
    assert_eq!(folder.ik("init m.gltf -o ./m.gltf --force").code, 2);
    assert_eq!(folder.read("m.gltf"), STICK);
}

#[test]
fn the_models_path_leads_from_the_scene_and_what_is_missing_is_said() {
    let folder = Folder::with_scene("");
    folder.write("m.gltf", STICK);
    let root = folder.command("").get_current_dir().unwrap().to_owned();
    std::fs::create_dir(root.join("scenes")).unwrap();
    let outcome = folder.ik("init m.gltf -o scenes/s.ron");
    assert_eq!(outcome.code, 0);
    assert!(outcome.stderr.contains("not a humanoid"), "{}", outcome.stderr);
    assert!(folder.read("scenes/s.ron").contains(r#"model: "../m.gltf""#));
    assert_eq!(folder.ik("check scenes/s.ron").code, 0);
}
