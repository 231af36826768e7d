//! Awkward geometry has a fallback, and is no error.

use ik_core::{Status, Transform, TwoBoneIk};

use crate::support::*;

#[test]
fn target_on_the_shoulder_folds_the_limb_along_its_animated_line() {
    for (rig, hand) in [(bent_arm(), Vec3::ZERO), (straight_arm(0.5, 0.3), Vec3::X * 0.2)] {
        let arm = Puppet::new(&rig, "Hand", TwoBoneIk::new()).solved();
        assert_eq!(arm.status(), Status::Solved);
        assert_near(arm.at("Hand"), hand, 2e-5);
    }
}

#[test]
fn target_in_the_dead_zone_folds_the_limb_toward_it() {
    for (upper, lower) in [(0.5, 0.2), (0.2, 0.5)] {
        let mut arm = Puppet::new(&straight_arm(upper, lower), "Hand", TwoBoneIk::new());
        arm.reach_for(Vec3::Y * 0.1);
        assert_near(arm.at("Hand"), Vec3::Y * 0.3, 1e-5);
        assert!(!arm.reach().reached);
    }
}

#[test]
fn pole_along_the_target_line_or_on_the_shoulder_keeps_the_bend_plane() {
    let target = vec3(0.3, 0.4, 0.1);
    let ik = TwoBoneIk::new().target_position(target);
    let free = Puppet::new(&bent_arm(), "Hand", ik.clone()).solved();
    for pole in [target, -target, target * 50.0, Vec3::ZERO] {
        let by_direction = Puppet::new(&bent_arm(), "Hand", ik.clone().pole_direction(pole));
        let by_entity = Puppet::new(&bent_arm(), "Hand", ik.clone().pole_target(PROP));
        for arm in [by_direction, by_entity.with_prop(Transform::at(pole))] {
            assert_near(arm.solved().at("Elbow"), free.at("Elbow"), 1e-5);
        }
    }
}

#[test]
fn target_opposite_the_animated_hand_is_reached() {
    for rig in [bent_arm(), straight_arm(0.5, 0.5)] {
        for off in [0.0, 1e-7, 3e-6, 1e-5, 1e-4, 1e-2] {
            let mut arm = Puppet::new(&rig, "Hand", TwoBoneIk::new());
            arm.reach_for(vec3(-0.7, off, off));
            assert_near(arm.at("Hand"), vec3(-0.7, off, off), 2e-5);
        }
    }
}

#[test]
fn limb_animated_shut_opens() {
    let mut arm = Puppet::new(&straight_arm(0.5, -0.5), "Hand", TwoBoneIk::new());
    arm.reach_for(vec3(0.1, 0.6, 0.2));
    assert_near(arm.at("Hand"), vec3(0.1, 0.6, 0.2), 1e-5);
}

#[test]
fn one_bone_of_no_length_leaves_the_aiming_to_the_other() {
    for (upper, lower) in [(0.0, 0.4), (0.4, 0.0), (1e-9, 0.4), (0.4, 1e-9)] {
        for distance in [0.1, 0.4, 3.0] {
            let mut arm = Puppet::new(&straight_arm(upper, lower), "Hand", TwoBoneIk::new());
            arm.reach_for(vec3(0.0, 0.6, 0.8) * distance);
            assert_near(arm.at("Hand"), vec3(0.0, 0.6, 0.8) * 0.4, 1e-5);
        }
    }
}

#[test]
fn two_bones_of_no_length_stay_as_they_are_and_report_the_miss() {
    for distance in [0.0, 0.5] {
        let mut arm = Puppet::new(&straight_arm(0.0, 0.0), "Hand", TwoBoneIk::new());
        arm.reach_for(Vec3::Y * distance);
        assert_eq!(arm.status(), Status::Solved);
        assert_same_transform(arm.world("Elbow"), Affine3A::IDENTITY, 1e-6);
        assert_close(arm.reach().miss, distance, 1e-6);
    }
}

#[test]
fn hand_of_zero_scale_still_arrives() {
    for matches in [false, true] {
        let ik = TwoBoneIk::new().match_target_rotation(matches);
        let mut arm = Puppet::new(&bent_arm(), "Hand", ik);
        arm.authored("Hand").scale = Vec3::ZERO;
        arm.reach_for(Vec3::Y * 0.5);
        assert_near(arm.at("Hand"), Vec3::Y * 0.5, 1e-5);
    }
}

#[test]
fn target_of_zero_scale_is_still_reached() {
    let ik = TwoBoneIk::new().target(PROP).match_target_rotation(true);
    let hidden = Transform::at(Vec3::Y * 0.5).with_scale(Vec3::ZERO);
    let arm = Puppet::new(&bent_arm(), "Hand", ik).with_prop(hidden).solved();
    assert_same_transform(arm.world("Hand"), Affine3A::from_translation(Vec3::Y * 0.5), 1e-5);
}

#[test]
fn zero_scale_in_or_above_the_limb_leaves_the_pose_alone_until_it_ends() {
    for bone in ["Chest", "Shoulder", "Elbow"] {
        let mut arm = Puppet::new(&bent_arm(), "Hand", TwoBoneIk::new());
        arm.authored(bone).scale = Vec3::ZERO;
        arm.reach_for(Vec3::Y * 0.5);
        assert_eq!(arm.status(), Status::BadInput, "{bone}");
        assert_eq!(bits(&arm.character), bits(&arm.animated().character));
        arm.authored(bone).scale = Vec3::ONE;
        assert_near(arm.solved().at("Hand"), Vec3::Y * 0.5, 1e-5);
    }
}
