//! An animated ragdoll's parts, and how they come and go.

use ik_core::glam::Vec3;
use ik_physics_rapier::physics_handles;
use ik_physics_rapier::rapier3d::prelude::*;
use ik_world::{
    FootIk, LookAt, PackedModel, PhysicsHandles, Ragdoll, RagdollMode, Transform, TwoBoneIk,
};

use crate::game::*;

#[test]
fn hitboxes_are_on_this_frames_final_pose() {
    for fps in [60.0, 30.0, 20.0] {
        let mut game = Game::mannequin("Run");
        (game.dt, game.velocity) = (1.0 / fps, Vec3::Z * 3.6);
        let (hand, head) = (game.node("LeftHand"), game.node("Head"));
        let late =
            TwoBoneIk::new().target_position(Vec3::new(2.0, 2.0, 3.0)).run(ik_world::Run::Late);
        game.get::<PackedModel>().insert(hand, late).unwrap();
        game.get::<PackedModel>()
            .insert(head, LookAt::new().target_position(Vec3::X * 9.0))
            .unwrap();
        for _ in 0..40 {
            game.update();
            game.simulate();
            assert!(game.body_gap() < 1e-5, "{} m at {fps} fps", game.body_gap());
        }
    }
}

#[test]
fn an_animated_ragdoll_leaves_the_pose_and_the_feet_alone() {
    let [with, without] = [true, false].map(|has_ragdoll| {
        let mut game = Game::mannequin("Walk");
        game.velocity = Vec3::Z * 1.4;
        game.add(FootIk::new());
        if !has_ragdoll {
            game.world.remove_one::<Ragdoll>(game.hero).unwrap();
        }
        game.play(2.0)
    });
    let nodes = Vec::from_iter(0..with[0].0.len());
    let gap = largest(gaps(&with, &without, &nodes));
    assert!(gap < 1e-5, "{gap} m");
}

#[test]
fn a_ray_tells_which_bone_it_hits_at_any_size_and_in_a_mirror() {
    for scale in [
        Vec3::ONE,
        Vec3::splat(0.1),
        Vec3::splat(20.0),
        Vec3::new(-1.0, 1.0, 1.0),
        Vec3::new(1.0, 0.7, 1.0),
    ] {
        let place = Transform::IDENTITY.with_scale(scale);
        let mut game = Game::new(&ik_samples::mannequin().into(), place, "");
        game.play(0.1);
        // From the heights and the reach that the manual gives for the T-pose.
        let points = [
            (0.0, 1.7, Some("Head")),
            (0.35, 1.44, Some("LeftArm")),
            (-0.6, 1.44, Some("RightForeArm")),
            (0.84, 1.44, Some("LeftHand")),
            (0.09, 0.7, Some("LeftUpLeg")),
            (-0.09, 0.3, Some("RightLeg")),
            (0.0, 0.3, None),
            (0.4, 1.2, None),
            (0.0, 1.9, None),
        ];
        for (x, y, bone) in points {
            let ray = Ray::new(Vec3::new(x, y, 2.0) * scale, Vec3::NEG_Z);
            let hit = game.physics.cast_ray(&ray, 100.0, true, QueryFilter::new());
            let part = hit.and_then(|(collider, _)| game.ragdolls.part_of(collider));
            let expected = bone.map(|bone| (game.hero, game.node(bone)));
            assert_eq!(part.map(|part| (part.entity, part.node)), expected, "{bone:?} at {scale}");
        }
    }
}

#[test]
fn parts_go_with_the_character_the_component_or_the_weight() {
    let ways: [fn(&mut Game); 3] = [
        |game| game.world.despawn(game.hero).unwrap(),
        |game| _ = game.world.remove_one::<Ragdoll>(game.hero).unwrap(),
        |game| game.get::<Ragdoll>().weight = 0.0,
    ];
    for (way, mode) in ways.into_iter().flat_map(|way| MODES.map(|mode| (way, mode))) {
        let mut game = Game::mannequin("Idle");
        let own =
            game.physics.insert_collider(ColliderBuilder::ball(0.2).translation(Vec3::Y), None);
        game.add(physics_handles([], [own]));
        game.set_mode(mode);
        game.play(0.3);
        let part = game.ragdolls.parts(game.hero).next().unwrap();
        way(&mut game);
        game.ik.update(&mut game.world, &ik_world::NoPhysics, DT);
        game.simulate();
        let PhysicsWorld { bodies, colliders, impulse_joints, .. } = &game.physics;
        assert_eq!([bodies.len(), colliders.len(), impulse_joints.len()], [1, 2, 0], "{mode:?}");
        assert_eq!((colliders[own].parent(), colliders[own].translation()), (None, Vec3::Y));
        assert_eq!(game.ragdolls.part_of(part.collider), None);
        if let Ok(listed) = game.world.get::<&PhysicsHandles>(game.hero) {
            assert_eq!(*listed, physics_handles([], [own]));
        }
    }
}

#[test]
fn bodies_that_the_host_removes_are_built_again() {
    let mut game = Game::mannequin("Idle");
    game.set_mode(RagdollMode::Limp);
    let before = game.play(0.5).pop().unwrap();
    let part = game.ragdolls.parts(game.hero).nth(3).unwrap();
    game.physics.remove_body(part.body);
    game.ragdolls.drive(&mut game.physics);
    let after = game.frame();
    assert_eq!(game.physics.bodies.len(), 1 + 17);
    assert!(after.gap(&before, &game.part_nodes()) < 0.1);
}

#[test]
fn a_teleported_hitbox_does_not_fling_what_it_lands_by() {
    let mut game = Game::mannequin("Idle");
    let ball = RigidBodyBuilder::dynamic().translation(Vec3::new(0.25, 0.1, 0.0));
    let (ball, _) = game.physics.insert(ball, ColliderBuilder::ball(0.1));
    game.play(0.5);
    game.get::<Transform>().translation.x += 30.0;
    game.play(0.1);
    assert!(game.physics.bodies[ball].linvel().length() < 0.5);
}
