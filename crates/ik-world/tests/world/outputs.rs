//! What an update writes, and what it leaves alone.

use ik_world::glam::{Affine3A, Vec3, vec3};
use ik_world::hecs::Entity;
use ik_world::*;

use crate::support::*;

#[test]
fn a_passive_entity_has_the_bits_that_it_has_under_an_idle_constraint() {
    for scale in [Vec3::ONE, Vec3::splat(0.7), vec3(1.0, 1.00002, 1.0), vec3(0.5, -1.5, 2.0)] {
        let mut app = TestApp::default();
        let ship = app.top("Ship", vec3(3.0, 1.0, -7.0));
        // More than one, so that they are solved in lanes.
        let sailors = [0.0, 1.0, 2.0].map(|x| app.character("", Vec3::X * x));
        app.put_all(sailors[0].root, (Parent(ship), CharacterRoot));
        for (entity, local) in app.world.query_mut::<(Entity, &mut Transform)>() {
            local.rotation = euler_degrees(vec3(11.0, 23.0, 37.0) * (entity.id() + 1) as f32);
            local.scale = if entity.id() % 3 == 0 { scale } else { Vec3::ONE };
        }
        app.update();
        sailors.iter().for_each(|sailor| app.assert_as_authored(sailor.hand));
        let passive = app.bits();
        sailors.iter().for_each(|sailor| app.put(sailor.hand, TwoBoneIk::new().weight(0.0)));
        app.update();
        assert_eq!(app.ik.stats().characters, 3);
        assert_eq!(app.bits(), passive, "at a scale of {scale}");
    }
}

#[test]
fn scenery_can_be_left_to_the_host() {
    let mut app = TestApp::default();
    app.ik.set_propagates_scenery(false);
    let hero = app.character("Hero", Vec3::ZERO);
    let shelf = app.top("Shelf", Vec3::Y);
    let handle = app.child(shelf, "Handle", HANDLE - Vec3::Y);
    let torch = app.child(hero.hand, "Torch", Vec3::ZERO);
    let flame = app.child(torch, "Flame", Vec3::ZERO);
    app.put(hero.hand, reach("Handle"));
    app.update();
    app.assert_at(flame, HANDLE);
    for scenery in [shelf, handle, hero.head] {
        assert_eq!(app.global(scenery), Affine3A::IDENTITY);
    }

    app.put(torch, Parent(shelf));
    app.put(hero.head, Parent(hero.hand));
    app.update();
    app.assert_at(flame, HANDLE);
    app.assert_at(hero.head, HANDLE + Vec3::Y * 1.5);
}

#[test]
fn no_transform_is_written_and_no_component_inserted() {
    let inputs = |app: &TestApp| -> Vec<_> {
        let entities = app.world.iter();
        entities
            .map(|entity| (entity.entity(), entity.len(), *entity.get::<&Transform>().unwrap()))
            .collect()
    };
    let mut app = TestApp::default();
    let (root, model) = app.mannequin("Hero", Vec3::Y * 0.1);
    let hand = model.find("LeftHand").unwrap();
    app.put_all(root, (AnimationPlayer::new().clip("Walk"), FootIk::new()));
    app.put(hand, reach("Ball"));
    app.take::<GlobalTransform>(hand);
    app.world.spawn((Name::from("Ball"), Transform::at(vec3(0.3, 1.3, 0.3))));
    let before = inputs(&app);
    app.update();
    app.update();
    assert!(app.ik.reach(hand).unwrap().reached);
    assert_eq!(inputs(&app), before);
}

#[test]
fn solved_transforms_multiply_up_to_the_global_one() {
    let mut app = TestApp::default();
    let hero = app.character("Hero", Vec3::Z * 0.1);
    let torch = app.child(hero.hand, "Torch", Vec3::Y);
    app.put(hero.hand, TwoBoneIk::new().target_position(HANDLE));
    app.update();
    let chain = [hero.root, hero.shoulder, hero.elbow, hero.hand, torch];
    chain.iter().for_each(|&entity| app.put(entity, SolvedTransform::default()));
    app.update();
    let mut product = Affine3A::IDENTITY;
    for entity in chain {
        product *= affine(&app.edit::<SolvedTransform>(entity).0);
        assert_same_transform(product, app.global(entity));
    }
    assert_near(product.translation.into(), HANDLE + Vec3::Y);
}

#[test]
fn skin_matrices_take_the_bind_pose_to_the_solved_one() {
    for player in [None, Some(AnimationPlayer::new().clip("Run"))] {
        let mut app = TestApp::default();
        let (root, model) = app.mannequin("Hero", vec3(4.0, 0.0, 2.0));
        app.put(root, SkinMatrices::default());
        player.into_iter().for_each(|player| app.put(root, player));
        app.update_by(0.2);
        let (skin, matrices) = (&MANNEQUIN.skins()[0], app.take::<SkinMatrices>(root));
        assert_eq!((matrices.of(0).len(), matrices.of(1).len()), (65, 0));
        for (index, &node) in skin.joints().iter().enumerate() {
            let bind = skin.inverse_binds()[index].inverse();
            assert_same_transform(matrices.of(0)[index] * bind, app.global(model.nodes()[node]));
        }
    }
}

#[test]
fn reach_reports_the_miss_of_a_limb_that_ran() {
    let mut app = TestApp::default();
    let hero = app.character("Hero", Vec3::ZERO);
    let length = 2.0 * 0.1_f32.sqrt();
    for (distance, miss) in [(0.5, 0.0), (2.0, 2.0 - length)] {
        app.put(hero.hand, TwoBoneIk::new().target_position(vec3(0.0, 1.0, distance)));
        app.update();
        let reach = app.ik.reach(hero.hand).unwrap();
        assert_eq!(reach.reached, miss == 0.0);
        assert!((reach.miss - miss).abs() < 1e-5, "{reach:?}");
    }
    assert_eq!(app.ik.reach(hero.elbow), None);
    app.edit::<TwoBoneIk>(hero.hand).weight = 0.0;
    app.update();
    assert_eq!(app.ik.reach(hero.hand), None);
}
