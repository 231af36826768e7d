//! Targets, weights, resets and clips.

use ik_world::glam::{Quat, Vec3, vec3};
use ik_world::hecs::Entity;
use ik_world::*;

use super::Outcome;
use crate::support::*;

fn hero_and_handle() -> (TestApp, TestCharacter) {
    let mut app = TestApp::default();
    let hero = app.character("Hero", Vec3::ZERO);
    app.top("Handle", HANDLE);
    app.put(hero.hand, TwoBoneIk::new());
    app.put(hero.head, watch(""));
    (app, hero)
}

#[test]
fn a_target_changes_from_a_name_to_a_position_to_an_entity() {
    let (mut app, hero) = hero_and_handle();
    let (position, ball_position) = (vec3(0.1, 1.2, 0.4), vec3(0.3, 1.3, -0.2));
    let ball = app.top("", ball_position).as_target();
    let mut check = |expected, calls: &dyn Fn(&mut Controller) -> [Outcome; 2]| {
        assert_eq!(app.on(hero.root, calls), [Ok(()), Ok(())]);
        app.update();
        app.assert_at(hero.hand, expected);
        app.assert_aims_at(hero.head, expected);
    };
    check(HANDLE, &|on| {
        [on.ik_set_target_entity("Hand", "Handle"), on.look_at_set_target_entity("Head", "Handle")]
    });
    check(position, &|on| {
        [on.ik_set_target("Hand", position), on.look_at_set_target("Head", position)]
    });
    check(ball_position, &|on| {
        [on.ik_set_target_entity("", ball.clone()), on.look_at_set_target_entity("", ball.clone())]
    });
}

#[test]
fn a_pole_direction_replaces_a_pole_target() {
    let (mut app, hero) = hero_and_handle();
    let ahead = TwoBoneIk::new().target_position(vec3(0.4, 1.0, 0.0));
    app.put(hero.hand, ahead.pole_target("Handle"));
    app.call(hero.root, |on| on.ik_set_pole("Hand", Vec3::Y));
    app.update();
    app.assert_at(hero.elbow, vec3(0.2, 1.0 + 0.06_f32.sqrt(), 0.0));
}

/// A bone with a constraint of every kind that has a weight.
fn everything(app: &mut TestApp) -> Entity {
    let bone = app.top("Bone", Vec3::ZERO);
    app.put_all(bone, (TwoBoneIk::new(), LookAt::new(), FootIk::new(), RotationLimit::new()));
    app.put_all(bone, (SpringBones::new(), CopyRotation::new(), CopyPosition::new()));
    bone
}

fn weights(app: &TestApp, bone: Entity) -> [f32; 7] {
    [
        app.read::<TwoBoneIk>(bone).weight,
        app.read::<LookAt>(bone).weight,
        app.read::<FootIk>(bone).weight,
        app.read::<RotationLimit>(bone).weight,
        app.read::<SpringBones>(bone).weight,
        app.read::<CopyRotation>(bone).weight,
        app.read::<CopyPosition>(bone).weight,
    ]
}

#[test]
fn each_weight_call_sets_its_own_kind_within_bounds() {
    type Call = fn(&mut Controller, f32) -> Outcome;
    let calls: [(Call, &[usize]); 6] = [
        (|on, weight| on.ik_set_weight("Bone", weight), &[0]),
        (|on, weight| on.look_at_set_weight("Bone", weight), &[1]),
        (|on, weight| on.foot_ik_set_weight(weight), &[2]),
        (|on, weight| on.rotation_limit_set_weight("Bone", weight), &[3]),
        (|on, weight| on.spring_bones_set_weight("Bone", weight), &[4]),
        (|on, weight| on.copy_constraint_set_weight("Bone", weight), &[5, 6]),
    ];
    for (call, kinds) in calls {
        let mut app = TestApp::default();
        let bone = everything(&mut app);
        for (asked, kept) in [(-3.0, 0.0), (7.0, 1.0), (0.25, 0.25), (f32::NAN, 0.25)] {
            assert_eq!(app.on(bone, |on| call(on, asked)).is_ok(), asked.is_finite());
            let expected = |kind| if kinds.contains(&kind) { kept } else { 1.0 };
            assert_eq!(weights(&app, bone), std::array::from_fn(expected));
        }
    }
}

