//! Save, run on, restore and replay.

use std::collections::HashMap;

use ik_world::glam::{Vec3, vec3};
use ik_world::hecs::World;
use ik_world::*;

use crate::crowd::Crowd;
use crate::support::{Stage, *};

fn saved(ik: &IkRuntime, world: &World) -> Snapshot {
    let mut saved = Snapshot::new();
    ik.save(world, &mut saved);
    saved
}

/// In the middle of a cross-fade, with its snapshot.
fn crowd_at_frame_8() -> (Crowd, Snapshot) {
    let mut crowd = Crowd::new();
    (0..3).for_each(|frame| crowd.step(frame));
    crowd.fade_to("Run");
    (3..8).for_each(|frame| crowd.step(frame));
    let saved = saved(&crowd.ik, &crowd.world);
    (crowd, saved)
}

/// From the frame by which every level of detail has had its turn.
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
    let ((mut crowd, _), (mut blind, _)) = (crowd_at_frame_8(), crowd_at_frame_8());
    let before = blind.bits();
    blind.ik.set_writes_outputs(false);
    for frame in 8..16 {
        crowd.step(frame);
        blind.step(frame);
    }
    assert!(blind.bits() == before);
    blind.ik.set_writes_outputs(true);
    assert!(run_on(&mut blind) == run_on(&mut crowd));
}

/// A head that turns toward +X by 10° a second.
fn turning_head(stage: &mut Stage, name: &str) -> (Figure, LookAt) {
    let hero = stage.figure(name, Vec3::ZERO);
    let look = LookAt::new().target_position(vec3(9.0, 1.5, 0.0)).turn_speed(10.0);
    stage.put(hero.head, look.clone());
    (hero, look)
}

#[track_caller]
fn assert_turned(stage: &Stage, figure: Figure, degrees: f32) {
    assert_near(stage.aim(figure.head), euler_degrees(Vec3::Y * degrees) * Vec3::Z);
}

#[test]
fn one_character_is_restored_alone_and_onto_another_of_any_name() {
    let (mut stage, mut one) = (Stage::default(), Snapshot::new());
    let [(hero, _), (guard, _)] = ["Hero", "Guard"].map(|name| turning_head(&mut stage, name));
    stage.update_by(1.0);
    stage.ik.save_character(&stage.world, hero.hand, &mut one).unwrap();
    let all = saved(&stage.ik, &stage.world);
    stage.update_by(2.0);

    let (heir, _) = turning_head(&mut stage, "Heir");
    stage.ik.restore_character(&mut stage.world, heir.root, &one).unwrap();
    stage.ik.restore_character(&mut stage.world, hero.root, &all).unwrap();
    stage.update_by(1.0);
    [(heir, 20.0), (hero, 20.0), (guard, 40.0)]
        .into_iter()
        .for_each(|it| assert_turned(&stage, it.0, it.1));

    let refusal = stage.ik.restore_character(&mut stage.world, heir.root, &all);
    assert_eq!(refusal, Err(SnapshotError::NotSaved(heir.root)));
    let rock = stage.top("Rock", Vec3::ZERO);
    assert_eq!(
        stage.ik.save_character(&stage.world, rock, &mut one),
        Err(SnapshotError::NoCharacter(rock))
    );
}

#[test]
fn a_constraint_that_is_put_back_gets_its_state_and_a_newer_one_starts_afresh() {
    let mut stage = Stage::default();
    let (hero, look) = turning_head(&mut stage, "Hero");
    stage.update_by(1.0);
    let saved = saved(&stage.ik, &stage.world);
    stage.take::<LookAt>(hero.head);
    stage.put(hero.shoulder, look.clone().target_position(vec3(9.0, 1.0, 0.0)));
    stage.update_by(3.0);

    stage.put(hero.head, look);
    stage.ik.restore(&mut stage.world, &saved).unwrap();
    stage.update_by(1.0);
    assert_turned(&stage, hero, 20.0);
    assert_turned(&stage, Figure { head: hero.shoulder, ..hero }, 10.0);
}

#[test]
fn bytes_that_are_damaged_foreign_or_of_a_later_release_are_refused() {
    let mut stage = Stage::default();
    turning_head(&mut stage, "Hero");
    stage.update();
    let bytes = saved(&stage.ik, &stage.world).to_bytes();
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
