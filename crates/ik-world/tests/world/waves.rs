//! Characters that need each other see this frame's pose.

use ik_world::glam::{Vec3, vec3};
use ik_world::*;

use crate::support::*;

/// A position for a test character's hand that differs in every frame.
fn waving(frame: u8) -> Vec3 {
    HANDLE + Vec3::Y * 0.1 * f32::from(frame)
}

#[test]
fn a_hand_on_anothers_hand_or_on_a_prop_in_it_has_no_lag() {
    for name in ["Leader/Hand", "Torch"] {
        let mut app = TestApp::default();
        let follower = app.character("Follower", Vec3::Z * 0.6);
        let leader = app.character("Leader", Vec3::ZERO);
        let torch = app.child(leader.hand, "Torch", Vec3::Y * 0.05);
        app.put(follower.hand, reach(name));
        for frame in 0..3 {
            app.put(leader.hand, TwoBoneIk::new().target_position(waving(frame)));
            app.update();
            app.assert_at(torch, waving(frame) + Vec3::Y * 0.05);
            let target = if name == "Torch" { torch } else { leader.hand };
            app.assert_at(follower.hand, app.position(target));
            assert_eq!(app.ik.stats().waves, 2);
        }
    }
}

#[test]
fn nobody_waits_for_a_root_that_nothing_drives() {
    let mut app = TestApp::default();
    let (fan, star) = (app.character("Fan", Vec3::ZERO), app.character("Star", Vec3::Z));
    app.put(fan.head, watch("Star"));
    app.put(star.head, watch("Fan"));
    for x in [1.0, 2.0] {
        app.edit::<Transform>(star.root).translation.x = x;
        app.update();
        app.assert_aims_at(fan.head, vec3(x, 0.0, 1.0));
    }
    assert_eq!(app.ik.stats().waves, 1);
}

#[test]
fn a_rider_sits_on_the_solved_mount_even_while_the_mount_watches_it() {
    for is_watched in [false, true] {
        let mut app = TestApp::default();
        let (rider, mount) =
            (app.character("Rider", Vec3::ZERO), app.character("Mount", Vec3::ZERO));
        let saddle = app.child(mount.hand, "Saddle", Vec3::X * 0.1);
        let rail = vec3(0.5, 1.9, 0.5);
        app.put_all(rider.root, (Parent(saddle), CharacterRoot));
        app.put(rider.hand, TwoBoneIk::new().target_position(rail));
        app.put(mount.head, watch(if is_watched { "Rider/Hand" } else { "Saddle" }));
        for frame in 0..3 {
            app.put(mount.hand, TwoBoneIk::new().target_position(waving(frame)));
            app.update();
            app.assert_at(rider.root, waving(frame) + Vec3::X * 0.1);
            app.assert_at(rider.hand, rail);
            let animated = app.authored(rider.hand).translation.into();
            app.assert_aims_at(
                mount.head,
                if is_watched { animated } else { app.position(saddle) },
            );
        }
    }
}

#[test]
fn a_long_queue_passes_a_move_along_in_one_frame() {
    let mut app = TestApp::default();
    let queue: Vec<_> = (0..2000).map(|_| app.character("", Vec3::ZERO)).collect();
    for pair in queue.windows(2) {
        app.put(pair[0].hand, reach(pair[1].hand.as_target()));
    }
    for frame in 0..2 {
        app.put(queue[1999].hand, TwoBoneIk::new().target_position(waving(frame)));
        app.update();
        app.assert_at(queue[1998].hand, waving(frame));
        // Each adds its own rounding, while a frame of lag would be 0.1 m.
        assert!(app.position(queue[0].hand).distance(waving(frame)) < 1e-3);
    }
    assert_eq!(app.ik.stats().waves, 2000);
}

#[test]
fn two_who_watch_each_other_read_this_frames_animated_pose() {
    let mut app = TestApp::default();
    let onlooker = app.character("Onlooker", Vec3::X * 3.0);
    let pair = [("Ann", "Bob/Nose", 0.0), ("Bob", "Ann/Nose", 2.0)].map(|(name, other, z)| {
        let (root, model) = app.mannequin(name, vec3(z, 0.0, z));
        let head = model.find("Head").unwrap();
        app.put(root, AnimationPlayer::new().clip("Run"));
        app.put(head, watch(other));
        (root, head, app.child(head, "Nose", Vec3::Z * 0.3))
    });
    app.put(onlooker.head, watch("Ann/Nose"));
    let run = &MANNEQUIN.clips()[MANNEQUIN.find_clip(&"Run".into()).unwrap()];
    let skeleton = MANNEQUIN.skeleton();
    for frame in 1..4 {
        app.update_by(0.1);
        let mut pose = skeleton.rest_pose();
        run.sample(0.1 * frame as f32, &mut pose);
        let head = skeleton.model_pose(&pose)[skeleton.find("Head").unwrap()];
        for ((_, own_head, own_nose), (other, ..)) in [(pair[0], pair[1]), (pair[1], pair[0])] {
            let nose = (app.authored(other) * head).transform_point3(Vec3::Z * 0.3);
            app.assert_aims_at(own_head, nose);
            app.assert_at(own_nose, app.position(own_head) + app.aim(own_head) * 0.3);
        }
        app.assert_watches(onlooker.head, pair[0].2);
    }
}
