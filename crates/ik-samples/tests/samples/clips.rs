use glam::Vec3;
use ik_core::{AnimationPlayer, Transform};

use crate::playback::{MODEL, Posed, SIDES, STEP, clip, loops, mirrored, play, range};

#[test]
fn keep_their_order_and_durations() {
    let clips: Vec<_> =
        MODEL.clips().iter().map(|clip| (&**clip.name(), clip.duration())).collect();
    assert_eq!(
        clips,
        [
            ("Idle", 6.0),
            ("Walk", 1.0),
            ("Run", 22.0 / 30.0),
            ("RifleHold", 1.0),
            ("RifleReload", 1.6),
            ("Jump", 20.0 / 30.0),
            ("Fall", 1.0),
            ("Land", 0.7),
            ("WalkBack", 1.0),
            ("StrafeLeft", 22.0 / 30.0),
            ("StrafeRight", 22.0 / 30.0),
        ]
    );
}

#[test]
fn loop_in_place() {
    for clip in loops() {
        Posed::at(clip, 0.0).assert_same(&Posed::at(clip, clip.duration()), clip.name());
        let mut player = AnimationPlayer::default();
        player.play(&**clip.name(), 0.0);
        assert_eq!(player.travel(&MODEL, 0.4), Transform::IDENTITY);
    }
}

#[test]
fn the_upper_body_keeps_its_speed_over_the_seam() {
    for clip in loops() {
        let poses = [clip.duration() - STEP, 0.0, STEP].map(|time| Posed::at(clip, time));
        let top_speed = |joint| {
            let path: Vec<_> = play(clip).iter().map(|pose| pose.position(joint)).collect();
            path.windows(2).map(|step| step[0].distance(step[1])).fold(0.0, f32::max)
        };
        for joint in ["Hips", "Head", "LeftHand", "RightHand"] {
            let [before, seam, after] = poses.each_ref().map(|pose| pose.position(joint));
            // A sine of 11 keys, such as the run's bob, changes speed by 0.57 of its peak at one.
            let change = (after - seam).distance(seam - before);
            assert!(change <= 0.6 * top_speed(joint), "{joint} in {}: {change}", clip.name());
        }
    }
}

#[test]
fn gaits_rotate_every_joint_but_the_end_markers() {
    let nodes = MODEL.skeleton().nodes();
    for poses in ["Walk", "Run", "WalkBack"].map(clip).map(play) {
        for (index, node) in nodes.iter().enumerate() {
            let turns = poses.iter().any(|pose| pose.local[index] != poses[0].local[index]);
            let has_child = nodes.iter().any(|other| other.parent == Some(index));
            assert_eq!(turns, has_child, "{}", node.name);
        }
    }
}

#[test]
fn each_step_mirrors_the_one_before() {
    for poses in ["Walk", "Run", "WalkBack"].map(clip).map(play) {
        let (left_step, right_step) = poses.split_at(poses.len() / 2);
        for (first, second) in left_step.iter().zip(right_step) {
            for joint in ["LeftHandIndex4", "LeftLeg", "LeftToe_End", "HeadTop_End"] {
                let twin = mirrored(second.position(&joint.replace("Left", "Right")));
                assert!(first.position(joint).distance(twin) < 1e-4, "{joint}");
            }
        }
    }
}

#[test]
fn the_strafes_mirror_each_other_and_face_ahead() {
    for (left, right) in play(clip("StrafeLeft")).iter().zip(play(clip("StrafeRight"))) {
        for joint in ["LeftHandIndex4", "LeftLeg", "LeftToe_End", "HeadTop_End"] {
            let twin = joint.replace("Left", "Right");
            for (a, b) in [(left, &right), (&right, left)] {
                assert!(a.position(joint).distance(mirrored(b.position(&twin))) < 1e-5, "{joint}");
            }
        }
        assert!(left.forward("Spine2").x.abs() < 0.05);
    }
}

#[test]
fn knees_neither_lock_nor_pop() {
    // Degrees from one key to the next, and the change in that.
    for (name, top_speed, top_change) in [
        ("Idle", 1.0, 0.1),
        ("Walk", 15.0, 9.0),
        ("Run", 22.0, 18.0),
        ("Fall", 2.0, 0.5),
        ("WalkBack", 10.0, 7.0),
        ("StrafeLeft", 15.0, 9.0),
    ] {
        let poses = play(clip(name));
        for side in SIDES {
            let bends: Vec<_> = poses.iter().map(|pose| pose.knee_bend(side)).collect();
            assert!(bends.iter().all(|bend| (5.0..120.0).contains(bend)), "{name}");
            let keys: Vec<_> = bends.iter().step_by(8).collect();
            for key in 0..keys.len() {
                let [a, b, c] = [0, 1, 2].map(|ahead| keys[(key + ahead) % keys.len()]);
                let smooth = (b - a).abs() < top_speed && (c - b - (b - a)).abs() < top_change;
                assert!(smooth, "{side} knee in {name}, from key {key}: {a}°, {b}°, {c}°");
            }
        }
    }
}

#[test]
fn arms_and_chest_swing_against_the_legs() {
    for gait in ["Walk", "Run"].map(clip) {
        let left_strike = Posed::at(gait, 0.0);
        assert!(left_strike.position("LeftFoot").z > left_strike.position("RightFoot").z + 0.4);
        assert!(left_strike.position("RightHand").z > left_strike.position("LeftHand").z + 0.2);
        assert!(left_strike.forward("Hips").x < -0.05 && left_strike.forward("Spine2").x > 0.05);
    }
}

#[test]
fn the_head_looks_steadily_ahead() {
    for clip in loops() {
        for pose in play(clip) {
            assert!(pose.forward("Head").angle_between(Vec3::Z).to_degrees() < 5.0);
        }
    }
}

#[test]
fn the_idle_shifts_its_weight_and_breathes() {
    let poses = play(clip("Idle"));
    assert!(range(poses.iter().map(|pose| pose.position("Hips").x)) > 0.04);
    assert!(range(poses.iter().map(|pose| pose.forward("Spine2").y)) > 0.03);
}
