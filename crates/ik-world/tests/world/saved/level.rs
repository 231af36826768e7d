//! `1-level.snapshot` is from when all the people under one top-level entity were one character.

use ik_world::glam::Vec3;
use ik_world::hecs::Entity;
use ik_world::*;

use crate::support::*;

/// In metres. Each person now has an origin of their own, and a limp arm magnifies the rounding.
const TOLERANCE: f32 = 3e-3;
const LEFT_ARM: std::ops::RangeInclusive<usize> = 8..=30;

/// Four people of one name, each with other running state. The last two are packed, and the second
/// and the fourth have a parent of their own.
fn level() -> (TestApp, Vec<Entity>) {
    let mut app = TestApp::default();
    let level = app.top("Level", Vec3::Y);
    app.child(level, "Ball", Vec3::new(-9.0, 1.0, 2.0));
    app.put(level, Lod::new().every(3));
    let person = |index: usize| {
        let parent = if index % 2 == 1 { app.child(level, "", Vec3::Z) } else { level };
        let root = app.child(parent, "Guard", Vec3::X * 3.0 * index as f32);
        let look = watch("Ball").turn_speed(20.0 + 10.0 * index as f32);
        let arm = SpringBones::new().stiffness(5.0);
        if index < 2 {
            let bones = spawn_model(&mut app.world, root, &MANNEQUIN).unwrap();
            app.put(bones.find("Head").unwrap(), look);
            app.put(bones.find("LeftArm").unwrap(), arm);
        } else {
            let packed = PackedModel::new(&MANNEQUIN).with("Head", look).unwrap();
            app.put(root, packed.with("LeftArm", arm).unwrap());
        }
        let player = AnimationPlayer::new().clip("Walk").speed(1.0 + index as f32);
        app.put_all(root, (player, SkinMatrices::default(), FootIk::new().lock(true)));
        root
    };
    let people = (0..4).map(person).collect();
    (app, people)
}

/// The greatest distance between a person's skinning matrices in two worlds.
fn gap(a: &TestApp, b: &TestApp, person: Entity) -> f32 {
    gap_in(a, b, person, false).max(gap_in(a, b, person, true))
}

/// The same, for the limp arm or for all the rest.
fn gap_in(a: &TestApp, b: &TestApp, person: Entity, is_arm: bool) -> f32 {
    let [a, b] = [a, b].map(|app| app.world.get::<&SkinMatrices>(person).unwrap().of(0).to_vec());
    assert!(!a.is_empty() && a.iter().chain(&b).all(|matrix| matrix.is_finite()));
    let pairs =
        a.iter().zip(&b).enumerate().filter(|(joint, _)| LEFT_ARM.contains(joint) == is_arm);
    pairs.map(|(_, (a, b))| a.translation.distance(b.translation)).fold(0.0, f32::max)
}

#[test]
fn a_sleeping_level_keeps_its_pose() {
    let (mut played, people) = level();
    let put_to_sleep = |app: &mut TestApp| {
        app.world.query_mut::<&mut Lod>().into_iter().for_each(|lod| lod.asleep = true);
    };
    // The mark makes one character of it, whose clips run on while it sleeps.
    let top = played.edit::<Parent>(people[0]).0;
    played.put(top, CharacterRoot);
    (0..10).for_each(|_| played.update());
    put_to_sleep(&mut played);
    (0..10).for_each(|_| played.update());
    let mut saved = Snapshot::new();
    played.ik.save(&played.world, &mut saved);

    let mut restored = level().0;
    put_to_sleep(&mut restored);
    restored.ik.restore(&mut restored.world, &saved).unwrap();
    restored.update();
    assert_eq!((played.ik.stats().characters, restored.ik.stats().characters), (1, 4));
    assert!(people.iter().all(|&person| gap(&played, &restored, person) < 1e-4));
}

#[test]
fn each_person_under_a_level_gets_their_share_of_its_state() {
    let (mut played, people) = level();
    (0..20).for_each(|_| played.update());
    played.assert_no_problems();
    let saved = Snapshot::from_bytes(include_bytes!("1-level.snapshot")).unwrap();
    assert_eq!(saved.roots().count(), 1);

    let (mut all, mut one) = (level().0, level().0);
    all.ik.restore(&mut all.world, &saved).unwrap();
    one.ik.restore_character(&mut one.world, people[3], &saved).unwrap();
    one.ik.set_frame(saved.frame());
    let mut fresh = level().0;
    fresh.ik.set_frame(saved.frame());
    for app in [&mut played, &mut all, &mut one, &mut fresh] {
        (0..5).for_each(|_| app.update());
    }
    for &person in &people {
        // The arms had swung by another equation until then, so they are not where `played` has them.
        assert!(gap_in(&played, &all, person, false) < TOLERANCE);
        assert!(gap_in(&fresh, &all, person, true) > 0.1);
        assert_eq!(gap(&all, &one, person) < TOLERANCE, person == people[3]);
    }
}
