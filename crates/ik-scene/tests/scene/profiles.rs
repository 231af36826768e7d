//! Profiles in scenes.

use glam::Vec3;

use crate::support::*;

const SETTINGS: &str = r#"components: [AnimationPlayer(clip: "Walk"), Motion(velocity: (0, 0, 1))],
    bones: {"Head": [LookAt(target_position: (3, 1, 3)), RotationLimit(twist_max: 10)]}"#;

fn hero(fields: &str) -> String {
    format!(r#"(name: "Hero", model: "builtin:mannequin", {fields})"#)
}

#[test]
fn a_profile_does_what_its_settings_would_do_in_the_scene() {
    let inline = hash_after(load(&hero(SETTINGS)), 20);
    assert_ne!(inline, hash_after(load(&hero("")), 20));
    for profile in [format!("({SETTINGS})"), format!("Profile(version: 1, {SETTINGS})")] {
        let scene = load_beside(&[("p.ron", &profile)], &hero(r#"profile: "p.ron""#));
        assert_eq!(hash_after(scene.unwrap(), 20), inline);
    }
}

#[test]
fn the_scenes_own_component_replaces_only_that_kind() {
    let own = hero(r#"profile: "p.ron", bones: {"head": [LookAt(target_position: (-3, 1, 3))]}"#);
    let scene = load_beside(&[("p.ron", &format!("({SETTINGS})"))], &own).unwrap();
    let merged = load(&hero(&SETTINGS.replace("(3, 1, 3)", "(-3, 1, 3)")));
    assert_eq!(hash_after(scene, 20), hash_after(merged, 20));
}

#[test]
fn a_profiles_bones_may_be_children() {
    let profile = r#"(bones: {"Gun": [LookAt(target_position: (1, 0, 1))]})"#;
    let turret = r#"(profile: "p.ron", children: [(children: [(name: "Gun")])])"#;
    let scene = load_beside(&[("p.ron", profile)], turret).unwrap();
    assert_near(pose(&scene, "Gun").rotation * Vec3::Z, Vec3::new(1.0, 0.0, 1.0).normalize(), 1e-5);
}

#[test]
fn a_mistake_is_shown_once_in_the_profiles_own_file() {
    let profile = "(bones: {\n\"Haed\": [],\n\"Head\": [LookAt(target: \"Nobody\")],\n\"Neck\": [LookAt(wieght: 1)]})";
    let twins = [hero(r#"profile: "p.ron""#), hero(r#"profile: "./p.ron""#)].join(",");
    let problems = load_errors(load_beside(&[("p.ron", profile)], &twins));
    assert_eq!(problems.len(), 3, "{problems:#?}");
    for (problem, place) in problems.iter().zip(["p.ron:2:1", "p.ron:3:25", "p.ron:4:17"]) {
        assert!(problem.contains(place), "{problem}");
    }
    let missing = load_errors(try_load(r#"(profile: "nowhere.ron")"#));
    assert!(missing[0].starts_with("s.ron:2:11: cannot read nowhere.ron"), "{missing:?}");
}
