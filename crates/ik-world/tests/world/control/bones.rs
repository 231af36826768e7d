//! Which bones a call reaches.

use std::time::{Duration, Instant};

use ik_world::glam::Vec3;
use ik_world::hecs::Entity;
use ik_world::*;

use crate::support::Stage;

fn looker(stage: &mut Stage, parent: Entity, name: &str) -> Entity {
    let bone = stage.child(parent, name, Vec3::Y);
    stage.put(bone, LookAt::new());
    bone
}

/// The entities whose `LookAt` a call with this `bone` changes.
fn reached(stage: &mut Stage, caller: Entity, bone: &str) -> Vec<Entity> {
    stage.world.query_mut::<&mut LookAt>().into_iter().for_each(|look| look.weight = 1.0);
    let outcome = stage.on(caller, |on| on.look_at_set_weight(bone, 0.5));
    let looks = stage.world.query_mut::<(Entity, &LookAt)>().into_iter();
    let mut changed =
        Vec::from_iter(looks.filter_map(|(entity, look)| (look.weight == 0.5).then_some(entity)));
    changed.sort_by_key(|entity| entity.id());
    assert_eq!(outcome.is_err(), changed.is_empty(), "{outcome:?}");
    changed
}

#[test]
fn an_exact_name_beats_a_loose_one() {
    let mut stage = Stage::default();
    let hero = stage.top("Hero", Vec3::ZERO);
    let exported = looker(&mut stage, hero, "mixamorig:Head");
    assert_eq!(reached(&mut stage, hero, "Head"), [exported]);
    let exact = looker(&mut stage, exported, "Head");
    assert_eq!(reached(&mut stage, hero, "Head"), [exact]);
}

#[test]
fn among_namesakes_the_constraint_decides_and_then_the_skin() {
    let mut stage = Stage::default();
    let (hero, model) = stage.mannequin("Hero", Vec3::ZERO);
    let (joint, mesh) = (model.find("Head").unwrap(), looker(&mut stage, hero, "Head"));
    assert_eq!(reached(&mut stage, hero, "Head"), [mesh]);
    stage.put(joint, LookAt::new());
    assert_eq!(reached(&mut stage, hero, "Head"), [joint]);
}

#[test]
fn a_path_tells_namesakes_apart() {
    let mut stage = Stage::default();
    let ogre = stage.top("Ogre", Vec3::ZERO);
    let [left, right] = ["Left", "Right"].map(|name| {
        let neck = stage.child(ogre, name, Vec3::Y);
        looker(&mut stage, neck, "Head")
    });
    assert_eq!(reached(&mut stage, ogre, "Head"), [left]);
    assert_eq!(reached(&mut stage, ogre, "Right/Head"), [right]);
    let slashed = looker(&mut stage, ogre, "Right/Head");
    assert_eq!(reached(&mut stage, ogre, "Right/Head"), [slashed]);
}

#[test]
fn calls_stay_at_or_under_the_entity_and_in_its_character() {
    let (mut stage, mut random) = (Stage::default(), fastrand::Rng::with_seed(7));
    let mut entities = vec![stage.top("Level", Vec3::ZERO)];
    for index in 0..120 {
        let parent = entities[random.usize(..entities.len())];
        let entity = looker(&mut stage, parent, ["Eye", "Head", "Gun"][index % 3]);
        match random.u8(..8) {
            0 => stage.put(entity, CharacterRoot),
            1..4 => _ = stage.take::<LookAt>(entity),
            _ => {}
        }
        entities.push(entity);
    }
    let steps_up = |stage: &Stage, from: Entity, to: Entity| {
        let parent = |&entity: &Entity| {
            let is_root = stage.world.satisfies::<&CharacterRoot>(entity);
            stage.world.get::<&Parent>(entity).ok().filter(|_| !is_root).map(|parent| parent.0)
        };
        std::iter::successors(Some(from), parent).position(|above| above == to)
    };
    for &caller in &entities {
        let mut own = entities.clone();
        own.retain(|&entity| stage.world.satisfies::<&LookAt>(entity));
        own.retain(|&entity| steps_up(&stage, entity, caller).is_some());
        assert_eq!(reached(&mut stage, caller, ""), own);

        own.retain(|&entity| stage.read::<Name>(entity) == *"Eye");
        let nearest = own.into_iter().min_by_key(|&eye| steps_up(&stage, eye, caller));
        assert_eq!(reached(&mut stage, caller, "Eye"), Vec::from_iter(nearest));
    }
}

#[test]
fn a_parent_cycle_does_not_trap_a_call() {
    let mut stage = Stage::default();
    let hero = stage.top("Hero", Vec3::ZERO);
    let neck = stage.child(hero, "Neck", Vec3::Y);
    let head = looker(&mut stage, neck, "Head");
    stage.put(hero, Parent(neck));
    assert_eq!(reached(&mut stage, neck, ""), [head]);
    assert_eq!(reached(&mut stage, neck, "Hero"), []);
}

#[test]
fn errors_name_the_bone_and_suggest_another() {
    let mut stage = Stage::default();
    let hero = stage.figure("Hero", Vec3::ZERO);
    stage.put(hero.hand, TwoBoneIk::new());
    for (bone, message) in [
        ("Hnd", r#"there is no bone "Hnd" at or under the entity; did you mean "Hand"?"#),
        ("Head/Hand", r#"there is no bone "Head/Hand" at or under the entity"#),
        ("Elbow", r#""Elbow" has no TwoBoneIk or ChainIk or SplineIk; did you mean "Hand"?"#),
    ] {
        assert_eq!(stage.refusal(hero.root, |on| on.ik_set_weight(bone, 0.0)), message);
    }
    let message = stage.refusal(hero.root, |on| on.foot_ik_set_weight(0.0));
    assert_eq!(message, "there is no FootIk at or under the entity");
}

#[test]
fn a_despawned_caller_does_not_steer_the_heir_to_its_id() {
    let mut stage = Stage::default();
    let gone = stage.top("Gone", Vec3::ZERO);
    stage.despawn(gone);
    let heir = stage.world.spawn((Transform::IDENTITY, LookAt::new()));
    assert_eq!(heir.id(), gone.id());
    let outcomes = stage.on(gone, |on| [on.look_at_set_weight("", 0.0), on.reset()]);
    assert_eq!(outcomes, [Err(ControlError::EntityGone), Err(ControlError::EntityGone)]);
}

#[test]
fn a_call_does_not_pay_for_the_size_of_a_level() {
    let mut stage = Stage::default();
    let level = stage.top("Level", Vec3::ZERO);
    let street = stage.child(level, "Street", Vec3::ZERO);
    looker(&mut stage, street, "Camera");
    let doors = Vec::from_iter((0..25_000).map(|_| {
        let door = stage.child(street, "Door", Vec3::ZERO);
        let handle = stage.child(door, "Handle", Vec3::ZERO);
        stage.put(handle, CharacterSettings::new());
        door
    }));
    let (mut control, start) = (stage.ik.control(&mut stage.world), Instant::now());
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
