//! Which bones a call reaches.

use std::time::{Duration, Instant};

use ik_world::glam::Vec3;
use ik_world::hecs::Entity;
use ik_world::*;

use crate::support::TestApp;

fn looker(app: &mut TestApp, parent: Entity, name: &str) -> Entity {
    let bone = app.child(parent, name, Vec3::Y);
    app.put(bone, LookAt::new());
    bone
}

/// The entities whose `LookAt` a call with this `bone` changes.
fn reached(app: &mut TestApp, caller: Entity, bone: &str) -> Vec<Entity> {
    app.world.query_mut::<&mut LookAt>().into_iter().for_each(|look| look.weight = 1.0);
    let outcome = app.on(caller, |on| on.look_at_set_weight(bone, 0.5));
    let looks = app.world.query_mut::<(Entity, &LookAt)>().into_iter();
    let mut changed =
        Vec::from_iter(looks.filter_map(|(entity, look)| (look.weight == 0.5).then_some(entity)));
    changed.sort_by_key(|entity| entity.id());
    assert_eq!(outcome.is_err(), changed.is_empty(), "{outcome:?}");
    changed
}

#[test]
fn an_exact_name_beats_a_loose_one() {
    let mut app = TestApp::default();
    let hero = app.top("Hero", Vec3::ZERO);
    let exported = looker(&mut app, hero, "mixamorig:Head");
    assert_eq!(reached(&mut app, hero, "Head"), [exported]);
    let exact = looker(&mut app, exported, "Head");
    assert_eq!(reached(&mut app, hero, "Head"), [exact]);
}

#[test]
fn among_equal_names_the_constraint_decides_and_then_the_skin() {
    let mut app = TestApp::default();
    let (hero, model) = app.mannequin("Hero", Vec3::ZERO);
    let (joint, mesh) = (model.find("Head").unwrap(), looker(&mut app, hero, "Head"));
    assert_eq!(reached(&mut app, hero, "Head"), [mesh]);
    app.put(joint, LookAt::new());
    assert_eq!(reached(&mut app, hero, "Head"), [joint]);
}

#[test]
fn a_path_tells_equal_names_apart() {
    let mut app = TestApp::default();
    let ogre = app.top("Ogre", Vec3::ZERO);
    let [left, right] = ["Left", "Right"].map(|name| {
        let neck = app.child(ogre, name, Vec3::Y);
        looker(&mut app, neck, "Head")
    });
    assert_eq!(reached(&mut app, ogre, "Head"), [left]);
    assert_eq!(reached(&mut app, ogre, "Right/Head"), [right]);
    let slashed = looker(&mut app, ogre, "Right/Head");
    assert_eq!(reached(&mut app, ogre, "Right/Head"), [slashed]);
}

#[test]
fn calls_stay_at_or_under_the_entity_and_in_its_character() {
    let (mut app, mut random) = (TestApp::default(), fastrand::Rng::with_seed(7));
    let mut entities = vec![app.top("Level", Vec3::ZERO)];
    for index in 0..120 {
        let parent = entities[random.usize(..entities.len())];
        let entity = looker(&mut app, parent, ["Eye", "Head", "Gun"][index % 3]);
        match random.u8(..8) {
            0 => app.put(entity, CharacterRoot),
            1..4 => _ = app.take::<LookAt>(entity),
            _ => {}
        }
        entities.push(entity);
    }
    let steps_up = |app: &TestApp, from: Entity, to: Entity| {
        let parent = |&entity: &Entity| {
            let is_root = app.world.satisfies::<&CharacterRoot>(entity);
            app.world.get::<&Parent>(entity).ok().filter(|_| !is_root).map(|parent| parent.0)
        };
        std::iter::successors(Some(from), parent).position(|above| above == to)
    };
    for &caller in &entities {
        let mut own = entities.clone();
        own.retain(|&entity| app.world.satisfies::<&LookAt>(entity));
        own.retain(|&entity| steps_up(&app, entity, caller).is_some());
        assert_eq!(reached(&mut app, caller, ""), own);

        own.retain(|&entity| app.read::<Name>(entity) == *"Eye");
        let nearest = own.into_iter().min_by_key(|&eye| steps_up(&app, eye, caller));
        assert_eq!(reached(&mut app, caller, "Eye"), Vec::from_iter(nearest));
    }
}

#[test]
fn a_parent_cycle_does_not_trap_a_call() {
    let mut app = TestApp::default();
    let hero = app.top("Hero", Vec3::ZERO);
    let neck = app.child(hero, "Neck", Vec3::Y);
    let head = looker(&mut app, neck, "Head");
    app.put(hero, Parent(neck));
    assert_eq!(reached(&mut app, neck, ""), [head]);
    assert_eq!(reached(&mut app, neck, "Hero"), []);
}

#[test]
fn errors_name_the_bone_and_suggest_another() {
    let mut app = TestApp::default();
    let hero = app.character("Hero", Vec3::ZERO);
    app.put(hero.hand, TwoBoneIk::new());
    for (bone, message) in [
        ("Hnd", r#"there is no bone "Hnd" at or under the entity; did you mean "Hand"?"#),
        ("Head/Hand", r#"there is no bone "Head/Hand" at or under the entity"#),
        ("Elbow", r#""Elbow" has no TwoBoneIk or ChainIk or SplineIk; did you mean "Hand"?"#),
    ] {
        assert_eq!(app.refusal(hero.root, |on| on.ik_set_weight(bone, 0.0)), message);
    }
    let message = app.refusal(hero.root, |on| on.foot_ik_set_weight(0.0));
    assert_eq!(message, "there is no FootIk at or under the entity");
}

#[test]
fn a_despawned_caller_does_not_steer_the_entity_that_reuses_its_id() {
    let mut app = TestApp::default();
    let gone = app.top("Gone", Vec3::ZERO);
    app.despawn(gone);
    let successor = app.world.spawn((Transform::IDENTITY, LookAt::new()));
    assert_eq!(successor.id(), gone.id());
    let outcomes = app.on(gone, |on| [on.look_at_set_weight("", 0.0), on.reset()]);
    assert_eq!(outcomes, [Err(ControlError::EntityGone), Err(ControlError::EntityGone)]);
}

#[test]
fn a_call_does_not_pay_for_the_size_of_a_level() {
    let mut app = TestApp::default();
    let level = app.top("Level", Vec3::ZERO);
    let street = app.child(level, "Street", Vec3::ZERO);
    looker(&mut app, street, "Camera");
    let doors = Vec::from_iter((0..25_000).map(|_| {
        let door = app.child(street, "Door", Vec3::ZERO);
        let handle = app.child(door, "Handle", Vec3::ZERO);
        app.put(handle, CharacterSettings::new());
        door
    }));
    let (mut control, start) = (app.ik.control(&mut app.world), Instant::now());
    for door in doors {
        for bone in ["", "Handle"] {
            control.on(door).get(bone, "CharacterSettings.weight").unwrap();
        }
        for (caller, bone) in [(level, ""), (level, "Camera"), (street, ""), (street, "Camera")] {
            control.on(caller).look_at_set_weight(bone, 0.5).unwrap();
        }
        // The whole loop takes a tenth of a second. With a walk in each call it would take minutes.
        assert!(start.elapsed() < Duration::from_secs(10));
    }
}
