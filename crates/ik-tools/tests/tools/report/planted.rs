//! Planted feet against simple ones, for a walk that is moved too fast or too slowly.

use ik_tools::report::Measure::{FootHover, FootPenetration, FootSlide, JointTurn};

use super::*;

const SLAB: &str = "(position: (0, -0.5, 0), components: [Collider(shape: Box(size: (9, 1, 60)))])";
const STAIRS: &str = "components: [Collider(shape: Stairs(steps: 30, rise: 0.15, run: 0.35))]";

/// The test grounds, each with the height that the walker starts from.
fn grounds() -> [(String, f32); 5] {
    let slope = |degrees: i32| (format!("(rotation: ({degrees}, 0, 0), children: [{SLAB}])"), 0.2);
    let up = format!("(position: (0, 0, -1.1), {STAIRS})");
    let down = format!("(position: (0, 0, 8.6), rotation: (0, 180, 0), {STAIRS})");
    [slope(0), slope(-30), slope(30), (up, 2.0), (down, 9.0)]
}

fn walk((ground, height): &(String, f32), speed: f32, feet: &str, fps: f64) -> Report {
    let entities = format!(
        r#"{ground}, (model: "builtin:mannequin", position: (0, {height}, 0), components: [
            AnimationPlayer(clip: "Walk"), FootIk({feet}),
            Motion(velocity: (0, 0, {speed}), follow_ground: true)])"#
    );
    measured(load(&entities, "warm_up: 0.5,", fps), 3.5)
}

#[test]
fn slide_falls_by_nine_tenths_and_soles_stay_out_of_slopes_and_stairs() {
    for ground in grounds() {
        for (speed, fps) in [(1.19, 60.0), (1.61, 60.0), (1.61, 30.0)] {
            let [plain, planted] = ["mode: Simple", ""].map(|feet| walk(&ground, speed, feet, fps));
            let worst = |measure| stats(&planted, measure).worst;
            let case = format!("{} at {speed} m/s and {fps} fps", ground.0);
            assert!(worst(FootSlide) < 0.1 * stats(&plain, FootSlide).worst, "{case}");
            assert!(worst(FootPenetration) < 0.005, "{case}: {}", worst(FootPenetration));
        }
    }
}

#[test]
fn a_crowd_that_walks_over_hills_and_stairs_keeps_its_feet_in_place() {
    let text = std::fs::read_to_string(CROWD).unwrap();
    let text = text
        .replace(
            r#"Locomotion(clips: ["Idle", "Walk", "Run"])"#,
            r#"AnimationPlayer(clip: "Walk")"#,
        )
        .replace("(0, 0, 2.2)", "(0, 0, 1.4)");
    let scene = Scene::from_text(&text, CROWD, &Options::default().crowd_count(40)).unwrap();
    let report = measured(scene, 10.0);
    for (measure, most) in [(FootSlide, 0.001), (FootPenetration, 0.001), (FootHover, 0.02)] {
        assert!(stats(&report, measure).p99 < most, "{:?}", stats(&report, measure));
    }
}

/// A pop takes one frame at any rate. Motion that is merely fast is spread over more of them.
#[test]
fn no_joint_pops() {
    for ground in grounds() {
        for speed in [1.19, 1.61] {
            let turn = stats(&walk(&ground, speed, "", 240.0), JointTurn);
            assert!(turn.worst < 8.0, "{} at {speed} m/s: {turn:?}", ground.0);
        }
    }
}
