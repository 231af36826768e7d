use glam::Vec3;
use ik_scene::{Options, Scene};
use ik_world::Transform;

use crate::support::*;

#[test]
fn motion_does_not_drift() {
    let mut scene = load(
        r#"(name: "A", position: (1000, 0, 0), components: [Motion(velocity: (0.01, 0, 0), spin: (0, 45, 0))])"#,
    );
    assert_near(at(&scene, "A"), [1000.0, 0.0, 0.0], 0.0);
    play(&mut scene, 60 * 802);
    assert_near(at(&scene, "A"), [1008.02, 0.0, 0.0], 1e-4);
    assert_near(pose(&scene, "A").rotation * Vec3::Z, Vec3::X, 1e-6);
}

#[test]
fn motion_is_in_the_parents_space() {
    let mut scene = load(
        r#"(rotation: (0, 90, 0), scale: 2, children: [
            (name: "A", rotation: (90, 0, 0), components: [Motion(velocity: (0, 0, 1), spin: (0, 0, 90))]),
        ])"#,
    );
    play(&mut scene, 60);
    assert_near(at(&scene, "A"), [2.0, 0.0, 0.0], 1e-5);
    // +Z is pitched to -Y, spun to +X, and turned by the parent to -Z.
    assert_near(pose(&scene, "A").rotation * Vec3::Z, Vec3::NEG_Z, 1e-5);
}

#[test]
fn motion_goes_on_from_where_the_host_puts_the_entity() {
    let mut scene = load(r#"(name: "A", components: [Motion(velocity: (1, 0, 0))])"#);
    play(&mut scene, 30);
    let entity = scene.entities().next().unwrap().entity;
    scene.world_mut().get::<&mut Transform>(entity).unwrap().translation = Vec3::Z;
    play(&mut scene, 60);
    assert_near(at(&scene, "A"), [1.0, 0.0, 1.0], 1e-6);
}

/// The entity's x in frames 0 to 8, at two frames a second.
fn path_of(keyframes: &str) -> Vec<f32> {
    let text = text(&format!(r#"(name: "A", position: (7, 0, 0), components: [{keyframes}])"#));
    let mut scene = Scene::from_text(&text, "s.ron", &Options::default().fps(2.0)).unwrap();
    let next = |_| {
        let x = at(&scene, "A").x;
        scene.step();
        x
    };
    (0..9).map(next).collect()
}

#[test]
fn keys_are_linear_between_and_held_outside() {
    let keys = "keys: [(time: 1, position: (2, 0, 0)), (time: 1.5, rotation: (0, 9, 0)), (time: 3, position: (6, 0, 0))]";
    assert_eq!(
        path_of(&format!("Keyframes({keys})")),
        [2.0, 2.0, 2.0, 3.0, 4.0, 5.0, 6.0, 6.0, 6.0]
    );
    assert_eq!(path_of(&format!("Keyframes({keys}, looping: true)"))[5..], [5.0, 2.0, 2.0, 2.0]);
}

#[test]
fn two_keys_at_one_time_make_a_jump() {
    let keys = "Keyframes(keys: [(time: 1, position: (1, 0, 0)), (time: 1, position: (5, 0, 0))])";
    assert_eq!(path_of(keys)[..4], [1.0, 1.0, 5.0, 5.0]);
}

#[test]
fn a_channel_with_no_keys_is_left_alone() {
    assert_eq!(path_of("Keyframes(looping: true)"), [7.0; 9]);
    let turning =
        "Keyframes(keys: [(rotation: (0, 9, 0))], looping: true), Motion(velocity: (2, 0, 0))";
    assert_eq!(path_of(turning)[..3], [7.0, 8.0, 9.0]);
}

#[test]
fn angles_are_interpolated_as_written() {
    let mut scene = load(
        r#"(name: "A", components: [Keyframes(keys: [(rotation: (0, 0, 0)), (time: 1, rotation: (0, 360, 0))])])"#,
    );
    play(&mut scene, 15);
    assert_near(pose(&scene, "A").rotation * Vec3::Z, Vec3::X, 1e-6);
}
