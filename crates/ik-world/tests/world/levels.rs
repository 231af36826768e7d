//! People under one level are separate characters, with or without `CharacterRoot`.

use ik_world::glam::{Vec3, vec3};
use ik_world::hecs::Entity;
use ik_world::*;

use crate::support::*;

const SPOT: Vec3 = vec3(8.0, 1.6, 5.0);

/// A mannequin under `parent` who looks at a target. Returns its root and its head.
fn guard(app: &mut TestApp, parent: Entity, at: Vec3, target: &str) -> (Entity, Entity) {
    let (root, bones) = app.mannequin("Guard", at);
    let head = bones.find("Head").unwrap();
    app.put(root, Parent(parent));
    app.put(head, watch(target).target_position(SPOT));
    (root, head)
}

fn root_of(app: &TestApp, member: Entity) -> Entity {
    app.ik.character(member).unwrap().root()
}

/// Twenty people far from the origin, half of them packed, under a level that is a model too.
fn town(is_marked: bool) -> (TestApp, Entity, Vec<Entity>) {
    let mut app = TestApp::default();
    let (level, _) = app.mannequin("Level", Vec3::Y);
    let person = |index: usize| {
        let root = app.child(level, "Person", vec3(9000.0 + index as f32, 0.0, 0.0));
        let arm = SpringBones::new().radius(0.1);
        if index.is_multiple_of(2) {
            let bones = spawn_model(&mut app.world, root, &MANNEQUIN).unwrap();
            app.put(bones.find("Hips").unwrap(), SpringCollider::new().radius(0.9));
            app.put(bones.find("LeftArm").unwrap(), arm);
        } else {
            app.put(root, PackedModel::new(&MANNEQUIN).with("LeftArm", arm).unwrap());
        }
        let player = AnimationPlayer::new().clip("Walk").time(0.1 * index as f32);
        app.put_all(root, (player, FootIk::new().fallback_ground_height(1.1)));
        app.put(root, SkinMatrices::default());
        match index {
            3 | 4 => app.put(root, Lod::new().every(4)),
            5 | 6 => app.put(root, CharacterSettings::new().weight(0.0)),
            _ => {}
        }
        if is_marked {
            app.put(root, CharacterRoot);
        }
        root
    };
    let people = (0..20).map(person).collect();
    (app, level, people)
}

#[test]
fn people_have_the_bits_and_the_batches_that_marks_would_give_them() {
    let [(mut plain, _, people), (mut marked, ..)] = [false, true].map(town);
    for _ in 0..10 {
        plain.update();
        marked.update();
        assert!(plain.bits() == marked.bits());
        for &person in &people {
            assert!(*plain.edit::<SkinMatrices>(person) == *marked.edit::<SkinMatrices>(person));
        }
    }
    plain.assert_no_problems();
    assert_eq!(plain.ik.stats(), marked.ik.stats());
    assert_eq!((plain.ik.stats().characters, plain.ik.stats().rigs), (20, 2));
}

#[test]
fn an_edit_binds_only_the_person_that_it_touches() {
    let (mut app, level, people) = town(false);
    let binds_after = |app: &mut TestApp| {
        let before = app.ik.stats().binds;
        app.update();
        app.ik.stats().binds - before
    };
    assert_eq!(binds_after(&mut app), 20);
    app.take::<FootIk>(people[0]);
    assert_eq!(binds_after(&mut app), 1);
    guard(&mut app, level, Vec3::ZERO, "");
    assert_eq!(binds_after(&mut app), 1);
    despawn_model(&mut app.world, people[2]).unwrap();
    app.put(people[8], Lod::new());
    app.put(level, CharacterSettings::new());
    assert_eq!(binds_after(&mut app), 0);
    app.take::<Parent>(people[1]);
    assert_eq!(binds_after(&mut app), 1);
}

#[test]
fn settings_reach_down_to_whoever_has_none_and_never_sideways() {
    let mut app = TestApp::default();
    let level = app.top("Level", Vec3::ZERO);
    let [player, other] = ["Player", "Other"].map(|name| app.child(level, name, Vec3::Z));
    let heads = [player, other, level].map(|parent| guard(&mut app, parent, Vec3::X, "").1);
    let assert_look = |app: &mut TestApp, looks: [bool; 3]| {
        app.update();
        for (head, looks) in heads.into_iter().zip(looks) {
            if looks { app.assert_aims_at(head, SPOT) } else { app.assert_as_authored(head) }
        }
    };
    app.put(player, CharacterSettings::new().weight(0.0));
    assert_look(&mut app, [false, true, true]);
    app.put(level, app.ik.character(player).unwrap().settings());
    app.put(player, CharacterSettings::new());
    assert_look(&mut app, [true, false, false]);
    app.put(other, CharacterRoot);
    assert_look(&mut app, [true, true, false]);
}

#[test]
fn people_of_plain_entities_are_told_apart_by_their_settings() {
    let mut app = TestApp::default();
    let level = app.top("Level", Vec3::ZERO);
    let [limp, alert] = [Vec3::X, Vec3::Z].map(|at| app.character("Guard", at));
    for person in [limp, alert] {
        app.put(person.root, Parent(level));
        app.put(person.head, watch("").target_position(SPOT));
    }
    app.put(limp.root, CharacterSettings::new().weight(0.0));
    app.update();
    app.assert_as_authored(limp.head);
    app.assert_aims_at(alert.head, SPOT);
}

