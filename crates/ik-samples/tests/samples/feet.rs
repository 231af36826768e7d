//! Contact with the floor, measured on the skinned feet.

use glam::Vec3;
use ik_samples::{RUN_SPEED, WALK_SPEED};

use crate::playback::{MODEL, Posed, SIDES, STEP, clip, play, range, vertices};

/// A sole this low is on the floor. Between keys it rises and dips by a few millimetres.
const CONTACT: f32 = 0.008;

/// The height of the lowest point of one foot.
fn clearance(pose: &Posed, side: &str) -> f32 {
    let on_foot = |at: Vec3| at.y < 0.1 && (at.x > 0.0) == (side == "Left");
    let foot = vertices().filter(|&(position, _)| on_foot(position));
    foot.map(|(position, influence)| pose.skin(position, influence).y).fold(f32::MAX, f32::min)
}

fn feet_down(pose: &Posed) -> usize {
    SIDES.into_iter().filter(|side| clearance(pose, side) < CONTACT).count()
}

#[test]
fn never_sink_into_the_floor() {
    for clip in MODEL.clips() {
        for (step, pose) in play(clip).iter().enumerate() {
            for side in SIDES {
                let height = clearance(pose, side);
                assert!(height > -1e-5, "{side} in {} at step {step}: {height} m", clip.name());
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
    assert!(SIDES.into_iter().all(|side| clearance(&poses[0], side) < 1e-4));
}

#[test]
fn keep_the_speed_of_the_ground_in_stance() {
    for (name, speed, flat_key, toe_off_key, most_slide) in
        [("Walk", WALK_SPEED, 4, 17, 0.001), ("Run", RUN_SPEED, 1, 6, 0.003)]
    {
        let poses = play(clip(name));
        let on_ground = |joint: &str, step: usize| {
            poses[step].position(joint) + Vec3::Z * speed * step as f32 * STEP
        };
        let stance = flat_key * 8..=toe_off_key * 8;
        for joint in ["LeftToeBase", "LeftToe_End"] {
            let print = on_ground(joint, *stance.start());
            for step in stance.clone() {
                let moved = on_ground(joint, step) - print;
                let (slide, on_key) = (moved.with_y(0.0).length(), step % 8 == 0);
                assert!(slide < most_slide, "{joint} in {name} at step {step}: {slide} m");
                assert!(!on_key || moved.length() < 1e-4, "{joint} in {name} at step {step}");
            }
        }
    }
}

#[test]
fn land_on_the_heel_and_leave_from_the_toes() {
    for (name, toe_off_key) in [("Walk", 17), ("Run", 6)] {
        let poses = play(clip(name));
        let (strike, toe_off) = (&poses[0], &poses[toe_off_key * 8]);
        assert!(clearance(strike, "Left") < CONTACT && strike.forward("LeftFoot").y > 0.15);
        assert!(clearance(toe_off, "Left") < CONTACT && toe_off.forward("LeftFoot").y < -0.7);
        assert!(range(poses.iter().map(|pose| pose.position("LeftFoot").y)) > 0.1);
    }
}

#[test]
fn the_walk_always_has_a_foot_down() {
    let down: Vec<_> = play(clip("Walk")).iter().map(feet_down).collect();
    assert!(!down.contains(&0) && down.contains(&1) && down.contains(&2));
}

#[test]
fn the_run_flies_between_steps() {
    let down: Vec<_> = play(clip("Run")).iter().map(feet_down).collect();
    let flight = down.iter().filter(|&&feet| feet == 0).count() as f32 / down.len() as f32;
    assert!(!down.contains(&2) && (0.3..0.5).contains(&flight), "in the air for {flight}");
}
