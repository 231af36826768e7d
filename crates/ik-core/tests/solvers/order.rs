//! The order of constraints, which never depends on the order that they were added in.

use ik_core::{Constraint, FlatGround, FootIk, LookAt, Run, TwoBoneIk};

use crate::support::*;

const HANDLE: Vec3 = vec3(-0.1, 1.2, 0.25);
const LOOK_TARGET: Vec3 = vec3(1.0, 1.5, 2.0);

fn reach(target: &str) -> TwoBoneIk {
    TwoBoneIk::new().target(target).target_position(HANDLE)
}

fn look(target: &str) -> LookAt {
    LookAt::new().target(target).target_position(LOOK_TARGET).max_angle(180.0)
}

fn solve<const N: usize>(mut constraints: [(&str, Constraint); N]) -> Puppet {
    let solve = |list| Puppet::with_all(&biped(), list).solved_on(&FlatGround::at(-0.1));
    let forward = solve(constraints.clone());
    constraints.reverse();
    assert_eq!(bits(&solve(constraints).character), bits(&forward.character));
    forward
}

#[track_caller]
fn assert_looks_at(person: &Puppet, bone: &str, point: Vec3) {
    assert_along(person.axis(bone, Vec3::Z), point - person.at(bone));
}

#[test]
fn feet_go_before_limbs_and_limbs_before_looks() {
    let person = solve([
        ("Head", look("RightHand").into()),
        ("RightHand", reach("").into()),
        ("Root", FootIk::new().into()),
    ]);
    assert_close(person.at("Hips").y, 0.88, 1e-5);
    assert_near(person.at("RightHand"), HANDLE, 1e-5);
    assert_looks_at(&person, "Head", HANDLE);
}

#[test]
fn parents_go_before_children() {
    let person = solve(["Head", "Spine", "Neck"].map(|bone| (bone, look("").into())));
    for bone in ["Head", "Spine", "Neck"] {
        assert_looks_at(&person, bone, LOOK_TARGET);
    }
}

#[test]
fn grip_that_moves_on_the_same_rig_is_held_with_no_lag() {
    let mut person = solve([("RightHand", reach("").into()), ("LeftHand", reach("Grip").into())]);
    for frame in 0..20 {
        person.reach_for(HANDLE + Vec3::Y * 0.01 * frame as f32);
        assert_near(person.at("LeftHand"), person.at("Grip"), 1e-5);
    }
}

#[test]
fn limb_goes_after_the_one_that_moves_its_pole() {
    let left = reach("").pole_target("Grip");
    let right = reach("").target_position(vec3(-0.2, 1.8, 0.2));
    let person = solve([("LeftHand", left.into()), ("RightHand", right.into())]);
    let side =
        |bone| (person.at(bone) - person.at("LeftArm")).reject_from(HANDLE - person.at("LeftArm"));
    assert_along(side("LeftElbow"), side("Grip"));
}

#[test]
fn early_spine_turns_before_the_hand_reaches() {
    let with_spine =
        |run| solve([("RightHand", reach("").into()), ("Spine", look("").run(run).into())]);
    assert_near(with_spine(Run::Early).at("RightHand"), HANDLE, 1e-5);
    let carried_off = with_spine(Run::InOrder);
    assert!(carried_off.reach().miss > 0.05);
    assert_close(carried_off.reach().miss, carried_off.at("RightHand").distance(HANDLE), 1e-6);
}

#[test]
fn late_hand_reaches_after_the_spine_turns() {
    let person =
        solve([("RightHand", reach("").run(Run::Late).into()), ("Spine", look("").into())]);
    assert_near(person.at("RightHand"), HANDLE, 1e-5);
    assert_looks_at(&person, "Spine", LOOK_TARGET);
}

#[test]
fn parents_win_where_a_child_moves_its_parents_target() {
    let person = solve([("RightArm", look("Grip").into()), ("RightElbow", look("").into())]);
    assert_looks_at(&person, "RightElbow", LOOK_TARGET);
}

#[test]
fn loop_does_not_make_a_constraint_outside_it_lag() {
    let person = solve([
        ("Neck", look("Grip").into()),
        ("RightElbow", look("LeftHand").into()),
        ("LeftElbow", look("RightHand").into()),
    ]);
    assert_looks_at(&person, "Neck", person.at("Grip"));
}

#[test]
fn crossed_arms_hold_each_other() {
    // A limb turns its shoulder but never moves it, so this is no loop.
    for [first, second] in [["Left", "Right"], ["Right", "Left"]] {
        let [first_hand, second_hand] = [first, second].map(|side| format!("{side}Hand"));
        let (elbow, shoulder) = (format!("{second}Elbow"), format!("{first}Arm"));
        let person =
            solve([(&first_hand, reach(&elbow).into()), (&second_hand, reach(&shoulder).into())]);
        assert_near(person.at(&first_hand), person.at(&elbow), 1e-5);
        assert_near(person.at(&second_hand), person.at(&shoulder), 1e-5);
    }
}
