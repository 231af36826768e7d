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
        ("Bell.position.x=1", "the scene has `Ball`"),
    ] {
        let problems = refusal(with(&[set]));
        assert!(problems.len() == 1 && problems[0].contains(wanted), "{set}: {problems:?}");
    }
    for (set, wanted) in [
        ("Hero.LookAt.weight", "expected `=`"),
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
