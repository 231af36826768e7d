//! The measures of a leg's pose.

use ik_tools::report::Measure::{
    ExcessJointSpeed, FootHover, FootSlide, HipDrop, JointOverfold, JointReversal,
};

use super::*;

/// Legs of two bones of 0.5 m with knees bent by 73.7°, on floors at these heights. `more` goes on
/// the left knee.
fn legs(left: &str, right: f32, feet: &str, more: &str) -> String {
    let leg = |side: &str, x: f32, more: &str| {
        format!(
            r#"(position: ({x}, 0, 0), children: [(position: (0, -0.4, 0.3), components: [{more}], children: [
                (name: "{side}Foot", position: (0, -0.4, -0.3))])])"#
        )
    };
    format!(
        r#"(position: (1, -0.5, 0), components: [Collider(shape: Box(size: (2, 1, 2))), {left}]),
        (position: (-1, {}, 0), components: [Collider(shape: Box(size: (2, 1, 2)))]),
        (components: [FootIk({feet})], children: [(name: "Hips", position: (0, 0.8, 0), children: [{}, {}])])"#,
        right - 0.5,
        leg("Left", 0.1, more),
        leg("Right", -0.1, "")
    )
}

/// The bend of such a knee, in degrees, with its ankle this far from its hip.
fn bend(span: f32) -> f32 {
    2.0 * span.acos().to_degrees()
}

#[test]
fn hips_that_drop_fold_the_other_knee() {
    let report = report(&legs("", -0.39, "mode: Simple", ""), 0.1);
    assert_worst(&report, HipDrop, 0.39, 1e-3);
    assert_worst(&report, JointOverfold, bend(0.41) - 125.0, 0.1);
    assert_worst(&report, JointReversal, 0.0, 1e-3);
    assert_worst(&report, ExcessJointSpeed, 0.0, 0.5);
}

#[test]
fn a_floor_that_rises_turns_a_knee_faster_than_its_clip() {
    let report =
        report(&legs("Motion(velocity: (0, 0.6, 0))", 0.0, "mode: Simple, smoothing: 0", ""), 0.2);
    assert_worst(&report, ExcessJointSpeed, (bend(0.79) - bend(0.8)) * 60.0, 0.5);
    assert_worst(&report, JointOverfold, 0.0, 1e-3);
}

#[test]
fn a_knee_that_is_bent_backward_is_reversed() {
    // The thigh stays, and the shin swings from 73.7° behind its line to 53.1° ahead of it.
    let kick = "LookAt(target_position: (0.1, 0.4, 9), aim_axis: (0, -0.8, -0.6), up_axis: (1, 0, 0), max_angle: 180)";
    let report = report(&legs("", 0.0, "", kick), 0.1);
    assert_worst(&report, JointReversal, 53.13, 0.1);
}

#[test]
fn a_stepping_turn_is_neither_slide_nor_hover() {
    let hero = r#"(model: "builtin:mannequin", components: [
        AnimationPlayer(clip: "Idle"), FootIk(), Motion(spin: (0, 90, 0))])"#;
    let report = report(hero, 4.0);
    assert_worst(&report, FootSlide, 0.0, 0.01);
    assert_worst(&report, FootHover, 0.0, 0.01);
    let dragged = self::report(&hero.replace("FootIk()", "FootIk(lock: false)"), 4.0);
    assert!(stats(&dragged, FootSlide).worst > 0.1);
}
