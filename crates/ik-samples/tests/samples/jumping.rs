//! `Jump`, `Fall` and `Land`, which play in turn between two `Idle`s.

use crate::playback::{ONE_SHOTS, Posed, SIDES, STEP, clip, play};

/// The step of `Jump` at which the toes leave the floor: 0.3 s.
const TAKE_OFF: usize = 72;

fn first(name: &str) -> Posed {
    Posed::at(clip(name), 0.0)
}

fn last(name: &str) -> Posed {
    Posed::at(clip(name), clip(name).duration())
}

#[test]
fn joins_the_idle_and_the_fall() {
    first("Jump").assert_same(&first("Idle"), "Jump");
    last("Jump").assert_same(&first("Fall"), "Jump");
    last("Land").assert_same(&first("Idle"), "Land");
}

#[test]
fn keeps_to_the_footprints_of_the_idle() {
    let (idle, jump, land) = (first("Idle"), play(clip("Jump")), play(clip("Land")));
    for (poses, joints) in
        [(&jump[..=TAKE_OFF], ["ToeBase", "Toe_End"]), (&land, ["Foot", "Toe_End"])]
    {
        for joint in SIDES.iter().flat_map(|side| joints.map(|joint| format!("{side}{joint}"))) {
            for (step, pose) in poses.iter().enumerate() {
                let gap = pose.position(&joint).distance(idle.position(&joint));
                let most = if step % 2 == 0 { 1e-5 } else { 3e-4 };
                assert!(gap < most, "{joint} at step {step}: {gap} m");
            }
        }
    }
}

#[test]
fn leaves_the_rise_to_the_game() {
    let rest = Posed::rest().position("Hips");
    for name in ["Jump", "Fall", "Land"] {
        for pose in play(clip(name)) {
            let offset = pose.position("Hips") - rest;
            assert!(offset.y < 0.05 && offset.with_y(0.0).length() < 0.1, "{name}: {offset}");
        }
    }
}

#[test]
fn crouches_pushes_off_the_toes_and_lifts_a_knee() {
    let [crouch, push, tuck] = [0.15, 0.3, 0.5].map(|time| Posed::at(clip("Jump"), time));
    assert!(crouch.position("Hips").y < 0.9);
    assert!(tuck.position("LeftLeg").y > tuck.position("RightLeg").y + 0.15);
    for side in SIDES {
        let [hand, foot] = ["Hand", "Foot"].map(|joint| format!("{side}{joint}"));
        assert!(crouch.position(&hand).z < crouch.position("Hips").z);
        assert!(push.knee_bend(side) < 25.0 && push.forward(&foot).y < -0.4);
        assert!(tuck.position(&hand).y > 1.3 && tuck.position(&hand).z > 0.2);
    }
}

#[test]
fn has_both_feet_up_from_the_tuck_through_the_fall() {
    for pose in play(clip("Jump"))[TAKE_OFF + 36..].iter().chain(&play(clip("Fall"))) {
        assert!(SIDES.into_iter().all(|side| pose.clearance(side) > 0.03));
    }
}

#[test]
fn lands_already_sinking_and_absorbs_it() {
    let heights: Vec<_> = play(clip("Land")).iter().map(|pose| pose.position("Hips").y).collect();
    assert!((heights[0] - heights[1]) / STEP > 1.0);
    assert!(heights.iter().any(|&height| height < 0.8));
}

#[test]
fn does_not_pop() {
    for name in ONE_SHOTS {
        let poses = play(clip(name));
        for joint in
            ["Head", "LeftHand", "RightHand", "LeftLeg", "RightLeg", "LeftFoot", "RightFoot"]
        {
            for (step, three) in poses.windows(3).enumerate() {
                let [a, b, c] = [0, 1, 2].map(|index| three[index].position(joint));
                let change = (c - b).distance(b - a) / STEP;
                assert!(change < 1.5, "{joint} in {name} at step {step}: by {change} m/s");
            }
        }
    }
}
