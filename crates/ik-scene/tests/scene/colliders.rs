//! Shapes are measured by dropping probes on them.

use ik_scene::Scene;

use crate::support::*;

/// A probe that misses stays at this height.
const MISS: f32 = 50.0;

fn probes(positions: &[(f32, f32)]) -> String {
    let probe = |(x, z): &_| {
        format!(
            r#"(name: "Probe", position: ({x}, {MISS}, {z}), components: [Motion(follow_ground: true)]),"#
        )
    };
    positions.iter().map(probe).collect()
}

fn heights(scene: &Scene) -> Vec<f32> {
    scene
        .entities()
        .filter(|entity| entity.name == "Probe")
        .map(|probe| probe.pose().position.y)
        .collect()
}

#[track_caller]
fn assert_heights(entities: &str, expected: &[(f32, f32, f32)]) {
    let positions: Vec<_> = expected.iter().map(|&(x, z, _)| (x, z)).collect();
    let scene = load_beside_a_model(&(probes(&positions) + entities)).unwrap();
    for (got, (x, z, want)) in heights(&scene).into_iter().zip(expected) {
        assert!((got - want).abs() < 0.01, "{entities} at ({x}, {z}): got {got}, want {want}");
    }
}

#[test]
fn shapes_have_the_sizes_that_are_written() {
    let shape = |shape| format!("(components: [Collider(shape: {shape})])");
    assert_heights(
        &shape("Box(size: (2, 4, 6))"),
        &[(0.9, 2.9, 2.0), (1.1, 0.0, MISS), (0.0, 3.1, MISS)],
    );
    assert_heights(&shape("Ball(radius: 5)"), &[(0.0, 0.0, 5.0), (3.0, 0.0, 4.0)]);
    assert_heights(&shape("Capsule(radius: 0.5, height: 3)"), &[(0.0, 0.0, 1.5), (0.3, 0.0, 1.4)]);
    assert_heights(&shape("Capsule(radius: 0.5, height: 1)"), &[(0.0, 0.0, 0.5)]);
    assert_heights(
        &shape("Terrain(size: (4, 8), height: 0)"),
        &[(1.9, -3.9, 0.0), (2.1, 0.0, MISS)],
    );
    assert_heights(
        &shape(r#"Mesh(model: "models/arm.gltf")"#),
        &[(0.9, 0.9, 1.0), (1.1, 1.1, MISS)],
    );
    assert_heights(
        &shape("Stairs(steps: 3, rise: 0.2, run: 0.5, width: 4)"),
        &[
            (0.0, -0.01, MISS),
            (1.9, 0.49, 0.2),
            (-1.9, 0.51, 0.4),
            (0.0, 1.49, 0.6),
            (0.0, 1.51, MISS),
        ],
    );
}

#[test]
fn shapes_take_the_scales_and_rotations_above_them() {
    let cube =
        "(scale: (1, 3, 1), rotation: (0, 90, 0), components: [Collider(shape: Box(size: 2))])";
    assert_heights(
        &format!("(scale: (4, 2, 1), children: [{cube}])"),
        &[(3.9, 0.9, 6.0), (0.0, 1.1, MISS)],
    );
    assert_heights(
        "(scale: (5, 1, 1), components: [Collider(shape: Ball(radius: 1))])",
        &[(3.0, 0.0, 0.8)],
    );
    let mesh = r#"components: [Collider(shape: Mesh(model: "models/arm.gltf"))]"#;
    assert_heights(&format!("(scale: (-1, 2, 1), {mesh})"), &[(-0.5, 0.5, 2.0), (0.5, 0.5, MISS)]);
    assert_heights(
        "(scale: (1, 1, -1), components: [Collider(shape: Stairs())])",
        &[(0.0, -0.4, 0.34)],
    );
    assert!(load_errors(try_load("(scale: 0, components: [Collider()])"))[0].contains("scale"));
}

#[test]
fn shapes_ignore_the_scales_inside_a_model() {
    let ball = "[Collider(shape: Ball(radius: 0.25))]";
    for place in [
        format!(r#"bones: {{"Hand": {ball}}}"#),
        format!(r#"children: [(socket: "Hand", components: {ball})]"#),
    ] {
        assert_heights(
            &format!(r#"(model: "models/arm.gltf", scale: 2, {place})"#),
            &[(0.0, 0.0, 2.5)],
        );
    }
}

#[test]
fn a_collider_on_a_bone_has_the_solved_pose_from_frame_0() {
    let hero = r#"(model: "builtin:mannequin", bones: {"RightHand": [
        TwoBoneIk(target_position: (-0.2, 1.3, 0.3)), Collider(shape: Ball(radius: 0.05))]})"#;
    assert_heights(hero, &[(-0.2, 0.3, 1.35)]);
}

#[test]
fn terrain_is_hilly_within_its_height_and_follows_its_seed() {
    let positions: Vec<_> = (-45..45).map(|step| (step as f32, step as f32 * 0.7)).collect();
    let terrain = |seed| {
        heights(&load(&format!(
            "{}(components: [Collider(shape: Terrain(height: 3, seed: {seed}))])",
            probes(&positions)
        )))
    };
    let hills = terrain(1);
    assert!(hills.iter().all(|height| (0.0..=3.0).contains(height)), "{hills:?}");
    assert!(hills.iter().any(|height| (height - hills[0]).abs() > 0.5), "{hills:?}");
    assert!(hills.windows(2).all(|pair| (pair[0] - pair[1]).abs() < 0.6), "{hills:?}");
    assert_eq!(hills, terrain(1));
    assert_ne!(hills, terrain(2));
}
