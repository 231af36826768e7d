//! A ragdoll's fields, and bad input.

use std::sync::Arc;

use ik_core::glam::{Quat, Vec3};
use ik_world::*;

use crate::game::*;

fn masses(game: &Game) -> Vec<f32> {
    game.ragdolls.parts(game.hero).map(|part| game.physics.bodies[part.body].mass()).collect()
}

fn messages(game: &mut Game) -> String {
    game.play(0.1);
    game.ik.diagnostics().map(ToString::to_string).collect()
}

#[test]
fn mass_follows_the_size_unless_it_is_set() {
    let mut game = Game::mannequin("Idle");
    for (scale, kilograms) in [(1.0, 71.3), (2.0, 285.1)] {
        game.get::<Transform>().scale = Vec3::splat(scale);
        game.play(0.1);
        assert!((masses(&game).iter().sum::<f32>() - kilograms).abs() < 1.0, "{:?}", masses(&game));
    }
    game.add(Ragdoll::new().mass(50.0).bone(RagdollBone::new().bone("Hips").mass(30.0)));
    game.play(0.1);
    let masses = masses(&game);
    assert!(
        (masses[0] - 30.0).abs() < 1e-3 && (masses[1..].iter().sum::<f32>() - 50.0).abs() < 1e-3
    );
}

#[test]
fn a_bone_has_the_capsule_that_it_is_given() {
    let mut game = Game::mannequin("");
    game.add(
        Ragdoll::new()
            .bone(RagdollBone::new().bone("Head").radius(0.3).offset(Vec3::Y).tail(Vec3::ONE)),
    );
    let head = game.play(0.1)[5].at(game.node("Head"));
    let part = game.ragdolls.parts(game.hero).find(|part| part.node == game.node("Head")).unwrap();
    let bounds = game.physics.colliders[part.collider].compute_aabb();
    assert!(
        bounds.mins.distance(head + Vec3::Y - 0.3) < 1e-4
            && bounds.maxs.distance(head + 1.3) < 1e-4
    );
}

#[test]
fn a_bone_keeps_to_the_limit_that_it_is_given_in_a_mirror_too() {
    for mirror in [1.0, -1.0] {
        let place = Transform::IDENTITY.with_scale(Vec3::new(mirror, 1.0, 1.0));
        let mut game = Game::new(&ik_samples::mannequin().into(), place, "");
        // The arm may only drop, by up to 30°. Its body is held up.
        let limit = RotationLimit::new().hinge(Hinge::new().axis(Vec3::Z).min(-30.0).max(0.0));
        let arm = RagdollBone::new().bone("LeftArm").strength(0.0).limit(limit);
        game.add(Ragdoll::new().mode(RagdollMode::Powered).bone(arm));
        let film = game.play(3.0);
        let along = |still: &Still| {
            (still.at(game.node("LeftForeArm")) - still.at(game.node("LeftArm"))).normalize()
        };
        let expected = Quat::from_rotation_z(-30f32.to_radians() * mirror) * along(&film[0]);
        assert!(
            along(&film[179]).distance(expected) < 0.05,
            "{} for {expected}",
            along(&film[179])
        );
    }
}

#[test]
fn a_body_that_is_not_recognised_is_told_what_it_lacks() {
    let mut game = Game::new(&Arc::new(ik_samples::snake()), Transform::IDENTITY, "");
    assert!(messages(&mut game).contains("has no hips, legs or arms"), "{}", messages(&mut game));
    assert_eq!(game.physics.bodies.len(), 1);

    let mut game = Game::mannequin("");
    game.world.spawn((Transform::IDENTITY, Ragdoll::new()));
    assert!(messages(&mut game).contains("there is no model on this entity"));
}

#[test]
fn a_bad_entry_is_named() {
    let bone = |name: &str| RagdollBone::new().bone(name);
    let cases = [
        (Ragdoll::new().mass(-1.0), "`mass` must be from"),
        (Ragdoll::new().bone(bone("Head").radius(f32::NAN)), "\"Head\": `radius` must be from"),
        (Ragdoll::new().bone(bone("Head").tail(Vec3::MAX)), "\"Head\": `tail` must be from"),
        (Ragdoll::new().bone(bone("Spine1").mass(3.0)), "only `strength` applies"),
        (Ragdoll::new().bone(bone("Head")).bone(bone("Head")), "lists \"Head\" twice"),
        (Ragdoll::new().bone(bone("Haed")), "Head"),
    ];
    for (ragdoll, expected) in cases {
        let mut game = Game::mannequin("Idle");
        game.add(ragdoll);
        assert!(messages(&mut game).contains(expected), "{}", messages(&mut game));
        assert_eq!(game.ragdolls.parts(game.hero).count(), 0);
    }
    let mut game = Game::mannequin("Idle");
    let mut control = game.ik.control(&mut game.world);
    assert!(control.on(game.hero).ragdoll_hit("Head", Vec3::NAN).is_err());
    assert!(control.on(game.hero).ragdoll_hit("Haed", Vec3::X).is_err());
}

#[test]
fn hostile_numbers_never_reach_the_physics_and_it_recovers_from_them() {
    let fields: [fn(&mut Game, f32); 7] = [
        |game, it| game.get::<Ragdoll>().strength = it,
        |game, it| game.get::<Ragdoll>().fall_distance = it,
        |game, it| game.get::<Ragdoll>().blend_time = it,
        |game, it| game.get::<Ragdoll>().weight = it,
        |game, it| game.get::<Transform>().translation.x = it,
        |game, it| game.get::<Transform>().scale.y = it,
        |game, it| game.dt = if it.abs() < 1e9 { it } else { 1e-9 },
    ];
    let numbers = [f32::NAN, f32::INFINITY, 3e30, 1e15, -1.0, 0.0, 1e-30];
    for (index, set) in fields.into_iter().enumerate() {
        for (number, mode) in numbers.into_iter().flat_map(|it| MODES.map(|mode| (it, mode))) {
            let mut game = Game::mannequin("");
            let standing = game.frame();
            game.set_mode(mode);
            game.play(0.1);
            set(&mut game, number);
            for frame in 0..8 {
                game.set_mode(if frame < 4 { mode } else { RagdollMode::Powered });
                game.frame();
                let is_finite =
                    game.physics.rigid_bodies().all(|(_, body)| body.position().is_finite());
                assert!(is_finite, "field {index}, {number}, {mode:?}");
            }
            game.world.insert(game.hero, (Transform::IDENTITY, Ragdoll::new())).unwrap();
            game.dt = DT;
            game.play(1.5);
            *game.get::<Transform>() = Transform::IDENTITY;
            let gap = game.frame().gap(&standing, &game.part_nodes());
            assert!(gap < 1e-4, "field {index}, {number}, {mode:?}: {gap} m");
        }
    }
}