#[test]
fn a_name_prefers_the_body_then_its_closest_relatives_then_the_world() {
    let mut app = TestApp::default();
    let level = app.top("Level", Vec3::ZERO);
    let room = app.child(level, "Room", Vec3::ZERO);
    let (root, head) = guard(&mut app, room, Vec3::ZERO, "Ball");
    let (neighbour, _) = guard(&mut app, level, Vec3::X, "");
    let mut balls = vec![app.top("Ball", Vec3::NEG_X)];
    for (parent, height) in [(neighbour, 1.0), (room, 2.0), (root, 3.0)] {
        app.update();
        app.assert_watches(head, *balls.last().unwrap());
        balls.push(app.child(parent, "Ball", vec3(0.0, height, 2.0)));
    }
    while let Some(ball) = balls.pop() {
        app.update();
        app.assert_watches(head, ball);
        app.assert_no_problems();
        app.despawn(ball);
    }
}

#[test]
fn a_model_on_a_body_is_part_of_it_until_it_has_feet_or_settings() {
    let mut app = TestApp::default();
    let level = app.top("Level", Vec3::ZERO);
    let (mount, saddle) = guard(&mut app, level, Vec3::ZERO, "");
    let (rider, head) = guard(&mut app, saddle, Vec3::Y, "");
    app.update();
    assert_eq!(root_of(&app, head), mount);
    app.put(rider, CharacterSettings::new().weight(0.0));
    app.update();
    app.assert_aims_at(saddle, SPOT);
    assert_eq!(root_of(&app, head), rider);

    app.take::<CharacterSettings>(rider);
    app.put(rider, FootIk::new());
    app.put(mount, CharacterSettings::new().weight(0.0));
    app.update();
    app.assert_aims_at(head, SPOT);
    assert!(app.ik.control(&mut app.world).on(mount).foot_ik_set_weight(0.0).is_err());
    assert!(app.ik.control(&mut app.world).on(level).foot_ik_set_weight(0.0).is_ok());
}

#[test]
fn a_humanoid_is_no_part_of_an_animated_model_of_another_kind() {
    let mut app = TestApp::default();
    let mount = app.top("Mount", Vec3::ZERO);
    let bones = spawn_model(&mut app.world, mount, &ik_samples::mount().into()).unwrap();
    app.put(mount, AnimationPlayer::new());
    let riders = [mount, bones.nodes()[0]].map(|seat| guard(&mut app, seat, Vec3::Y, ""));
    app.update();
    for (rider, head) in riders {
        assert_eq!(root_of(&app, head), rider);
    }
}

#[test]
fn models_that_are_the_bones_of_a_limb_do_not_divide_it() {
    let mut app = TestApp::default();
    let robot = app.character("Robot", Vec3::ZERO);
    for segment in [robot.shoulder, robot.elbow, robot.hand] {
        app.put(segment, PackedModel::new(&MANNEQUIN));
    }
    app.put(robot.shoulder, RotationLimit::new().weight(0.0));
    app.put_all(robot.hand, (TwoBoneIk::new().target_position(HANDLE), AnimationPlayer::new()));
    app.update();
    app.assert_at(robot.hand, HANDLE);
    assert_eq!(app.ik.stats().characters, 1);
}

#[test]
fn siblings_that_a_constraint_ties_together_are_one_character() {
    let mut app = TestApp::default();
    let level = app.top("Level", Vec3::ZERO);
    let heroes = [Vec3::X, Vec3::Z].map(|at| {
        let hero = app.child(level, "Hero", at);
        let (body, _) = guard(&mut app, hero, Vec3::ZERO, "");
        let (coat, bones) = app.mannequin("Coat", Vec3::ZERO);
        let collar = bones.find("Neck").unwrap();
        app.put(coat, Parent(hero));
        app.put(collar, CopyRotation::new().source("Guard/Head"));
        (hero, body, collar)
    });
    app.update();
    app.assert_no_problems();
    for (hero, body, collar) in heroes {
        assert_eq!([body, collar].map(|part| root_of(&app, part)), [hero; 2]);
    }
    // To look at someone is not to be part of them.
    let (_, body, collar) = heroes[0];
    app.take::<CopyRotation>(collar);
    app.put(collar, watch("Guard/Head"));
    app.update();
    assert_eq!((root_of(&app, body), app.ik.stats().characters), (body, 3));
}

#[test]
fn the_parent_of_a_model_may_hold_its_feet_or_stand_for_it() {
    let mut app = TestApp::default();
    let level = app.top("Level", Vec3::ZERO);
    let [walker, player] = ["Walker", "Player"].map(|name| app.child(level, name, Vec3::Z));
    let [(inner, _), (model, head)] =
        [walker, player].map(|parent| guard(&mut app, parent, Vec3::ZERO, ""));
    app.put(walker, FootIk::new());
    app.put(inner, Lod::new());
    app.put(player, Mover::new());
    app.edit::<LookAt>(head).turn_speed = 10.0;
    app.update();
    app.assert_no_problems();
    assert_eq!([inner, player].map(|entity| root_of(&app, entity)), [walker, model]);

    let first_aim = app.aim(head);
    (0..30).for_each(|_| app.update());
    app.ik.control(&mut app.world).on(player).look_at_set_target("Head", -SPOT).unwrap();
    app.update();
    app.ik.control(&mut app.world).on(player).look_at_set_target("Head", SPOT).unwrap();
    app.ik.control(&mut app.world).on(player).reset().unwrap();
    app.update();
    assert_near(app.aim(head), first_aim);
}
