//! Each field of `TwoBoneIk`.

use ik_core::{Status, Transform, TwoBoneIk};

use crate::support::*;

const TARGET: Vec3 = vec3(0.2, 0.4, 0.4);

fn reaching(ik: TwoBoneIk) -> Puppet {
    Puppet::new(&bent_arm(), "Hand", ik.target_position(TARGET))
}

#[test]
fn hand_stops_at_the_closest_reachable_point_and_reports_its_miss() {
    for (asked, closest) in [(0.1, 0.2), (0.2, 0.2), (0.6, 0.6), (0.8, 0.8), (2.0, 0.8)] {
        let mut arm = Puppet::new(&straight_arm(0.5, 0.3), "Hand", TwoBoneIk::new());
        arm.reach_for(Vec3::Z * asked);
        assert_near(arm.at("Hand"), Vec3::Z * closest, 1e-5);
        assert_close(arm.reach().miss, f32::abs(asked - closest), 1e-5);
        assert_eq!(arm.reach().reached, asked == closest);
    }
}

#[test]
fn limb_goes_fully_straight() {
    let mut arm = reaching(TwoBoneIk::new());
    arm.reach_for(Vec3::Y * 3.0);
    assert_near(arm.at("Elbow"), Vec3::Y * 0.5, 1e-6);
}

#[test]
fn target_entity_beats_target_position() {
    let position = vec3(0.1, -0.5, 0.2);
    let arm = reaching(TwoBoneIk::new().target(PROP)).with_prop(Transform::at(position)).solved();
    assert_near(arm.at("Hand"), position, 1e-5);
}

#[test]
fn target_offset_follows_the_targets_axes_without_their_scale() {
    let prop =
        Transform::at(TARGET).with_rotation(turn(Vec3::Y, 90.0)).with_scale(vec3(9., 2., 5.));
    let ik = TwoBoneIk::new().target(PROP).target_offset(vec3(0.0, 0.1, 0.2));
    assert_near(
        reaching(ik).with_prop(prop).solved().at("Hand"),
        TARGET + vec3(0.2, 0.1, 0.0),
        1e-5,
    );
}

#[test]
fn target_offset_needs_a_target_entity() {
    assert_near(
        reaching(TwoBoneIk::new().target_offset(Vec3::X)).solved().at("Hand"),
        TARGET,
        1e-5,
    );
}

#[test]
fn pole_direction_is_in_the_space_of_the_upper_bones_parent() {
    let chest = turn(vec3(1.0, 2.0, 3.0), 70.0);
    let mut arm = reaching(TwoBoneIk::new().pole_direction(Vec3::NEG_Y * 7.0));
    arm.authored("Chest").rotation = chest;
    arm.authored("Shoulder").rotation = turn(Vec3::X, 50.0);
    assert_along(arm.solved().elbow_side(), (chest * Vec3::NEG_Y).reject_from(TARGET));
}

#[test]
fn pole_target_beats_pole_direction() {
    let (shoulder, pole) = (vec3(0.3, 0.1, 0.0), vec3(2.0, 1.0, -1.0));
    let arm = reaching(TwoBoneIk::new().pole_target(PROP).pole_direction(Vec3::NEG_Y));
    let arm = arm.placed(Transform::at(shoulder)).with_prop(Transform::at(pole)).solved();
    assert_along(arm.elbow_side(), (pole - shoulder).reject_from(TARGET - shoulder));
}

#[test]
fn no_pole_keeps_the_animations_bend_plane() {
    let mut arm = reaching(TwoBoneIk::new());
    for roll in [0.0, 40.0, 170.0, -90.0] {
        arm.authored("Shoulder").rotation = turn(Vec3::X, roll);
        arm.reach_for(Vec3::X * 0.5);
        assert_along(arm.elbow_side(), turn(Vec3::X, roll) * Vec3::NEG_Z);
    }
}

