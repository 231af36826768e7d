use ik_tools::report::Measure::{FootHover, FootPenetration, FootSlide};

use super::*;

const FLOOR: &str =
    "(position: (0, -0.5, 0), components: [Collider(shape: Box(size: (60, 1, 60)))]),";
/// The mannequin's ankle height in metres, and its walk's stance time in seconds.
const ANKLE_HEIGHT: f32 = 0.085;
const WALK_STANCE: f32 = 0.567;

fn hero(components: &str) -> String {
    format!(r#"(name: "Hero", model: "builtin:mannequin", components: [{components}]),"#)
}

fn walker(speed: f32) -> String {
    hero(&format!(
        r#"AnimationPlayer(clip: "Walk"), FootIk(mode: Simple), Motion(velocity: (0, 0, {speed}))"#
    ))
}

fn block(centre: (f32, f32, f32), size: (f32, f32, f32)) -> String {
    format!("(position: {centre:?}, components: [Collider(shape: Box(size: {size:?}))]),")
}

#[test]
fn a_walk_at_its_own_speed_is_clean_with_or_without_physics() {
    for ground in [FLOOR, ""] {
        let report = report(&(walker(1.4) + ground), 3.0);
        assert_worst(&report, FootPenetration, 0.0, 1e-3);
        assert_worst(&report, FootHover, 0.0, 1e-4);
        assert_worst(&report, FootSlide, 0.0, 5e-3);
    }
}

#[test]
fn slide_is_the_excess_speed_times_the_stance_at_any_frame_rate() {
    for (speed, fps) in [(1.61, 60.0), (1.19, 60.0), (1.61, 30.0), (1.61, 144.0)] {
        let report = measured(load(&(walker(speed) + FLOOR), "", fps), 3.0);
        assert_worst(&report, FootSlide, 0.21 * WALK_STANCE, 0.02);
    }
}

#[test]
fn slide_is_measured_on_the_platform_that_is_stood_on() {
    let idle = hero(r#"AnimationPlayer(clip: "Idle"), FootIk(mode: Simple)"#);
    let platform = |motion: &str, rider: &str| {
        format!("(components: [Motion({motion})], children: [{FLOOR} {rider}]),")
    };
    let rider = idle.replace("FootIk(mode: Simple)", "FootIk(mode: Simple), CharacterRoot()");
    let carried = platform("velocity: (2, 0.5, 0), spin: (0, 45, 0)", &rider);
    assert_worst(&report(&carried, 2.0), FootSlide, 0.0, 2e-3);
    let left_behind = platform("velocity: (0.25, 0, 0)", "") + &idle;
    assert_worst(&report(&left_behind, 2.0), FootSlide, 0.5, 0.01);
}

#[test]
fn feet_that_cannot_get_down_to_the_ground_hover() {
    let pit = block((0.0, -0.8, 0.0), (9.0, 1.0, 9.0));
    let report = report(&(hero("FootIk(max_hip_drop: 0.1)") + &pit), 0.1);
    // The knees are a little bent at rest, and straighten.
    assert_worst(&report, FootHover, 0.2, 5e-3);
    assert_worst(&report, FootPenetration, 0.0, 0.0);
}

#[test]
fn ground_that_the_solver_does_not_see_is_still_penetrated() {
    let slabs =
        block((0.0, 0.06, 0.0), (9.0, 0.12, 9.0)) + &block((0.0, 0.16, 0.0), (9.0, 0.08, 9.0));
    let report = report(&(hero("FootIk(ray_height: 0.01)") + FLOOR + &slabs), 0.0);
    assert_worst(&report, FootPenetration, 0.2, 1e-4);
}

#[test]
fn a_roof_and_a_character_s_own_collider_are_not_ground() {
    let roof = block((0.0, 0.4, 0.0), (9.0, 0.1, 9.0));
    let report = report(
        &(hero("FootIk(mode: Simple), Collider(shape: Box(size: 0.6))") + FLOOR + &roof),
        0.1,
    );
    assert_worst(&report, FootPenetration, 0.0, 1e-4);
    assert_worst(&report, FootHover, 0.0, 1e-4);
}

#[test]
fn a_toe_or_a_heel_in_a_riser_is_as_deep_as_it_went_in() {
    let standing = hero("FootIk(mode: Simple)") + FLOOR;
    let scene = load(&standing, "", 60.0);
    let ankle = scene.entities().find(|it| it.name == "LeftFoot").unwrap().pose().position.z;
    // The heel is 0.05 m behind the ankle, and the toe's last joint 0.21 m ahead.
    for (centre, bone) in [(0.18 + 0.5, "Toe"), (-0.02 - 0.5, "Foot")] {
        let step = block((0.0, 0.1, ankle + centre), (9.0, 0.2, 1.0));
        let report = report(&(standing.clone() + &step), 0.0);
        let depth = assert_worst(&report, FootPenetration, 0.03, 3e-3);
        assert!(depth.bone.contains(bone), "{depth:?}");
    }
}

#[test]
fn a_sole_on_a_slope_sinks_as_its_ankle_tilts() {
    let slope = format!("(rotation: (-30, 0, 0), children: [{FLOOR}]),");
    let report = report(&(hero("FootIk(mode: Simple)") + &slope), 0.0);
    assert_worst(&report, FootPenetration, ANKLE_HEIGHT * (1.0 - 30f32.to_radians().cos()), 1e-3);
}
