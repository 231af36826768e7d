//! Finding, stripping and applying root motion.

use std::f32::consts::FRAC_PI_2;

use ik_core::glam::{Quat, Vec3};
use ik_core::{AnimationPlayer, Interpolation, Node, RootMotion, Track, Transform};

use crate::{Actor, assert_near, keyed_turns, translation_track};

const HIPS: usize = 1;
const HAND: usize = 2;

/// Z-up and in centimetres, as many exports are: the hips' local -Y is forward, and +Z is up.
fn actor(tracks: &[Track], root_motion: RootMotion) -> Actor {
    let armature = Transform::IDENTITY
        .with_rotation(Quat::from_rotation_x(-FRAC_PI_2))
        .with_scale(Vec3::splat(0.01));
    let nodes = vec![
        Node::new("Armature", None, armature),
        Node::new("Hips", Some(0), Transform::at(Vec3::Z * 100.0)),
        Node::new("Hand", Some(HIPS), Transform::at(Vec3::new(50.0, 0.0, 30.0))),
    ];
    let idle = [translation_track(HIPS, Vec3::Z * 100.0, Vec3::Z * 100.0, 1.0)];
    Actor::new(
        nodes,
        &[("Go", tracks), ("Idle", &idle)],
        AnimationPlayer::new().clip("Go").root_motion(root_motion),
    )
}

/// 1.5 m forward in a second, with a bob of 5 cm.
fn stride() -> [Track; 1] {
    let keys =
        [Vec3::new(0.0, 0.0, 100.0), Vec3::new(0.0, -75.0, 105.0), Vec3::new(0.0, -150.0, 100.0)];
    [Track::translation(HIPS, Interpolation::Linear, vec![0.0, 0.5, 1.0], &keys)]
}

/// A metre forward and a quarter turn to the left, from hips that stand off the origin.
fn corner() -> [Track; 2] {
    let yaw = Track::rotation(
        HIPS,
        Interpolation::Linear,
        vec![0.0, 1.0],
        &[Quat::IDENTITY, Quat::from_rotation_z(FRAC_PI_2)],
    );
    [translation_track(HIPS, Vec3::new(10.0, 0.0, 100.0), Vec3::new(10.0, -100.0, 100.0), 1.0), yaw]
}

/// Runs frames as a host that applies root motion does.
fn travel(actor: &mut Actor, root: &mut Transform, frames: usize, dt: f32) {
    for _ in 0..frames {
        *root = root.stepped(&actor.player.travel(&actor.model, dt));
        actor.character.set_placement(*root);
        actor.step(dt);
    }
}

#[test]
fn keep_leaves_the_travel_in_the_pose_and_strip_leaves_only_the_bob() {
    for (mode, forward) in [(RootMotion::Keep, 0.75), (RootMotion::Strip, 0.0)] {
        let mut actor = actor(&stride(), mode);
        actor.step(0.5);
        assert_near(actor.at(HIPS), Vec3::new(0.0, 1.05, forward), 1e-5);
    }
}

#[test]
fn applied_travel_adds_up_over_loops_at_any_frame_rate_and_backward() {
    for (frames, dt, speed) in [(210, 1.0 / 60.0, 1.0), (1, 3.5, 1.0), (35, 0.1, -1.0)] {
        let mut actor = actor(&stride(), RootMotion::Apply);
        actor.player.speed = speed;
        let mut root = Transform::IDENTITY
            .with_rotation(Quat::from_rotation_y(FRAC_PI_2))
            .with_scale(Vec3::splat(2.0));
        travel(&mut actor, &mut root, frames, dt);
        assert_near(root.translation, Vec3::X * (2.0 * 1.5 * 3.5 * speed), 1e-3);
    }
}

#[test]
fn applying_gives_the_world_pose_that_keeping_does_even_in_a_mirror() {
    for scale in [Vec3::ONE, Vec3::new(-1.0, 1.0, 1.0)] {
        let (mut kept, mut applied) =
            (actor(&corner(), RootMotion::Keep), actor(&corner(), RootMotion::Apply));
        let mut root = Transform::IDENTITY.with_scale(scale);
        kept.character.set_placement(root);
        for _ in 0..19 {
            kept.step(0.05);
            travel(&mut applied, &mut root, 1, 0.05);
            assert_near(applied.at(HAND), kept.at(HAND), 1e-4);
        }
        assert!(root.translation.length() > 0.5);
    }
}

