//! Targets given as entities.

use ik_world::glam::{Vec3, vec3};
use ik_world::*;

use crate::support::{Stage, *};

#[test]
fn entity_targets_and_poles_need_no_names() {
    let mut stage = Stage::default();
    let hero = stage.figure("", Vec3::ZERO);
    for entity in [hero.root, hero.shoulder, hero.elbow, hero.hand] {
        stage.take::<Name>(entity);
    }
    let handle = stage.world.spawn((Transform::at(vec3(0.0, 1.0, 0.4)),));
    let pole = stage.world.spawn((Transform::at(vec3(0.0, -5.0, 0.2)),));
    stage.put(hero.hand, reach(handle.as_target()).pole_target(pole.as_target()));
    stage.update();
    stage.assert_no_problems();
    stage.assert_at(hero.hand, vec3(0.0, 1.0, 0.4));
    stage.assert_at(hero.elbow, vec3(0.0, 1.0 - 0.06_f32.sqrt(), 0.2));
}

#[test]
fn a_bone_is_found_under_its_entity_alone() {
    let mut stage = Stage::default();
    let [hero, _, guard] = [0.0, 2.0, -2.0].map(|x| stage.figure("", vec3(x, 0.0, x * x)));
    stage.put(hero.head, watch(guard.root.bone("head")));
    stage.update();
    stage.assert_watches(hero.head, guard.head);
    stage.assert_no_problems();

    stage.put(guard.head, Name::from("Heed"));
    stage.update();
    stage.assert_as_authored(hero.head);
    assert!(stage.messages()[0].ends_with(r#"did you mean "Heed"?"#), "{:?}", stage.messages());
}

#[test]
fn an_empty_bone_name_means_the_entity_itself() {
    let mut stage = Stage::default();
    let (hero, handle) = (stage.figure("Hero", Vec3::ZERO), stage.top("", HANDLE));
    stage.put(hero.hand, reach(handle.bone("")));
    stage.update();
    stage.assert_at(hero.hand, HANDLE);
}

#[test]
fn a_despawned_target_is_not_mistaken_for_the_entity_that_takes_its_id() {
    let mut stage = Stage::default();
    let (hero, handle) = (stage.figure("Hero", Vec3::ZERO), stage.top("", HANDLE));
    stage.put(hero.hand, reach(handle.as_target()));
    stage.put(hero.head, watch(handle.bone("Head")));
    stage.update();
    stage.despawn(handle);
    assert_eq!(stage.top("Head", HANDLE).id(), handle.id());
    stage.update();
    stage.assert_as_authored(hero.hand);
    stage.assert_as_authored(hero.head);
    assert_eq!(stage.problems(), [Problem::TargetGone, Problem::TargetGone]);
}

#[test]
fn a_target_with_no_transform_waits_for_one() {
    let mut stage = Stage::default();
    let (hero, handle) = (stage.figure("Hero", Vec3::ZERO), stage.world.spawn(()));
    stage.put(hero.hand, reach(handle.as_target()));
    stage.update();
    stage.assert_at(hero.hand, RESTING_HAND);
    assert_eq!(stage.problems(), [Problem::TargetGone]);
    stage.put(handle, Transform::at(HANDLE));
    stage.update();
    stage.assert_at(hero.hand, HANDLE);
}
