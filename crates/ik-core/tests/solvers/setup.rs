//! A wrong set-up is refused, with the field, the value and the likely fix.

use ik_core::{
    Character, Constraint, Field, FootIk, LookAt, NoPhysics, Resolved, SetupError, Solver, Status,
    TwoBoneIk,
};

use crate::support::*;

#[track_caller]
fn assert_refused(bone: &str, constraint: impl Into<Constraint>, field: Option<Field>, says: &str) {
    let error = Character::builder(&biped()).add(bone, constraint).unwrap_err();
    assert_eq!(error.field(), field, "{error}");
    assert!(error.to_string().contains(says), "{error}");
}

#[test]
fn name_that_matches_nothing_suggests_a_near_one() {
    assert_refused("LeftHnad", TwoBoneIk::new(), None, r#"did you mean "LeftHand""#);
    assert_refused("Head", LookAt::new().target("Gripp"), Some("target"), r#""Grip""#);
    let ik = TwoBoneIk::new().pole_target("Moon");
    assert_refused("LeftHand", ik, Some("pole_target"), r#"pole_target "Moon" matches nothing"#);
    assert_refused("Root", FootIk::new().hips("Pelvis"), Some("hips"), r#""Pelvis""#);
}

#[test]
fn limb_needs_two_joints_above_its_end() {
    for bone in ["Root", "Hips"] {
        assert_refused(bone, TwoBoneIk::new(), None, "needs two joints above it");
    }
    assert_refused("Root", FootIk::new().left_foot("Hips"), Some("left_foot"), "two joints");
}

#[test]
fn named_joints_must_lie_above_each_other() {
    for mid in ["RightElbow", "LeftHand"] {
        assert_refused("LeftHand", TwoBoneIk::new().mid(mid), Some("mid"), "is not above");
    }
    let swapped = TwoBoneIk::new().upper("LeftElbow").mid("LeftArm");
    assert_refused("LeftHand", swapped, Some("upper"), r#""LeftElbow" is not above "LeftArm""#);
}

#[test]
fn feet_must_hang_on_legs_of_their_own_under_the_hips() {
    let says = "a leg of its own";
    assert_refused("Root", FootIk::new().right_foot("LeftFoot"), Some("right_foot"), says);
    assert_refused("Root", FootIk::new().left_foot("LeftKnee"), Some("left_foot"), says);
    assert_refused("Root", FootIk::new().hips("Spine"), Some("left_foot"), says);
    assert_refused("Root", FootIk::new().left_foot("").right_foot(""), None, "both empty");
}

#[test]
fn joint_index_out_of_range_is_refused() {
    let rig = head();
    let mut builder = Character::builder(&rig);
    for (joint, target) in [(9, Resolved::Unset), (1, Resolved::Joint(9))] {
        let added = builder.add_resolved(joint, LookAt::new().into(), &[target]);
        assert_eq!(added, Err(SetupError::NoSuchJoint(9)));
    }
}

#[test]
fn missing_target_switches_the_constraint_off_instead_of_aiming_at_the_origin() {
    let rig = bent_arm();
    let mut builder = Character::builder(&rig);
    let id = builder.add_resolved(3, TwoBoneIk::new().into(), &[Resolved::Missing]).unwrap();
    let mut arm = builder.build();
    Solver::new().solve([&mut arm], &NoPhysics, DT);
    assert_eq!((arm.status(id), arm.reach(id)), (Status::Off, None));
    assert_near(arm.world(3).translation.into(), Vec3::X * 0.8, 1e-6);
}