#[test]
fn either_kind_of_copy_is_enough() {
    let (mut app, hero) = hero_and_handle();
    app.put(hero.elbow, CopyRotation::new());
    app.put(hero.hand, CopyPosition::new());
    app.call(hero.root, |on| on.copy_constraint_set_weight("Elbow", 0.25));
    app.call(hero.root, |on| on.copy_constraint_set_weight("Hand", 0.5));
    assert_eq!(app.read::<CopyRotation>(hero.elbow).weight, 0.25);
    assert_eq!(app.read::<CopyPosition>(hero.hand).weight, 0.5);
    assert_eq!(
        app.refusal(hero.root, |on| on.copy_constraint_set_weight("Head", 0.0)),
        r#""Head" has no CopyRotation or CopyPosition or CopyTransform; did you mean "Elbow" or "Hand"?"#
    );
}

#[test]
fn a_vector_that_is_not_finite_leaves_the_old_target() {
    let (mut app, hero) = hero_and_handle();
    let (arm, look) = (reach("Handle").pole_target("Head"), watch("Handle"));
    app.put_all(hero.hand, (arm.clone(), look.clone()));
    let bad = vec3(0.0, f32::INFINITY, 0.0);
    let messages = [
        app.refusal(hero.hand, |on| on.ik_set_target("", bad)),
        app.refusal(hero.hand, |on| on.look_at_set_target("", bad)),
        app.refusal(hero.hand, |on| on.ik_set_pole("", bad)),
    ];
    let expected = ["position", "position", "direction"];
    assert_eq!(messages, expected.map(|argument| format!("the {argument} must be finite")));
    assert_eq!((app.read(hero.hand), app.read(hero.hand)), (arm, look));
}

#[test]
fn reset_restarts_the_whole_character_and_no_other() {
    let mut app = TestApp::default();
    app.top("Star", Vec3::X * 1e6);
    let [hero, guard] = ["Hero", "Guard"].map(|name| app.character(name, Vec3::ZERO));
    app.put(hero.head, watch("Star").turn_speed(10.0));
    app.put(guard.head, watch("Star").turn_speed(10.0));
    app.update_by(1.0);
    app.call(hero.hand, |on| on.reset());
    app.update_by(1.0);
    for (head, degrees) in [(hero.head, 10.0_f32), (guard.head, 20.0)] {
        assert_near(app.aim(head), Quat::from_rotation_y(degrees.to_radians()) * Vec3::Z);
    }
}

#[test]
fn a_spring_reset_snaps_only_the_chain_that_it_names() {
    let mut app = TestApp::default();
    let hero = app.top("Hero", Vec3::ZERO);
    let [tail, hair] = ["Tail", "Hair"].map(|name| {
        let first = app.child(hero, name, Vec3::Y);
        app.put(first, SpringBones::new().stiffness(0.0));
        app.child(first, "", Vec3::Z * 0.3)
    });
    (0..30).for_each(|_| app.update());
    let drooped = app.position(hair);
    assert!(drooped.y < 0.95);
    app.call(hero, |on| on.spring_bones_reset("Tail"));
    app.update_by(0.0);
    app.assert_as_authored(tail);
    app.assert_at(hair, drooped);
}

/// The pose of an idle mannequin a quarter of a second after `steer` is applied to it.
fn pose_after(steer: impl FnOnce(&mut TestApp, Entity)) -> Vec<(Entity, [u32; 12])> {
    let mut app = TestApp::default();
    let (hero, _) = app.mannequin("Hero", Vec3::ZERO);
    app.put(hero, AnimationPlayer::new().clip("Idle"));
    steer(&mut app, hero);
    app.update_by(0.25);
    app.bits()
}

#[test]
fn play_fades_to_a_clip_and_reset_ends_the_fade() {
    let faded = pose_after(|app, hero| app.edit::<AnimationPlayer>(hero).play("Run", 1.0));
    let cut = pose_after(|app, hero| app.put(hero, AnimationPlayer::new().clip("Run")));
    assert_ne!(faded, cut);
    assert_eq!(pose_after(|app, hero| app.call(hero, |on| on.play("Run", 1.0))), faded);
    let respawn = |on: &mut Controller| on.play("Run", 1.0).and_then(|()| on.reset());
    assert_eq!(pose_after(|app, hero| app.call(hero, respawn)), cut);
}

#[test]
fn a_clip_that_cannot_play_leaves_the_old_one_playing() {
    let refused = pose_after(|app, hero| {
        let message = app.refusal(hero, |on| on.play("Wlak", 0.2));
        assert_eq!(message, r#"the model has no clip "Wlak"; did you mean "Walk"?"#);
        assert_eq!(app.refusal(hero, |on| on.play("Walk", f32::NAN)), "the fade must be finite");
        let bare = app.world.spawn((AnimationPlayer::new(),));
        assert_eq!(app.on(bare, |on| on.play("Walk", 0.2)), Err(ControlError::NoModel));
    });
    assert_eq!(refused, pose_after(|_, _| {}));
}
