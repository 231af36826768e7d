//! A powered ragdoll follows its animation, flinches, and falls if it must.

use ik_core::glam::{Quat, Vec3};
use ik_physics_rapier::rapier3d::prelude::{ColliderBuilder, RigidBodyBuilder};
use ik_world::{AnimationPlayer, FootIk, Lod, Ragdoll, RagdollMode, RagdollState, Transform};

use crate::game::*;

/// A powered hero and an animated twin, after a second of the clip.
fn twins(clip: &str, speed: f32, fps: f32) -> [Game; 2] {
    [RagdollMode::Powered, RagdollMode::Animated].map(|mode| {
        let mut game = Game::mannequin(clip);
        (game.velocity, game.dt) = (Vec3::Z * speed, 1.0 / fps);
        game.add(FootIk::new());
        game.set_mode(mode);
        game.play(1.0);
        game
    })
}

/// How far the hero's parts are from the twin's, in each frame.
fn play_both([hero, twin]: &mut [Game; 2], seconds: f32) -> Vec<f32> {
    gaps(&hero.play(seconds), &twin.play(seconds), &hero.part_nodes())
}

#[test]
fn it_follows_each_clip_within_a_centimetre_at_any_frame_rate() {
    let clips = [("Idle", 0.0), ("Walk", 1.4), ("Run", 3.6), ("Jump", 0.0), ("RifleReload", 0.0)];
    for ((clip, speed), fps) in
        clips.into_iter().flat_map(|it| [60.0, 24.0, 144.0].map(|fps| (it, fps)))
    {
        let gap = largest(play_both(&mut twins(clip, speed, fps), 1.5));
        assert!(gap < 0.01, "{clip} at {fps} fps: {gap} m");
    }
}

#[test]
fn its_bodies_follow_too() {
    let [mut hero, _] = twins("Run", 3.6, 60.0);
    for _ in 0..60 {
        hero.simulate();
        assert!(hero.body_gap() < 0.03, "{} m", hero.body_gap());
        hero.update();
    }
}

#[test]
fn it_keeps_up_with_sudden_starts_teleports_snap_turns_cuts_and_skipped_frames() {
    let changes: [fn(&mut Game); 6] = [
        |game| game.velocity = Vec3::new(9.0, 0.0, 0.0),
        |game| game.velocity = Vec3::Z * 40.0,
        |game| game.get::<Transform>().translation.x += 50.0,
        |game| game.get::<Transform>().rotation = Quat::from_rotation_y(3.0),
        |game| game.get::<AnimationPlayer>().play("RifleHold", 0.0),
        |game| game.add(Lod::new().every(3)),
    ];
    for (index, change) in changes.into_iter().enumerate() {
        let mut both = twins("Walk", 1.4, 60.0);
        both.iter_mut().for_each(change);
        let gap = largest(play_both(&mut both, 1.0));
        assert!(gap < 0.03, "change {index}: {gap} m");
    }
}

#[test]
fn it_flinches_along_any_hit_and_recovers() {
    let mut rng = fastrand::Rng::with_seed(7);
    for bone in [
        "Hips",
        "Spine1",
        "Spine2",
        "Head",
        "LeftHand",
        "RightForeArm",
        "LeftLeg",
        "RightHandIndex2",
    ] {
        let (clip, speed) = [("Idle", 0.0), ("Walk", 1.4)][rng.usize(..2)];
        let direction = Quat::from_rotation_y(6.3 * rng.f32()) * Vec3::Z;
        let [mut hero, mut twin] = twins(clip, speed, 60.0);
        hero.hit(bone, direction * 40.0);
        let (film, free, node) = (hero.play(2.0), twin.play(2.0), hero.node(bone));
        let along = largest((0..30).map(|at| direction.dot(film[at].at(node) - free[at].at(node))));
        assert!(along > 0.04, "{bone} gives way by {along} m");
        let gaps = gaps(&film, &free, &hero.part_nodes());
        assert!(largest(gaps[90..].to_vec()) < 0.01, "{bone}: {:?}", &gaps[90..]);
    }
}

#[test]
fn a_flinch_is_around_the_struck_bone_and_leaves_the_feet() {
    let [mut hero, mut twin] = twins("Idle", 0.0, 60.0);
    hero.hit("LeftHand", Vec3::Z * 8.0);
    let (film, free) = (hero.play(1.0), twin.play(1.0));
    let gap = |bone| largest(gaps(&film, &free, &[hero.node(bone)]));
    assert!(gap("LeftHand") > 0.08 && gap("RightHand") < 0.03, "{}", gap("LeftHand"));
    assert!(gap("LeftFoot").max(gap("RightFoot")) < 0.005);
}

