//! Blends that never flip, inertialization, playing once, and additive reference poses.

use fastrand::Rng;
use ik_core::glam::{Quat, Vec3};
use ik_core::{AnimationLayer, AnimationPlayer, LayerBlend, Transition};

use crate::{Actor, assert_near, degrees_between, keyed_turns, lone_node, translation_track};

const DT: f32 = 1.0 / 60.0;

/// `Spin` turns 12° in a frame about `axis`, and `Still` is tilted a little off that axis.
fn spinner(axis: Vec3, player: AnimationPlayer) -> Actor {
    let spin = [keyed_turns(0, axis, [0.0, 0.125], &[0.0, 90.0, 180.0, 270.0, 360.0])];
    let still = [keyed_turns(0, axis.any_orthonormal_vector(), [0.0, 1.0], &[8.0; 2])];
    Actor::new(lone_node(), &[("Spin", &spin), ("Still", &still)], player)
}

/// Each clip moves the node along its axis at 1 m/s for 2 s, from a metre out.
fn slider(player: AnimationPlayer) -> Actor {
    let [x, y, z] = Vec3::AXES.map(|axis| [translation_track(0, axis, axis * 3.0, 2.0)]);
    Actor::new(lone_node(), &[("X", &x), ("Y", &y), ("Z", &z)], player)
}

fn random_axis(rng: &mut Rng) -> Vec3 {
    (Vec3::new(rng.f32(), rng.f32(), rng.f32()) - 0.5).normalize()
}

/// The most degrees in one of these frames.
fn largest_turn(actor: &mut Actor, frames: u32) -> f32 {
    let turns = (0..frames).map(|_| {
        let before = actor.rotation(0);
        actor.step(DT);
        degrees_between(before, actor.rotation(0))
    });
    turns.max_by(f32::total_cmp).unwrap()
}

#[test]
fn no_fade_into_or_out_of_a_spin_flips() {
    for seed in 0..200 {
        let rng = &mut Rng::with_seed(seed);
        let [from, to] = if rng.bool() { ["Spin", "Still"] } else { ["Still", "Spin"] };
        let mut actor = spinner(random_axis(rng), AnimationPlayer::new().clip(from));
        actor.step(rng.f32());
        let fade = 0.3 + 2.0 * rng.f32();
        actor.player.play_with(to, &Transition::new().fade(fade).inertial(seed % 4 == 0));
        // A whole turn in the fade's frames, the clip's own speed, and some for changing ways.
        let (turn, most) = (largest_turn(&mut actor, 180), 360.0 * DT / fade + 12.0 + 8.0);
        assert!(turn < most, "seed {seed}: {turn}° in a frame");
    }
}

#[test]
fn no_layer_flips_at_any_weight_and_a_stopped_one_forgets_its_way_round() {
    for seed in 0..60 {
        let rng = &mut Rng::with_seed(seed);
        let blend = [LayerBlend::Override, LayerBlend::Additive][seed as usize % 2];
        let layer = AnimationLayer::new().clip("Spin").weight(rng.f32()).blend(blend).speed(0.5);
        let axis = random_axis(rng);
        let mut actor = spinner(axis, AnimationPlayer::new().clip("Still").layers([layer]));
        actor.step(0.0);
        let turn = largest_turn(&mut actor, 200);
        assert!(turn < 15.0, "seed {seed}: {turn}° in a frame");

        actor.player.layers[0].speed = 0.0;
        assert!(largest_turn(&mut actor, 130) < 15.0);
        let mut fresh = spinner(axis, actor.player.clone());
        fresh.step(0.0);
        assert!(degrees_between(actor.rotation(0), fresh.rotation(0)) < 1e-3, "seed {seed}");
    }
}

#[test]
fn an_inertialized_change_keeps_place_and_velocity_however_often_it_is_interrupted() {
    const STEP: f32 = 1.0 / 1000.0;
    let rng = &mut Rng::with_seed(1);
    let mut actor = slider(AnimationPlayer::new().clip("X"));
    actor.step(STEP);
    let mut path = vec![actor.at(0)];
    for clip in ["Y", "Z", "", "X"].into_iter().cycle().take(41) {
        for _ in 0..[1, rng.u32(1..300)][rng.usize(..2)] {
            actor.step(STEP);
            path.push(actor.at(0));
            assert_eq!(actor.player.showing().count(), 1);
        }
        actor.player.play_with(clip, &Transition::new().fade(0.4).inertial(true));
    }
    // Closing 2 m in 0.4 s takes 75 m/s². To drop the old clip's 1 m/s would show as 1,000.
    let acceleration = |at: &[Vec3]| (at[0] - 2.0 * at[1] + at[2]).length() / (STEP * STEP);
    let hardest = path.windows(3).map(acceleration).max_by(f32::total_cmp).unwrap();
    assert!(hardest < 300.0, "{hardest} m/s²");
    (0..25).for_each(|_| _ = actor.step(DT));
    assert_near(actor.at(0), Vec3::Y * (1.0 + 25.0 * DT), 1e-6);
}

