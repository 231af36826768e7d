//! Save, run on, restore and replay.

use std::collections::HashMap;

use ik_world::glam::{Vec3, vec3};
use ik_world::hecs::World;
use ik_world::*;

use crate::crowd::Crowd;
use crate::support::*;

fn saved(ik: &IkRuntime, world: &World) -> Snapshot {
    let mut saved = Snapshot::new();
    ik.save(world, &mut saved);
    saved
}

/// A crowd in the middle of a cross-fade, and its snapshot.
fn crowd_at_frame_8() -> (Crowd, Snapshot) {
    let mut crowd = Crowd::new();
    (0..3).for_each(|frame| crowd.step(frame));
    crowd.fade_to("Run");
    (3..8).for_each(|frame| crowd.step(frame));
    let saved = saved(&crowd.ik, &crowd.world);
    (crowd, saved)
}

/// Runs the crowd on, and returns its bits from the frame by which every `Lod` has been solved
/// once.
fn run_on(crowd: &mut Crowd) -> Vec<Vec<u32>> {
    (8..10).for_each(|frame| crowd.step(frame));
    let frame = |frame| {
        crowd.step(frame);
        crowd.bits()
    };
    (10..25).map(frame).collect()
}

#[test]
fn a_replay_gives_the_same_bits() {
    let (mut crowd, saved) = crowd_at_frame_8();
    let first = run_on(&mut crowd);
    assert!(run_on(&mut crowd)[0] != first[0], "without a restore it should differ");

    for has_new_runtime in [false, true] {
        if has_new_runtime {
            crowd.ik = IkRuntime::new();
        }
        crowd.ik.restore(&mut crowd.world, &saved).unwrap();
        assert_eq!(self::saved(&crowd.ik, &crowd.world), saved);
        assert!(run_on(&mut crowd) == first, "with a new runtime: {has_new_runtime}");
    }
}

#[test]
fn a_replay_from_bytes_onto_other_entities_gives_the_same_bits() {
    let (mut crowd, saved) = crowd_at_frame_8();
    let mut world = World::new();
    (0..16).for_each(|_| _ = world.spawn(()));
    let mut twin = Crowd::in_world(world);
    let now: HashMap<_, _> = crowd.people.iter().copied().zip(twin.people.clone()).collect();
    assert!(now.iter().all(|(old, new)| old != new));

    let read = Snapshot::from_bytes(&saved.to_bytes()).unwrap();
    twin.ik.restore_onto(&mut twin.world, &read, |old| now.get(&old).copied()).unwrap();
    assert!(run_on(&mut twin) == run_on(&mut crowd));
}

#[test]
fn frames_without_output_write_nothing_and_lead_to_the_same_state() {
    let ((mut crowd, _), (mut without_output, _)) = (crowd_at_frame_8(), crowd_at_frame_8());
    let before = without_output.bits();
    without_output.ik.set_writes_outputs(false);
    for frame in 8..16 {
        crowd.step(frame);
        without_output.step(frame);
    }
    assert!(without_output.bits() == before);
    without_output.ik.set_writes_outputs(true);
    assert!(run_on(&mut without_output) == run_on(&mut crowd));
}

/// A head that turns toward +X by 10° a second.
fn turning_head(app: &mut TestApp, name: &str) -> (TestCharacter, LookAt) {
    let hero = app.character(name, Vec3::ZERO);
    let look = LookAt::new().target_position(vec3(9.0, 1.5, 0.0)).turn_speed(10.0);
    app.put(hero.head, look.clone());
    (hero, look)
}

#[track_caller]
fn assert_turned(app: &TestApp, character: TestCharacter, degrees: f32) {
    assert_near(app.aim(character.head), euler_degrees(Vec3::Y * degrees) * Vec3::Z);
}

#[test]
fn one_character_is_restored_alone_and_onto_another_of_any_name() {
    let (mut app, mut one) = (TestApp::default(), Snapshot::new());
    let [(hero, _), (guard, _)] = ["Hero", "Guard"].map(|name| turning_head(&mut app, name));
    app.update_by(1.0);
    app.ik.save_character(&app.world, hero.hand, &mut one).unwrap();
    let all = saved(&app.ik, &app.world);
    app.update_by(2.0);

    let (newcomer, _) = turning_head(&mut app, "Heir");
    app.ik.restore_character(&mut app.world, newcomer.root, &one).unwrap();
    app.ik.restore_character(&mut app.world, hero.root, &all).unwrap();
    app.update_by(1.0);
    [(newcomer, 20.0), (hero, 20.0), (guard, 40.0)]
        .into_iter()
        .for_each(|(character, degrees)| assert_turned(&app, character, degrees));

    let refusal = app.ik.restore_character(&mut app.world, newcomer.root, &all);
    assert_eq!(refusal, Err(SnapshotError::NotSaved(newcomer.root)));
    let rock = app.top("Rock", Vec3::ZERO);
    assert_eq!(
        app.ik.save_character(&app.world, rock, &mut one),
        Err(SnapshotError::NoCharacter(rock))
    );
}

#[test]
fn a_constraint_that_is_put_back_gets_its_state_and_a_newer_one_is_reset() {
    let mut app = TestApp::default();
    let (hero, look) = turning_head(&mut app, "Hero");
    app.update_by(1.0);
    let saved = saved(&app.ik, &app.world);
    app.take::<LookAt>(hero.head);
    app.put(hero.shoulder, look.clone().target_position(vec3(9.0, 1.0, 0.0)));
    app.update_by(3.0);

    app.put(hero.head, look);
    app.ik.restore(&mut app.world, &saved).unwrap();
    app.update_by(1.0);
    assert_turned(&app, hero, 20.0);
    assert_turned(&app, TestCharacter { head: hero.shoulder, ..hero }, 10.0);
}

#[test]
fn bytes_that_are_damaged_foreign_or_of_a_later_release_are_refused() {
    let mut app = TestApp::default();
    turning_head(&mut app, "Hero");
    app.update();
    let bytes = saved(&app.ik, &app.world).to_bytes();
    for at in 0..bytes.len() {
        let mut changed = bytes.clone();
        changed[at] ^= 2;
        assert!(
            Snapshot::from_bytes(&changed).is_err() && Snapshot::from_bytes(&bytes[..at]).is_err()
        );
    }
    assert_eq!(Snapshot::from_bytes(b"Scene()"), Err(SnapshotError::NotASnapshot));
    assert_eq!(Snapshot::from_bytes(b"IKSN\x09\0\0\0"), Err(SnapshotError::LaterVersion(9)));
}
