//! Targets, weights, resets and clips.

use ik_world::glam::{Quat, Vec3, vec3};
use ik_world::hecs::Entity;
use ik_world::*;

use super::Outcome;
use crate::support::Stage;
use crate::support::*;

fn hero_and_handle() -> (Stage, Figure) {
    let mut stage = Stage::default();
    let hero = stage.figure("Hero", Vec3::ZERO);
    stage.top("Handle", HANDLE);
    stage.put(hero.hand, TwoBoneIk::new());
    stage.put(hero.head, watch(""));
    (stage, hero)
}

#[test]
fn a_hand_and_a_head_go_from_a_name_to_a_place_to_an_entity() {
    let (mut stage, hero) = hero_and_handle();
    let (place, ball_place) = (vec3(0.1, 1.2, 0.4), vec3(0.3, 1.3, -0.2));
    let ball = stage.top("", ball_place).as_target();
    let mut check = |expected, calls: &dyn Fn(&mut Controller) -> [Outcome; 2]| {
        assert_eq!(stage.on(hero.root, calls), [Ok(()), Ok(())]);
        stage.update();
        stage.assert_at(hero.hand, expected);
        stage.assert_aims_at(hero.head, expected);
    };
    check(HANDLE, &|on| {
        [on.ik_set_target_entity("Hand", "Handle"), on.look_at_set_target_entity("Head", "Handle")]
    });
    check(place, &|on| [on.ik_set_target("Hand", place), on.look_at_set_target("Head", place)]);
    check(ball_place, &|on| {
        [on.ik_set_target_entity("", ball.clone()), on.look_at_set_target_entity("", ball.clone())]
    });
}

#[test]
fn a_pole_direction_replaces_a_pole_target() {
    let (mut stage, hero) = hero_and_handle();
    let ahead = TwoBoneIk::new().target_position(vec3(0.4, 1.0, 0.0));
    stage.put(hero.hand, ahead.pole_target("Handle"));
    stage.call(hero.root, |on| on.ik_set_pole("Hand", Vec3::Y));
    stage.update();
    stage.assert_at(hero.elbow, vec3(0.2, 1.0 + 0.06_f32.sqrt(), 0.0));
}

/// A bone with a constraint of every kind that has a weight.
fn everything(stage: &mut Stage) -> Entity {
    let bone = stage.top("Bone", Vec3::ZERO);
    stage.put_all(bone, (TwoBoneIk::new(), LookAt::new(), FootIk::new(), RotationLimit::new()));
    stage.put_all(bone, (SpringBones::new(), CopyRotation::new(), CopyPosition::new()));
    bone
}

fn weights(stage: &Stage, bone: Entity) -> [f32; 7] {
    [
        stage.read::<TwoBoneIk>(bone).weight,
        stage.read::<LookAt>(bone).weight,
        stage.read::<FootIk>(bone).weight,
        stage.read::<RotationLimit>(bone).weight,
        stage.read::<SpringBones>(bone).weight,
        stage.read::<CopyRotation>(bone).weight,
        stage.read::<CopyPosition>(bone).weight,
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
        let mut stage = Stage::default();
        let bone = everything(&mut stage);
        for (asked, kept) in [(-3.0, 0.0), (7.0, 1.0), (0.25, 0.25), (f32::NAN, 0.25)] {
            assert_eq!(stage.on(bone, |on| call(on, asked)).is_ok(), asked.is_finite());
            let expected = |kind| if kinds.contains(&kind) { kept } else { 1.0 };
            assert_eq!(weights(&stage, bone), std::array::from_fn(expected));
        }
    }
}

#[test]
fn either_kind_of_copy_is_enough() {
    let (mut stage, hero) = hero_and_handle();
    stage.put(hero.elbow, CopyRotation::new());
    stage.put(hero.hand, CopyPosition::new());
    stage.call(hero.root, |on| on.copy_constraint_set_weight("Elbow", 0.25));
    stage.call(hero.root, |on| on.copy_constraint_set_weight("Hand", 0.5));
    assert_eq!(stage.read::<CopyRotation>(hero.elbow).weight, 0.25);
    assert_eq!(stage.read::<CopyPosition>(hero.hand).weight, 0.5);
    assert_eq!(
        stage.refusal(hero.root, |on| on.copy_constraint_set_weight("Head", 0.0)),
        r#""Head" has no CopyRotation or CopyPosition or CopyTransform; did you mean "Elbow" or "Hand"?"#
    );
}

