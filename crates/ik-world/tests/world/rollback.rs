//! Save, run on, restore and replay.

use ik_world::glam::{Vec3, vec3};
use ik_world::*;

use crate::crowd::Crowd;
use crate::support::{Stage, *};

#[test]
fn a_replay_from_the_middle_of_a_cross_fade_gives_the_same_bits() {
    let mut crowd = Crowd::new();
    (0..3).for_each(|frame| crowd.step(frame));
    crowd.fade_to("Run");
    (3..8).for_each(|frame| crowd.step(frame));
    let save = |&root| crowd.ik.save(&crowd.world, root).unwrap();
    let saved: Vec<_> = crowd.people.iter().map(save).collect();
    let run_on = |crowd: &mut Crowd| -> Vec<_> {
        let frame = |frame| {
            crowd.step(frame);
            crowd.bits()
        };
        (8..25).map(frame).collect()
    };
    let first = run_on(&mut crowd);
    assert!(run_on(&mut crowd)[0] != first[0], "without a restore it should differ");

    for has_new_runtime in [false, true] {
        if has_new_runtime {
            crowd.ik = IkRuntime::new();
        }
        saved.iter().for_each(|state| crowd.ik.restore(&mut crowd.world, state));
        assert!(run_on(&mut crowd) == first, "with a new runtime: {has_new_runtime}");
    }
}

/// A head that turns toward +X by 10° a second, after its first second.
fn turning_head() -> (Stage, Figure, LookAt) {
    let mut stage = Stage::default();
    let hero = stage.figure("Hero", Vec3::ZERO);
    let look = LookAt::new().target_position(vec3(9.0, 1.5, 0.0)).turn_speed(10.0);
    stage.put(hero.head, look.clone());
    stage.update_by(1.0);
    (stage, hero, look)
}

#[test]
fn a_constraint_that_was_removed_and_is_put_back_gets_its_state() {
    let (mut stage, hero, look) = turning_head();
    let saved = stage.ik.save(&stage.world, hero.root).unwrap();
    stage.take::<LookAt>(hero.head);
    stage.update_by(1.0);

    stage.put(hero.head, look);
    stage.ik.restore(&mut stage.world, &saved);
    stage.update_by(1.0);
    assert_near(stage.aim(hero.head), euler_degrees(Vec3::Y * 20.0) * Vec3::Z);
}

#[test]
fn a_constraint_added_since_the_save_starts_afresh() {
    let (mut stage, hero, look) = turning_head();
    let saved = stage.ik.save(&stage.world, hero.root).unwrap();
    stage.put(hero.shoulder, look);
    stage.update_by(1.0);
    let first = stage.bits();
    stage.update_by(1.0);

    stage.ik.restore(&mut stage.world, &saved);
    stage.update_by(1.0);
    assert_eq!(stage.bits(), first);
}

#[test]
fn a_save_right_after_a_restore_is_what_was_restored() {
    let (mut stage, hero, _) = turning_head();
    let saved = stage.ik.save(&stage.world, hero.hand).unwrap();
    stage.update_by(1.0);
    assert_ne!(stage.ik.save(&stage.world, hero.hand).unwrap(), saved);
    stage.ik.restore(&mut stage.world, &saved);
    assert_eq!(stage.ik.save(&stage.world, hero.hand).unwrap(), saved);
}

#[test]
fn scenery_has_no_state_and_a_despawned_character_takes_none() {
    let (mut stage, hero, _) = turning_head();
    let saved = stage.ik.save(&stage.world, hero.root).unwrap();
    stage.despawn(hero.head);
    stage.update();
    stage.ik.restore(&mut stage.world, &saved);
    stage.update();
    assert_eq!(stage.ik.save(&stage.world, hero.root), None);
}
