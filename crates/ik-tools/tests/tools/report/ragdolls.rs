use super::*;

fn hero(components: &str) -> String {
    format!(r#"(name: "Hero", model: "builtin:mannequin", components: [{components}])"#)
}

#[test]
fn a_slack_arm_is_as_far_from_its_target_as_a_quarter_turn_takes_it() {
    let hero = hero(r#"Ragdoll(mode: Powered, bones: [(bone: "LeftArm", strength: 0)])"#);
    // The wrist swings from the T-pose to the side, 0.55 m from the shoulder.
    assert_worst(&report(&hero, 3.0), Measure::ReachError, 0.55 * std::f32::consts::SQRT_2, 0.08);
}

#[test]
fn a_fall_is_no_fault_of_the_limbs_and_the_roots_jump_is_no_pop() {
    let hero = r#"(name: "Hero", model: "builtin:mannequin",
        bones: {"Head": [LookAt(target_position: (0, 1.6, 1000), max_angle: 180)]},
        components: [Motion(velocity: (0, 0, 2)), Ragdoll(), Tracks(list: [(path: "Ragdoll.mode",
            keys: [(time: 0, value: Animated), (time: 0.2, value: Limp), (time: 4, value: Animated)])])])"#;
    let report = report(hero, 4.5);
    assert_worst(&report, Measure::AimError, 0.0, 0.1);
    assert!(stats(&report, Measure::JointJump).worst < 0.15);
}
