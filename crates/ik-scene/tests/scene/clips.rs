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

#[cfg(feature = "lua")]
#[test]
fn clip_events_from_a_scene_or_a_profile_reach_a_script_that_plays_a_clip_once() {
    let settings = r#"AnimationPlayer(clip: "Go", spaces: [(name: "Go", points: [(clip: "Walk")])]),
        ClipEvents(list: [(name: "step", clip: "Walk", time: 0.5), (name: "down", clip: "Land", time: 0.2)])"#;
    let script = r#"Script(source: "function on_step(clip, weight) print(clip, weight)
        play_with('Land', {once = true, speed = 2, fade = 0.05}) end
        function on_down(clip) print(clip, is_playing_once() and get('AnimationPlayer.speed')) end")"#;
    let inline = format!(r#"(model: "builtin:mannequin", components: [{settings}, {script}])"#);
    let by_profile =
        format!(r#"(model: "builtin:mannequin", profile: "p.ron", components: [{script}])"#);
    for hero in [inline, by_profile] {
        let mut scene =
            load_beside(&[("p.ron", &format!("(components: [{settings}])"))], &hero).unwrap();
        let mut printed = Vec::new();
        for _ in 0..110 {
            scene.step();
            printed.extend_from_slice(scene.printed());
        }
        assert!(
            scene.warnings().is_empty() && scene.script_errors().is_empty(),
            "{:?}",
            scene.script_errors()
        );
        let numbers = printed.iter().map(|line| line.trim_end_matches(".0"));
        assert_eq!(Vec::from_iter(numbers), ["Walk\t1", "Land\t2", "Walk\t1", "Land\t2"]);
    }
}

#[test]
fn a_timeline_can_play_once_over_a_locomotion() {
    let hero = |more: &str| {
        load(&format!(
            r#"(model: "builtin:mannequin", components: [Locomotion(clips: ["Idle", "Walk"]),
            Motion(velocity: (0, 0, 1)), {more}])"#
        ))
    };
    let cue = r#"AnimationPlayer(), Timeline(list: [(time: 0.5, clip: "Land", fade: 0.1, once: true, inertial: true)])"#;
    let (mut plain, mut cued) = (hero(""), hero(cue));
    for (frames, is_landing) in [(25, false), (15, true), (60, false)] {
        [&mut plain, &mut cued].into_iter().for_each(|scene| play(scene, frames));
        let gap = at(&plain, "Hips").distance(at(&cued, "Hips"));
        assert!(if is_landing { gap > 0.1 } else { gap < 1e-5 }, "{gap} m");
    }
}

#[test]
fn a_mistake_in_an_event_a_space_or_a_locomotion_is_reported_at_its_line() {
    for (component, expected) in [
        (r#"ClipEvents(list: [(name: "a", clip: "Wlak")])"#, "Wlak"),
        (r#"ClipEvents(list: [(name: "a", clip: "Walk", time: 30)])"#, "within its clip"),
        (r#"AnimationPlayer(spaces: [(name: "Go", points: [(clip: "Wlak")])])"#, "Wlak"),
        (r#"AnimationPlayer(spaces: [(name: "Go")])"#, "from 1 to 64 points"),
        (r#"Locomotion(clips: ["Idle", "Wlak"])"#, "Wlak"),
    ] {
        let loaded =
            try_load(&format!("(model: \"builtin:mannequin\", components: [\n{component}])"));
        let problems =
            loaded.as_ref().map_or_else(|error| error.problems(), |scene| scene.warnings());
        let [problem] = problems else { panic!("{component}: {problems:?}") };
        assert!(
            problem.to_string().contains(expected) && problem.location().unwrap().line() == 3,
            "{problem}"
        );
    }
}