#[test]
fn elbow_only_turns_about_its_hinge() {
    for pole in [Vec3::ZERO, Vec3::Y, Vec3::Z, Vec3::NEG_X] {
        let arm = reaching(TwoBoneIk::new().pole_direction(pole)).solved();
        assert_along(arm.local("Elbow").rotation * Vec3::Y, Vec3::Y);
    }
}

#[test]
fn end_keeps_its_world_rotation_or_its_local_one() {
    let wrist = turn(vec3(1.0, 1.0, 0.0), 35.0);
    let solve = |keep| {
        let mut arm = reaching(TwoBoneIk::new().keep_end_rotation(keep));
        arm.authored("Hand").rotation = wrist;
        arm.authored("Elbow").rotation = turn(Vec3::Z, 20.0);
        arm.solved()
    };
    assert_turned_like(solve(true).rotation("Hand"), turn(Vec3::Z, 20.0) * wrist);
    assert_turned_like(solve(false).local("Hand").rotation, wrist);
}

#[test]
fn end_matches_the_target_entitys_rotation_or_else_target_rotation() {
    let (given, held) = (turn(vec3(1.0, 2.0, 0.5), 160.0), turn(vec3(-1.0, 0.2, 0.5), 100.0));
    for keep in [true, false] {
        let ik = TwoBoneIk::new().match_target_rotation(true).target_rotation(given);
        let ik = ik.keep_end_rotation(keep);
        assert_turned_like(reaching(ik.clone()).solved().rotation("Hand"), given);
        let arm = reaching(ik.target(PROP)).with_prop(Transform::at(TARGET).with_rotation(held));
        assert_turned_like(arm.solved().rotation("Hand"), held);
    }
}

#[test]
fn scaled_target_leaves_bone_scales_untouched() {
    let arm = reaching(TwoBoneIk::new().target(PROP).match_target_rotation(true));
    let arm = arm.with_prop(Transform::at(TARGET).with_scale(Vec3::splat(0.1))).solved();
    assert_same_transform(arm.world("Hand"), Affine3A::from_translation(TARGET), 1e-5);
    for bone in ["Shoulder", "Elbow", "Hand"] {
        assert_eq!(arm.local(bone).scale, Vec3::ONE);
        assert_eq!(arm.local(bone).translation, arm.animated().local(bone).translation);
    }
}

#[test]
fn named_joints_carry_the_twist_bones_between_them() {
    let rig = skeleton(&[
        ("Shoulder", "", Vec3::ZERO),
        ("UpperTwist", "Shoulder", vec3(0.2, 0.02, 0.0)),
        ("Elbow", "UpperTwist", vec3(0.2, 0.0, -0.1)),
        ("LowerTwist", "Elbow", vec3(0.2, 0.0, 0.05)),
        ("Wrist", "LowerTwist", vec3(0.15, 0.01, 0.05)),
        ("Hand", "Wrist", vec3(0.05, 0.0, 0.0)),
    ]);
    let rig = with_random_axes(&rig, &mut fastrand::Rng::with_seed(1));
    let ik = TwoBoneIk::new().upper("Shoulder").mid("Elbow").target_position(TARGET);
    let arm = Puppet::new(&rig, "Hand", ik.pole_direction(Vec3::NEG_Y)).solved();
    assert_near(arm.at("Hand"), TARGET, 1e-5);
    assert_along(arm.elbow_side(), Vec3::NEG_Y.reject_from(TARGET));
    assert_turned_like(arm.rotation("Hand"), arm.animated().rotation("Hand"));
    for bone in ["UpperTwist", "LowerTwist", "Wrist"] {
        assert_eq!(arm.local(bone), arm.animated().local(bone));
    }
}

#[test]
fn outside_target_that_was_never_placed_leaves_the_pose_alone() {
    let arm = reaching(TwoBoneIk::new().target(PROP)).solved();
    assert_eq!(arm.status(), Status::BadInput);
    assert_eq!(bits(&arm.character), bits(&arm.animated().character));
}
