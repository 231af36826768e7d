use glam::Vec3;
use ik_core::Transform;
use ik_tools::report::Measure::{AimError, JointJump, JointTurn, ReachError};

use super::*;

const RECEDING: &str =
    r#"(name: "Ball", position: (0.6, 0, 0), components: [Motion(velocity: (0.1, 0, 0))]),"#;

#[test]
fn a_ball_that_rolls_out_of_reach_gives_the_worst_miss_and_the_percentile() {
    let report = measured(load(&(arm("", "") + RECEDING), "", 100.0), 10.0);
    let miss = assert_worst(&report, ReachError, 1.0, 1e-3);
    assert_eq!((miss.bone.as_str(), miss.when.frame, miss.samples), ("Hand", 1000, 1001));
    assert!((0.989..0.998).contains(&miss.p99), "{miss:?}");
}

#[test]
fn the_goal_of_a_limb_is_offset_along_the_unscaled_axes_of_its_target() {
    let ball = r#"(name: "Ball", position: (0.5, 0, 0), rotation: (0, 90, 0), scale: 3),"#;
    let giant = "components: [CharacterSettings(length_scale: 2)],";
    let report = report(&(arm(giant, "target_offset: (0, 0, 0.2)") + ball), 0.0);
    assert_worst(&report, ReachError, 0.5 + 0.4 - 0.6, 1e-4);
}

#[test]
fn a_hand_that_a_later_constraint_carries_off_has_missed() {
    let look = "LookAt(target_position: (9, 0, 0), max_angle: 60)";
    let body = format!("(components: [{look}], children: [{}]),", arm("", ""));
    let report = report(&(body + r#"(name: "Ball", position: (0.5, 0, 0))"#), 0.0);
    assert_worst(&report, ReachError, 0.5, 1e-4);
    assert_worst(&report, AimError, 30.0, 1e-2);
}

#[test]
fn the_warm_up_is_left_out() {
    let ball = r#"(name: "Ball", components: [Keyframes(keys: [
        (time: 0, position: (1.6, 0, 0)), (time: 1, position: (0.6, 0, 0))])]),"#;
    let report = measured(load(&(arm("", "") + ball), "warm_up: 0.75,", 60.0), 1.0);
    assert_eq!(assert_worst(&report, ReachError, 0.25, 1e-4).when.frame, 45);
    assert_eq!(report.frames, 16);
}

#[test]
fn reach_error_ignores_a_fading_weight_but_not_a_steady_partial_one() {
    let ball = r#"(name: "Ball", position: (0, 0.5, 0))"#;
    let fade = r#"components: [Script(source: "function on_update(dt)
        ik_set_weight('Hand', get('Hand', 'TwoBoneIk.weight') + dt * 2) end")],"#;
    let faded = report(&(arm(fade, "weight: 0") + ball), 1.0);
    assert!((28..=32).contains(&assert_worst(&faded, ReachError, 0.0, 1e-4).samples));
    assert!(stats(&report(&(arm("", "weight: 0.5") + ball), 0.1), ReachError).worst > 0.1);
}

