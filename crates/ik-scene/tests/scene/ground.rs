use ik_scene::{Options, Scene};

use crate::support::*;

const FLOOR: &str =
    "(position: (0, -0.5, 0), components: [Collider(shape: Box(size: (99, 1, 99)))])";

#[test]
fn a_lift_is_in_place_before_the_rays_of_its_frame() {
    let mut scene = load(
        r#"(components: [Motion(velocity: (0, 0.3, 0))], children: [
            (position: (0, -0.5, 0), components: [Collider(shape: Box(size: (9, 1, 9)))]),
        ]),
        (name: "Crate", position: (2, 0, 0), components: [Motion(follow_ground: true)]),
        (model: "builtin:mannequin", components: [FootIk(smoothing: 0)])"#,
    );
    let ankle = at(&scene, "LeftFoot");
    for frame in 1..=30 {
        scene.step();
        let height = frame as f32 * 0.005;
        assert_near(at(&scene, "Crate"), [2.0, height, 0.0], 1e-5);
        assert_near(at(&scene, "LeftFoot"), ankle.with_y(ankle.y + height), 1e-4);
    }
}

#[test]
fn stairs_are_climbed_at_any_frame_rate() {
    let text = text(&format!(
        r#"{FLOOR}, (components: [Collider(shape: Stairs(steps: 20, rise: 0.2, run: 0.25))]),
        (name: "A", position: (0, 0, -0.999), components: [Motion(velocity: (0, 0, 2), follow_ground: true)])"#
    ));
    for fps in [1.0, 60.0] {
        let mut scene = Scene::from_text(&text, "s.ron", &Options::default().fps(fps)).unwrap();
        while scene.time() < 4.0 {
            let here = at(&scene, "A");
            let steps = if (0.0..5.0).contains(&here.z) { (here.z / 0.25).ceil() } else { 0.0 };
            assert_near(here, here.with_y(steps * 0.2), 1e-4);
            scene.step();
        }
    }
}

#[test]
fn own_colliders_sensors_and_roofs_are_not_ground() {
    let ball = "Collider(shape: Ball(radius: 0.1))";
    let mut scene = load(&format!(
        r#"{FLOOR}, (position: (0, 3, 0), components: [Collider(shape: Box(size: (9, 0.2, 9)))]),
        (components: [Collider(shape: Box(size: (9, 0.4, 9)), sensor: true)]),
        (name: "A", position: (0, 1, 0), components: [Motion(follow_ground: true), {ball}],
         children: [(position: (0, 0.3, 0), components: [{ball}])])"#
    ));
    for _ in 0..3 {
        assert_near(at(&scene, "A"), [0.0; 3], 1e-5);
        scene.step();
    }
}

#[test]
fn a_buried_child_of_a_tilted_parent_rises_straight_up() {
    let scene = load(&format!(
        r#"{FLOOR}, (position: (1, -20, 2), rotation: (30, 40, 0), scale: 3,
            children: [(name: "A", components: [Motion(follow_ground: true)])])"#
    ));
    assert_near(at(&scene, "A"), [1.0, 0.0, 2.0], 1e-4);
}

#[test]
fn the_fallback_floor_is_only_for_a_scene_with_no_collider() {
    let ankle = |others| {
        let hero =
            r#"(model: "builtin:mannequin", components: [FootIk(fallback_ground_height: 0.2)])"#;
        at(&load(&format!("{hero}, {others}")), "LeftFoot").y
    };
    assert!((ankle("") - ankle(FLOOR) - 0.2).abs() < 1e-4);
}

#[test]
fn a_collider_that_leaves_the_range_of_numbers_harms_nothing() {
    let mut scene = load(&format!(
        r#"{FLOOR}, (position: (9, 0, 0), components: [Collider(), Motion(velocity: (3e38, 0, 0), follow_ground: true)]),
        (name: "A", position: (0, 1, 0), components: [Motion(follow_ground: true)])"#
    ));
    play(&mut scene, 100);
    assert_near(at(&scene, "A"), [0.0; 3], 1e-5);
}

#[test]
fn a_fast_platform_is_never_lost() {
    let mut scene = load(
        r#"(components: [Collider(), Motion(velocity: (60, 6, 0))]),
        (name: "A", position: (0, 1, 0), components: [Motion(velocity: (60, 0, 0), follow_ground: true)])"#,
    );
    for frame in 0..50 {
        assert_near(at(&scene, "A"), [frame as f32, 0.5 + 0.1 * frame as f32, 0.0], 1e-4);
        scene.step();
    }
}
