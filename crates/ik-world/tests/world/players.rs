//! Clips on entities.

use std::sync::Arc;

use ik_core::{Clip, Interpolation, Node, Skeleton, Track};
use ik_world::glam::{Vec3, vec3};
use ik_world::hecs::Entity;
use ik_world::*;

use crate::support::TestApp;

/// One bone, whose clip `March` carries it along +Z at `speed` for a second.
fn marcher(speed: f32) -> Arc<Model> {
    let skeleton = Skeleton::new(vec![Node::new("Hips", None, Transform::at(Vec3::Y))]).unwrap();
    let mut model = Model::new(skeleton);
    let keys = [Vec3::Y, vec3(0.0, 1.0, speed)];
    let track = Track::translation(0, Interpolation::Linear, vec![0.0, 1.0], &keys);
    model.add_clip(Clip::new("March", &[track]).unwrap()).unwrap();
    model.into()
}

fn marching(player: AnimationPlayer) -> (TestApp, Entity, Entity) {
    let mut app = TestApp::default();
    let root = app.top("Hero", Vec3::ZERO);
    let hips = spawn_model(&mut app.world, root, &marcher(2.0)).unwrap().nodes()[0];
    app.put(root, player);
    (app, root, hips)
}

#[test]
fn a_player_moves_the_bones_until_it_is_removed() {
    let (mut app, root, hips) = marching(AnimationPlayer::new().clip("March"));
    app.update_by(0.25);
    app.assert_at(hips, vec3(0.0, 1.0, 0.5));
    app.take::<AnimationPlayer>(root);
    app.update_by(0.25);
    app.assert_at(hips, Vec3::Y);
}

#[test]
fn an_unknown_clip_shows_the_authored_pose_and_suggests_another() {
    let (mut app, root, hips) = marching(AnimationPlayer::new().clip("Marsh"));
    for _ in 0..2 {
        app.update_by(0.25);
        app.assert_at(hips, Vec3::Y);
        let message = r#"AnimationPlayer on "Hero": clip "Marsh" is not among the model's 1; did you mean "March"?"#;
        assert_eq!(app.messages(), [message]);
    }
    app.edit::<AnimationPlayer>(root).clip = "March".into();
    app.update_by(0.25);
    app.assert_at(hips, vec3(0.0, 1.0, 0.5));
    app.assert_no_problems();
}

#[test]
fn a_player_follows_its_model_being_removed_and_replaced() {
    let (mut app, root, hips) = marching(AnimationPlayer::new().clip("March"));
    app.update_by(0.25);
    app.put(root, ModelInstance::new(&marcher(4.0), [hips]));
    app.update_by(0.25);
    app.assert_at(hips, vec3(0.0, 1.0, 2.0));

    let model = app.take::<ModelInstance>(root);
    app.update_by(0.25);
    app.assert_at(hips, Vec3::Y);
    assert_eq!(app.problems(), [Problem::NoModel]);
    app.put(root, model);
    app.update_by(0.25);
    app.assert_at(hips, vec3(0.0, 1.0, 3.0));
}

#[test]
fn a_bone_that_leaves_its_model_is_animated_again_when_it_returns() {
    let (mut app, root, hips) = marching(AnimationPlayer::new().clip("March"));
    app.take::<Parent>(hips);
    app.update_by(0.25);
    app.assert_at(hips, Vec3::Y);
    app.put(hips, Parent(root));
    app.update_by(0.25);
    app.assert_at(hips, vec3(0.0, 1.0, 1.0));
}

#[test]
fn applied_root_motion_carries_the_root_across_loops() {
    for (motion, travelled) in [(RootMotion::Apply, 4.5), (RootMotion::Keep, 0.0)] {
        let (mut app, root, hips) =
            marching(AnimationPlayer::new().clip("March").root_motion(motion));
        app.edit::<Transform>(root).rotation = euler_degrees(Vec3::Y * 90.0);
        for _ in 0..9 {
            apply_root_motion(&mut app.world, 0.25);
            app.update_by(0.25);
        }
        app.assert_at(root, Vec3::X * travelled);
        app.assert_at(hips, vec3(if travelled > 0.0 { travelled } else { 0.5 }, 1.0, 0.0));
    }
}

#[test]
fn a_speed_that_is_not_finite_is_reported_and_holds_the_pose() {
    let (mut app, root, hips) = marching(AnimationPlayer::new().clip("March").time(0.5));
    app.edit::<AnimationPlayer>(root).speed = f32::NAN;
    app.update();
    app.assert_at(hips, vec3(0.0, 1.0, 1.0));
    assert_eq!(app.problems(), [Problem::BadPlayback]);
}

#[test]
fn a_layers_mistakes_are_reported_for_as_long_as_they_last() {
    let layer = AnimationLayer::new().clip("Marsh").mask(["Hip"]).weight(f32::NAN);
    let (mut app, root, hips) =
        marching(AnimationPlayer::new().layers([AnimationLayer::new(), layer]));
    let messages = [
        r#"clip "Marsh" is not among the model's 1; did you mean "March"?"#,
        r#"the mask's "Hip" is not a bone of the model; did you mean "Hips"?"#,
        "weight, speed or time is not finite, and counts as 0",
    ]
    .map(|problem| format!(r#"AnimationPlayer on "Hero": layers[1]: {problem}"#));
    let fixes: [fn(&mut AnimationLayer); 3] = [
        |layer| layer.clip = "March".into(),
        |layer| layer.mask = ["Hips"].into(),
        |layer| layer.weight = 0.5,
    ];
    for (fixed, fix) in fixes.into_iter().enumerate() {
        for _ in 0..2 {
            app.update_by(0.0);
            app.assert_at(hips, Vec3::Y);
            assert_eq!(app.messages(), messages[fixed..]);
        }
        fix(&mut app.edit::<AnimationPlayer>(root).layers[1]);
    }
    app.update_by(0.5);
    app.assert_at(hips, vec3(0.0, 1.0, 0.5));
    app.assert_no_problems();
}

#[test]
fn without_constraints_the_clip_plays_on() {
    let [mut bare, mut tuned] = [TestApp::default(), TestApp::default()];
    let mut heads = Vec::new();
    for app in [&mut bare, &mut tuned] {
        let (root, bones) = app.mannequin("Hero", Vec3::ZERO);
        app.put(root, AnimationPlayer::new().clip("Walk"));
        heads.push(bones.find("Head").unwrap());
    }
    tuned.put(heads[1], LookAt::new().target_position(Vec3::X));
    for enabled in [false, true, false] {
        tuned.ik.set_constraints_enabled(enabled);
        bare.update();
        tuned.update();
        assert_eq!(bare.global(heads[0]) != tuned.global(heads[1]), enabled);
    }
}