#[test]
fn a_crowd_is_one_section_that_names_its_worst_copy() {
    let crowd = arm("crowd: (count: 9, spacing: 2),", "");
    let scene = load(&(crowd + r#"(name: "Ball", position: (-5, 0, -7))"#), "", 60.0);
    let arms = scene.entities().filter(|entity| entity.name == "Arm");
    let distances =
        arms.map(|arm| (arm.pose().position.distance(Vec3::new(-5., 0., -7.)), arm.copy));
    let (distance, copy) = distances.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
    let report = measured(scene, 0.0);
    let miss = assert_worst(&report, ReachError, distance - 0.6, 1e-4);
    assert_eq!((miss.when.copy, miss.samples), (Some(copy), 9));
    assert_eq!(Vec::from_iter(report.sections.iter().map(|it| it.copies)), [9, 9]);
}

#[test]
fn characters_of_one_name_or_under_one_level_are_kept_apart() {
    let nested = arm("components: [CharacterRoot()],", "");
    let level = format!(r#"(name: "Level", children: [{nested}]),"#);
    let report = report(&(arm("", "").repeat(2) + &level + RECEDING), 0.0);
    let names: Vec<_> = report.sections.iter().map(ToString::to_string).collect();
    let hand = "TwoBoneIk on Arm/Hand";
    assert_eq!(names, ["Arm", hand, "Arm", hand, "Level/Arm", "TwoBoneIk on Level/Arm/Hand"]);
}

#[test]
fn a_snap_is_a_jump_and_steady_travel_is_not() {
    let turret = r#"
        (name: "Cart", components: [Motion(velocity: (0, 5, 0))], children: [
            (name: "Ball", components: [Keyframes(keys: [(time: 0.5, position: (0, 0, 5)), (time: 0.5, position: (5, 0, 0))])]),
            (name: "Gun", scale: (-1, 2, 1), components: [LookAt(target: "Ball", max_angle: 180)], children: [
                (name: "Muzzle", position: (0, 0, 1), components: [RotationLimit()])])])"#;
    assert_worst(&report(turret, 0.4), JointJump, 0.0, 1e-4);
    let report = report(turret, 1.0);
    assert_worst(&report, JointJump, 50f32.sqrt(), 1e-3);
    let turn = assert_worst(&report, JointTurn, 90.0, 1e-2);
    assert_eq!((turn.bone.as_str(), turn.when.frame), ("Gun", 30));
    let muzzle = report.sections.last().unwrap().stats_of(JointJump).unwrap();
    assert!((muzzle.worst - 2f32.sqrt()).abs() < 1e-3, "{muzzle:?}");
}

#[test]
fn a_nan_pose_counts_as_infinite_error() {
    let mut scene =
        load(&(arm("", "") + RECEDING), "limits: [(measure: JointTurn, worst: 180)],", 60.0);
    let mut recorder = Recorder::new(&scene);
    assert!(record(&mut scene, &mut recorder, 0.1).passes());
    let elbow = scene.entities().find(|entity| entity.name == "Elbow").unwrap().entity;
    scene.world_mut().get::<&mut Transform>(elbow).unwrap().translation = Vec3::NAN;
    let report = record(&mut scene, &mut recorder, 0.2);
    assert_eq!(stats(&report, JointJump).worst, f32::INFINITY);
    assert!(!report.passes());
}

#[test]
fn a_short_chain_misses_by_the_length_that_it_lacks() {
    let snake = r#"(model: "builtin:snake", bones: {
        "Tail": [ChainIk(root: "Spine0", target: "Ball", target_offset: (0, 1, 0))]}),"#;
    let report = report(&format!(r#"{snake} (name: "Ball", position: (0, 2.05, 0))"#), 0.1);
    assert_eq!(assert_worst(&report, ReachError, 3.0 - 2.4, 1e-3).bone.as_str(), "Tail");
}

#[test]
fn a_body_reports_the_effector_of_full_weight_that_misses_most() {
    let scene = r#"(name: "Ball", position: (0, 0, 2)),
        (name: "Robot", components: [FullBodyIk(effectors: [
            (bone: "Near", target_position: (1, 0, 0)),
            (bone: "Far", target: "Ball", target_offset: (0, 0, 1)),
            (bone: "Faded", target_position: (0, 9, 0), weight: 0.5),
        ], bones: [(bone: "Base", locked: true)])], children: [(name: "Base", children: [
            (name: "Near", position: (1, 0, 0)), (name: "Far", position: (0, 0, 1)), (name: "Faded", position: (0, 1, 0)),
        ])])"#;
    assert_eq!(assert_worst(&report(scene, 0.0), ReachError, 2.0, 1e-4).bone.as_str(), "Far");
}
