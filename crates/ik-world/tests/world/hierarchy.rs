//! Parents that are dead, circular or very many.

use ik_world::glam::{Vec3, vec3};
use ik_world::*;

use crate::support::{Stage, *};

#[test]
fn entities_on_a_cycle_count_as_top_level_until_it_is_mended() {
    let mut stage = Stage::default();
    let hero = stage.figure("Hero", Vec3::ZERO);
    stage.put(hero.hand, TwoBoneIk::new().target_position(HANDLE));
    stage.update();
    stage.put(hero.root, Parent(hero.shoulder));
    stage.update();
    assert_eq!(stage.problems(), [Problem::ParentCycle, Problem::ParentCycle]);
    stage.assert_at(hero.root, Vec3::ZERO);
    stage.assert_at(hero.shoulder, Vec3::Y);
    stage.assert_at(hero.hand, HANDLE);

    stage.take::<Parent>(hero.root);
    stage.put(hero.root, Transform::at(Vec3::Z * 0.1));
    stage.update();
    stage.assert_no_problems();
    stage.assert_at(hero.shoulder, vec3(0.0, 1.0, 0.1));
}

#[test]
fn an_entity_may_be_its_own_parent() {
    let mut stage = Stage::default();
    let knot = stage.top("Knot", Vec3::X);
    stage.put_all(knot, (Parent(knot), LookAt::new().target_position(Vec3::Z)));
    stage.update();
    stage.assert_at(knot, Vec3::X);
    stage.assert_aims_at(knot, Vec3::Z);
    assert!(stage.messages()[0].starts_with(r#""Knot": it is its own ancestor"#));
}

#[test]
fn an_orphan_counts_as_top_level_whoever_takes_its_parents_id() {
    let mut stage = Stage::default();
    let hero = stage.figure("Hero", Vec3::X * 5.0);
    stage.put(hero.hand, TwoBoneIk::new().target_position(HANDLE));
    stage.update();
    stage.despawn(hero.root);
    assert_eq!(stage.top("Stranger", Vec3::Z * 9.0).id(), hero.root.id());
    stage.update();
    stage.assert_at(hero.head, Vec3::Y * 1.5);
    stage.assert_at(hero.hand, HANDLE);
    assert_eq!(stage.problems(), [Problem::ParentGone, Problem::ParentGone]);
}

#[test]
fn a_link_with_no_transform_stands_where_its_parent_does() {
    let mut stage = Stage::default();
    let hero = stage.figure("Hero", Vec3::X);
    stage.put(hero.hand, TwoBoneIk::new().weight(0.0));
    stage.update();
    stage.take::<Transform>(hero.shoulder);
    stage.take::<Transform>(hero.head);
    stage.update();
    stage.assert_at(hero.hand, vec3(1.6, 0.0, 0.0));
    stage.assert_at(hero.head, Vec3::X);
}

#[test]
fn a_chain_of_ten_thousand_is_placed_and_solved() {
    let mut stage = Stage::default();
    // Each is spawned before its parent, and a power of two keeps the sums exact.
    let links: Vec<_> = (0..10_000).map(|_| stage.top("Link", Vec3::X / 1024.0)).collect();
    links.windows(2).for_each(|pair| stage.put(pair[0], Parent(pair[1])));
    stage.update();
    stage.assert_at(links[0], Vec3::X * 10_000.0 / 1024.0);
    stage.put(links[0], LookAt::new().target_position(Vec3::Z * 20.0));
    stage.update();
    stage.assert_aims_at(links[0], Vec3::Z * 20.0);
}
