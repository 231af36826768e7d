//! Where a character starts and ends.

use std::sync::Mutex;

use ik_core::{Cast, Caster, ColliderId, Hit};
use ik_world::glam::{Vec3, vec3};
use ik_world::*;

use crate::support::{Stage, *};

#[test]
fn a_character_root_starts_a_scope_of_names() {
    let mut stage = Stage::default();
    let level = stage.top("Level", Vec3::ZERO);
    let hero = stage.figure("Hero", Vec3::ZERO);
    let (levels, loose) = (stage.child(level, "Ball", Vec3::X), stage.top("Ball", Vec3::Z));
    stage.put(hero.root, Parent(level));
    stage.put(hero.head, watch("Ball"));
    stage.update();
    stage.assert_watches(hero.head, levels);
    stage.put(hero.root, CharacterRoot);
    stage.update();
    stage.assert_watches(hero.head, loose);
    stage.take::<CharacterRoot>(hero.root);
    stage.update();
    stage.assert_watches(hero.head, levels);
}

#[test]
fn a_limb_ends_at_its_character_root() {
    let mut stage = Stage::default();
    let hero = stage.figure("Hero", Vec3::ZERO);
    stage.put(hero.hand, TwoBoneIk::new().target_position(HANDLE));
    stage.put(hero.elbow, CharacterRoot);
    stage.update();
    stage.assert_at(hero.hand, RESTING_HAND);
    assert!(matches!(stage.problems()[..], [Problem::Setup(SetupError::LimbTooShort { .. })]));
}

#[test]
fn marked_characters_share_a_rig_wherever_they_hang() {
    let mut stage = Stage::default();
    let ship = stage.top("Ship", vec3(5.0, 1.0, 2.0));
    stage.edit::<Transform>(ship).rotation = euler_degrees(vec3(10.0, 70.0, 5.0));
    let deck = stage.child(ship, "Deck", Vec3::Y);
    let crew = [("Ann", None), ("Zed", Some(ship)), ("", Some(deck))].map(|(name, parent)| {
        let sailor = stage.figure(name, Vec3::X);
        if let Some(parent) = parent {
            stage.put_all(sailor.root, (Parent(parent), CharacterRoot));
        }
        let handle = stage.authored(sailor.root).transform_point3(HANDLE);
        stage.put(sailor.hand, TwoBoneIk::new().target_position(handle));
        (sailor.hand, handle)
    });
    stage.update();
    crew.into_iter().for_each(|(hand, handle)| stage.assert_at(hand, handle));
    let stats = stage.ik.stats();
    assert_eq!((stats.characters, stats.joints, stats.rigs, stats.waves), (3, 12, 1, 1));
}

#[test]
fn a_hero_among_fifty_thousand_siblings_is_right_and_is_bound_once() {
    for is_marked in [false, true] {
        let mut stage = Stage::default();
        let level = stage.top("Level", Vec3::Y);
        let rock = |index| stage.child(level, &format!("Rock{index}"), Vec3::X * index as f32);
        let rocks: Vec<_> = (0..50_000).map(rock).collect();
        let hero = stage.figure("Hero", Vec3::Z);
        stage.put(hero.root, Parent(level));
        if is_marked {
            stage.put(hero.root, CharacterRoot);
        }
        stage.child(level, "Handle", Vec3::Z + HANDLE);
        stage.put(hero.hand, reach("Handle"));
        stage.update();

        let pebble = stage.child(level, "Pebble", Vec3::NEG_Z);
        stage.despawn(rocks[7]);
        stage.put(rocks[8], Name::from("Boulder"));
        stage.update();
        stage.assert_at(hero.hand, Vec3::Y + Vec3::Z + HANDLE);
        stage.assert_at(pebble, vec3(0.0, 1.0, -1.0));
        stage.assert_at(rocks[49_999], vec3(49_999.0, 1.0, 0.0));
        let stats = stage.ik.stats();
        assert_eq!((stats.binds, stats.joints), (1, if is_marked { 4 } else { 6 }));
    }
}

/// Notes which colliders the last cast was told to pass through.
#[derive(Default)]
struct Listener(Mutex<Vec<u64>>);

impl Ground for Listener {
    fn cast(&self, caster: &Caster, _: &[Cast], hits: &mut [Option<Hit>]) {
        *self.0.lock().unwrap() = caster.own.colliders.iter().map(|collider| collider.0).collect();
        hits.fill(None);
    }
}

#[test]
fn own_colliders_are_those_under_the_feets_root_and_above_it_in_the_character() {
    let own = |stage: &mut Stage| {
        let ground = Listener::default();
        stage.ik.update(&mut stage.world, &ground, DT);
        let mut own = ground.0.into_inner().unwrap();
        own.sort_unstable();
        own
    };
    let collider = |id| PhysicsHandles::new([], [ColliderId(id)]);
    let mut stage = Stage::default();
    let ship = stage.top("Ship", Vec3::ZERO);
    let capsule = stage.child(ship, "Capsule", Vec3::ZERO);
    let sibling = stage.child(capsule, "Floor", Vec3::ZERO);
    let (root, model) = stage.mannequin("Hero", Vec3::ZERO);
    stage.put(ship, collider(1));
    stage.put_all(capsule, (collider(2), CharacterRoot));
    stage.put(sibling, collider(3));
    stage.put_all(root, (Parent(capsule), FootIk::new()));
    assert_eq!(own(&mut stage), [2]);

    let boot = stage.child(model.find("LeftFoot").unwrap(), "Boot", Vec3::ZERO);
    stage.put(boot, collider(4));
    assert_eq!(own(&mut stage), [2, 4]);
    stage.put(boot, collider(5));
    assert_eq!(own(&mut stage), [2, 5]);
    stage.take::<Parent>(boot);
    stage.take::<PhysicsHandles>(capsule);
    assert_eq!(own(&mut stage), [0; 0]);
}
