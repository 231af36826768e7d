//! Edits take effect at the next update, and bind no more than they must.

use ik_world::glam::{Vec3, vec3};
use ik_world::*;

use crate::support::*;

#[test]
fn a_constraint_is_added_edited_and_removed() {
    let mut app = TestApp::default();
    let hero = app.character("Hero", Vec3::ZERO);
    app.update();
    app.put(hero.hand, TwoBoneIk::new().target_position(HANDLE));
    app.update();
    app.assert_at(hero.hand, HANDLE);

    app.edit::<TwoBoneIk>(hero.hand).target_position.y += 0.1;
    app.update();
    app.assert_at(hero.hand, HANDLE + Vec3::Y * 0.1);
    assert_eq!(app.ik.stats().binds, 1, "a new number needs no binding");

    app.top("Handle", HANDLE);
    app.edit::<TwoBoneIk>(hero.hand).target = "Handle".into();
    app.update();
    app.assert_at(hero.hand, HANDLE);

    app.take::<TwoBoneIk>(hero.hand);
    app.update();
    app.assert_at(hero.hand, RESTING_HAND);
    assert_eq!((app.ik.stats().characters, app.ik.stats().rigs), (0, 0));
}

#[test]
fn a_constraint_that_moves_to_another_bone_in_one_frame_is_noticed() {
    let mut app = TestApp::default();
    let (hero, ball) = (app.character("Hero", Vec3::ZERO), app.top("Ball", Vec3::ONE));
    app.put(hero.head, watch("Ball"));
    app.update();
    let look = app.take::<LookAt>(hero.head);
    app.put(hero.root, look);
    app.update();
    app.assert_watches(hero.root, ball);
    assert_near(app.aim(hero.head), app.aim(hero.root));
}

#[test]
fn a_broken_constraint_is_bound_once_and_mends_when_edited() {
    let mut app = TestApp::default();
    let hero = app.character("Hero", Vec3::ZERO);
    app.put(hero.hand, TwoBoneIk::new().target_position(HANDLE).upper("Head"));
    app.update();
    app.update();
    assert!(matches!(app.problems()[..], [Problem::Setup(SetupError::NotAbove { .. })]));
    assert_eq!(app.ik.stats().binds, 1);
    app.edit::<TwoBoneIk>(hero.hand).upper = "Shoulder".into();
    app.update();
    app.assert_at(hero.hand, HANDLE);
    app.assert_no_problems();
}

#[test]
fn a_new_outside_target_makes_no_new_rig_and_binds_no_one_else() {
    let mut app = TestApp::default();
    let [first, second] = [0.0, 1.0].map(|x| app.character("Hero", Vec3::X * x));
    let (ball, bird) = (app.top("Ball", Vec3::Z), app.top("Bird", Vec3::ONE * 3.0));
    app.put(first.head, watch("Ball"));
    app.put(second.head, watch("Ball"));
    app.update();
    for (edit, target) in (1..).zip(["Nothing".into(), Target::None, bird.as_target()]) {
        app.put(second.head, watch(target));
        app.update();
        assert_eq!((app.ik.stats().rigs, app.ik.stats().binds), (1, 2 + edit));
    }
    app.assert_watches(first.head, ball);
    app.assert_watches(second.head, bird);
}

