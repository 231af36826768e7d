//! Playback and cross-fades.

use ik_core::glam::Vec3;
use ik_core::{AnimationLayer, AnimationPlayer, Node, Transform};

use crate::{Actor, assert_near, degrees_between, keyed_turns, lone_node, translation_track};

const REST: Vec3 = Vec3::new(0.0, 0.0, -5.0);

/// Each clip moves the one node along an axis at 1 m/s, for 2 s.
fn actor(player: AnimationPlayer) -> Actor {
    let [x, y, z] = Vec3::AXES.map(|axis| [translation_track(0, Vec3::ZERO, axis * 2.0, 2.0)]);
    Actor::new(
        vec![Node::new("Box", None, Transform::at(REST))],
        &[("X", &x), ("Y", &y), ("Z", &z)],
        player,
    )
}

#[test]
fn time_loops_clamps_and_runs_backward() {
    let player = || AnimationPlayer::new().clip("X").time(0.5);
    for (player, want) in [
        (player(), 0.75),
        (player().looping(false), 2.0),
        (player().speed(-1.0), 0.25),
        (player().speed(2.0), 1.0),
    ] {
        let mut actor = actor(player);
        (0..9).for_each(|_| assert!(actor.step(0.25)));
        assert_near(actor.at(0), Vec3::X * want, 1e-6);
        assert_eq!(actor.player.time, want);
    }
}

#[test]
fn a_clip_is_found_by_index_or_loosely_and_a_missing_one_shows_the_authored_pose() {
    for (clip, found, want) in [
        ("#1", true, Vec3::Y),
        ("z", true, Vec3::Z),
        ("", true, REST),
        ("W", false, REST),
        ("#3", false, REST),
    ] {
        let mut actor = actor(AnimationPlayer::new().clip(clip));
        assert_eq!(actor.step(1.0), found, "{clip}");
        assert_near(actor.at(0), want, 1e-6);
    }
}

#[test]
fn a_cross_fade_blends_two_running_clips_evenly() {
    let mut actor = actor(AnimationPlayer::new().clip("X").time(0.5));
    actor.player.play("Y", 1.0);
    for step in 1..=12 {
        actor.step(0.1);
        // Asking again for what is playing changes nothing.
        actor.player.play("Y", 1.0);
        let time = step as f32 * 0.1;
        assert_near(
            actor.at(0),
            (Vec3::X * (0.5 + time)).lerp(Vec3::Y * time, time.min(1.0)),
            1e-5,
        );
    }
}

#[test]
fn a_fade_that_is_cut_short_causes_no_jump() {
    let mut actor = actor(AnimationPlayer::new().clip("X").time(1.0));
    actor.step(0.0);
    for next in ["Y", "Z", "", "X"] {
        let before = actor.at(0);
        actor.player.play(next, 0.5);
        actor.step(0.0);
        assert_near(actor.at(0), before, 1e-6);
        actor.step(0.1);
        assert!(actor.at(0).distance(before) > 0.01);
    }
    actor.step(0.5);
    assert_near(actor.at(0), Vec3::X * 0.6, 1e-6);
}

#[test]
fn a_clone_in_mid_fade_replays_the_same_bits() {
    let mut actor = actor(AnimationPlayer::new().clip("X"));
    actor.player.play("Y", 0.7);
    actor.step(0.2);
    let run = |mut actor: Actor| {
        (0..30).map(|_| (actor.step(1.0 / 30.0), actor.at(0))).collect::<Vec<_>>()
    };
    assert_eq!(run(actor.clone()), run(actor));
}

#[test]
fn bad_numbers_let_no_time_pass_and_poison_nothing() {
    let mut actor = actor(AnimationPlayer::new().clip("X").time(0.5));
    for (speed, dt) in [(1.0, -1.0), (1.0, f32::NAN), (1.0, f32::INFINITY), (f32::NAN, 0.1)] {
        actor.player.speed = speed;
        actor.step(dt);
        assert_near(actor.at(0), Vec3::X * 0.5, 0.0);
    }
    actor.player.speed = 1.0;
    actor.step(0.25);
    assert_near(actor.at(0), Vec3::X * 0.75, 0.0);
}

#[test]
fn time_does_not_drift_in_a_long_clip_or_freeze_in_slow_motion() {
    let ruler = [translation_track(0, Vec3::ZERO, Vec3::X * 600.0, 600.0)];
    let player = AnimationPlayer::new().clip("Ruler").layers([AnimationLayer::new().clip("Ruler")]);
    let mut actor = Actor::new(lone_node(), &[("Ruler", &ruler)], player);
    let mut play = |frames: u32, speed: f32| {
        (actor.player.speed, actor.player.layers[0].speed) = (speed, speed);
        (0..frames).for_each(|_| {
            _ = actor.character.play(actor.animation, &mut actor.player, 1.0 / 144.0)
        });
        [actor.player.time, actor.player.layers[0].time]
    };
    assert!(play(590 * 144, 1.0).iter().all(|time| (time - 590.0).abs() < 1e-3));
    assert!(play(1000 * 144, 0.001).iter().all(|time| (time - 591.0).abs() < 1e-3));
}

#[test]
fn a_loop_keyed_from_frame_one_turns_evenly_whether_or_not_it_repeats_its_first_key() {
    for (keys, speed) in [(25, 1.0), (25, -1.0), (24, 1.0), (24, -1.0)] {
        let degrees = Vec::from_iter((0..keys).map(|key| 15.0 * key as f32));
        let spin = [keyed_turns(0, Vec3::X, [1.0 / 24.0; 2], &degrees)];
        let player = AnimationPlayer::new().clip("Spin").speed(speed).time(0.1);
        let mut actor = Actor::new(lone_node(), &[("Spin", &spin)], player);
        assert_eq!(actor.model.clips()[0].duration(), 1.0 / 24.0 + 1.0 / 24.0 * (keys - 1) as f32);
        actor.step(0.0);
        for frame in 0..400 {
            let before = actor.rotation(0);
            actor.step(1.0 / 120.0);
            let turned = degrees_between(before, actor.rotation(0));
            assert!((turned - 3.0).abs() < 0.05, "{keys} keys: {turned}° in frame {frame}");
        }
        actor.player.looping = false;
        actor.step(9.0);
        let held = if speed > 0.0 { degrees[keys - 1] } else { 0.0 };
        let held = ik_core::glam::Quat::from_rotation_x(held.to_radians());
        assert!(degrees_between(actor.rotation(0), held) < 0.01);
    }
}
