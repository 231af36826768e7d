//! A limp ragdoll falls in one piece, and comes to rest.

use std::sync::Arc;

use ik_core::glam::Vec3;
use ik_physics_rapier::physics_handles;
use ik_physics_rapier::rapier3d::prelude::{ColliderBuilder, RigidBodyBuilder};
use ik_world::*;

use crate::fall::fall;
use crate::game::*;

fn falls_well(model: Model, gaits: &[(&str, f32)], seeds: std::ops::Range<u64>) {
    let model = Arc::new(model);
    for seed in seeds {
        let it = fall(&model, gaits, seed);
        let holds = [
            // Only the frame of a landing at up to 17 m/s goes this deep, or opens a joint so far.
            it.depth < 0.05 && it.opening < 0.2,
            it.resting_depth < 0.0 && it.resting_gap < 0.01 && it.energy_gain < 0.03,
            it.reversal < 8.0 && it.fold < 160.0,
            // A foot that is sliding as the body goes limp is stopped by the floor.
            it.pop < 0.03 && it.rest_time < 10.0 && it.head_height < 0.8,
            it.rising_turn < 30.0 && it.rising_depth < 0.03,
        ];
        assert_eq!(holds, [true; 5], "seed {seed}: {it:#?}");
    }
}

#[test]
fn seeded_falls_of_the_mannequin() {
    falls_well(ik_samples::mannequin(), &[("Idle", 0.0), ("Walk", 1.4), ("Run", 3.6)], 0..68);
}

#[test]
fn seeded_falls_of_a_lanky_body() {
    falls_well(ik_samples::lanky(), &[("", 0.0), ("", 3.0)], 68..134);
}

#[test]
fn seeded_falls_of_a_stocky_body() {
    falls_well(ik_samples::stocky(), &[("", 0.0), ("", 3.0)], 134..200);
}

#[test]
fn creatures_fall_and_get_up() {
    for model in [ik_samples::mount(), ik_samples::spider()].map(Arc::new) {
        for seed in 0..4 {
            let it = fall(&model, &[("", 1.0)], seed);
            assert!(it.depth < 0.05 && it.energy_gain < 0.03 && it.rest_time < 10.0, "{it:#?}");
            assert!(it.rising_turn < 25.0, "{it:#?}");
        }
    }
}

#[test]
fn it_falls_with_the_speed_that_it_had_at_any_frame_rate() {
    let before = [RagdollMode::Animated, RagdollMode::Powered];
    for (fps, mode) in
        [60.0, 30.0, 50.0, 144.0, 240.0].into_iter().flat_map(|it| before.map(|mode| (it, mode)))
    {
        let mut game = Game::in_the_void(&ik_samples::mannequin().into(), Transform::IDENTITY, "");
        (game.dt, game.velocity) = (1.0 / fps, Vec3::new(3.0, 4.0, 0.0));
        game.set_mode(mode);
        let start = game.play(0.51).pop().unwrap().at(0);
        game.set_mode(RagdollMode::Limp);
        let mut last = start;
        for (frame, still) in (1u8..).zip(game.play(0.5)) {
            let time = f32::from(frame) / fps;
            let speed = (still.at(0).x - std::mem::replace(&mut last, still.at(0)).x) * fps;
            assert!(
                (speed - 3.0).abs() < 0.05,
                "{speed} m/s in frame {frame} at {fps} fps, {mode:?}"
            );
            let height = start.y + 4.0 * time - 9.81 / 2.0 * time * time;
            assert!(
                (last.y - height).abs() < 0.09,
                "{} for {height} at {fps} fps, {mode:?}",
                last.y
            );
        }
    }
}

#[test]
fn it_sleeps_quite_still_while_its_clip_plays_and_wakes_to_a_hit() {
    let mut game = Game::mannequin("Run");
    game.add(FootIk::new());
    game.set_mode(RagdollMode::Limp);
    let (mut settles, mut steps) = (0, 0);
    for frame in 0..480 {
        game.frame();
        settles += usize::from(game.status().settled);
        game.ik.foot_events(|_, _| steps += usize::from(frame > 0));
    }
    assert_eq!((settles, steps, game.status().resting), (1, 0, true));
    let (film, nodes) = (game.play(0.5), Vec::from_iter(0..65));
    assert!(largest(gaps(&film, &film[7..], &nodes)) < 1e-5);

    game.hit("Hips", Vec3::Y * 150.0);
    assert!(game.play(0.1)[5].at(0).y > film[0].at(0).y + 0.05 && !game.status().resting);
}