#[test]
fn a_whole_crowd_follows_a_target_that_comes_and_goes() {
    let mut app = TestApp::default();
    let crowd: Vec<_> = (0..40).map(|x| app.character("", Vec3::X * x as f32)).collect();
    crowd.iter().for_each(|fan| app.put(fan.head, watch("Ball")));
    app.top("Bell", Vec3::ZERO);
    for z in [2.0, 5.0] {
        app.update();
        crowd.iter().for_each(|fan| app.assert_as_authored(fan.head));
        let suggests = |message: &&String| message.ends_with(r#"did you mean "Bell"?"#);
        assert_eq!(app.messages().iter().filter(suggests).count(), 40);

        let ball = app.top("Ball", Vec3::Z * z);
        app.update();
        crowd.iter().for_each(|fan| app.assert_watches(fan.head, ball));
        app.assert_no_problems();
        app.despawn(ball);
    }
}

#[test]
fn a_name_is_still_followed_while_another_constraint_changes_its_target() {
    let mut app = TestApp::default();
    let (hero, handle) = (app.character("Hero", Vec3::ZERO), app.top("Handle", HANDLE));
    let targets = ["A", "B", "C"].map(|name| (name, app.top(name, Vec3::ZERO)));
    app.put(hero.hand, reach("Handle"));
    for edit in 0..60_u8 {
        let (name, target) = targets[usize::from(edit) % 3];
        app.put(target, Transform::at(Vec3::new(f32::from(edit), 2.0, 3.0)));
        app.put(hero.head, watch(name));
        app.update();
        app.assert_watches(hero.head, target);
        app.assert_at(hero.hand, HANDLE);
        if [1, 21, 58].contains(&edit) {
            app.put(handle, Name::from("Lever"));
            app.update();
            app.assert_as_authored(hero.hand);
            app.put(handle, Name::from("Handle"));
        }
    }
}

#[test]
fn a_flood_of_missing_names_is_reported_whole_with_suggestions_for_some() {
    let mut app = TestApp::default();
    for number in 0..150 {
        let fan = app.character("", Vec3::ZERO);
        app.top(&format!("Lantern{number}"), Vec3::Z);
        app.put(fan.head, watch(format!("Lantren{number}").as_str()));
    }
    app.update();
    let messages = app.messages();
    let suggested = messages.iter().filter(|message| message.contains("did you mean")).count();
    assert_eq!((messages.len(), suggested), (150, 100));
}

#[test]
fn a_new_hat_follows_the_head_and_binds_nothing() {
    let mut app = TestApp::default();
    let (_, model) = app.mannequin("Hero", Vec3::ZERO);
    let head = model.find("Head").unwrap();
    app.put(head, LookAt::new().target_position(vec3(2.0, 3.0, 3.0)));
    app.update();
    let before = app.ik.stats();
    let hat = app.child(head, "Hat", Vec3::Y * 0.2);
    app.update();
    app.assert_at(hat, app.global(head).transform_point3(Vec3::Y * 0.2));
    assert_eq!(app.ik.stats(), before);
}

#[test]
fn spawning_a_character_binds_it_alone() {
    let mut app = TestApp::default();
    app.character("Guard", Vec3::Z);
    for count in 1..=5 {
        let hero = app.character("Hero", Vec3::X * count as f32);
        app.put(hero.head, watch("Guard/Head"));
        app.put(hero.hand, reach("Head"));
        app.update();
        assert_eq!(app.ik.stats().binds, count);
    }
}

#[test]
fn early_and_late_change_which_pose_a_step_sees() {
    let mut app = TestApp::default();
    let hero = app.character("Hero", Vec3::ZERO);
    app.put(hero.hand, TwoBoneIk::new().target_position(HANDLE));
    app.put(hero.head, watch("Hand"));
    for (arm, head, seen) in [
        (Run::InOrder, Run::InOrder, HANDLE),
        (Run::InOrder, Run::Early, RESTING_HAND),
        (Run::Late, Run::InOrder, RESTING_HAND),
        (Run::Late, Run::Late, HANDLE),
    ] {
        app.edit::<TwoBoneIk>(hero.hand).run = arm;
        app.edit::<LookAt>(hero.head).run = head;
        app.update();
        app.assert_at(hero.hand, HANDLE);
        app.assert_aims_at(hero.head, seen);
    }
}

#[test]
fn a_missing_clip_is_reported_until_it_is_mended() {
    let mut app = TestApp::default();
    let (hero, bones) = app.mannequin("Hero", Vec3::ZERO);
    let head = bones.nodes()[MANNEQUIN.find_node("Head").unwrap()];
    let [first, second] = ["First", "Second"].map(|name| app.top(name, Vec3::ONE));
    let weapon = weapon::Weapon::new().bone("").grip("").muzzle("RightHandIndex4").pose("Hodl");
    let mut rig = WeaponRig::new().weapons([weapon.sights(["RightHandIndex1".into()])]);
    rig.bones.camera = "HeadTop_End".into();
    app.put_all(hero, (rig, AnimationPlayer::new().clip("Idle")));
    for ball in [first, second] {
        app.put(head, watch(ball.as_target()));
        app.update();
        let problems = app.problems();
        assert!(matches!(problems[..], [Problem::NoSuchClip { .. }]), "{problems:?}");
    }
    for (pose, count) in [("Idle", 0), ("Idel", 1)] {
        app.edit::<WeaponRig>(hero).weapons[0].pose = pose.into();
        app.update();
        assert_eq!(app.problems().len(), count, "{pose}");
    }
}
