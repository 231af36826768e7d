//! Which entity a name leads to.

use ik_world::glam::{Vec3, vec3};
use ik_world::hecs::Entity;
use ik_world::*;

use crate::support::{Stage, *};

const LEFT: Vec3 = vec3(2.0, 1.0, 3.0);
const RIGHT: Vec3 = vec3(-2.0, 2.0, 3.0);

fn hero_watching(name: &str) -> (Stage, Figure) {
    let mut stage = Stage::default();
    let hero = stage.figure("Hero", Vec3::X);
    stage.put(hero.head, watch(name));
    (stage, hero)
}

#[track_caller]
fn assert_finds(stage: &mut Stage, watcher: Entity, target: Entity) {
    stage.update();
    stage.assert_watches(watcher, target);
    stage.assert_no_problems();
}

#[test]
fn case_and_exporters_prefixes_are_ignored() {
    let spellings = [
        "hIPS",
        "mixamorig:Hips",
        "mixamorig1:Hips",
        "mixamorig_Hips",
        "mixamorigHips",
        "Armature|Hips",
    ];
    for spelling in spellings {
        for (asked, given) in [("Hips", spelling), (spelling, "Hips")] {
            let (mut stage, hero) = hero_watching(asked);
            let hips = stage.child(hero.root, given, LEFT);
            assert_finds(&mut stage, hero.head, hips);
        }
    }
}

#[test]
fn an_exact_name_beats_a_loose_one() {
    let (mut stage, hero) = hero_watching("Hips");
    stage.child(hero.root, "mixamorig:Hips", LEFT);
    let exact = stage.child(hero.root, "Hips", RIGHT);
    assert_finds(&mut stage, hero.head, exact);
}

#[test]
fn a_skin_joint_beats_another_node_for_as_long_as_it_is_one() {
    let mut stage = Stage::default();
    let mesh = stage.top("LeftHand", LEFT);
    let (root, model) = stage.mannequin("Hero", Vec3::ZERO);
    let (camera, hand) = (stage.child(root, "Camera", RIGHT), model.find("LeftHand").unwrap());
    stage.put(mesh, Parent(camera));
    stage.put(camera, watch("LeftHand"));
    assert_finds(&mut stage, camera, hand);

    let skinless = Model::new(MANNEQUIN.skeleton().clone()).into();
    stage.put(root, ModelInstance::new(&skinless, model.nodes().iter().copied()));
    stage.take::<Parent>(mesh);
    stage.put(mesh, Parent(root));
    stage.update();
    assert!(matches!(stage.problems()[..], [Problem::Ambiguous { count: 2, .. }]));

    stage.put(root, model);
    assert_finds(&mut stage, camera, hand);
}

#[test]
fn even_a_loose_name_inside_beats_an_exact_one_outside() {
    let (mut stage, hero) = hero_watching("Ball");
    let outside = stage.top("Ball", LEFT);
    assert_finds(&mut stage, hero.head, outside);
    let inside = stage.child(hero.root, "ball", RIGHT);
    assert_finds(&mut stage, hero.head, inside);
    stage.despawn(inside);
    assert_finds(&mut stage, hero.head, outside);
}

#[test]
fn outside_a_top_level_entity_comes_first() {
    let (mut stage, hero) = hero_watching("Ball");
    let shelf = stage.top("Shelf", Vec3::ZERO);
    let shelved = stage.child(shelf, "Ball", LEFT);
    assert_finds(&mut stage, hero.head, shelved);
    let loose = stage.top("Ball", RIGHT);
    assert_finds(&mut stage, hero.head, loose);
}

