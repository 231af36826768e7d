use ik_scene::{LoadError, Options, Override, Scene};

use crate::support::*;

const SCENE: &str = r#"
    (name: "Ball", position: (2, 1, 1), components: [Motion(velocity: (0, 0, 1))]),
    (name: "Cup", position: (-1, 2, 1)),
    (name: "Hero", model: "builtin:mannequin", bones: {"Head": [LookAt(target: "Ball")]}),
    (name: "Twin", model: "builtin:mannequin", bones: {"Head": [LookAt(target: "Ball")]},
     children: [(name: "eye.l", components: [LookAt(target: "Ball")])])"#;

fn with(sets: &[&str]) -> Result<Scene, LoadError> {
    let options = sets.iter().fold(Options::default(), |all, set| all.set(set.parse().unwrap()));
    Scene::from_text(&text(SCENE), "s.ron", &options)
}

/// `edit` replaces that many of the scene's matches, from the first.
#[track_caller]
fn assert_plays_like(sets: &[&str], (old, new, count): (&str, &str, usize)) {
    let edited = hash_after(load(&SCENE.replacen(old, new, count)), 5);
    assert_ne!(edited, hash_after(load(SCENE), 5));
    assert_eq!(hash_after(with(sets).unwrap(), 5), edited);
}

#[test]
fn an_override_plays_like_the_edited_file() {
    let narrow = |count| ("LookAt(", "LookAt(max_angle: 10, ", count);
    assert_plays_like(&["Hero/Head.LookAt.max_angle=10"], narrow(1));
    assert_plays_like(&["Hero.LookAt.max_angle=10"], narrow(1));
    assert_plays_like(&["head.LookAt.max_angle=50", "Head.LookAt.max_angle=10"], narrow(2));
    assert_plays_like(&["LookAt.max_angle=10"], narrow(3));
    assert_plays_like(
        &["Twin/eye.l.LookAt.weight=0.5"],
        ("components: [LookAt(", "components: [LookAt(weight: 0.5, ", 1),
    );
    assert_plays_like(&["Hero.LookAt.target=Cup"], (r#"target: "Ball""#, r#"target: "Cup""#, 1));
    assert_plays_like(&["Ball.Motion.velocity.y=3"], ("(0, 0, 1)", "(0, 3, 1)", 1));
    assert_plays_like(&["Ball.Motion.velocity=1,2,3"], ("(0, 0, 1)", "(1, 2, 3)", 1));
    assert_plays_like(&["Ball.position.x=-2"], ("(2, 1, 1)", "(-2, 1, 1)", 1));
}

#[test]
fn an_override_sets_a_whole_shape_and_a_seed_that_a_float_would_round() {
    let hash = |shape: &str, sets: &[&str]| {
        let entities = format!(
            r#"(name: "Land", components: [Collider(shape: {shape})]),
            (position: (3, 0, 2), components: [Motion(velocity: (1, 0, 0), follow_ground: true)])"#
        );
        let set = |all: Options, set: &&str| all.set(set.parse().unwrap());
        let options = sets.iter().fold(Options::default(), set);
        hash_after(Scene::from_text(&text(&entities), "s.ron", &options).unwrap(), 5)
    };
    let written = hash("Terrain(seed: 123456789)", &[]);
    assert_ne!(hash("Terrain(seed: 123456792)", &[]), written);
    assert_eq!(hash("Terrain()", &["Land.Collider.shape.seed=123456789"]), written);
    assert_eq!(hash("Ball()", &["Land.Collider.shape=Terrain(seed: 123456789)"]), written);
}

#[test]
fn an_override_is_not_saved() {
    let mut scene = with(&["LookAt.max_angle=10", "Ball.position.x=-2"]).unwrap();
    scene.keep_settings().unwrap();
    assert_eq!(scene.to_ron().unwrap(), load(SCENE).to_ron().unwrap());
}

#[test]
fn a_wrong_override_names_its_cause() {
    for (set, wanted) in [
        ("Hero/Haed.LookAt.weight=1", "there is one on `Hero/Head`, `Twin/Head`"),
        ("Hero.FootIk.weight=1", "the scene has no FootIk"),
        ("Hero.LookAt.max_angel=1", "did you mean `max_angle`"),
        ("Hero.LookAt.max_angle=wide", "expected a number"),
        ("Hero.LookAt.max_angle=inf", "must be a finite number"),
        ("Hero.LookAt.aim_axis.w=1", "`aim_axis` has no part `w`"),
        ("Hero.LookAt.run=Soon", "unknown variant `Soon`"),
        ("Ball.Motion.velocty=1,2,3", "override:1:13: unknown field `velocty`"),
        ("Ball.Motion.velocity=fast", "override:1:22: expected a vector for `velocity`"),
        ("Ball.Motion.velocity.y=NaN", "must be a finite number"),
        ("Ball.scale=(1, 2)", "expected one number, or 3 in brackets"),
        ("Bell.position.x=1", "the scene has `Ball`"),
    ] {
        let problems = load_errors(with(&[set]));
        assert!(problems.len() == 1 && problems[0].contains(wanted), "{set}: {problems:?}");
    }
    for (set, wanted) in [
        ("Hero.LookAt.weight", "expected `=`"),
        ("Hero.LookAt.target=\"Cup", "no closing quote"),
        ("Hero.LookAt=1", "expected a field"),
        ("Hero.Lookat.weight=1", "did you mean `LookAt`"),
    ] {
        let problem = set.parse::<Override>().unwrap_err().to_string();
        assert!(problem.contains(wanted), "{set}: {problem}");
    }
}

#[test]
fn text_in_an_override_stays_text() {
    let scene = with(&[r#"Hero.LookAt.target=a", weight: 0, x: "b"#]).unwrap();
    let warning = scene.warnings()[0].to_string();
    assert!(warning.starts_with("override:") && warning.contains("matches nothing"), "{warning}");
}

#[test]
fn lists_structs_and_variants_are_set_as_a_file_would_give_them() {
    let ball = r#"(name: "2", position: (0.5, 1.5, 0.5))"#;
    // The component, its field's path, and the field's old and new value.
    for (component, path, old, new) in [
        ("Keyframes(keys: @)", "keys", "[]", "[(time: 0.1, position: Some((1, 2, 3)))]"),
        (
            "Keyframes(keys: [(position: (0,0,0)), (time: @, position: (1,0,0))])",
            "keys.1.time",
            "1",
            "0.3",
        ),
        ("Timeline(list: @)", "list", "[]", r#"[(time: 0.1, clip: "Run")]"#),
        ("Collider(shape: @)", "shape", "Box()", "Terrain(size: (4, 5), seed: 3)"),
        ("Collider(shape: Ball(radius: @))", "shape.radius", "1", "2"),
        ("AnimationPlayer(layers: @)", "layers", "[]", r#"[(clip: "Run", blend: Additive)]"#),
        ("TwoBoneIk(target: \"2\", soft: @)", "soft", "Off", "Sine(start: 0.2)"),
        ("TwoBoneIk(target: \"@\")", "target", "", "2"),
        (
            r#"Tracks(list: [(path: "AnimationPlayer.speed", keys: [(value: @)])])"#,
            "list.0.keys.0.value",
            "1",
            "2",
        ),
    ] {
        let kind = component.split('(').next().unwrap();
        let scene = |value| {
            let component = component.replace('@', value);
            let fields = match kind {
                "TwoBoneIk" => format!(r#"bones: {{"LeftHand": [{component}]}}"#),
                "AnimationPlayer" => format!("components: [{component}]"),
                _ => format!(r#"components: [AnimationPlayer(clip: "Walk"), {component}]"#),
            };
            let probe = "(position: (0, 9, 0), components: [Motion(follow_ground: true)])";
            format!(r#"{ball}, {probe}, (model: "builtin:mannequin", {fields})"#)
        };
        let set = format!("{kind}.{path}={new}");
        let options = Options::default().set(set.parse().unwrap());
        let overridden = Scene::from_text(&text(&scene(old)), "s.ron", &options).unwrap();
        let edited = hash_after(load(&scene(new)), 20);
        assert_ne!(edited, hash_after(load(&scene(old)), 20), "{set}");
        assert_eq!(hash_after(overridden, 20), edited, "{set}");
    }
}

#[test]
fn a_value_out_of_range_is_an_error_in_the_override() {
    let options = Options::default().set("Collider.shape.radius=-1".parse().unwrap());
    let scene = text("(components: [Collider(shape: Ball())])");
    let problems = load_errors(Scene::from_text(&scene, "s.ron", &options));
    assert!(problems[0].starts_with("override:1:23: `radius` must be above 0"), "{problems:?}");
}
