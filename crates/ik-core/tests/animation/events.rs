//! Each crossing of a clip's event is reported once.

use fastrand::Rng;
use ik_core::glam::Vec3;
use ik_core::{AnimationLayer, AnimationPlayer, ClipEvent, ClipEvents, Transition};

use crate::{Actor, lone_node, translation_track};

/// The events of `A`, out of order.
const TIMES: [(&str, f32); 4] = [("late", 0.75), ("start", 0.0), ("end", 1.0), ("early", 0.25)];

fn actor(player: AnimationPlayer) -> Actor {
    let tracks = [translation_track(0, Vec3::ZERO, Vec3::X, 1.0)];
    Actor::new(lone_node(), &[("A", &tracks), ("B", &tracks)], player)
}

/// Plays a frame, and returns its events with their weights.
fn weighted_step(actor: &mut Actor, dt: f32) -> Vec<(String, f32)> {
    let of_a = TIMES.map(|(name, time)| ClipEvent::new().name(name).clip("A").time(time));
    let events = ClipEvents::new()
        .list([&of_a[..], &[ClipEvent::new().name("b").clip("B").time(0.1)]].concat());
    actor.step(dt);
    let mut crossed = Vec::new();
    actor.character.clip_events(&actor.model, &events, |event, weight| {
        crossed.push((event.name.to_string(), weight))
    });
    crossed
}

fn step(actor: &mut Actor, dt: f32) -> Vec<String> {
    weighted_step(actor, dt).into_iter().map(|(name, _)| name).collect()
}

#[test]
fn any_division_into_frames_gives_the_same_events_in_order() {
    for seed in 0..200 {
        let rng = &mut Rng::with_seed(seed);
        let (speed, lap) = match rng.bool() {
            true => (1.0, ["start", "early", "late", "end"]),
            false => (-1.0, ["end", "late", "early", "start"]),
        };
        let mut actor = actor(AnimationPlayer::new().clip("A").speed(speed));
        let (mut seconds, mut crossed) = (0.0_f64, Vec::new());
        while seconds < 12.0 {
            // Some frames end exactly on an event, and some span several loops.
            let dt =
                [0.0, 0.125, 0.25, 1.0, 3.5, rng.f32() * f32::from(seed % 2 == 0)][rng.usize(..6)];
            let dt = dt.min(12.125 - seconds as f32);
            seconds += f64::from(dt);
            crossed.extend(step(&mut actor, dt));
        }
        crossed.extend(step(&mut actor, 12.125 - seconds as f32));
        assert_eq!(crossed, Vec::from_iter(lap.into_iter().cycle().take(49)), "seed {seed}");
    }
}

#[test]
fn scrubbing_to_and_fro_reports_each_pass_and_a_held_end_only_once() {
    let mut actor = actor(AnimationPlayer::new().clip("A").looping(false).time(0.1));
    let moves: [(f32, &[&str]); 6] = [
        (0.2, &["early"]),
        (-0.1, &["early"]),
        (5.0, &["early", "late", "end"]),
        (5.0, &[]),
        (-0.1, &["end"]),
        (0.05, &[]),
    ];
    for (seconds, expected) in moves {
        actor.player.speed = seconds;
        assert_eq!(step(&mut actor, 1.0), expected, "{seconds} s on");
    }
}

#[test]
fn clips_in_a_fade_and_in_layers_report_with_their_weights() {
    let layers = [0.5, 0.0].map(|weight| AnimationLayer::new().clip("A").time(0.7).weight(weight));
    let mut actor = actor(AnimationPlayer::new().clip("A").time(0.2).layers(layers));
    actor.player.play("B", 0.5);
    let crossed = weighted_step(&mut actor, 0.125);
    assert_eq!(crossed, [("early".into(), 0.75), ("b".into(), 0.25), ("late".into(), 0.5)]);
}

#[test]
fn a_clip_that_plays_once_reports_all_of_its_events_and_no_other_twice() {
    for seed in 0..100 {
        let rng = &mut Rng::with_seed(seed);
        let mut actor = actor(AnimationPlayer::new().clip("B").speed(0.1));
        let transition = Transition::new().once(true).fade(rng.f32() * 1.5).inertial(rng.bool());
        actor.player.play_with("A", &transition);
        let dt = [1.0 / 60.0, 0.1, 0.3, 2.0][rng.usize(..4)];
        let mut crossed = Vec::from_iter((0..(6.0 / dt) as u32).flat_map(|_| step(&mut actor, dt)));
        assert!(crossed.extract_if(.., |name| name == "b").count() <= 1, "seed {seed}");
        assert_eq!(crossed, ["start", "early", "late", "end"], "seed {seed}");
    }
}
