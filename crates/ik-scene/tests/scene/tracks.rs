//! `Tracks` keys any field, and says at once what is wrong with a key.

use glam::{Vec3, vec3};
use ik_scene::{Options, Scene};
use ik_world::{ChainIk, LookAt, TwoBoneIk};

use crate::support::*;

/// The tracks start on line 5.
fn hero(tracks: &str) -> String {
    format!(
        r#"(name: "Ball", position: (0, 1, 1)), (name: "Hero", model: "builtin:mannequin", bones: {{
        "Head": [LookAt()], "LeftHand": [TwoBoneIk()], "RightHand": [ChainIk(root: "RightArm")],
        }}, components: [Tracks(list: [
        {tracks}
        ])]),"#
    )
}

fn settings<C: hecs::Component + Clone>(scene: &Scene, bone: &str) -> C {
    C::clone(&scene.world().get::<&C>(entity(scene, bone)).unwrap())
}

#[test]
fn numbers_hold_outside_their_keys_and_ease_between_them() {
    let frames = [0, 75, 90, 120, 195];
    for (how, wanted) in [
        ("ease: Linear", [10.0, 18.0, 26.0, 42.0, 42.0]),
        ("ease: Smooth", [10.0, 15.0, 26.0, 42.0, 42.0]),
        ("ease: Step", [10.0, 10.0, 10.0, 42.0, 42.0]),
        ("looping: true", [10.0, 18.0, 26.0, 10.0, 18.0]),
    ] {
        let keys = "[(time: 1, value: 10), (time: 2, value: 42)]";
        let mut scene = load(&hero(&format!(r#"(path: "LookAt.max_angle", keys: {keys}, {how})"#)));
        let angles = frames.map(|frame| {
            let ahead = frame - scene.frame() as u32;
            play(&mut scene, ahead);
            settings::<LookAt>(&scene, "Head").max_angle
        });
        assert_eq!(angles, wanted, "{how}");
    }
}

const OF_EVERY_TYPE: &str = r#"
    (bone: "LeftHand", path: "TwoBoneIk.target_position",
        keys: [(value: (0.2, 1.2, 0.3)), (time: 1, value: (0.4, 1.4, 0.3))]),
    (path: "TwoBoneIk.keep_end_rotation", keys: [(value: false), (time: 1, value: true)]),
    (path: "LookAt.target", keys: [(value: None), (time: 1, value: "Ball")]),
    (path: "ChainIk.method", keys: [(value: Fabrik), (time: 1, value: Ccd)]),
    (path: "ChainIk.iterations", keys: [(value: 10), (time: 0.7, value: 20)], ease: Smooth),"#;

#[test]
fn vectors_and_counts_interpolate_while_switches_and_names_step() {
    let mut scene = load(&hero(OF_EVERY_TYPE));
    let stepped = |scene: &Scene| {
        let keeps = settings::<TwoBoneIk>(scene, "LeftHand").keep_end_rotation;
        (keeps, settings::<LookAt>(scene, "Head").target == "Ball".into())
    };
    play(&mut scene, 30);
    assert_near(at(&scene, "LeftHand"), vec3(0.3, 1.3, 0.3), 1e-4);
    assert_eq!(settings::<ChainIk>(&scene, "RightHand").iterations, 18);
    play(&mut scene, 29);
    assert_eq!(stepped(&scene), (false, false));
    play(&mut scene, 1);
    assert_eq!(stepped(&scene), (true, true));
    assert!(scene.warnings().is_empty(), "{:?}", scene.warnings());
}

#[test]
fn tracks_play_the_same_when_saved() {
    let scene = load(&hero(OF_EVERY_TYPE));
    let saved = scene.to_ron().unwrap();
    let again = Scene::from_text(&saved, "s.ron", &Options::default()).unwrap();
    assert_eq!(again.to_ron().unwrap(), saved);
    assert_eq!(hash_after(again, 90), hash_after(scene, 90));
}

#[test]
fn every_copy_in_a_crowd_is_keyed() {
    let track = r#"(path: "TwoBoneIk.target_position", keys: [(value: (1, 2, 3))])"#;
    let mut scene = load(&hero(track).replace("model:", "crowd: (count: 3), model:"));
    let limbs = scene.world_mut().query_mut::<&TwoBoneIk>().into_iter();
    let targets: Vec<Vec3> = limbs.map(|limb| limb.target_position).collect();
    assert_eq!(targets, [vec3(1.0, 2.0, 3.0); 3]);
}

#[test]
fn a_wrong_path_or_value_is_an_error_at_its_line() {
    for (path, last_key, line, says) in [
        ("Lookat.weight", "time: 9, value: 1", 5, r#"did you mean "LookAt""#),
        ("LookAt.wieght", "time: 9, value: 1", 5, r#"did you mean "weight""#),
        ("LookAt.weight", "time: 9, value: true", 6, "takes a number, not true"),
        ("LookAt.weight", "time: 9, value: [1]", 6, "a key's `value` is"),
        ("LookAt.weight", "time: 9, value: 1e99", 6, "finite"),
        ("LookAt.weight", "time: 9", 6, "value"),
        ("LookAt.weight", "time: -1, value: 1", 5, "in the order"),
    ] {
        let track = format!("(path: {path:?}, keys: [(value: 0),\n({last_key})])");
        let found = load_errors(try_load(&hero(&track)));
        let is_right = found[0].contains(&format!("s.ron:{line}:")) && found[0].contains(says);
        assert!(found.len() == 1 && is_right, "{track}: {found:?}");
    }
}

#[test]
fn a_name_that_matches_nothing_is_one_warning_from_the_start() {
    for (bone, last_value, line, says) in
        [("Haed", "Ball", 5, "Head"), ("Neck", "Ball", 5, "no LookAt"), ("", "Bal", 6, "Ball")]
    {
        let keys = format!("[(value: \"Ball\"),\n(time: 0.1, value: {last_value:?})]");
        let mut scene =
            load(&hero(&format!(r#"(bone: {bone:?}, path: "LookAt.target", keys: {keys})"#)));
        let found = Vec::from_iter(scene.warnings().iter().map(ToString::to_string));
        let is_right = |one: &String| one.contains(&format!("s.ron:{line}:")) && one.contains(says);
        assert!(found.len() == 1 && is_right(&found[0]), "{found:?}");
        play(&mut scene, 12);
        assert_eq!(scene.warnings().len(), 1);
    }
}

#[test]
fn a_track_whose_component_is_removed_stops_with_a_warning() {
    let mut scene = load(&hero(r#"(path: "LookAt.weight", keys: [(value: 1)])"#));
    let head = entity(&scene, "Head");
    scene.world_mut().remove_one::<LookAt>(head).unwrap();
    play(&mut scene, 3);
    assert!(matches!(scene.warnings(), [one] if one.to_string().contains("no LookAt")));
}