#[test]
fn four_corners_close_a_square() {
    let (mut actor, mut root) = (actor(&corner(), RootMotion::Apply), Transform::IDENTITY);
    travel(&mut actor, &mut root, 16, 0.125);
    assert_near(root.rotation * Vec3::Z, Vec3::NEG_Z, 1e-4);
    travel(&mut actor, &mut root, 16, 0.125);
    assert_near(root.translation, Vec3::ZERO, 1e-4);
}

#[test]
fn a_clip_in_place_keeps_its_sway_and_travels_nowhere() {
    let keys = [Vec3::Z * 100.0, Vec3::new(4.0, 0.0, 100.0), Vec3::Z * 100.0];
    let sway = [Track::translation(HIPS, Interpolation::Linear, vec![0.0, 0.5, 1.0], &keys)];
    let (mut actor, mut root) = (actor(&sway, RootMotion::Apply), Transform::IDENTITY);
    travel(&mut actor, &mut root, 1, 0.5);
    assert_eq!(root, Transform::IDENTITY);
    assert_near(actor.at(HIPS), Vec3::new(0.04, 1.0, 0.0), 1e-6);
}

#[test]
fn travel_fades_with_its_clip() {
    let (mut actor, mut root) = (actor(&stride(), RootMotion::Apply), Transform::IDENTITY);
    actor.player.play("Idle", 1.0);
    travel(&mut actor, &mut root, 2000, 0.001);
    assert_near(root.translation, Vec3::Z * 0.75, 2e-3);
}

#[test]
fn a_turn_that_is_over_stays_made_when_its_clip_is_left_early() {
    for degrees in [170.0, -90.0, 250.0] {
        let keys = [0.0, 0.4, 0.9, 1.0, 1.0, 1.0, 1.0, 1.0].map(|share| share * degrees);
        let mut actor = actor(&[keyed_turns(HIPS, Vec3::Z, [0.0, 0.2], &keys)], RootMotion::Apply);
        let mut root = Transform::IDENTITY;
        travel(&mut actor, &mut root, 42, 1.0 / 60.0);
        actor.player.play("Idle", 0.2);
        travel(&mut actor, &mut root, 60, 1.0 / 60.0);
        let hand = Quat::from_rotation_y(f32::to_radians(degrees)) * Vec3::new(0.5, 1.3, 0.0);
        assert_near(actor.at(HAND), hand, 1e-3);
    }
}

#[test]
fn the_swing_of_the_hips_in_a_steady_turn_stays_in_the_pose() {
    let keys = [0.0, 15.0 + 6.0, 30.0, 45.0 - 6.0, 60.0];
    let mut actor = actor(&[keyed_turns(HIPS, Vec3::Z, [0.0, 0.25], &keys)], RootMotion::Apply);
    let mut root = Transform::IDENTITY;
    travel(&mut actor, &mut root, 1, 0.25);
    assert_near(
        root.rotation * Vec3::Z,
        Quat::from_rotation_y(15_f32.to_radians()) * Vec3::Z,
        1e-4,
    );
}

#[test]
fn height_is_root_motion_only_on_request_and_only_in_a_clip_that_climbs() {
    let climb = [translation_track(HIPS, Vec3::Z * 100.0, Vec3::Z * 160.0, 1.0)];
    for (tracks, root_height, root_y, hips_y) in
        [(&climb, true, 1.5, 2.5), (&climb, false, 0.0, 1.3), (&stride(), true, 0.0, 1.05)]
    {
        let (mut actor, mut root) = (actor(tracks, RootMotion::Apply), Transform::IDENTITY);
        actor.player.root_height = root_height;
        travel(&mut actor, &mut root, 25, 0.1);
        assert!((root.translation.y - root_y).abs() < 1e-4, "the root is at {}", root.translation);
        assert!((actor.at(HIPS).y - hips_y).abs() < 1e-4, "the hips are at {}", actor.at(HIPS));
    }
}

#[test]
fn a_clip_that_plays_once_gives_all_of_its_travel_unless_it_is_cut_short() {
    for (is_cut_short, inertial) in [(false, false), (false, true), (true, false)] {
        let (mut actor, mut root) = (actor(&corner(), RootMotion::Apply), Transform::IDENTITY);
        actor.player.clip = "Idle".into();
        actor.player.play_with("Go", &ik_core::Transition::new().once(true).inertial(inertial));
        travel(&mut actor, &mut root, 30, 0.01);
        if is_cut_short {
            actor.player.play("Idle", 0.2);
        }
        travel(&mut actor, &mut root, 150, 0.01);
        let degrees = root.rotation.to_scaled_axis().y.to_degrees();
        assert!((degrees - if is_cut_short { 35.55 } else { 90.0 }).abs() < 0.1, "{degrees}°");
    }
}
