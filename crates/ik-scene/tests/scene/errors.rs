use ik_scene::{Options, Scene};

use crate::support::*;

#[test]
fn a_mistake_is_named_with_its_location_and_the_fix() {
    // The entity, the text that the column must point at, and what the message must hold.
    let cases = [
        ("(positon: (0, 0, 0))", "positon", "did you mean `position`?"),
        ("(components: [TwoBoneIk(wieght: 1)])", "wieght", "did you mean `weight`?"),
        ("(components: [Lookat()])", "Lookat", "did you mean `LookAt`?"),
        ("(components: [TwoBoneIk(soft: Sin())])", "Sin", "did you mean `Sine`?"),
        ("(components: [Collider(shape: Bal())])", "Bal", "did you mean `Ball`?"),
        ("(components: [Collider(shape: Sphere())])", "Sphere", "`Ball`, `Capsule`"),
        ("(components: [FootIk])", "FootIk", "write `FootIk()`"),
        (r#"(model: "builtin:manequin")"#, "\"builtin", "did you mean `mannequin`?"),
        #[cfg(feature = "gltf")]
        (r#"(model: "nowhere.glb", components: [FootIk()])"#, "\"nowhere", "nowhere.glb"),
        ("(components: [Collider(shape: Ball)])", "Ball", "write `Ball()`"),
        ("(name: 'Hero')", "'", "double quotes"),
        (r#"(model: "C:\models")"#, "\\", "write paths with `/`"),
        ("(crowd: 500)", "500", "`(count: 500"),
        ("(name: Hero)", "Hero", "double quotes"),
        ("(position: [1, 2, 3])", "[", "`(x, y, z)`"),
        ("(position: (1, 2))", ")", "`(x, y, z)`"),
        ("(position: (x: 1, y: 2, z: 3))", "x", "no field names"),
        ("(position: (1,5, 2, 3))", "3", "decimal comma"),
        ("(position: (1,5; 2; 3))", ";", "decimal comma"),
        ("(rotation: (0, 22,5, 7))", "7", "decimal comma"),
        ("(components: [LookAt(weight: 0,5)])", "5", "decimal comma"),
        ("(rotation: (0, 0, 0, 1))", "1", "not a quaternion"),
        ("(rotation: Quat(0, 0, 0, 1))", "Quat", "not a quaternion"),
        ("(rotation: (x: 0, y: 0, z: 0, w: 1))", "x", "not a quaternion"),
        ("(components: [TwoBoneIk(target_rotation: (0,0,0,1))])", "1", "not a quaternion"),
        ("(name: “Hero”)", "“", "typographic quote"),
        ("(position: (−1, 0, 0))", "−", "typographic minus"),
        (r#"(name: "é😀" scale: 2)"#, "scale", "comma"),
        ("(position: (0, inf, 0))", "inf", "`position` must be a finite"),
        ("(scale: 1.E+99)", "1.E", "`scale` must be a finite"),
        ("(scale: 9000000000000000000000000000000000000000.5)", "9", "`scale` must be a finite"),
        ("(scale: 1e99)", "1e99", "`scale` must be a finite"),
        ("(crowd: (count: NaN))", "NaN", "`count` must be a finite"),
        ("(components: [TwoBoneIk(soft: Sine(start: -inf))])", "-inf", "`start` must be a finite"),
        ("(components: [Keyframes(keys: [(time: 1e99)])])", "1e99", "`time` must be a finite"),
        ("(components: [Keyframes(keys: [(time: 2), (time: 1)])])", "[(time", "order"),
        ("(components: [Collider(shape: Ball(radius: -2))])", "-2", "`radius` must be above 0"),
        ("(components: [Collider(shape: Capsule(height: 0.1))])", "0.1", "twice `radius`"),
        ("(components: [Collider(shape: Stairs(steps: 4000000000))])", "4", "`steps` must be"),
        ("(crowd: (count: 0))", "0", "`count` must be at least 1"),
        ("(crowd: (count: 4000000000))", "(count", "the limit is"),
        ("(children: [(crowd: ())])", "crowd", "top-level"),
        (r#"(socket: "Hand")"#, "\"Hand", "a parent that has a `model`"),
        (r#"(bones: {"Hand": []})"#, "\"Hand", "needs a `model`"),
        ("(components: [AnimationPlayer()])", "Anim", "needs a `model`"),
        ("(scale: 1,  scale: 2)", "scale: 2", "given twice"),
        ("(children: [], children: [()])", "children: [(", "given twice"),
        ("(components: [LookAt(weight: 1, weight: 0)])", "weight: 0", "given twice"),
        ("(components: [Motion(), Motion(spin: (0, 1, 0))])", "Motion(spin", "given twice"),
        (
            r#"(model: "builtin:mannequin", bones: {"Head": [Motion()], "head": [Motion( )]})"#,
            "Motion( )",
            "given twice",
        ),
    ];
    for (entity, culprit, message) in cases {
        let column = entity[..entity.find(culprit).unwrap()].chars().count() + 1;
        let problems = load_errors(try_load(entity));
        let [problem] = &problems[..] else { panic!("{entity}: {problems:?}") };
        assert!(problem.starts_with(&format!("s.ron:2:{column}: ")), "{entity}: {problem}");
        assert!(problem.contains(message), "{entity}: {problem}");
    }
}

#[test]
fn every_problem_is_listed_in_the_files_order() {
    let error = try_load(
        r#"(components: [LookAt(target: "Nobody")]),
        (model: "nowhere.glb"),
        (nmae: "A", position: (NaN, 0, 0)),
        (components: [Spin(), Motion(speed: 1)]),"#,
    );
    let error = error.err().unwrap();
    let found = error
        .problems()
        .iter()
        .map(|problem| (problem.location().unwrap().line(), problem.is_error()));
    assert_eq!(
        found.collect::<Vec<_>>(),
        [(2, false), (3, true), (4, true), (4, true), (5, true), (5, true)]
    );
}

#[test]
fn a_newer_version_is_refused_before_its_fields_are_judged() {
    let load = |text| Scene::from_text(text, "s.ron", &Options::default());
    assert_eq!(load("Scene(version: 1)").unwrap().entities().count(), 0);
    let problems = load_errors(load("Scene(lights: [], version: 2)"));
    assert!(problems.len() == 1 && problems[0].contains("version 2"), "{problems:?}");
}

#[test]
fn the_caret_is_under_the_mistake_however_long_the_line() {
    for repeats in [0, 1, 10, 20_000] {
        let padding = "(name: \"Höhe\"),\t".repeat(repeats);
        let error = try_load(&format!("{padding}(nmae: 1), {padding}")).err().unwrap();
        let report = error.problems()[0].report(false);
        let column_of = |word| {
            report.lines().skip(1).find_map(|line| Some(line.split_once(word)?.0.chars().count()))
        };
        assert_eq!(column_of("^^^^").unwrap(), column_of("nmae").unwrap(), "{report}");
        assert!(report.contains(&format!("s.ron:2:{}", padding.chars().count() + 2)), "{report}");
        assert!(report.len() < 1000, "{} bytes", report.len());
    }
}

#[test]
fn a_line_of_wide_characters_can_be_cut_anywhere() {
    for length in 0..150 {
        let name: String = "骨😀é\u{301}\t".chars().cycle().take(length).collect();
        let entity = format!(r#"(name: "{name}", model: "builtin:x{name}"), (name: "{name}")"#);
        let report = try_load(&entity).err().unwrap().problems()[0].report(false);
        assert!(report.contains(&format!("s.ron:2:{}", length + 19)), "{report}");
    }
}

#[test]
fn control_characters_are_shown_as_escapes() {
    let scene =
        load("(name: \"\u{1b}[2J\", components: [LookAt(target: \"\u{1b}[31m\u{9b}\u{7}\")])");
    for shown in [scene.warnings()[0].report(false), scene.warnings()[0].to_string()] {
        assert!(
            !shown.contains(['\u{1b}', '\u{9b}', '\u{7}']) && shown.contains("[31m"),
            "{shown:?}"
        );
    }
}

#[test]
fn a_scene_cut_short_anywhere_is_refused_with_a_location() {
    let whole = text(
        r#"(name: "Hö😀\n", /* é */ scale: (1, 2e0, -3), bones: {}, // é
        components: [Keyframes(keys: [(time: 0.5)])], children: [()])"#,
    );
    for (end, _) in whole.char_indices() {
        let error = Scene::from_text(&whole[..end], "s.ron", &Options::default()).err().unwrap();
        assert!(error.problems()[0].report(false).contains("s.ron:"), "cut at {end}");
    }
}

#[test]
fn a_frame_rate_must_be_above_zero() {
    for fps in [0.0, -1.0, f64::NAN, f64::INFINITY] {
        let problems = load_errors(Scene::from_text("()", "s.ron", &Options::default().fps(fps)));
        assert!(problems[0].contains("`fps`"), "{problems:?}");
    }
}

#[test]
fn some_may_be_written_round_any_optional_value_and_mistakes_in_it_keep_their_location() {
    let written = |scale: &str, tail: &str, hinge: &str| {
        let components = format!("[SpringCollider(tail: {tail}), RotationLimit(hinge: {hinge})]");
        format!("(name: \"Some((a))\", scale: {scale}, components: {components})")
    };
    assert_eq!(
        load("(model: None, socket: None, crowd: None)").to_ron().unwrap(),
        load("()").to_ron().unwrap()
    );
    let plain = load(&written("2", "(0, 1, 0)", "(max: 90)")).to_ron().unwrap();
    for some in [
        written("Some(2)", "Some((0, 1, 0))", "Some((max: 90))"),
        written("2", "Some /* é */ (\n(0, 1, 0), )", "Some(Hinge(max: 90))"),
    ] {
        assert_eq!(load(&some).to_ron().unwrap(), plain);
    }
    for (tail, place, said) in [
        ("Some((0, x, 0))", "2:74", "number"),
        ("Some((0, NaN, 0))", "2:74", "finite"),
        ("Some(0, 1, 0)", "2:65", "takes one value"),
    ] {
        let problems = load_errors(try_load(&written("2", tail, "None")));
        assert!(problems[0].contains(place) && problems[0].contains(said), "{problems:?}");
    }
}
