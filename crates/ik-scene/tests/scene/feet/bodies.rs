//! Sizes, frame rates, modes and animals.

use glam::vec3;

use super::*;

/// The joints of a walk up stairs that is `size` times as large, in each thirtieth of a second.
fn climb(size: f32, fps: f32) -> Vec<Vec3> {
    let mut scene = load_at(
        &format!(
            r#"(scale: {size}, children: [{FLOOR}
                (position: (0, 0, 1), components: [Collider(shape: Stairs(steps: 30, rise: 0.17, run: 0.3))])]),
            (model: "builtin:mannequin", scale: {size}, components: [
                AnimationPlayer(clip: "Walk"), FootIk(),
                Keyframes(keys: [(time: 0, position: (0, 0, 0)), (time: 0.6, position: (0, 0, {})), (time: 3.6, position: (0, {}, {}))])])"#,
            0.84 * size,
            2.38 * size,
            5.04 * size
        ),
        fps,
    );
    let sample = |_| {
        play(&mut scene, (fps / 30.0) as u32);
        ["Hips", "LeftFoot", "RightFoot"].map(|bone| at(&scene, bone) / size)
    };
    (0..100).flat_map(sample).collect()
}

fn mean_gap(a: &[Vec3], b: &[Vec3]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a.distance(*b)).sum::<f32>() / a.len() as f32
}

#[test]
fn a_giant_and_a_figure_of_5_cm_climb_as_a_person_does() {
    let person = climb(1.0, 60.0);
    for size in [0.028, 0.4, 5.0, 30.0] {
        let gap = mean_gap(&climb(size, 60.0), &person);
        assert!(gap < 0.003, "{size}: {gap}");
    }
}

#[test]
fn frame_rates_look_alike() {
    let usual = climb(1.0, 60.0);
    for fps in [30.0, 120.0, 240.0] {
        let gap = mean_gap(&climb(1.0, fps), &usual);
        assert!(gap < 0.02, "{fps}: {gap}");
    }
}

#[test]
fn on_level_treads_both_modes_settle_to_one_pose() {
    for (left, right, root) in
        [(0.2, 0.01, 0.01), (0.3, 0.1, 0.3), (0.1, 0.25, 0.0), (0.1, 0.1, 0.3)]
    {
        let treads =
            block(1.0, 0.0, vec3(2.0, left, 4.0)) + &block(-1.0, 0.0, vec3(2.0, right, 4.0));
        let [planted, simple] = ["Planted", "Simple"].map(|mode| {
            let mut scene = load(&format!(
                r#"{treads} (model: "builtin:mannequin", position: (0, {root}, 0), components: [FootIk(mode: {mode})])"#
            ));
            play(&mut scene, 120);
            scene
        });
        for bone in LEGS.as_flattened() {
            assert_near(at(&planted, bone), at(&simple, bone), 1e-3);
        }
    }
}

#[test]
fn an_animals_four_legs_come_from_its_body() {
    let step = block(0.0, 2.0, vec3(4.0, 0.25, 4.0));
    let mut scene =
        load(&format!(r#"{FLOOR} {step} (model: "builtin:mount", components: [FootIk()])"#));
    play(&mut scene, 60);
    for (leg, height) in [0.25, 0.25, 0.0, 0.0].into_iter().enumerate() {
        let foot = at(&scene, &format!("Foot{leg}"));
        assert!((foot.y - height).abs() < 2e-3, "{leg}: {foot}");
    }
    assert!(at(&scene, "Hip0").y > at(&scene, "Hip2").y + 0.15);
}
