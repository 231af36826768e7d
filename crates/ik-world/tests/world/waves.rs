//! Characters that need each other see this frame's pose.

use ik_world::glam::{Vec3, vec3};
use ik_world::*;

use crate::support::{Stage, *};

/// A place for a figure's hand that differs in every frame.
fn waving(frame: u8) -> Vec3 {
    HANDLE + Vec3::Y * 0.1 * f32::from(frame)
}

#[test]
fn a_hand_on_anothers_hand_or_on_a_prop_in_it_has_no_lag() {
    for name in ["Leader/Hand", "Torch"] {
        let mut stage = Stage::default();
        let follower = stage.figure("Follower", Vec3::Z * 0.6);
        let leader = stage.figure("Leader", Vec3::ZERO);
        let torch = stage.child(leader.hand, "Torch", Vec3::Y * 0.05);
        stage.put(follower.hand, reach(name));
        for frame in 0..3 {
            stage.put(leader.hand, TwoBoneIk::new().target_position(waving(frame)));
            stage.update();
            stage.assert_at(torch, waving(frame) + Vec3::Y * 0.05);
            let held = if name == "Torch" { torch } else { leader.hand };
            stage.assert_at(follower.hand, stage.position(held));
            assert_eq!(stage.ik.stats().waves, 2);
        }
    }
}

#[test]
fn nobody_waits_for_a_root_that_nothing_drives() {
    let mut stage = Stage::default();
    let (fan, star) = (stage.figure("Fan", Vec3::ZERO), stage.figure("Star", Vec3::Z));
    stage.put(fan.head, watch("Star"));
    stage.put(star.head, watch("Fan"));
    for x in [1.0, 2.0] {
        stage.edit::<Transform>(star.root).translation.x = x;
        stage.update();
        stage.assert_aims_at(fan.head, vec3(x, 0.0, 1.0));
    }
    assert_eq!(stage.ik.stats().waves, 1);
}

#[test]
fn a_rider_sits_on_the_solved_mount_even_while_the_mount_watches_it() {
    for is_watched in [false, true] {
        let mut stage = Stage::default();
        let (rider, mount) = (stage.figure("Rider", Vec3::ZERO), stage.figure("Mount", Vec3::ZERO));
        let saddle = stage.child(mount.hand, "Saddle", Vec3::X * 0.1);
        let rail = vec3(0.5, 1.9, 0.5);
        stage.put_all(rider.root, (Parent(saddle), CharacterRoot));
        stage.put(rider.hand, TwoBoneIk::new().target_position(rail));
        stage.put(mount.head, watch(if is_watched { "Rider/Hand" } else { "Saddle" }));
        for frame in 0..3 {
            stage.put(mount.hand, TwoBoneIk::new().target_position(waving(frame)));
            stage.update();
            stage.assert_at(rider.root, waving(frame) + Vec3::X * 0.1);
            stage.assert_at(rider.hand, rail);
            let animated = stage.authored(rider.hand).translation.into();
            stage.assert_aims_at(
                mount.head,
                if is_watched { animated } else { stage.position(saddle) },
            );
        }
    }
}

#[test]
fn a_long_queue_passes_a_move_along_in_one_frame() {
    let mut stage = Stage::default();
    let queue: Vec<_> = (0..2000).map(|_| stage.figure("", Vec3::ZERO)).collect();
    for pair in queue.windows(2) {
        stage.put(pair[0].hand, reach(pair[1].hand.as_target()));
    }
    for frame in 0..2 {
        stage.put(queue[1999].hand, TwoBoneIk::new().target_position(waving(frame)));
        stage.update();
        stage.assert_at(queue[1998].hand, waving(frame));
        // Each adds its own rounding, while a frame of lag would be 0.1 m.
        assert!(stage.position(queue[0].hand).distance(waving(frame)) < 1e-3);
    }
    assert_eq!(stage.ik.stats().waves, 2000);
}

#[test]
fn two_who_watch_each_other_read_this_frames_animated_pose() {
    let mut stage = Stage::default();
    let onlooker = stage.figure("Onlooker", Vec3::X * 3.0);
    let pair = [("Ann", "Bob/Nose", 0.0), ("Bob", "Ann/Nose", 2.0)].map(|(name, other, z)| {
        let (root, model) = stage.mannequin(name, vec3(z, 0.0, z));
        let head = model.find("Head").unwrap();
        stage.put(root, AnimationPlayer::new().clip("Run"));
        stage.put(head, watch(other));
        (root, head, stage.child(head, "Nose", Vec3::Z * 0.3))
    });
    stage.put(onlooker.head, watch("Ann/Nose"));
    let run = &MANNEQUIN.clips()[MANNEQUIN.find_clip(&"Run".into()).unwrap()];
    let skeleton = MANNEQUIN.skeleton();
    for frame in 1..4 {
        stage.update_by(0.1);
        let mut pose = skeleton.rest_pose();
        run.sample(0.1 * frame as f32, &mut pose);
        let head = skeleton.model_pose(&pose)[skeleton.find("Head").unwrap()];
        for ((_, own_head, own_nose), (other, ..)) in [(pair[0], pair[1]), (pair[1], pair[0])] {
            let nose = (stage.authored(other) * head).transform_point3(Vec3::Z * 0.3);
            stage.assert_aims_at(own_head, nose);
            stage.assert_at(own_nose, stage.position(own_head) + stage.aim(own_head) * 0.3);
        }
        stage.assert_watches(onlooker.head, pair[0].2);
    }
}
