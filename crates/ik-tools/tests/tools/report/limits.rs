use std::fs;

use ik_core::TwoBoneIk;

use super::*;

/// A target that is 0.1 m out of reach.
const BALL: &str = r#"(name: "Ball", position: (0.7, 0, 0)),"#;

fn messages(report: &Report) -> Vec<String> {
    let limit_results = report.limit_results.iter();
    limit_results
        .flat_map(|it| it.violations.iter().map(|violation| it.explain(violation).to_string()))
        .collect()
}

/// The failure messages, which must be the same whether all measures are taken or only the limit's.
fn failures(entities: &str, limit: &str) -> Vec<String> {
    let [all, needed] = [Recorder::new, Recorder::for_limits].map(|start| {
        let mut scene = load(entities, &format!("warm_up: 0.1, limits: [({limit})],"), 60.0);
        let mut recorder = start(&scene);
        messages(&record(&mut scene, &mut recorder, 1.0))
    });
    assert_eq!(all, needed);
    all
}

#[track_caller]
fn assert_fails(entities: &str, limit: &str, words: &str) {
    let failures = failures(entities, limit);
    assert!(matches!(&failures[..], [one] if one.contains(words)), "{failures:?}");
}

#[test]
fn an_exceeded_limit_says_which_by_how_much_where_and_when() {
    let scene = arm("", "") + BALL;
    assert_eq!(
        failures(&scene, "measure: ReachError, worst: 0.04"),
        [
            "s.ron:1:30: ReachError of TwoBoneIk on Arm/Hand is 100.00 mm, 60.00 mm over its limit of \
          40.00 mm; the worst is on \"Hand\" at 0.100 s"
        ]
    );
    assert_fails(&scene, "measure: ReachError, worst: 1, p99: 0.04", "at the 99th percentile");
    assert_eq!(failures(&scene, "measure: ReachError, worst: 0.101, p99: 0.101"), [""; 0]);
}

#[test]
fn on_names_a_character_a_bone_or_a_path() {
    let scene = arm("", "") + BALL;
    for on in ["", "Arm", "Hand", "hand", "Arm/Hand", "Arm/Elbow/Hand"] {
        assert_fails(
            &scene,
            &format!("measure: ReachError, on: {on:?}, worst: 0"),
            "over its limit",
        );
    }
    for on in ["Elbow", "Ball", "Hand/Arm", "Leg/Hand", "/"] {
        let limit = format!("measure: ReachError, on: {on:?}, worst: 9");
        assert_fails(&scene, &limit, "with ReachError; it is measured on \"Arm/Hand\"");
    }
    assert_fails(&scene, "measure: FootSlide, worst: 9", "no constraint has FootSlide");
}

#[test]
fn an_inactive_constraint_fails_its_limit() {
    let limit = "measure: ReachError, worst: 9";
    let lenient = "measure: ReachError, worst: 9, intermittent: true";
    assert_fails(&(arm("", "weight: 0") + BALL), limit, "inactive: at weight 0");
    assert_fails(&(arm("", "weight: 0") + BALL), lenient, "inactive in every frame");
    assert_fails(
        &(arm("components: [CharacterSettings(weight: 0)],", "") + BALL),
        limit,
        "weight 0",
    );
    assert_fails(&arm("", ""), lenient, "without a bone or a target");
    assert_fails(&(arm("", r#"mid: "Knee""#) + BALL), lenient, "without a bone or a target");
    assert_fails(&(arm("scale: 0,", "") + BALL), lenient, "bad input");

    let lets_go = r#"components: [Events(list: [(time: 0.5, name: "drop")]),
        Script(source: "function on_drop() ik_set_weight('Hand', 0) end")],"#;
    assert_fails(&(arm(lets_go, "") + BALL), limit, "at 0.500 s; if that is meant");
    assert_eq!(failures(&(arm(lets_go, "") + BALL), lenient), [""; 0]);
}

#[test]
fn a_constraint_that_is_retargeted_is_followed_and_one_that_is_removed_is_inactive() {
    let entities = arm("", "") + BALL + r#"(name: "Far", position: (2.6, 0, 0))"#;
    let mut scene = load(&entities, "limits: [(measure: ReachError, worst: 9)],", 60.0);
    let mut recorder = Recorder::new(&scene);
    record(&mut scene, &mut recorder, 0.1);
    let hand = scene.entities().find(|entity| entity.name == "Hand").unwrap().entity;
    scene.world_mut().get::<&mut TwoBoneIk>(hand).unwrap().target = "Far".into();
    let report = record(&mut scene, &mut recorder, 0.2);
    assert_worst(&report, Measure::ReachError, 2.0, 1e-4);
    assert!(report.passes());
    scene.world_mut().remove_one::<TwoBoneIk>(hand).unwrap();
    assert!(messages(&record(&mut scene, &mut recorder, 0.3))[0].contains("inactive"));
}

#[test]
fn a_limit_that_nothing_could_fail_does_not_pass() {
    let scene =
        load(&(arm("", "") + BALL), "warm_up: 2, limits: [(measure: ReachError, worst: 9)],", 60.0);
    assert!(messages(&measured(scene, 1.0))[0].contains("within its warm-up of 2 s"));
    let chain = "(components: [SpringBones()], children: [(position: (0, 0, 1))])";
    assert_fails(chain, "measure: SpringPenetration, worst: 9", "no samples: it needs a collider");
    let over_a_void = r#"(model: "builtin:mannequin", components: [FootIk()]),
        (position: (9, 0, 0), components: [Collider()])"#;
    assert_fails(over_a_void, "measure: FootPenetration, worst: 9", "no samples: it needs ground");
}

#[test]
fn the_shipped_scenes_state_limits_and_keep_them() {
    let mut checked = 0;
    for file in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../scenes")).unwrap() {
        let path = file.unwrap().path();
        let name = path.file_name().unwrap().to_str().unwrap();
        if !name.ends_with(".ron") || name.ends_with(".ik.ron") {
            continue;
        }
        let text = fs::read_to_string(&path).unwrap();
        // A corner of a crowd keeps this quick.
        let is_crowd = text.contains("crowd: (");
        let options =
            if is_crowd { Options::default().crowd_count(16) } else { Options::default() };
        let mut scene = Scene::from_text(&text, &path, &options).unwrap();
        let mut recorder = Recorder::for_limits(&scene);
        let report = record(&mut scene, &mut recorder, 10.0);
        // Measuring the largest crowd would cost more than playing it.
        assert!(
            !report.limit_results.is_empty() || name == "crowd_10k.ron",
            "{name} states no limits"
        );
        assert_eq!(messages(&report), [""; 0]);
        checked += 1;
    }
    assert!(checked >= 5);
}
