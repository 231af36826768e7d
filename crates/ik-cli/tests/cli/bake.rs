use serde_json::{Value, json};

use crate::support::*;

#[test]
fn the_last_clip_holds_the_traced_pose_and_no_flag_of_the_processor_changes_a_byte() {
    let folder = Folder::with_scene(CROWD);
    let bake = "bake s.ron --seconds 1 --fps 24 --copy 2 --name Walk";
    let outcome = folder.ik(&format!("{bake} -o a.glb"));
    assert_eq!((outcome.code, outcome.stderr.as_str()), (0, ""));
    assert!(outcome.stdout.contains("Walk.001, 24 frames at 24 fps, 1.00 s"), "{}", outcome.stdout);
    folder.ik(&format!("{bake} -o b.glb --threads 3 --simd off"));
    assert!(folder.bytes("a.glb") == folder.bytes("b.glb"));

    folder.ik("run s.ron --frames 12 --fps 24 --trace t.jsonl --watch LeftFoot");
    let last: Value = serde_json::from_str(folder.read("t.jsonl").lines().last().unwrap()).unwrap();
    let listing = folder.json("inspect a.glb --clip Walk.001 --time 0.5");
    let baked = listing["clips"].as_array().unwrap().last().unwrap();
    assert_eq!(*baked, json!({"name": "Walk.001", "duration": 1.0}));
    let foot = listing["nodes"].as_array().unwrap().iter().find(|node| node["name"] == "LeftFoot");
    for axis in 0..3 {
        let along = |entry: &Value| entry["position"][axis].as_f64().unwrap();
        assert!((along(foot.unwrap()) - along(&last["entities"][2])).abs() < 1e-5);
    }
}

#[test]
fn a_failure_says_why_and_leaves_the_old_file() {
    let hero = r#"(name: "Hero", model: "builtin:mannequin")"#;
    let script = r#"(components: [Script(source: "function on_slip() nothing() end"),
        Events(list: [(time: 0.05, name: "slip")])])"#;
    for (entities, flags, said) in [
        (format!("{hero}, {script}"), "--frames 9", "nothing()"),
        (format!("{hero}, {hero}"), "", "--character '#0'"),
        (hero.into(), "--character Hera", "it has #0 \"Hero\""),
        (hero.into(), "--seconds 1e9", "too long"),
    ] {
        let folder = Folder::with_scene(&entities);
        folder.write("out.glb", "old");
        let outcome = folder.ik(&format!("bake s.ron -o out.glb --force {flags}"));
        assert!(outcome.code == 1 && outcome.stderr.contains(said), "{said}: {}", outcome.stderr);
        assert_eq!(folder.read("out.glb"), "old");
    }
}

#[test]
fn warnings_of_the_scene_and_the_model_are_shown_and_the_clip_is_written() {
    let folder =
        Folder::with_scene(r#"(model: "m.gltf", components: [AnimationPlayer(clip: "Idel")])"#);
    let model = json!({"asset": {"version": "2.0"}, "nodes": [{}], "images": [{"uri": "a.png"}]});
    folder.write("m.gltf", &model.to_string());
    let (outcome, run) = (folder.ik("bake s.ron -o out.glb"), folder.ik("run s.ron"));
    assert!(run.stderr.contains("Idel") && outcome.stderr.starts_with(&run.stderr));
    assert!(outcome.stderr.contains("\"a.png\"") && outcome.code == 0, "{}", outcome.stderr);
    assert_eq!(folder.json("inspect out.glb")["clips"][0]["duration"], 10.0);
}
