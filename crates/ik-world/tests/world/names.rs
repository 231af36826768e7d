//! Which entity a name resolves to.

use ik_world::glam::{Vec3, vec3};
use ik_world::hecs::Entity;
use ik_world::*;

use crate::support::*;

const LEFT: Vec3 = vec3(2.0, 1.0, 3.0);
const RIGHT: Vec3 = vec3(-2.0, 2.0, 3.0);

fn hero_watching(name: &str) -> (TestApp, TestCharacter) {
    let mut app = TestApp::default();
    let hero = app.character("Hero", Vec3::X);
    app.put(hero.head, watch(name));
    (app, hero)
}

#[track_caller]
fn assert_finds(app: &mut TestApp, watcher: Entity, target: Entity) {
    app.update();
    app.assert_watches(watcher, target);
    app.assert_no_problems();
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
            let (mut app, hero) = hero_watching(asked);
            let hips = app.child(hero.root, given, LEFT);
            assert_finds(&mut app, hero.head, hips);
        }
    }
}

#[test]
fn an_exact_name_beats_a_loose_one() {
    let (mut app, hero) = hero_watching("Hips");
    app.child(hero.root, "mixamorig:Hips", LEFT);
    let exact = app.child(hero.root, "Hips", RIGHT);
    assert_finds(&mut app, hero.head, exact);
}

#[test]
fn a_skin_joint_beats_another_node_for_as_long_as_it_is_one() {
    let mut app = TestApp::default();
    let mesh = app.top("LeftHand", LEFT);
    let (root, model) = app.mannequin("Hero", Vec3::ZERO);
    let (camera, hand) = (app.child(root, "Camera", RIGHT), model.find("LeftHand").unwrap());
    app.put(mesh, Parent(camera));
    app.put(camera, watch("LeftHand"));
    assert_finds(&mut app, camera, hand);

    let skinless = Model::new(MANNEQUIN.skeleton().clone()).into();
    app.put(root, ModelInstance::new(&skinless, model.nodes().iter().copied()));
    app.take::<Parent>(mesh);
    app.put(mesh, Parent(root));
    app.update();
    assert!(matches!(app.problems()[..], [Problem::Ambiguous { count: 2, .. }]));

    app.put(root, model);
    assert_finds(&mut app, camera, hand);
}

#[test]
fn even_a_loose_name_inside_beats_an_exact_one_outside() {
    let (mut app, hero) = hero_watching("Ball");
    let outside = app.top("Ball", LEFT);
    assert_finds(&mut app, hero.head, outside);
    let inside = app.child(hero.root, "ball", RIGHT);
    assert_finds(&mut app, hero.head, inside);
    app.despawn(inside);
    assert_finds(&mut app, hero.head, outside);
}

#[test]
fn outside_a_top_level_entity_comes_first() {
    let (mut app, hero) = hero_watching("Ball");
    let shelf = app.top("Shelf", Vec3::ZERO);
    let shelved = app.child(shelf, "Ball", LEFT);
    assert_finds(&mut app, hero.head, shelved);
    let loose = app.top("Ball", RIGHT);
    assert_finds(&mut app, hero.head, loose);
}

