use ik_world::{LookAt, Target};

use crate::support::*;

#[test]
fn a_name_that_matches_nothing_is_one_warning_for_a_whole_crowd() {
    let cases = [
        (r#"bones: {"Haed": [LookAt()]}"#, "\"Haed", "Head"),
        (r#"children: [(socket: "LeftHnad")]"#, "\"LeftHnad", "LeftHand"),
        (r#"components: [AnimationPlayer(clip: "Wlak")]"#, "\"Wlak", "Walk"),
        (r#"components: [FootIk(hips: "Hipps")]"#, "\"Hipps", "Hips"),
        (r#"bones: {"Head": [Motion(), LookAt(weight: 1, target: "Bal")]}"#, "\"Bal", "Ball"),
    ];
    for (fields, culprit, meant) in cases {
        let mut scene = load(&format!(
            "(name: \"Ball\"), (model: \"builtin:mannequin\", crowd: (count: 30),\n{fields})"
        ));
        play(&mut scene, 3);
        let [warning] = scene.warnings() else { panic!("{fields}: {:?}", scene.warnings()) };
        let location = warning.location().unwrap();
        assert_eq!(
            (location.line(), location.column()),
            (3, fields.find(culprit).unwrap() + 1),
            "{warning}"
        );
        assert_eq!(warning.copies(), 30);
        assert!(!warning.is_error() && warning.to_string().contains(meant), "{warning}");
    }
}

#[test]
fn a_warning_from_one_frame_is_kept() {
    let mut scene =
        load(r#"(name: "Ball", position: (1, 0, 1)), (components: [LookAt(target: "Ball")])"#);
    assert!(scene.warnings().is_empty());
    for target in ["Gone", "Ball"] {
        for look in scene.world_mut().query_mut::<&mut LookAt>() {
            look.target = Target::from(target);
        }
        scene.step();
    }
    assert_eq!(scene.runtime().diagnostics().count(), 0);
    assert!(matches!(scene.warnings(), [warning] if warning.to_string().contains("Gone")));
}
