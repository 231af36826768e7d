//! Targets given as entities.

use ik_world::glam::{Vec3, vec3};
use ik_world::*;

use crate::support::*;

#[test]
fn entity_targets_and_poles_need_no_names() {
    let mut app = TestApp::default();
    let hero = app.character("", Vec3::ZERO);
    for entity in [hero.root, hero.shoulder, hero.elbow, hero.hand] {
        app.take::<Name>(entity);
    }
    let handle = app.world.spawn((Transform::at(vec3(0.0, 1.0, 0.4)),));
    let pole = app.world.spawn((Transform::at(vec3(0.0, -5.0, 0.2)),));
    app.put(hero.hand, reach(handle.as_target()).pole_target(pole.as_target()));
    app.update();
    app.assert_no_problems();
    app.assert_at(hero.hand, vec3(0.0, 1.0, 0.4));
    app.assert_at(hero.elbow, vec3(0.0, 1.0 - 0.06_f32.sqrt(), 0.2));
}

#[test]
fn a_bone_is_found_under_its_entity_alone() {
    let mut app = TestApp::default();
    let [hero, _, guard] = [0.0, 2.0, -2.0].map(|x| app.character("", vec3(x, 0.0, x * x)));
    app.put(hero.head, watch(guard.root.bone("head")));
    app.update();
    app.assert_watches(hero.head, guard.head);
    app.assert_no_problems();

    app.put(guard.head, Name::from("Heed"));
    app.update();
    app.assert_as_authored(hero.head);
    assert!(app.messages()[0].ends_with(r#"did you mean "Heed"?"#), "{:?}", app.messages());
}

#[test]
fn an_empty_bone_name_means_the_entity_itself() {
    let mut app = TestApp::default();
    let (hero, handle) = (app.character("Hero", Vec3::ZERO), app.top("", HANDLE));
    app.put(hero.hand, reach(handle.bone("")));
    app.update();
    app.assert_at(hero.hand, HANDLE);
}

#[test]
fn a_despawned_target_is_not_mistaken_for_the_entity_that_takes_its_id() {
    let mut app = TestApp::default();
    let (hero, handle) = (app.character("Hero", Vec3::ZERO), app.top("", HANDLE));
    app.put(hero.hand, reach(handle.as_target()));
    app.put(hero.head, watch(handle.bone("Head")));
    app.update();
    app.despawn(handle);
    assert_eq!(app.top("Head", HANDLE).id(), handle.id());
    app.update();
    app.assert_as_authored(hero.hand);
    app.assert_as_authored(hero.head);
    assert_eq!(app.problems(), [Problem::TargetGone, Problem::TargetGone]);
}

#[test]
fn a_target_with_no_transform_waits_for_one() {
    let mut app = TestApp::default();
    let (hero, handle) = (app.character("Hero", Vec3::ZERO), app.world.spawn(()));
    app.put(hero.hand, reach(handle.as_target()));
    app.update();
    app.assert_at(hero.hand, RESTING_HAND);
    assert_eq!(app.problems(), [Problem::TargetGone]);
    app.put(handle, Transform::at(HANDLE));
    app.update();
    app.assert_at(hero.hand, HANDLE);
}
