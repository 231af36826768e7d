//! What an update writes, and what it leaves alone.

use ik_world::glam::{Affine3A, Vec3, vec3};
use ik_world::hecs::Entity;
use ik_world::*;

use crate::support::{Stage, *};

#[test]
fn a_passive_entity_has_the_bits_that_it_has_under_an_idle_constraint() {
    for scale in [Vec3::ONE, Vec3::splat(0.7), vec3(1.0, 1.00002, 1.0), vec3(0.5, -1.5, 2.0)] {
        let mut stage = Stage::default();
        let ship = stage.top("Ship", vec3(3.0, 1.0, -7.0));
        // More than one, so that they are solved in lanes.
        let crew = [0.0, 1.0, 2.0].map(|x| stage.figure("", Vec3::X * x));
        stage.put_all(crew[0].root, (Parent(ship), CharacterRoot));
        for (entity, local) in stage.world.query_mut::<(Entity, &mut Transform)>() {
            local.rotation = euler_degrees(vec3(11.0, 23.0, 37.0) * (entity.id() + 1) as f32);
            local.scale = if entity.id() % 3 == 0 { scale } else { Vec3::ONE };
        }
        stage.update();
        crew.iter().for_each(|sailor| stage.assert_as_authored(sailor.hand));
        let passive = stage.bits();
        crew.iter().for_each(|sailor| stage.put(sailor.hand, TwoBoneIk::new().weight(0.0)));
        stage.update();
        assert_eq!(stage.ik.stats().characters, 3);
        assert_eq!(stage.bits(), passive, "at a scale of {scale}");
    }
}

#[test]
fn scenery_can_be_left_to_the_host() {
    let mut stage = Stage::default();
    stage.ik.set_propagates_scenery(false);
    let hero = stage.figure("Hero", Vec3::ZERO);
    let shelf = stage.top("Shelf", Vec3::Y);
    let handle = stage.child(shelf, "Handle", HANDLE - Vec3::Y);
    let torch = stage.child(hero.hand, "Torch", Vec3::ZERO);
    let flame = stage.child(torch, "Flame", Vec3::ZERO);
    stage.put(hero.hand, reach("Handle"));
    stage.update();
    stage.assert_at(flame, HANDLE);
    for scenery in [shelf, handle, hero.head] {
        assert_eq!(stage.global(scenery), Affine3A::IDENTITY);
    }

    stage.put(torch, Parent(shelf));
    stage.put(hero.head, Parent(hero.hand));
    stage.update();
    stage.assert_at(flame, HANDLE);
    stage.assert_at(hero.head, HANDLE + Vec3::Y * 1.5);
}

#[test]
fn no_transform_is_written_and_no_component_inserted() {
    let inputs = |stage: &Stage| -> Vec<_> {
        let entities = stage.world.iter();
        entities.map(|it| (it.entity(), it.len(), *it.get::<&Transform>().unwrap())).collect()
    };
    let mut stage = Stage::default();
    let (root, model) = stage.mannequin("Hero", Vec3::Y * 0.1);
    let hand = model.find("LeftHand").unwrap();
    stage.put_all(root, (AnimationPlayer::new().clip("Walk"), FootIk::new()));
    stage.put(hand, reach("Ball"));
    stage.take::<GlobalTransform>(hand);
    stage.world.spawn((Name::from("Ball"), Transform::at(vec3(0.3, 1.3, 0.3))));
    let before = inputs(&stage);
    stage.update();
    stage.update();
    assert!(stage.ik.reach(hand).unwrap().reached);
    assert_eq!(inputs(&stage), before);
}

#[test]
fn solved_transforms_multiply_up_to_the_global_one() {
    let mut stage = Stage::default();
    let hero = stage.figure("Hero", Vec3::Z * 0.1);
    let torch = stage.child(hero.hand, "Torch", Vec3::Y);
    stage.put(hero.hand, TwoBoneIk::new().target_position(HANDLE));
    stage.update();
    let chain = [hero.root, hero.shoulder, hero.elbow, hero.hand, torch];
    chain.iter().for_each(|&entity| stage.put(entity, SolvedTransform::default()));
    stage.update();
    let mut product = Affine3A::IDENTITY;
    for entity in chain {
        product *= affine(&stage.edit::<SolvedTransform>(entity).0);
        assert_same_place(product, stage.global(entity));
    }
    assert_near(product.translation.into(), HANDLE + Vec3::Y);
}

#[test]
fn skin_matrices_take_the_bind_pose_to_the_solved_one() {
    for player in [None, Some(AnimationPlayer::new().clip("Run"))] {
        let mut stage = Stage::default();
        let (root, model) = stage.mannequin("Hero", vec3(4.0, 0.0, 2.0));
        stage.put(root, SkinMatrices::default());
        player.into_iter().for_each(|player| stage.put(root, player));
        stage.update_by(0.2);
        let (skin, matrices) = (&MANNEQUIN.skins()[0], stage.take::<SkinMatrices>(root));
        assert_eq!((matrices.of(0).len(), matrices.of(1).len()), (65, 0));
        for (index, &node) in skin.joints().iter().enumerate() {
            let bind = skin.inverse_binds()[index].inverse();
            assert_same_place(matrices.of(0)[index] * bind, stage.global(model.nodes()[node]));
        }
    }
}

#[test]
fn reach_tells_the_miss_of_a_limb_that_ran() {
    let mut stage = Stage::default();
    let hero = stage.figure("Hero", Vec3::ZERO);
    let length = 2.0 * 0.1_f32.sqrt();
    for (distance, miss) in [(0.5, 0.0), (2.0, 2.0 - length)] {
        stage.put(hero.hand, TwoBoneIk::new().target_position(vec3(0.0, 1.0, distance)));
        stage.update();
        let reach = stage.ik.reach(hero.hand).unwrap();
        assert_eq!(reach.reached, miss == 0.0);
        assert!((reach.miss - miss).abs() < 1e-5, "{reach:?}");
    }
    assert_eq!(stage.ik.reach(hero.elbow), None);
    stage.edit::<TwoBoneIk>(hero.hand).weight = 0.0;
    stage.update();
    assert_eq!(stage.ik.reach(hero.hand), None);
}