#[test]
fn an_inertialized_change_out_of_a_fade_starts_from_the_blend() {
    let mut actor = slider(AnimationPlayer::new().clip("X"));
    actor.player.play("Y", 1.0);
    actor.step(0.4);
    let before = actor.at(0);
    actor.player.play_with("Z", &Transition::new().inertial(true));
    actor.step(0.0);
    assert_near(actor.at(0), before, 1e-6);
}

#[test]
fn a_clip_that_plays_once_goes_back_and_leaks_no_setting() {
    for (inertial, speed) in [(false, None), (true, None), (false, Some(2.0)), (false, Some(-4.0))]
    {
        let mut actor = slider(AnimationPlayer::new().clip("X").speed(0.25));
        actor.player.play_with("Y", &Transition::new().once(true).inertial(inertial).speed(speed));
        let rate: f32 = speed.unwrap_or(1.0);
        let mut frames = 0;
        while actor.player.is_playing_once() {
            actor.step(DT);
            frames += 1;
            let played = frames as f32 * DT;
            if played > 0.25 && actor.player.is_playing_once() {
                let start = if rate < 0.0 { 3.0 } else { 1.0 };
                assert_near(actor.at(0), Vec3::Y * (start + rate * played), 1e-4);
            }
        }
        let ends_after = 2.0 / rate.abs() - if inertial { 0.0 } else { 0.2 };
        assert!((frames as f32 * DT - ends_after).abs() < 2.0 * DT, "{frames} frames at {rate}");
        actor.step(0.5);
        assert_eq!((actor.player.speed, actor.player.looping), (0.25, true));
        assert_near(actor.at(0), Vec3::X * (1.0 + 0.25 * (frames as f32 * DT + 0.5)), 1e-4);
    }
}

#[test]
fn whatever_follows_a_clip_that_plays_once_has_the_players_own_settings() {
    type Ending = fn(&mut AnimationPlayer);
    let endings: [(Ending, &str); 3] = [
        (|player| player.play("Z", 0.1), "Z"),
        (|player| player.clip = "Z".into(), "Z"),
        (|player| player.play_once("Z", 0.1), "X"),
    ];
    for (end, settles_on) in endings {
        let mut actor = slider(AnimationPlayer::new().clip("X").speed(0.5));
        actor.player.play_with("Y", &Transition::new().once(true).speed(3.0));
        actor.step(0.1);
        end(&mut actor.player);
        (0..30).for_each(|_| _ = actor.step(0.1));
        let AnimationPlayer { clip, speed, looping, .. } = &actor.player;
        assert_eq!((clip, *speed, *looping), (&settles_on.into(), 0.5, true));
    }
}

#[test]
fn an_additive_layer_adds_its_difference_from_the_reference_that_it_names() {
    let pose = |degrees: [f32; 2]| [keyed_turns(0, Vec3::Y, [0.0, 1.0], &degrees)];
    let clips =
        [("Base", &pose([10.0; 2])[..]), ("Up", &pose([50.0; 2])), ("Level", &pose([20.0, 40.0]))];
    for (reference, time, is_found, degrees) in [
        ("", 0.0, true, 10.0),
        ("Level", 0.0, true, 40.0),
        ("Level", 0.5, true, 30.0),
        ("Levle", 0.0, false, 10.0),
    ] {
        let layer = AnimationLayer::new().clip("Up").blend(LayerBlend::Additive);
        let player = AnimationPlayer::new()
            .clip("Base")
            .layers([layer.reference(reference).reference_time(time)]);
        let mut actor = Actor::new(lone_node(), &clips, player);
        assert_eq!(actor.step(0.3), is_found);
        let expected = Quat::from_rotation_y(f32::to_radians(degrees));
        assert!(degrees_between(actor.rotation(0), expected) < 0.01, "{reference} at {time}");
    }
}