#[test]
fn a_vector_that_is_not_finite_leaves_the_old_target() {
    let (mut stage, hero) = hero_and_handle();
    let (arm, look) = (reach("Handle").pole_target("Head"), watch("Handle"));
    stage.put_all(hero.hand, (arm.clone(), look.clone()));
    let bad = vec3(0.0, f32::INFINITY, 0.0);
    let messages = [
        stage.refusal(hero.hand, |on| on.ik_set_target("", bad)),
        stage.refusal(hero.hand, |on| on.look_at_set_target("", bad)),
        stage.refusal(hero.hand, |on| on.ik_set_pole("", bad)),
    ];
    let expected = ["position", "position", "direction"];
    assert_eq!(messages, expected.map(|argument| format!("the {argument} must be finite")));
    assert_eq!((stage.read(hero.hand), stage.read(hero.hand)), (arm, look));
}

#[test]
fn reset_restarts_the_whole_character_and_no_other() {
    let mut stage = Stage::default();
    stage.top("Star", Vec3::X * 1e6);
    let [hero, guard] = ["Hero", "Guard"].map(|name| stage.figure(name, Vec3::ZERO));
    stage.put(hero.head, watch("Star").turn_speed(10.0));
    stage.put(guard.head, watch("Star").turn_speed(10.0));
    stage.update_by(1.0);
    stage.call(hero.hand, |on| on.reset());
    stage.update_by(1.0);
    for (head, degrees) in [(hero.head, 10.0_f32), (guard.head, 20.0)] {
        assert_near(stage.aim(head), Quat::from_rotation_y(degrees.to_radians()) * Vec3::Z);
    }
}

#[test]
fn a_spring_reset_snaps_only_the_chain_that_it_names() {
    let mut stage = Stage::default();
    let hero = stage.top("Hero", Vec3::ZERO);
    let [tail, hair] = ["Tail", "Hair"].map(|name| {
        let first = stage.child(hero, name, Vec3::Y);
        stage.put(first, SpringBones::new().stiffness(0.0));
        stage.child(first, "", Vec3::Z * 0.3)
    });
    (0..30).for_each(|_| stage.update());
    let drooped = stage.position(hair);
    assert!(drooped.y < 0.95);
    stage.call(hero, |on| on.spring_bones_reset("Tail"));
    stage.update_by(0.0);
    stage.assert_as_authored(tail);
    stage.assert_at(hair, drooped);
}

/// A mannequin a quarter of a second after `steer`, which is given one that was idle.
fn pose_after(steer: impl FnOnce(&mut Stage, Entity)) -> Vec<(Entity, [u32; 12])> {
    let mut stage = Stage::default();
    let (hero, _) = stage.mannequin("Hero", Vec3::ZERO);
    stage.put(hero, AnimationPlayer::new().clip("Idle"));
    steer(&mut stage, hero);
    stage.update_by(0.25);
    stage.bits()
}

#[test]
fn play_fades_to_a_clip_and_reset_ends_the_fade() {
    let faded = pose_after(|stage, hero| stage.edit::<AnimationPlayer>(hero).play("Run", 1.0));
    let cut = pose_after(|stage, hero| stage.put(hero, AnimationPlayer::new().clip("Run")));
    assert_ne!(faded, cut);
    assert_eq!(pose_after(|stage, hero| stage.call(hero, |on| on.play("Run", 1.0))), faded);
    let respawn = |on: &mut Controller| on.play("Run", 1.0).and_then(|()| on.reset());
    assert_eq!(pose_after(|stage, hero| stage.call(hero, respawn)), cut);
}

#[test]
fn a_clip_that_cannot_play_leaves_the_old_one_playing() {
    let refused = pose_after(|stage, hero| {
        let message = stage.refusal(hero, |on| on.play("Wlak", 0.2));
        assert_eq!(message, r#"the model has no clip "Wlak"; did you mean "Walk"?"#);
        assert_eq!(stage.refusal(hero, |on| on.play("Walk", f32::NAN)), "the fade must be finite");
        let bare = stage.world.spawn((AnimationPlayer::new(),));
        assert_eq!(stage.on(bare, |on| on.play("Walk", 0.2)), Err(ControlError::NoModel));
    });
    assert_eq!(refused, pose_after(|_, _| {}));
}
