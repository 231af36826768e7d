//! Saving over a file keeps its comments and layout, and loses nothing.

use std::fs;
use std::path::PathBuf;

use fastrand::Rng;
use glam::Vec3;
use ik_scene::{Options, Profile, SaveError, Scene};
use ik_world::*;
use tempfile::TempDir;

use crate::games::Game;
use crate::support::*;

const PROFILE: &str = r##"#![enable(implicit_some)]
// The hero, /* as tuned */ for "the docks".
Profile(
  components: [
    Script(source: r#"x = "]), // no comment""#),  // only scenes run it
    // Feet first.
    FootIk( weight : 1.0 ),
  ],
  bones: {
    "head": [LookAt(max_angle: 5e1 /* degrees */, target_position: (1.0, 2.0, 3.0))],
    r"Spine2": [
      SpringCollider(
        radius: 0.10,   // by eye
        tail: Some((0, 0.15, 0))  // up to the neck
      ),
    ],
  },
)"##;

/// A character with a profile from a file.
struct Tuning {
    game: Game,
    path: PathBuf,
    _folder: TempDir,
}

impl Tuning {
    fn of(text: &str) -> Self {
        let (folder, mut game) = (folder_with(&[("rigs/p.ron", text)]), Game::with("()"));
        let path = folder.path().join("rigs/p.ron");
        Profile::load(&path).unwrap().apply(&mut game.world, game.hero).unwrap();
        Self { game, path, _folder: folder }
    }

    fn save(&self) -> Result<String, SaveError> {
        Profile::capture(&self.game.world, self.game.hero)?.save(&self.path)?;
        Ok(fs::read_to_string(&self.path).unwrap())
    }
}

#[test]
fn only_the_values_that_changed_are_written_in_any_kind_of_file() {
    for text in [PROFILE.into(), format!("\u{feff}{}\r\n", PROFILE.replace('\n', "\r\n"))] {
        let tuning = Tuning::of(&text);
        assert_eq!(tuning.save().unwrap(), text);
        *tuning.game.on("Head").unwrap() = LookAt::new().target_position(Vec3::new(1.0, 2.5, 3.0));
        let mut collider = tuning.game.on::<SpringCollider>("Spine2").unwrap();
        (collider.tail, collider.weight) = (Some(Vec3::Y * 0.2), 0.5);
        drop(collider);
        let line = if text.contains('\r') { "\r\n" } else { "\n" };
        let expected = text.replace("5e1", "70").replace("2.0,", "2.5,").replace(
            "0.15, 0))  // up to the neck",
            &format!("0.2, 0)),  // up to the neck{line}        weight: 0.5"),
        );
        assert_eq!(tuning.save().unwrap(), expected);
    }
}

#[test]
fn components_come_and_go_and_comments_stay() {
    let mut tuning = Tuning::of(PROFILE);
    let [head, neck, spine] = ["Head", "Neck", "Spine2"].map(|bone| tuning.game.bone(bone));
    let Game { world, hero, .. } = &mut tuning.game;
    world.exchange_one::<FootIk, _>(*hero, Lod::new().every(2)).unwrap();
    world.insert_one(head, SpringCollider::new()).unwrap();
    world.insert_one(neck, LookAt::new().weight(0.5)).unwrap();
    world.remove_one::<SpringCollider>(spine).unwrap();
    let expected = r##"#![enable(implicit_some)]
// The hero, /* as tuned */ for "the docks".
Profile(
  components: [
    Script(source: r#"x = "]), // no comment""#),  // only scenes run it
    Lod(every: 2),
    // Feet first.
  ],
  bones: {
    "head": [LookAt(max_angle: 5e1 /* degrees */, target_position: (1.0, 2.0, 3.0)), SpringCollider()],
    r"Spine2": [
      // by eye
      // up to the neck
    ],
    "Neck": [LookAt(weight: 0.5)],
  },
)"##;
    assert_eq!(tuning.save().unwrap(), expected);
}

#[test]
fn a_scripts_path_still_leads_from_the_profile() {
    let text = r#"(components: [Script(path: "hero.lua")])"#;
    assert_eq!(Tuning::of(text).save().unwrap(), text);
}

#[test]
fn someone_elses_edit_of_a_value_is_never_undone_and_their_comment_is_kept() {
    let tuning = Tuning::of(PROFILE);
    tuning.game.on::<LookAt>("Head").unwrap().max_angle = 20.0;
    for edited in [PROFILE.replace("0.10", "0.2"), PROFILE.replace("bones:", "bones")] {
        fs::write(&tuning.path, &edited).unwrap();
        assert!(matches!(tuning.save(), Err(SaveError::EditedSince(_))));
        assert_eq!(fs::read_to_string(&tuning.path).unwrap(), edited);
    }
    let remarked = PROFILE.replace("by eye", "by ruler");
    fs::write(&tuning.path, &remarked).unwrap();
    assert_eq!(tuning.save().unwrap(), remarked.replace("5e1", "20"));
    tuning.game.on::<LookAt>("Head").unwrap().max_angle = 50.0;
    assert_eq!(tuning.save().unwrap(), remarked.replace("5e1", "50"));
}

#[test]
fn a_reload_after_a_save_takes_the_edits_of_what_was_saved() {
    let text = r#"(bones: {"Head": [LookAt(max_angle: 50)]})"#;
    let mut tuning = Tuning::of(text);
    tuning.game.on::<LookAt>("Head").unwrap().max_angle = 30.0;
    tuning.game.world.insert_one(tuning.game.bone("Neck"), LookAt::new()).unwrap();
    tuning.save().unwrap();
    fs::write(&tuning.path, text).unwrap();
    Profile::load(&tuning.path).unwrap().apply(&mut tuning.game.world, tuning.game.hero).unwrap();
    assert_eq!(tuning.game.on::<LookAt>("Head").unwrap().max_angle, 50.0);
    assert!(tuning.game.on::<LookAt>("Neck").is_none());
}

#[test]
fn one_character_does_not_undo_what_another_saved_however_the_file_was_read() {
    let Tuning { path, _folder, .. } = Tuning::of(PROFILE);
    for profile in [Profile::load(&path), Profile::from_text(PROFILE, &path)] {
        fs::write(&path, PROFILE).unwrap();
        let saves = [10.0, 20.0].map(|angle| {
            let mut game = Game::with("()");
            profile.as_ref().unwrap().apply(&mut game.world, game.hero).unwrap();
            game.on::<LookAt>("Head").unwrap().max_angle = angle;
            Profile::capture(&game.world, game.hero).unwrap().save(&path)
        });
        assert!(matches!(saves, [Ok(()), Err(SaveError::EditedSince(_))]), "{saves:?}");
    }
}

#[test]
fn an_item_keeps_its_comment_and_its_start_when_another_is_removed() {
    let rows = [
        r#"(clip: "Walk", weight: 0.50), // legs"#,
        r#"(clip: "Run", time: 0.30), // sprint"#,
        r#"(clip: "Idle"), // breath"#,
    ];
    let text = format!("(components: [AnimationPlayer(layers: [\n{}\n])])", rows.join("\n"));
    let tuning = Tuning::of(&text);
    let mut player = tuning.game.on::<AnimationPlayer>("").unwrap();
    player.layers.remove(0);
    player.layers[1].weight = 0.9;
    drop(player);
    let expected = text.replace(rows[0], "// legs").replace("\"Idle\"", "\"Idle\", weight: 0.9");
    assert_eq!(tuning.save().unwrap(), expected);
}

#[test]
fn a_profiles_component_becomes_the_scenes_without_its_override() {
    let folder = folder_with(&[("p.ron", "(components: [LookAt(weight: 0.8)])")]);
    let options = Options::default().set("LookAt.weight=0.1".parse().unwrap());
    let written = text(r#"(name: "Eye", profile: "p.ron")"#);
    let mut scene = Scene::from_text(&written, folder.path().join("s.ron"), &options).unwrap();
    let eye = entity(&scene, "Eye");
    scene.world_mut().get::<&mut LookAt>(eye).unwrap().max_angle = 5.0;
    scene.keep_settings().unwrap();
    assert!(scene.to_ron().unwrap().contains("LookAt(max_angle: 5, weight: 0.8)"));
}

#[test]
fn a_scene_that_would_lack_what_a_component_needs_is_not_saved() {
    let mut scene = load(
        r#"(name: "Hero", model: "builtin:mannequin", components: [AnimationPlayer(), Timeline()])"#,
    );
    let (hero, folder) = (entity(&scene, "Hero"), folder_with(&[]));
    scene.world_mut().remove_one::<AnimationPlayer>(hero).unwrap();
    scene.keep_settings().unwrap();
    assert!(matches!(scene.save(folder.path().join("s.ron")), Err(SaveError::Unloadable(_))));
}

#[test]
fn a_file_that_was_never_applied_loses_no_component() {
    let held = "(bones: {\n\"head\": [LookAt(max_angle: 10)], // shy\n})";
    let mut tuning = Tuning { game: Game::with("()"), ..Tuning::of(held) };
    let error = tuning.save().unwrap_err().to_string();
    assert!(error.contains("p.ron:2:10: saving would drop this LookAt"), "{error}");
    tuning.game.world.insert_one(tuning.game.bone("Head"), LookAt::new().max_angle(30.0)).unwrap();
    assert_eq!(tuning.save().unwrap(), held.replace("10", "30"));

    let stranger = Tuning { game: Game::with("()"), ..Tuning::of("()") };
    fs::write(&stranger.path, "Scene(entities: [])").unwrap();
    assert!(matches!(stranger.save(), Err(SaveError::OverUnreadable { .. })));
}

#[test]
fn a_scene_keeps_its_text_and_saves_no_override_and_spares_its_profile() {
    let written = "// Two eyes.\nScene(entities: [(profile: \"p.ron\", children: [\n  (name: \"A\", components: [LookAt(weight: 1.0)]), // left\n  (name: \"B\"),\n])])\n";
    let folder = folder_with(&[("s.ron", written), ("p.ron", "()")]);
    let (path, options) = (folder.path().join("s.ron"), Options::default());
    let mut scene = Scene::load(&path, &options.set("LookAt.weight=0.5".parse().unwrap())).unwrap();
    let [a, b] = ["A", "B"].map(|name| entity(&scene, name));
    scene.world_mut().get::<&mut LookAt>(a).unwrap().max_angle = 5.0;
    scene.world_mut().insert_one(b, LookAt::new()).unwrap();
    scene.keep_settings().unwrap();
    scene.save(&path).unwrap();
    let expected = written
        .replace("1.0", "1.0, max_angle: 5")
        .replace("\"B\"", "\"B\", components: [LookAt()]");
    assert_eq!(fs::read_to_string(&path).unwrap(), expected);
    assert!(matches!(scene.save(folder.path().join("p.ron")), Err(SaveError::OverInput(_))));
}

/// The text with random space or a numbered comment after each bracket, comma and colon.
fn with_random_trivia(text: &str, rng: &mut Rng) -> (String, usize) {
    let (mut noisy, mut comments) = (String::new(), 0);
    for letter in text.chars().filter(|letter| !letter.is_whitespace()) {
        noisy.push(letter);
        match "()[]{},:".contains(letter).then(|| rng.u8(..10)) {
            Some(0) => noisy += &format!(" // <{comments}> ),\n"),
            Some(1) => noisy += &format!("/* <{comments}> /* \" */ */"),
            Some(2) => noisy += "\n\t",
            Some(3) => noisy += " ",
            _ => {}
        }
        comments += usize::from(noisy.ends_with("),\n") || noisy.ends_with("*/"));
    }
    (noisy, comments)
}

#[test]
fn random_edits_of_a_file_in_any_layout_come_back_with_every_comment() {
    const BONES: [&str; 3] = ["Head", "Neck", "Spine"];
    let plain = r#"(bones: {"Head": [LookAt(weight: 0.5), SpringBones(joints: [(drag: 1), (drag: 2),],)],
        "Neck": [SpringCollider(tail: Some((0, 1, 0))), TwoBoneIk(soft: Sine(start: 0.5))], "Head": []})"#;
    let mut rng = Rng::with_seed(6);
    for _ in 0..40 {
        let (text, comments) = with_random_trivia(plain, &mut rng);
        let mut tuning = Tuning::of(&text);
        for _ in 0..6 {
            let (bone, number) =
                (tuning.game.bone(BONES[rng.usize(..3)]), f32::from(rng.u8(..3)) / 2.0);
            let joints = Vec::from_iter(
                (0..rng.u8(..4)).map(|index| SpringJoint::new().drag(f32::from(index))),
            );
            let (world, soft) = (&mut tuning.game.world, [Soft::Off, Soft::SINE][rng.usize(..2)]);
            let tail = rng.bool().then_some(Vec3::Y * number);
            match rng.u8(..8) {
                0 => _ = world.insert_one(bone, LookAt::new().weight(number).max_angle(number)),
                1 => _ = world.insert_one(bone, SpringBones::new().joints(joints)),
                2 => _ = world.insert_one(bone, SpringCollider::new().tail(tail)),
                3 => _ = world.insert_one(bone, TwoBoneIk::new().soft(soft)),
                4 => _ = world.remove_one::<LookAt>(bone),
                5 => _ = world.remove_one::<SpringBones>(bone),
                6 => _ = world.remove_one::<SpringCollider>(bone),
                _ => _ = world.remove_one::<TwoBoneIk>(bone),
            }
            let saved = tuning.save().unwrap_or_else(|error| panic!("{error} in\n{text}"));
            assert!(
                (0..comments).all(|index| saved.matches(&format!("<{index}>")).count() == 1),
                "{saved}"
            );
            let loaded = Game::with(&saved);
            for bone in BONES {
                fn copy<C: hecs::Component + Clone>(game: &Game, bone: &str) -> Option<C> {
                    game.on::<C>(bone).as_deref().cloned()
                }
                let settings = |game| {
                    let springs =
                        (copy::<SpringBones>(game, bone), copy::<SpringCollider>(game, bone));
                    (copy::<LookAt>(game, bone), copy::<TwoBoneIk>(game, bone), springs)
                };
                assert_eq!(settings(&loaded), settings(&tuning.game), "{saved}");
            }
        }
    }
}