#[test]
fn several_matches_give_a_warning_and_a_stable_choice() {
    let (mut stage, hero) = hero_watching("Ball");
    let (first, second) = (stage.top("Ball", LEFT), stage.top("Ball", RIGHT));
    stage.update();
    stage.assert_watches(hero.head, first);
    assert!(stage.messages()[0].contains(r#"target "Ball" matches 2 entities"#));

    // This changes the order in which a query meets them.
    stage.put(first, CharacterRoot);
    stage.update();
    stage.assert_watches(hero.head, first);
    stage.despawn(first);
    assert_finds(&mut stage, hero.head, second);
}

#[test]
fn a_path_picks_one_characters_bone() {
    let (mut stage, hero) = hero_watching("Guard/Head");
    let (cook, guard) = (stage.figure("Cook", LEFT), stage.figure("Guard", RIGHT));
    assert_finds(&mut stage, hero.head, guard.head);
    stage.put(hero.head, watch("cook/Shoulder/hand"));
    assert_finds(&mut stage, hero.head, cook.hand);
}

#[test]
fn a_path_passes_over_a_start_that_leads_nowhere() {
    let (mut stage, hero) = hero_watching("Guard/Head");
    stage.child(hero.hand, "Guard", Vec3::X);
    stage.top("Guard", LEFT);
    let (level, guard) = (stage.top("Level", Vec3::ZERO), stage.figure("Guard", RIGHT));
    stage.put_all(guard.root, (Parent(level), CharacterRoot));
    assert_finds(&mut stage, hero.head, guard.head);
}

#[test]
fn two_ways_to_one_entity_are_not_ambiguous() {
    let (mut stage, hero) = hero_watching("Guard/Head");
    let level = stage.top("Level", Vec3::ZERO);
    let (holder, guard) = (stage.child(level, "Guard", LEFT), stage.figure("Guard", RIGHT));
    stage.put(guard.root, Parent(holder));
    assert_finds(&mut stage, hero.head, guard.head);
}

#[test]
fn a_path_with_many_starts_follows_edits_under_any_of_them() {
    let (mut stage, hero) = hero_watching("Guard/Flag");
    let guards: Vec<_> = (0..20).map(|_| stage.figure("Guard", LEFT)).collect();
    stage.update();
    let flag = stage.child(guards[13].hand, "Flag", Vec3::Y);
    assert_finds(&mut stage, hero.head, flag);
}

#[test]
fn a_name_may_hold_a_slash() {
    let (mut stage, hero) = hero_watching("Guard/Head");
    stage.figure("Guard", LEFT);
    let whole = stage.top("Guard/Head", RIGHT);
    assert_finds(&mut stage, hero.head, whole);
}

#[test]
fn bone_fields_never_leave_the_character() {
    let mut stage = Stage::default();
    stage.mannequin("Neighbour", LEFT);
    let (root, model) = stage.mannequin("Hero", Vec3::ZERO);
    let foot = model.find("LeftFoot").unwrap();
    stage.put(foot, Name::from("LeftFooot"));
    stage.put(root, FootIk::new().fallback_ground_height(0.2));
    stage.update();
    stage.assert_as_authored(foot);
    let message = &stage.messages()[0];
    let start =
        r#"FootIk on "Hero": left_foot "LeftFoot" matches nothing; did you mean "LeftFooot""#;
    assert!(message.starts_with(start), "{message}");
}

#[test]
fn a_missing_name_switches_off_with_a_suggestion_until_it_appears() {
    let (mut stage, hero) = hero_watching("Handel");
    stage.put(hero.hand, reach("Handel").target_position(HANDLE));
    let handle = stage.top("Handle", Vec3::X + HANDLE);
    stage.update();
    stage.assert_as_authored(hero.head);
    stage.assert_as_authored(hero.hand);
    let start =
        r#"LookAt on "Head" in "Hero": target "Handel" matches nothing; did you mean "Handle""#;
    assert!(stage.messages().iter().any(|message| message.starts_with(start)));
    let mut places = stage.ik.diagnostics().map(|it| (it.entity, it.constraint, it.field));
    let place = (Some(hero.hand), Some(ConstraintKind::TwoBoneIk), Some("target"));
    assert!(places.any(|found| found == place));
    drop(places);

    stage.put(handle, Name::from("Handel"));
    assert_finds(&mut stage, hero.head, handle);
    stage.assert_at(hero.hand, Vec3::X + HANDLE);

    stage.despawn(handle);
    stage.update();
    stage.assert_as_authored(hero.hand);
    assert_eq!(stage.problems().len(), 2);
}

#[test]
fn a_missing_pole_switches_the_limb_off() {
    let mut stage = Stage::default();
    let hero = stage.figure("Hero", Vec3::ZERO);
    stage.put(hero.hand, TwoBoneIk::new().target_position(HANDLE).pole_target("Nothing"));
    stage.update();
    stage.assert_at(hero.hand, RESTING_HAND);
    assert_eq!(stage.ik.diagnostics().next().unwrap().field, Some("pole_target"));
}

#[test]
fn an_empty_name_means_the_target_position() {
    for empty in [Target::from(""), Target::Name(Name::default())] {
        let (mut stage, hero) = hero_watching("");
        stage.top("", RIGHT);
        stage.put(hero.head, watch(empty).target_position(LEFT));
        stage.update();
        stage.assert_aims_at(hero.head, LEFT);
        stage.assert_no_problems();
    }
}

#[test]
fn two_models_in_one_scope_each_use_their_own_bones() {
    let mut stage = Stage::default();
    let level = stage.top("Level", Vec3::ZERO);
    let models = [(-1.0, 0.1), (1.0, 0.2)].map(|(x, ground)| {
        let (root, model) = stage.mannequin("Twin", Vec3::X * x);
        stage.put_all(root, (Parent(level), FootIk::new().fallback_ground_height(ground)));
        stage.put(model.find("Head").unwrap(), watch("LeftHand"));
        (model, ground)
    });
    stage.update();
    stage.assert_no_problems();
    assert_eq!(stage.ik.stats().characters, 1);
    for (model, ground) in models {
        let [head, hand, foot] = ["Head", "LeftHand", "LeftFoot"].map(|it| model.find(it).unwrap());
        stage.assert_watches(head, hand);
        stage.assert_at(foot, Vec3::from(stage.authored(foot).translation) + Vec3::Y * ground);
    }
}
