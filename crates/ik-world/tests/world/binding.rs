//! Edits take effect at the next update, and bind no more than they must.

use ik_world::glam::{Vec3, vec3};
use ik_world::*;

use crate::support::{Stage, *};

#[test]
fn a_constraint_is_added_edited_and_removed() {
    let mut stage = Stage::default();
    let hero = stage.figure("Hero", Vec3::ZERO);
    stage.update();
    stage.put(hero.hand, TwoBoneIk::new().target_position(HANDLE));
    stage.update();
    stage.assert_at(hero.hand, HANDLE);

    stage.edit::<TwoBoneIk>(hero.hand).target_position.y += 0.1;
    stage.update();
    stage.assert_at(hero.hand, HANDLE + Vec3::Y * 0.1);
    assert_eq!(stage.ik.stats().binds, 1, "a new number needs no binding");

    stage.top("Handle", HANDLE);
    stage.edit::<TwoBoneIk>(hero.hand).target = "Handle".into();
    stage.update();
    stage.assert_at(hero.hand, HANDLE);

    stage.take::<TwoBoneIk>(hero.hand);
    stage.update();
    stage.assert_at(hero.hand, RESTING_HAND);
    assert_eq!((stage.ik.stats().characters, stage.ik.stats().rigs), (0, 0));
}

#[test]
fn a_constraint_that_moves_to_another_bone_in_one_frame_is_noticed() {
    let mut stage = Stage::default();
    let (hero, ball) = (stage.figure("Hero", Vec3::ZERO), stage.top("Ball", Vec3::ONE));
    stage.put(hero.head, watch("Ball"));
    stage.update();
    let look = stage.take::<LookAt>(hero.head);
    stage.put(hero.root, look);
    stage.update();
    stage.assert_watches(hero.root, ball);
    assert_near(stage.aim(hero.head), stage.aim(hero.root));
}

#[test]
fn a_broken_constraint_is_bound_once_and_mends_when_edited() {
    let mut stage = Stage::default();
    let hero = stage.figure("Hero", Vec3::ZERO);
    stage.put(hero.hand, TwoBoneIk::new().target_position(HANDLE).upper("Head"));
    stage.update();
    stage.update();
    assert!(matches!(stage.problems()[..], [Problem::Setup(SetupError::NotAbove { .. })]));
    assert_eq!(stage.ik.stats().binds, 1);
    stage.edit::<TwoBoneIk>(hero.hand).upper = "Shoulder".into();
    stage.update();
    stage.assert_at(hero.hand, HANDLE);
    stage.assert_no_problems();
}

#[test]
fn a_new_outside_target_makes_no_new_rig_and_binds_no_one_else() {
    let mut stage = Stage::default();
    let [first, second] = [0.0, 1.0].map(|x| stage.figure("Hero", Vec3::X * x));
    let (ball, bird) = (stage.top("Ball", Vec3::Z), stage.top("Bird", Vec3::ONE * 3.0));
    stage.put(first.head, watch("Ball"));
    stage.put(second.head, watch("Ball"));
    stage.update();
    for (edit, target) in (1..).zip(["Nothing".into(), Target::None, bird.as_target()]) {
        stage.put(second.head, watch(target));
        stage.update();
        assert_eq!((stage.ik.stats().rigs, stage.ik.stats().binds), (1, 2 + edit));
    }
    stage.assert_watches(first.head, ball);
    stage.assert_watches(second.head, bird);
}

