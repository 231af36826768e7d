//! A limb moves smoothly, and bends the way that it should.

use ik_core::{Skeleton, TwoBoneIk};

use crate::support::*;

/// Follows `path`, and checks that the hand is on it and no bone turns too far in a frame.
#[track_caller]
fn follow(arm: &mut Puppet, path: impl IntoIterator<Item = Vec3>, max_degrees: f32, case: &str) {
    let mut last: Option<[Quat; 2]> = None;
    for target in path {
        arm.reach_for(target);
        assert_near(arm.at("Hand"), target, 1e-5);
        let now = ["Shoulder", "Elbow"].map(|bone| arm.rotation(bone));
        for (was, now) in last.into_iter().flatten().zip(now) {
            let jump = degrees_apart(was, now);
            assert!(jump < max_degrees, "{case}: a bone turned {jump}° at {target}");
        }
        last = Some(now);
    }
}

#[test]
fn circles_in_any_plane_cause_no_jump_or_roll() {
    // The arm's singular directions are −X, and along its pole. These pass through and near them.
    for rig in [bent_arm(), straight_arm(0.5, 0.5)] {
        for pole in [Vec3::ZERO, Vec3::NEG_Z, Vec3::NEG_Y, Vec3::X] {
            for normal in [Vec3::X, Vec3::Y, Vec3::Z, vec3(0.0, 1.0, 1.0), vec3(1.0, 1.0, 1.0)] {
                for lift in [0.0, 1e-5, 0.002, 0.03, 0.15, 0.3] {
                    let normal = normal.normalize();
                    let start = normal.any_orthonormal_vector() * 0.6 + normal * lift;
                    let circle = (0..450).map(|degree| turn(normal, degree as f32) * start);
                    let mut arm = Puppet::new(&rig, "Hand", TwoBoneIk::new().pole_direction(pole));
                    follow(&mut arm, circle, 7.5, &format!("pole {pole} about {normal} + {lift}"));
                }
            }
        }
    }
}

#[test]
fn hand_goes_overhead_without_a_roll() {
    for pole in [Vec3::ZERO, Vec3::NEG_Z] {
        let mut arm = Puppet::new(&bent_arm(), "Hand", TwoBoneIk::new().pole_direction(pole));
        let arc = (-80..140).map(|degree| turn(Vec3::Z, degree as f32) * Vec3::X * 0.9);
        follow(&mut arm, arc, 1.01, "overhead");
        assert_along(arm.elbow_side(), Vec3::NEG_Z);
    }
}

#[test]
fn hand_passes_exactly_opposite_its_animated_position_without_a_pop() {
    let mut arm = Puppet::new(&bent_arm(), "Hand", TwoBoneIk::new());
    let circle = (0..=360).map(|degree| turn(Vec3::Z, degree as f32) * Vec3::X * 0.7);
    follow(&mut arm, circle, 1.01, "opposite");
}

#[test]
fn elbow_settles_on_its_pole_after_the_hand_has_passed_it() {
    let mut arm = Puppet::new(&bent_arm(), "Hand", TwoBoneIk::new().pole_direction(Vec3::NEG_Z));
    let path = (0..180).map(|degree| turn(Vec3::Y, degree.min(100) as f32) * Vec3::X * 0.6);
    follow(&mut arm, path, 7.5, "past the pole");
    assert_along(arm.elbow_side(), Vec3::NEG_Z.reject_from(arm.at("Hand")));
}

#[test]
fn elbow_keeps_its_side_as_the_target_goes_out_of_reach_and_back() {
    let mut arm = Puppet::new(&bent_arm(), "Hand", TwoBoneIk::new());
    for distance in [0.5, 0.99, 1.0, 1.5, 1.0, 0.99, 0.5] {
        arm.reach_for(Vec3::X * distance);
        let out = f32::max(0.25 - distance * distance / 4.0, 0.0).sqrt();
        assert_near(arm.elbow_side(), Vec3::NEG_Z * out, 1e-4);
    }
}

#[test]
fn straight_animation_bends_about_the_last_bent_poses_hinge() {
    for hinge in [Vec3::Y, Vec3::NEG_Y, Vec3::Z, vec3(0.0, -1.0, -1.0).normalize()] {
        let mut arm = Puppet::new(&straight_arm(0.5, 0.5), "Hand", TwoBoneIk::new());
        for bend in [40.0, 10.0, 1.0, 0.0, -2.0, 0.0, 30.0] {
            arm.authored("Elbow").rotation = turn(hinge, bend);
            arm.reach_for(Vec3::X * 0.6);
            assert_along(arm.elbow_side(), Vec3::X.cross(hinge));
        }
    }
}

/// An arm with this bend about +Z at rest, which points its elbow toward −Y.
fn bent_at_rest(degrees: f32) -> Skeleton {
    edited(&straight_arm(0.5, 0.5), |bone, rest| {
        if bone == "Elbow" {
            rest.rotation = turn(Vec3::Z, degrees);
        }
    })
}

#[test]
fn limb_that_starts_straight_bends_about_its_rest_poses_hinge() {
    for rest_bend in [1.0, 30.0] {
        let mut arm = Puppet::new(&bent_at_rest(rest_bend), "Hand", TwoBoneIk::new());
        arm.authored("Elbow").rotation = Quat::IDENTITY;
        arm.reach_for(Vec3::X * 0.6);
        assert_along(arm.elbow_side(), Vec3::NEG_Y);
    }
}

#[test]
fn joint_pushed_past_straight_does_not_roll_over_to_face_its_pole() {
    let ik = TwoBoneIk::new().pole_direction(Vec3::NEG_Y);
    let mut arm = Puppet::new(&bent_at_rest(20.0), "Hand", ik);
    arm.reach_for(Vec3::X * 0.6);
    for bend in [-1.0, -3.0, -5.0] {
        arm.authored("Elbow").rotation = turn(Vec3::Z, bend);
        for distance in [1.2, 1.0, 0.9999, 0.99, 0.6] {
            arm.reach_for(Vec3::X * distance);
            assert_along(arm.axis("Shoulder", Vec3::Z), Vec3::Z);
        }
    }
}

#[test]
fn joint_pushed_past_straight_is_not_bent_much_further_that_way() {
    let mut arm = Puppet::new(&bent_at_rest(20.0), "Hand", TwoBoneIk::new());
    arm.reach_for(Vec3::X * 0.6);
    for bend in [1.0, 3.0, 5.0] {
        arm.authored("Elbow").rotation = turn(Vec3::Z, -bend);
        let animated = arm.animated().elbow_side().y;
        for millimetres in 0..200 {
            arm.reach_for(Vec3::X * (1.0 - millimetres as f32 * 5e-4));
            let backward = arm.elbow_side().y;
            assert!(backward < animated * 1.5, "at −{bend}° the elbow went {backward} m backward");
        }
    }
}

#[test]
fn target_on_the_animated_hand_changes_nothing() {
    for bend in [0.0, 0.5, -2.0, 5.0, 45.0, 120.0, 178.0] {
        let mut arm = Puppet::new(&bent_at_rest(20.0), "Hand", TwoBoneIk::new());
        arm.step();
        arm.authored("Elbow").rotation = turn(Vec3::Z, bend);
        let animated = arm.animated();
        arm.reach_for(animated.at("Hand"));
        assert_near(arm.at("Elbow"), animated.at("Elbow"), 1e-4);
        assert_along(arm.axis("Elbow", Vec3::Z), Vec3::Z);
    }
}
