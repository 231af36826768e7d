//! Contact with the floor, measured on the skinned feet.

use glam::Vec3;
use ik_samples::{RUN_SPEED, WALK_SPEED};

use crate::playback::{MODEL, ONE_SHOTS, Posed, SIDES, STEP, clip, play, range, vertices};

/// A sole this low is on the floor. Between keys it rises and dips by a few millimetres.
const CONTACT: f32 = 0.008;

fn feet_down(pose: &Posed) -> usize {
    SIDES.into_iter().filter(|side| pose.clearance(side) < CONTACT).count()
}

#[test]
fn never_sink_into_the_floor() {
    for clip in MODEL.clips() {
        // These share the idle's footprints, which leave no room to dip between keys.
        let most_dip = if ONE_SHOTS.contains(&clip.name().as_str()) { 3e-4 } else { 1e-5 };
        for (step, pose) in play(clip).iter().enumerate() {
            for side in SIDES {
                let height = pose.clearance(side);
                assert!(height > -most_dip, "{side} in {} at step {step}: {height} m", clip.name());
            }
        }
    }
}

#[test]
fn stand_still_in_the_idle() {
    let poses = play(clip("Idle"));
    for joint in ["LeftFoot", "LeftToe_End", "RightFoot", "RightToe_End"] {
        for pose in &poses {
            assert!(pose.position(joint).distance(poses[0].position(joint)) < 1e-4, "{joint}");
        }
    }
    assert!(SIDES.into_iter().all(|side| poses[0].clearance(side) < 1e-4));
}

#[test]
fn keep_the_speed_of_the_ground_in_stance() {
    // The keys between which the toes are flat on the ground.
    for (name, side, velocity, [first, last], most_slide) in [
        ("Walk", "Left", Vec3::Z * WALK_SPEED, [4, 17], 0.001),
        ("Run", "Left", Vec3::Z * RUN_SPEED, [1, 6], 0.003),
        ("WalkBack", "Left", Vec3::NEG_Z, [0, 14], 0.001),
        ("StrafeLeft", "Left", Vec3::X * 0.9, [0, 13], 0.001),
        ("StrafeLeft", "Right", Vec3::X * 0.9, [11, 24], 0.001),
    ] {
        let poses = play(clip(name));
        for joint in ["ToeBase", "Toe_End"].map(|joint| format!("{side}{joint}")) {
            let on_ground = |step: usize| {
                poses[step % poses.len()].position(&joint) + velocity * step as f32 * STEP
            };
            for step in first * 8..=last * 8 {
                let moved = on_ground(step) - on_ground(first * 8);
                let (slide, on_key) = (moved.with_y(0.0).length(), step % 8 == 0);
                assert!(slide < most_slide, "{joint} in {name} at step {step}: {slide} m");
                assert!(!on_key || moved.length() < 1e-4, "{joint} in {name} at step {step}");
            }
        }
    }
}

#[test]
fn walk_back_onto_the_toes_and_off_a_planted_heel() {
    let poses = play(clip("WalkBack"));
    assert!(poses[0].clearance("Left") < CONTACT && poses[0].forward("LeftFoot").y < -0.4);
    assert!(poses[18 * 8].forward("LeftFoot").y > 0.15);

    let back_of_sole = Vec3::new(0.09, 0.0, -0.07);
    let from_heel = |(position, _): &(Vec3, _)| position.distance(back_of_sole);
    let (_, on_foot) = vertices().min_by(|a, b| from_heel(a).total_cmp(&from_heel(b))).unwrap();
    let heel = |step: usize| poses[step].skin(back_of_sole, on_foot) - Vec3::Z * step as f32 * STEP;
    for step in 6 * 8..=18 * 8 {
        assert!(heel(step).distance(heel(6 * 8)) < 0.001, "step {step}");
    }
}

#[test]
fn lift_clear_of_the_floor_in_mid_swing() {
    for (name, side, key) in
        [("WalkBack", "Left", 24), ("StrafeLeft", "Left", 17), ("StrafeLeft", "Right", 7)]
    {
        assert!(
            Posed::at(clip(name), key as f32 / 30.0).clearance(side) > 0.04,
            "{side} in {name}"
        );
    }
}

#[test]
fn land_on_the_heel_and_leave_from_the_toes() {
    for (name, toe_off_key) in [("Walk", 17), ("Run", 6)] {
        let poses = play(clip(name));
        let (strike, toe_off) = (&poses[0], &poses[toe_off_key * 8]);
        assert!(strike.clearance("Left") < CONTACT && strike.forward("LeftFoot").y > 0.15);
        assert!(toe_off.clearance("Left") < CONTACT && toe_off.forward("LeftFoot").y < -0.7);
        assert!(range(poses.iter().map(|pose| pose.position("LeftFoot").y)) > 0.1);
    }
}

#[test]
fn walks_always_have_a_foot_down() {
    for name in ["Walk", "WalkBack", "StrafeLeft", "StrafeRight"] {
        let down: Vec<_> = play(clip(name)).iter().map(feet_down).collect();
        assert!(!down.contains(&0) && down.contains(&1) && down.contains(&2), "{name}");
    }
}

#[test]
fn the_run_flies_between_steps() {
    let down: Vec<_> = play(clip("Run")).iter().map(feet_down).collect();
    let flight = down.iter().filter(|&&feet| feet == 0).count() as f32 / down.len() as f32;
    assert!(!down.contains(&2) && (0.3..0.5).contains(&flight), "in the air for {flight}");
}
