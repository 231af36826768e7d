//! Despawned parents, parent cycles and very deep hierarchies.

use ik_world::glam::{Vec3, vec3};
use ik_world::*;

use crate::support::*;

#[test]
fn entities_on_a_cycle_count_as_top_level_until_it_is_mended() {
    let mut app = TestApp::default();
    let hero = app.character("Hero", Vec3::ZERO);
    app.put(hero.hand, TwoBoneIk::new().target_position(HANDLE));
    app.update();
    app.put(hero.root, Parent(hero.shoulder));
    app.update();
    assert_eq!(app.problems(), [Problem::ParentCycle, Problem::ParentCycle]);
    app.assert_at(hero.root, Vec3::ZERO);
    app.assert_at(hero.shoulder, Vec3::Y);
    app.assert_at(hero.hand, HANDLE);

    app.take::<Parent>(hero.root);
    app.put(hero.root, Transform::at(Vec3::Z * 0.1));
    app.update();
    app.assert_no_problems();
    app.assert_at(hero.shoulder, vec3(0.0, 1.0, 0.1));
}

#[test]
fn an_entity_may_be_its_own_parent() {
    let mut app = TestApp::default();
    let knot = app.top("Knot", Vec3::X);
    app.put_all(knot, (Parent(knot), LookAt::new().target_position(Vec3::Z)));
    app.update();
    app.assert_at(knot, Vec3::X);
    app.assert_aims_at(knot, Vec3::Z);
    assert!(app.messages()[0].starts_with(r#""Knot": it is its own ancestor"#));
}

#[test]
fn an_orphan_counts_as_top_level_whoever_takes_its_parents_id() {
    let mut app = TestApp::default();
    let hero = app.character("Hero", Vec3::X * 5.0);
    app.put(hero.hand, TwoBoneIk::new().target_position(HANDLE));
    app.update();
    app.despawn(hero.root);
    assert_eq!(app.top("Stranger", Vec3::Z * 9.0).id(), hero.root.id());
    app.update();
    app.assert_at(hero.head, Vec3::Y * 1.5);
    app.assert_at(hero.hand, HANDLE);
    assert_eq!(app.problems(), [Problem::ParentGone, Problem::ParentGone]);
}

#[test]
fn a_link_with_no_transform_is_at_its_parent() {
    let mut app = TestApp::default();
    let hero = app.character("Hero", Vec3::X);
    app.put(hero.hand, TwoBoneIk::new().weight(0.0));
    app.update();
    app.take::<Transform>(hero.shoulder);
    app.take::<Transform>(hero.head);
    app.update();
    app.assert_at(hero.hand, vec3(1.6, 0.0, 0.0));
    app.assert_at(hero.head, Vec3::X);
}

#[test]
fn a_chain_of_ten_thousand_is_placed_and_solved() {
    let mut app = TestApp::default();
    // Each is spawned before its parent, and a power of two keeps the sums exact.
    let links: Vec<_> = (0..10_000).map(|_| app.top("Link", Vec3::X / 1024.0)).collect();
    links.windows(2).for_each(|pair| app.put(pair[0], Parent(pair[1])));
    app.update();
    app.assert_at(links[0], Vec3::X * 10_000.0 / 1024.0);
    app.put(links[0], LookAt::new().target_position(Vec3::Z * 20.0));
    app.update();
    app.assert_aims_at(links[0], Vec3::Z * 20.0);
}
