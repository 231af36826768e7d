use serde_json::Value;

use crate::support::*;

#[test]
fn a_failing_script_is_shown_at_its_line_and_the_rest_is_still_written() {
    let folder = Folder::with_scene(
        r#"(components: [Script(path: "bad.lua"), Events(list: [(time: 0.1, name: "slip")])], crowd: (count: 3)),
        (components: [Script(source: "function on_late() print('here', '\\27[2J') end"), Events(list: [(time: 0.2, name: "late")])])"#,
    );
    folder.write("bad.lua", "function on_slip()\n  nothing()\nend");
    assert_eq!(folder.ik("check s.ron").code, 0);

    let outcome = folder.ik("run s.ron --frames 20 --json --trace t.jsonl");
    assert_eq!(outcome.code, 1);
    for part in ["bad.lua:2", "nothing()", "(3 copies)", "here\t\\u{1b}[2J"] {
        assert!(outcome.stderr.contains(part), "no {part} in {}", outcome.stderr);
    }
    let summary: Value = serde_json::from_str(&outcome.stdout).unwrap();
    assert_eq!(summary["script_errors"].as_array().unwrap().len(), 1);
    assert_eq!(folder.read("t.jsonl").lines().count(), 21);
}

#[test]
fn check_finds_what_is_wrong_by_frame_0() {
    for (components, said) in [
        ("Script(source: \"\n\nx = = 1\")", "s.ron:3"),
        (r#"Script(source: "function on_ready() ik_set_weight('Hand', 1) end")"#, "Hand"),
        (r#"Script(source: ""), Events(list: [(time: 9, name: "jump")])"#, "on_jump"),
        (r#"Events(list: [(name: "jump")])"#, "reach no script"),
        (r#"Script(path: "nowhere.lua")"#, "cannot read nowhere.lua"),
        ("Script()", "either a `path` or a `source`"),
    ] {
        let outcome =
            Folder::with_scene(&format!("(components: [{components}])")).ik("check s.ron");
        assert!(
            outcome.code == 1 && outcome.stderr.contains(said),
            "{components}: {}",
            outcome.stderr
        );
    }
}

#[test]
fn threads_and_simd_change_no_bit_with_every_constraint_and_a_script() {
    let folder = Folder::with_scene(
        r#"(name: "Ball", position: (0, 1, 0), components: [Motion(velocity: (1, 0, 0), spin: (0, 90, 20))]),
        (components: [Collider(shape: Terrain(size: 20, height: 0.3))]),
        (model: "builtin:mannequin", crowd: (count: 43),
         components: [
            AnimationPlayer(clip: "Walk", layers: [(clip: "Idle", blend: Additive)]), FootIk(),
            CharacterSettings(weight: 0.9), Script(path: "s.lua"), Events(list: [(time: 0.1, name: "run")]),
         ],
         bones: {
            "Head": [LookAt(target: "Ball"), RotationLimit()],
            "RightHand": [TwoBoneIk(target: "Ball")],
            "Spine": [CopyRotation(source: "Ball", weight: 0.2), SpringCollider(radius: 0.25)],
            "LeftArm": [SpringBones(tip: "LeftHand")],
         },
         children: [(components: [CopyPosition(source: "LeftHand")])])"#,
    );
    let script = "function on_update() ik_set_weight('', math.random()) end
        function on_run() play('Run', 0.2) end";
    folder.write("s.lua", script);
    let hash = |flags| {
        let summary = folder.json(&format!("run s.ron --frames 30 {flags}"));
        assert_eq!(summary["warnings"], Value::Array(Vec::new()));
        summary["hash"].clone()
    };
    let expected = hash("--threads 1");
    for flags in ["--threads 1", "--threads 3", "--simd off", "--simd baseline"] {
        assert_eq!(hash(flags), expected, "{flags}");
    }
    folder.write("s.lua", &script.replace("math.random()", "0.5"));
    assert_ne!(hash(""), expected);
}