#[test]
fn it_falls_the_same_way_inside_its_own_colliders() {
    let capsule = || ColliderBuilder::capsule_y(0.6, 0.3).translation(Vec3::Y * 0.9);
    let fall = |setup: &dyn Fn(&mut Game)| {
        let mut game = Game::mannequin("Idle");
        setup(&mut game);
        game.set_mode(RagdollMode::Powered);
        game.play(0.5);
        game.set_mode(RagdollMode::Limp);
        game.play(0.6)
    };
    let on_a_body = |game: &mut Game| {
        let (body, _) =
            game.physics.insert(RigidBodyBuilder::kinematic_position_based(), capsule());
        physics_handles([body], [])
    };
    let setups: [&dyn Fn(&mut Game); 4] = [
        &|game| {
            let handles = on_a_body(game);
            game.add(handles);
        },
        &|game| {
            let collider = game.physics.insert_collider(capsule(), None);
            game.add(physics_handles([], [collider]));
        },
        &|game| {
            let handles = on_a_body(game);
            let controller = game.world.spawn((Transform::IDENTITY, handles));
            game.add(Parent(controller));
        },
        &|game| {
            let (mover, handles) =
                (game.world.spawn((Transform::IDENTITY, Mover::new())), on_a_body(game));
            game.world.spawn((Transform::IDENTITY, Parent(mover), handles));
            game.add(Parent(mover));
        },
    ];
    let (free, nodes) = (fall(&|_| {}), Vec::from_iter(0..65));
    for (index, setup) in setups.into_iter().enumerate() {
        let gap = largest(gaps(&fall(setup), &free, &nodes));
        assert!(gap < 0.01, "setup {index}: {gap} m");
    }
    let stranger = fall(&|game| _ = on_a_body(game));
    assert!(largest(gaps(&stranger, &free, &nodes)) > 0.1);
}

#[test]
fn limbs_do_not_lie_in_one_another() {
    for seed in 0..6u8 {
        let mut game = Game::mannequin("RifleHold");
        game.set_mode(RagdollMode::Limp);
        game.play(0.1);
        game.hit("Spine", ik_core::glam::Quat::from_rotation_y(seed.into()) * Vec3::Z * 100.0);
        let still = game.play(5.0).pop().unwrap();
        let at = |bone| still.at(game.node(bone));
        for (limb, other) in
            [("LeftHand", "Spine1"), ("RightHand", "Spine1"), ("LeftForeArm", "Spine1")]
        {
            assert!(at(limb).distance(at(other)) > 0.1, "seed {seed}: {limb} is in {other}");
        }
        assert!(at("LeftLeg").distance(at("RightLeg")) > 0.07, "seed {seed}");
    }
}

#[test]
fn a_mode_that_changes_at_random_never_pops() {
    for seed in 0..6 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut game = Game::mannequin("Idle");
        game.add(FootIk::new());
        let mut film = game.play(0.1);
        let nodes = game.part_nodes();
        for _ in 0..25 {
            let (mode, at) = (MODES[rng.usize(..3)], film.len());
            game.set_mode(mode);
            film.extend((0..[1, 1, 2, 9, 30, 70][rng.usize(..6)]).map(|_| game.frame()));
            // The frame of the change moves no more than the one before it.
            let [before, after] = [at - 2, at - 1].map(|from| &film[from..from + 2]);
            let step = |two: &[Still]| two[0].gap(&two[1], &nodes);
            assert!(step(after) < step(before) + 0.015, "seed {seed}, to {mode:?} in frame {at}");
            assert!(
                largest_turn(after, &nodes) < largest_turn(before, &nodes) + 6.0,
                "seed {seed}, {mode:?}, {at}"
            );
        }
    }
}