#[test]
fn it_gives_way_to_a_bar_and_to_a_ball() {
    let mut both = twins("Walk", 1.4, 60.0);
    // It reaches 4 cm into the side of the left arm's path.
    both[0].add_box(Vec3::new(0.72, 1.2, 2.5), Vec3::new(0.5, 0.05, 0.05));
    let gaps = play_both(&mut both, 3.0);
    assert!(largest(gaps.clone()) > 0.03 && gaps[179] < 0.01, "{gaps:?}");

    for (mass, falls) in [(3.0, false), (60.0, true)] {
        let mut both = twins("Idle", 0.0, 60.0);
        let ball = RigidBodyBuilder::dynamic().translation(Vec3::new(0.0, 1.35, 1.0));
        both[0]
            .physics
            .insert(ball.linvel(Vec3::NEG_Z * 9.0), ColliderBuilder::ball(0.12).mass(mass));
        assert!(largest(play_both(&mut both, 1.0)) > 0.04, "{mass} kg");
        assert_eq!(both[0].status().is_down(), falls, "{mass} kg");
    }
}

#[test]
fn a_foot_that_is_caught_by_the_level_slips_through_and_is_solid_again() {
    let mut both = twins("Walk", 1.4, 60.0);
    // The feet would step over the hurdle.
    both.iter_mut().for_each(|game| game.get::<FootIk>().weight = 0.0);
    both[0].add_box(Vec3::Z * 3.0, Vec3::new(2.0, 0.4, 0.1));
    let gaps = play_both(&mut both, 3.5);
    assert!((0.05..0.35).contains(&largest(gaps.clone())) && gaps[209] < 0.01, "{gaps:?}");
    assert!(both[0].physics.all_colliders().all(|(_, collider)| !collider.is_sensor()));
}

#[test]
fn a_slack_arm_hangs_while_it_walks_and_comes_back() {
    let mut both = twins("RifleHold", 1.4, 60.0);
    let set = |game: &mut Game, strength| {
        game.ik
            .control(&mut game.world)
            .on(game.hero)
            .ragdoll_set_strength("RightUpperArm", strength)
            .unwrap();
    };
    set(&mut both[0], 0.0);
    let (film, free) = (both[0].play(3.0), both[1].play(3.0));
    let hero = &mut both[0];
    let drop =
        |still: &Still| still.at(hero.node("RightArm")).y - still.at(hero.node("RightHand")).y;
    assert!(drop(&film[179]) > 0.5 && drop(&free[179]) < 0.35, "{}", drop(&film[179]));
    let others = ["Head", "LeftHand", "LeftFoot"].map(|bone| hero.node(bone));
    assert!(largest(gaps(&film, &free, &others)) < 0.03);

    set(hero, 1.0);
    assert_eq!(hero.get::<Ragdoll>().bones.len(), 1);
    let (film, free) = (both[0].play(1.5), both[1].play(1.5));
    assert!(largest_turn(&film, &both[0].part_nodes()) < 20.0);
    assert!(film[89].gap(&free[89], &both[0].part_nodes()) < 0.01);
}

#[test]
fn a_ram_a_hard_hit_a_wall_or_no_strength_brings_it_down_once() {
    let causes: [fn(&mut Game); 5] = [
        |game| {
            let ram = RigidBodyBuilder::kinematic_velocity_based().linvel(Vec3::NEG_Z * 3.0);
            game.physics.insert(
                ram.translation(Vec3::new(0.0, 1.3, 4.0)),
                ColliderBuilder::cuboid(2.0, 0.2, 0.2),
            );
        },
        |game| game.hit("Spine2", Vec3::X * 200.0),
        |game| game.hit("LeftHand", Vec3::X * 1e9),
        |game| game.add_box(Vec3::Z * 3.0, Vec3::new(5.0, 5.0, 0.5)),
        |game| game.get::<Ragdoll>().strength = 0.0,
    ];
    for (index, cause) in causes.into_iter().enumerate() {
        let [mut hero, _] = twins("Walk", 1.4, 60.0);
        cause(&mut hero);
        let falls = (0..300).filter(|_| (hero.frame(), hero.status().fell).1).count();
        assert_eq!((falls, hero.get::<Ragdoll>().mode), (1, RagdollMode::Limp), "cause {index}");
        assert!(hero.still().at(hero.node("Hips")).y < 0.5, "cause {index}");
    }

    let [mut hero, _] = twins("Idle", 0.0, 60.0);
    hero.get::<Ragdoll>().fall_distance = 100.0;
    hero.hit("Spine2", Vec3::X * 200.0);
    hero.play(2.0);
    assert_eq!(hero.status().state, RagdollState::Powered);
}

#[test]
fn it_fades_into_the_animation_in_the_middle_of_a_flinch() {
    let mut both = twins("Idle", 0.0, 60.0);
    both[0].hit("Head", Vec3::NEG_Z * 40.0);
    let before = play_both(&mut both, 0.25)[14];
    both[0].set_mode(RagdollMode::Animated);
    let gaps = play_both(&mut both, 0.5);
    assert!(
        before > 0.1 && (gaps[0] - before).abs() < 0.02 && gaps[29] < 1e-5,
        "{before}, {gaps:?}"
    );
    assert_eq!(both[0].status().state, RagdollState::Animated);
}
