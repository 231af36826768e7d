//! Which entities belong to a character.

use std::sync::Mutex;

use ik_core::{Cast, Caster, ColliderId, Hit};
use ik_world::glam::{Vec3, vec3};
use ik_world::*;

use crate::support::*;

#[test]
fn a_character_root_starts_a_scope_of_names() {
    let mut app = TestApp::default();
    let level = app.top("Level", Vec3::ZERO);
    let hero = app.character("Hero", Vec3::ZERO);
    let (in_level, loose) = (app.child(level, "Ball", Vec3::X), app.top("Ball", Vec3::Z));
    app.put(hero.root, Parent(level));
    app.put(hero.head, watch("Ball"));
    app.update();
    app.assert_watches(hero.head, in_level);
    app.put(hero.root, CharacterRoot);
    app.update();
    app.assert_watches(hero.head, loose);
    app.take::<CharacterRoot>(hero.root);
    app.update();
    app.assert_watches(hero.head, in_level);
}

#[test]
fn a_limb_ends_at_its_character_root() {
    let mut app = TestApp::default();
    let hero = app.character("Hero", Vec3::ZERO);
    app.put(hero.hand, TwoBoneIk::new().target_position(HANDLE));
    app.put(hero.elbow, CharacterRoot);
    app.update();
    app.assert_at(hero.hand, RESTING_HAND);
    assert!(matches!(app.problems()[..], [Problem::Setup(SetupError::LimbTooShort { .. })]));
}

#[test]
fn marked_characters_share_a_rig_wherever_they_hang() {
    let mut app = TestApp::default();
    let ship = app.top("Ship", vec3(5.0, 1.0, 2.0));
    app.edit::<Transform>(ship).rotation = euler_degrees(vec3(10.0, 70.0, 5.0));
    let deck = app.child(ship, "Deck", Vec3::Y);
    let sailors = [("Ann", None), ("Zed", Some(ship)), ("", Some(deck))].map(|(name, parent)| {
        let sailor = app.character(name, Vec3::X);
        if let Some(parent) = parent {
            app.put_all(sailor.root, (Parent(parent), CharacterRoot));
        }
        let handle = app.authored(sailor.root).transform_point3(HANDLE);
        app.put(sailor.hand, TwoBoneIk::new().target_position(handle));
        (sailor.hand, handle)
    });
    app.update();
    sailors.into_iter().for_each(|(hand, handle)| app.assert_at(hand, handle));
    let stats = app.ik.stats();
    assert_eq!((stats.characters, stats.joints, stats.rigs, stats.waves), (3, 12, 1, 1));
}

#[test]
fn a_hero_among_fifty_thousand_siblings_is_right_and_is_bound_once() {
    for is_marked in [false, true] {
        let mut app = TestApp::default();
        let level = app.top("Level", Vec3::Y);
        let rock = |index| app.child(level, &format!("Rock{index}"), Vec3::X * index as f32);
        let rocks: Vec<_> = (0..50_000).map(rock).collect();
        let hero = app.character("Hero", Vec3::Z);
        app.put(hero.root, Parent(level));
        if is_marked {
            app.put(hero.root, CharacterRoot);
        }
        app.child(level, "Handle", Vec3::Z + HANDLE);
        app.put(hero.hand, reach("Handle"));
        app.update();

        let pebble = app.child(level, "Pebble", Vec3::NEG_Z);
        app.despawn(rocks[7]);
        app.put(rocks[8], Name::from("Boulder"));
        app.update();
        app.assert_at(hero.hand, Vec3::Y + Vec3::Z + HANDLE);
        app.assert_at(pebble, vec3(0.0, 1.0, -1.0));
        app.assert_at(rocks[49_999], vec3(49_999.0, 1.0, 0.0));
        let stats = app.ik.stats();
        assert_eq!((stats.binds, stats.joints), (1, if is_marked { 4 } else { 6 }));
    }
}

/// Records which colliders the last cast was told to ignore.
#[derive(Default)]
struct RecordingGround(Mutex<Vec<u64>>);

impl Ground for RecordingGround {
    fn cast(&self, caster: &Caster, _: &[Cast], hits: &mut [Option<Hit>]) {
        *self.0.lock().unwrap() = caster.own.colliders.iter().map(|collider| collider.0).collect();
        hits.fill(None);
    }
}

#[test]
fn own_colliders_are_those_under_the_foot_ik_and_above_it_in_the_character() {
    let own = |app: &mut TestApp| {
        let ground = RecordingGround::default();
        app.ik.update(&mut app.world, &ground, DT);
        let mut own = ground.0.into_inner().unwrap();
        own.sort_unstable();
        own
    };
    let collider = |id| PhysicsHandles::new([], [ColliderId(id)]);
    let mut app = TestApp::default();
    let ship = app.top("Ship", Vec3::ZERO);
    let capsule = app.child(ship, "Capsule", Vec3::ZERO);
    let sibling = app.child(capsule, "Floor", Vec3::ZERO);
    let (root, model) = app.mannequin("Hero", Vec3::ZERO);
    app.put(ship, collider(1));
    app.put_all(capsule, (collider(2), CharacterRoot));
    app.put(sibling, collider(3));
    app.put_all(root, (Parent(capsule), FootIk::new()));
    assert_eq!(own(&mut app), [2]);

    let boot = app.child(model.find("LeftFoot").unwrap(), "Boot", Vec3::ZERO);
    app.put(boot, collider(4));
    assert_eq!(own(&mut app), [2, 4]);
    app.put(boot, collider(5));
    assert_eq!(own(&mut app), [2, 5]);
    app.take::<Parent>(boot);
    app.take::<PhysicsHandles>(capsule);
    assert_eq!(own(&mut app), [0; 0]);
}