#[test]
fn a_whole_crowd_follows_a_target_that_comes_and_goes() {
    let mut stage = Stage::default();
    let crowd: Vec<_> = (0..40).map(|x| stage.figure("", Vec3::X * x as f32)).collect();
    crowd.iter().for_each(|fan| stage.put(fan.head, watch("Ball")));
    stage.top("Bell", Vec3::ZERO);
    for z in [2.0, 5.0] {
        stage.update();
        crowd.iter().for_each(|fan| stage.assert_as_authored(fan.head));
        let suggests = |message: &&String| message.ends_with(r#"did you mean "Bell"?"#);
        assert_eq!(stage.messages().iter().filter(suggests).count(), 40);

        let ball = stage.top("Ball", Vec3::Z * z);
        stage.update();
        crowd.iter().for_each(|fan| stage.assert_watches(fan.head, ball));
        stage.assert_no_problems();
        stage.despawn(ball);
    }
}

#[test]
fn a_name_is_still_followed_while_another_constraint_changes_its_target() {
    let mut stage = Stage::default();
    let (hero, handle) = (stage.figure("Hero", Vec3::ZERO), stage.top("Handle", HANDLE));
    let lures = ["A", "B", "C"].map(|name| (name, stage.top(name, Vec3::ZERO)));
    stage.put(hero.hand, reach("Handle"));
    for edit in 0..60_u8 {
        let (name, lure) = lures[usize::from(edit) % 3];
        stage.put(lure, Transform::at(Vec3::new(f32::from(edit), 2.0, 3.0)));
        stage.put(hero.head, watch(name));
        stage.update();
        stage.assert_watches(hero.head, lure);
        stage.assert_at(hero.hand, HANDLE);
        if [1, 21, 58].contains(&edit) {
            stage.put(handle, Name::from("Lever"));
            stage.update();
            stage.assert_as_authored(hero.hand);
            stage.put(handle, Name::from("Handle"));
        }
    }
}

#[test]
fn a_flood_of_missing_names_is_reported_whole_with_suggestions_for_some() {
    let mut stage = Stage::default();
    for number in 0..150 {
        let fan = stage.figure("", Vec3::ZERO);
        stage.top(&format!("Lantern{number}"), Vec3::Z);
        stage.put(fan.head, watch(format!("Lantren{number}").as_str()));
    }
    stage.update();
    let messages = stage.messages();
    let suggested = messages.iter().filter(|message| message.contains("did you mean")).count();
    assert_eq!((messages.len(), suggested), (150, 100));
}

#[test]
fn a_new_hat_follows_the_head_and_binds_nothing() {
    let mut stage = Stage::default();
    let (_, model) = stage.mannequin("Hero", Vec3::ZERO);
    let head = model.find("Head").unwrap();
    stage.put(head, LookAt::new().target_position(vec3(2.0, 3.0, 3.0)));
    stage.update();
    let before = stage.ik.stats();
    let hat = stage.child(head, "Hat", Vec3::Y * 0.2);
    stage.update();
    stage.assert_at(hat, stage.global(head).transform_point3(Vec3::Y * 0.2));
    assert_eq!(stage.ik.stats(), before);
}

#[test]
fn spawning_a_character_binds_it_alone() {
    let mut stage = Stage::default();
    stage.figure("Guard", Vec3::Z);
    for count in 1..=5 {
        let hero = stage.figure("Hero", Vec3::X * count as f32);
        stage.put(hero.head, watch("Guard/Head"));
        stage.put(hero.hand, reach("Head"));
        stage.update();
        assert_eq!(stage.ik.stats().binds, count);
    }
}

#[test]
fn early_and_late_change_which_pose_a_step_sees() {
    let mut stage = Stage::default();
    let hero = stage.figure("Hero", Vec3::ZERO);
    stage.put(hero.hand, TwoBoneIk::new().target_position(HANDLE));
    stage.put(hero.head, watch("Hand"));
    for (arm, head, seen) in [
        (Run::InOrder, Run::InOrder, HANDLE),
        (Run::InOrder, Run::Early, RESTING_HAND),
        (Run::Late, Run::InOrder, RESTING_HAND),
        (Run::Late, Run::Late, HANDLE),
    ] {
        stage.edit::<TwoBoneIk>(hero.hand).run = arm;
        stage.edit::<LookAt>(hero.head).run = head;
        stage.update();
        stage.assert_at(hero.hand, HANDLE);
        stage.assert_aims_at(hero.head, seen);
    }
}
