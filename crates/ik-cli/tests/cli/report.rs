use serde_json::{Value, json};

use crate::support::*;

/// A look that stops 30° short of its target, with this in the scene's `limits`, on line 2.
fn scene_with(limits: &str) -> Folder {
    let folder = Folder::with_scene("");
    let entities = r#"(name: "Tur\u{1b}ret", children: [(name: "Gun", components: [LookAt(target_position: (5, 0, 0), max_angle: 60)])])"#;
    folder.write("s.ron", &format!("Scene(entities: [{entities}],\nlimits: [{limits}])"));
    folder
}

#[test]
fn the_report_is_a_table_or_json_and_changes_no_pose() {
    let folder = scene_with("");
    let text = folder.ik("run s.ron --frames 9 --report").stdout;
    assert!(text.contains("  LookAt on Tur\\u{1b}ret/Gun\n"), "{text}");
    let row = text.lines().find(|line| line.contains("AimError")).unwrap();
    let cells: Vec<_> = row.split_whitespace().collect();
    assert_eq!(cells, ["AimError", "30.00°", "30.00°", "Gun", "at", "0.000", "s"]);

    let with = folder.json("run s.ron --frames 9 --report --warm-up 0.1");
    let look = &with["report"]["sections"][1];
    assert_eq!([&look["root"], &look["constraint"]], ["Tur\u{1b}ret", "LookAt"]);
    let aim = &look["measures"]["AimError"];
    assert!((aim["worst"].as_f64().unwrap() - 30.0).abs() < 1e-3, "{aim}");
    assert_eq!(
        [&aim["unit"], &aim["samples"], &aim["frame"]],
        [&json!("degrees"), &json!(4), &json!(6)]
    );

    let without = folder.json("run s.ron --frames 9");
    assert_eq!((without.get("report"), &without["limits"]), (None, &json!([])));
    assert_eq!(without["hash"], with["hash"]);
}

#[test]
fn a_limit_decides_the_exit_code_with_or_without_a_report() {
    let [loose, tight] =
        [31, 20].map(|it| scene_with(&format!("(measure: AimError, worst: {it})")));
    for flags in ["", "--report", "--json"] {
        assert_eq!(loose.ik(&format!("run s.ron {flags}")).code, 0);
        let outcome = tight.ik(&format!("run s.ron {flags}"));
        assert_eq!(outcome.code, 1);
        for words in ["10.00° over its limit of 20.00°", "s.ron:2:10"] {
            assert!(outcome.stderr.contains(words), "{}", outcome.stderr);
        }
        assert!(!outcome.stderr.contains('\u{1b}'));
        assert_eq!(tight.ik(&format!("run s.ron --no-limits {flags}")).code, 0);
    }
    assert!(loose.ik("run s.ron").stdout.contains("1 of 1 held"));
    let summary: Value = serde_json::from_str(&tight.ik("run s.ron --json").stdout).unwrap();
    let limit = &summary["limits"][0];
    assert_eq!([&limit["held"], &limit["line"]], [&json!(false), &json!(2)]);
    assert_eq!([&limit["failures"][0]["reason"], &limit["failures"][0]["bone"]], ["worst", "Gun"]);
}

#[test]
fn a_warm_up_that_outlasts_the_run_fails_and_a_negative_one_is_refused() {
    let folder = scene_with("(measure: AimError, worst: 31)");
    assert_eq!(folder.ik("run s.ron --seconds 1 --warm-up 2").code, 1);
    assert_eq!(folder.ik("run s.ron --warm-up -1").code, 2);
}

#[test]
fn check_finds_a_limit_that_matches_nothing() {
    assert_eq!(scene_with(r#"(measure: AimError, on: "Gun", worst: 1)"#).ik("check s.ron").code, 0);
    let outcome = scene_with(r#"(measure: AimError, on: "Gnu", worst: 1)"#).ik("check s.ron");
    assert!(outcome.code == 1 && outcome.stderr.contains("matches nothing"), "{}", outcome.stderr);
}

#[test]
fn check_and_run_agree_on_a_limit_for_a_packed_bone() {
    let folder = Folder::with_scene("");
    let hero = r#"(model: "builtin:mannequin", packed: true,
        bones: {"Head": [LookAt(target_position: (1, 1, 5))]})"#;
    for (bone, code) in [("Head", 0), ("Neck", 1)] {
        let limit = format!("(measure: AimError, on: {bone:?}, worst: 1)");
        folder.write("s.ron", &format!("Scene(entities: [{hero}], limits: [{limit}])"));
        assert_eq!([folder.ik("check s.ron").code, folder.ik("run s.ron").code], [code; 2]);
    }
}