#[test]
fn several_matches_give_a_warning_and_a_stable_choice() {
    let (mut app, hero) = hero_watching("Ball");
    let (first, second) = (app.top("Ball", LEFT), app.top("Ball", RIGHT));
    app.update();
    app.assert_watches(hero.head, first);
    assert!(app.messages()[0].contains(r#"target "Ball" matches 2 entities"#));

    // This changes the order in which a query visits them.
    app.put(first, CharacterRoot);
    app.update();
    app.assert_watches(hero.head, first);
    app.despawn(first);
    assert_finds(&mut app, hero.head, second);
}

#[test]
fn a_path_picks_one_characters_bone() {
    let (mut app, hero) = hero_watching("Guard/Head");
    let (cook, guard) = (app.character("Cook", LEFT), app.character("Guard", RIGHT));
    assert_finds(&mut app, hero.head, guard.head);
    app.put(hero.head, watch("cook/Shoulder/hand"));
    assert_finds(&mut app, hero.head, cook.hand);
}

#[test]
fn a_path_skips_a_start_that_leads_nowhere() {
    let (mut app, hero) = hero_watching("Guard/Head");
    app.child(hero.hand, "Guard", Vec3::X);
    app.top("Guard", LEFT);
    let (level, guard) = (app.top("Level", Vec3::ZERO), app.character("Guard", RIGHT));
    app.put_all(guard.root, (Parent(level), CharacterRoot));
    assert_finds(&mut app, hero.head, guard.head);
}

#[test]
fn two_routes_to_one_entity_are_not_ambiguous() {
    let (mut app, hero) = hero_watching("Guard/Head");
    let level = app.top("Level", Vec3::ZERO);
    let (outer, guard) = (app.child(level, "Guard", LEFT), app.character("Guard", RIGHT));
    app.put(guard.root, Parent(outer));
    assert_finds(&mut app, hero.head, guard.head);
}

#[test]
fn a_path_with_many_starts_follows_edits_under_any_of_them() {
    let (mut app, hero) = hero_watching("Guard/Flag");
    let guards: Vec<_> = (0..20).map(|_| app.character("Guard", LEFT)).collect();
    app.update();
    let flag = app.child(guards[13].hand, "Flag", Vec3::Y);
    assert_finds(&mut app, hero.head, flag);
}

#[test]
fn a_name_may_hold_a_slash() {
    let (mut app, hero) = hero_watching("Guard/Head");
    app.character("Guard", LEFT);
    let whole = app.top("Guard/Head", RIGHT);
    assert_finds(&mut app, hero.head, whole);
}

#[test]
fn bone_fields_never_leave_the_character() {
    let mut app = TestApp::default();
    let (_, neighbour) = app.mannequin("Neighbour", LEFT);
    app.put(neighbour.find("LeftFoot").unwrap(), Name::from("Ankle"));
    let (root, model) = app.mannequin("Hero", Vec3::ZERO);
    let foot = model.find("LeftFoot").unwrap();
    app.put(foot, Name::from("Anklle"));
    app.put(root, FootIk::new().left_foot("Ankle").fallback_ground_height(0.2));
    app.update();
    app.assert_as_authored(foot);
    let message = &app.messages()[0];
    let start = r#"FootIk on "Hero": left_foot "Ankle" matches nothing; did you mean "Anklle""#;
    assert!(message.starts_with(start), "{message}");
}

#[test]
fn a_missing_name_switches_off_with_a_suggestion_until_it_appears() {
    let (mut app, hero) = hero_watching("Handel");
    app.put(hero.hand, reach("Handel").target_position(HANDLE));
    let handle = app.top("Handle", Vec3::X + HANDLE);
    app.update();
    app.assert_as_authored(hero.head);
    app.assert_as_authored(hero.hand);
    let start =
        r#"LookAt on "Head" in "Hero": target "Handel" matches nothing; did you mean "Handle""#;
    assert!(app.messages().iter().any(|message| message.starts_with(start)));
    let mut locations = app
        .ik
        .diagnostics()
        .map(|diagnostic| (diagnostic.entity, diagnostic.constraint, diagnostic.field));
    let location = (Some(hero.hand), Some(ConstraintKind::TwoBoneIk), Some("target"));
    assert!(locations.any(|found| found == location));
    drop(locations);

    app.put(handle, Name::from("Handel"));
    assert_finds(&mut app, hero.head, handle);
    app.assert_at(hero.hand, Vec3::X + HANDLE);

    app.despawn(handle);
    app.update();
    app.assert_as_authored(hero.hand);
    assert_eq!(app.problems().len(), 2);
}

#[test]
fn a_missing_pole_switches_the_limb_off() {
    let mut app = TestApp::default();
    let hero = app.character("Hero", Vec3::ZERO);
    app.put(hero.hand, TwoBoneIk::new().target_position(HANDLE).pole_target("Nothing"));
    app.update();
    app.assert_at(hero.hand, RESTING_HAND);
    assert_eq!(app.ik.diagnostics().next().unwrap().field, Some("pole_target"));
}

#[test]
fn an_empty_name_means_the_target_position() {
    for empty in [Target::from(""), Target::Name(Name::default())] {
        let (mut app, hero) = hero_watching("");
        app.top("", RIGHT);
        app.put(hero.head, watch(empty).target_position(LEFT));
        app.update();
        app.assert_aims_at(hero.head, LEFT);
        app.assert_no_problems();
    }
}

#[test]
fn two_models_in_one_scope_each_use_their_own_bones() {
    let mut app = TestApp::default();
    let level = app.top("Level", Vec3::ZERO);
    let models = [(-1.0, 0.1), (1.0, 0.2)].map(|(x, ground)| {
        let (root, model) = app.mannequin("Twin", Vec3::X * x);
        app.put_all(root, (Parent(level), FootIk::new().fallback_ground_height(ground)));
        app.put(model.find("Head").unwrap(), watch("LeftHand"));
        (model, ground)
    });
    app.update();
    app.assert_no_problems();
    assert_eq!(app.ik.stats().characters, 2);
    for (model, ground) in models {
        let [head, hand, foot] =
            ["Head", "LeftHand", "LeftFoot"].map(|name| model.find(name).unwrap());
        app.assert_watches(head, hand);
        app.assert_at(foot, Vec3::from(app.authored(foot).translation) + Vec3::Y * ground);
    }
}
