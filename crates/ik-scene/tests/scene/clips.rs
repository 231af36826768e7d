use ik_world::AnimationPlayer;

use crate::support::*;

#[test]
fn a_timeline_plays_as_a_game_would() {
    let hero = |more| {
        format!(
            r#"(model: "builtin:mannequin", components: [AnimationPlayer(clip: "Idle"), {more}])"#
        )
    };
    let timed = load(&hero(r#"Timeline(list: [(time: 0.5, clip: "Run", fade: 0.25)])"#));
    let mut by_hand = load(&hero(""));
    play(&mut by_hand, 29);
    for player in by_hand.world_mut().query_mut::<&mut AnimationPlayer>() {
        player.play("Run", 0.25);
    }
    assert_eq!(hash_after(timed, 60), hash_after(by_hand, 31));
}

#[test]
fn a_mistyped_clip_or_bone_is_a_warning_at_its_location() {
    let scene = load(
        r#"(model: "builtin:mannequin", components: [AnimationPlayer(layers: [
        (clip: "Wlak"),
        (clip: "Run", mask: ["Spnie"])]), Timeline(list: [
        (clip: "Idel")])])"#,
    );
    let lines: Vec<_> =
        scene.warnings().iter().map(|warning| warning.location().unwrap().line()).collect();
    assert_eq!(lines, [3, 4, 5], "{:#?}", scene.warnings());
}

#[test]
fn an_adopted_clip_is_the_chosen_one_else_the_one_of_that_name_else_the_first() {
    let playing = |clips: &str, clip: &str| {
        let player = format!(r#"components: [AnimationPlayer(clip: "{clip}")]"#);
        let scene = load(&format!(r#"(model: "builtin:mannequin", clips: {{{clips}}}, {player})"#));
        assert!(scene.warnings().is_empty(), "{:?}", scene.warnings());
        hash_after(scene, 10)
    };
    let chosen = r#""Walk": (file: "builtin:mannequin", clip: "Run")"#;
    assert_eq!(playing(chosen, "Walk"), playing("", "Run"));
    assert_eq!(playing(r#""Walk": "builtin:mannequin""#, "Walk"), playing("", "Walk"));
    assert_eq!(playing(r#""Rest": "builtin:mannequin""#, "Rest"), playing("", "Idle"));
}

#[test]
fn a_clip_that_cannot_be_mapped_is_one_error_at_its_line() {
    let text = r#"Scene(entities: [(model: "builtin:mount", components: [AnimationPlayer(clip: "Walk")],
clips: {"Walk": "builtin:mannequin"})])"#;
    let error = ik_scene::Scene::from_text(text, "s.ron", &Default::default()).err().unwrap();
    let [problem] = error.problems() else { panic!("{error}") };
    let message = problem.to_string();
    assert!(
        message.contains("s.ron:2:17: the clip `Walk`") && message.contains("LeftFoot"),
        "{message}"
    );
}
