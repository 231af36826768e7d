use std::fs;

use ik_scene::{Options, Profile, SaveError, Scene};
use ik_world::{FootIk, LookAt, SpringCollider};

use crate::support::*;

fn reloaded(scene: &Scene) -> Scene {
    Scene::from_text(&scene.to_ron().unwrap(), "again.ron", &Options::default()).unwrap()
}

#[test]
fn defaults_are_left_out_at_every_depth() {
    let wordy = r#"(bones: {"Hand": [TwoBoneIk(weight: 1.0, soft: Sine(start: 0.8), target_rotation: (0, 33.3, 0))]},
        components: [AnimationPlayer(speed: 1, layers: [(clip: "Wave", weight: 1)]), CharacterRoot()])"#;
    let terse = r#"Profile(
    version: 1,
    components: [AnimationPlayer(layers: [(clip: "Wave")]), CharacterRoot()],
    bones: {"Hand": [TwoBoneIk(target_rotation: (0, 33.3, 0), soft: Sine())]},
)
"#;
    assert_eq!(Profile::from_text(wordy, "p.ron").unwrap().to_ron().unwrap(), terse);
}

#[test]
fn awkward_text_and_numbers_come_back_bit_for_bit() {
    let scene = load(
        r#"(name: "a \"(b\" \\ {\n\u{1b}é 1.0", position: (1e-30, 3e25, 0.1), scale: (1, -2, 3)),
        (name: "Lead", rotation: (90, 31.7, 400), scale: 2, crowd: (count: 3), children: [
            (components: [CopyRotation(source: "Lead", offset: (90, 33.3, 12.3))]),
            (components: [SpringBones(colliders: [], joints: [(bone: "Tip", radius: 0)])], children: [
                (name: "Tip", components: [Keyframes(keys: [(position: (0, 0, 1)), (time: 0.1, position: (0, 0, 0))])]),
            ]),
        ])"#,
    );
    let again = reloaded(&scene);
    assert_eq!(again.entities().next().unwrap().name, "a \"(b\" \\ {\n\u{1b}é 1.0");
    assert_eq!(again.to_ron().unwrap(), scene.to_ron().unwrap());
    assert_eq!(hash_after(again, 10), hash_after(scene, 10));
}

#[test]
#[cfg(all(feature = "rapier", feature = "lua"))]
fn the_shipped_scenes_play_the_same_when_saved_to_another_folder() {
    let (folder, options) = (folder_with(&[]), Options::default().fps(10.0));
    for file in ["first.ron", "crowd.ron", "door.ron", "ponytail.ron", "turret.ron", "snake.ron"] {
        let (scene, path) = (shipped(file, &options), folder.path().join(file));
        scene.save(&path).unwrap();
        assert_eq!(
            hash_after(Scene::load(path, &options).unwrap(), 35),
            hash_after(scene, 35),
            "{file}"
        );
    }
}

#[test]
fn kept_settings_are_saved_and_running_state_is_not() {
    let profile =
        r#"(bones: {"Head": [LookAt(target_position: (3, 1, 0))], "Neck": [LookAt(weight: 0)]})"#;
    let folder = folder_with(&[("rigs/p.ron", profile), ("out/s.ron", "")]);
    let start = || {
        let hero = r#"(name: "Hero", model: "builtin:mannequin", profile: "rigs/p.ron",
            components: [AnimationPlayer(clip: "Walk"), FootIk(fallback_ground_height: 0.2)])"#;
        Scene::from_text(&text(hero), folder.path().join("s.ron"), &Options::default()).unwrap()
    };
    let mut scene = start();
    play(&mut scene, 10);
    let [hero, head] = ["Hero", "Head"].map(|name| entity(&scene, name));
    scene.world_mut().get::<&mut LookAt>(head).unwrap().max_angle = 25.0;
    scene.world_mut().exchange_one::<FootIk, _>(hero, SpringCollider::new()).unwrap();
    scene.keep_settings().unwrap();
    scene.save(folder.path().join("out/s.ron")).unwrap();

    let saved = text(
        r#"(name: "Hero", model: "builtin:mannequin", profile: "../rigs/p.ron",
            components: [AnimationPlayer(clip: "Walk"), SpringCollider()],
            bones: {"Head": [LookAt(target_position: (3, 1, 0), max_angle: 25)]})"#,
    );
    assert_eq!(fs::read_to_string(folder.path().join("out/s.ron")).unwrap(), saved);
}

#[test]
fn a_save_that_fails_leaves_the_folder_as_it_was() {
    let folder = folder_with(&[("s.ron", "old"), ("taken/file", "")]);
    let mut scene = load(r#"(name: "Eye", components: [LookAt()])"#);
    assert!(matches!(scene.save(folder.path().join("taken")), Err(SaveError::File { .. })));

    let eye = entity(&scene, "Eye");
    scene.world_mut().get::<&mut LookAt>(eye).unwrap().max_angle = f32::NAN;
    scene.keep_settings().unwrap();
    let error = scene.save(folder.path().join("s.ron")).unwrap_err();
    assert!(error.to_string().contains("`max_angle` must be a finite"), "{error}");
    assert_eq!(fs::read_to_string(folder.path().join("s.ron")).unwrap(), "old");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
}
