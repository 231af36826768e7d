use std::f32::consts::FRAC_PI_2;

use glam::{Affine3A, Quat, Vec3};

use crate::file::*;

#[test]
fn a_take_starts_at_zero_and_plays_only_its_own_range() {
    let (mut file, [hips, _]) = File::leg();
    let layer = file.take("Walk", [2.0, 3.0]);
    file.keys(layer, hips, "Lcl Translation", 'Z', &[(0.0, 0.0), (10.0, 1000.0)]);
    let model = file.model();
    assert_eq!((model.clips()[0].name().as_str(), model.clips()[0].duration()), ("Walk", 1.0));
    for (time, ahead) in [(0.0, 2.0), (0.5, 2.5), (4.0, 3.0)] {
        assert!((position(&model, "Knee", Some(time)).z - ahead).abs() < 1e-4, "at {time} s");
    }
}

#[test]
fn a_take_with_no_range_spans_its_keys_and_one_with_no_keys_is_left_out() {
    let (mut file, [hips, _]) = File::leg();
    file.take("Take 001", [0.0, 3.0]);
    let layer = file.take("Hop", [0.0, 0.0]);
    file.keys(layer, hips, "Lcl Translation", 'Y', &[(-1.0, 100.0), (1.0, 200.0)]);
    let model = file.model();
    assert_eq!((model.clips().len(), model.clips()[0].duration()), (1, 2.0));
    assert_near(position(&model, "Hips", Some(1.0)), [0.0, 1.5, 0.0]);
}

#[test]
fn a_whole_turn_between_two_keys_is_played() {
    let (mut file, [hips, _]) = File::leg();
    let layer = file.take("Flip", [0.0, 1.0]);
    file.keys(layer, hips, "Lcl Rotation", 'Z', &[(0.0, 0.0), (1.0, 360.0)]);
    let model = file.model();
    assert_near(position(&model, "Knee", Some(0.25)), [0.4, 1.0, 0.0]);
    assert_near(position(&model, "Knee", Some(0.5)), [0.0, 1.4, 0.0]);
}

/// A leg that was bound hanging straight down, and is stored raised and crouching, under a group.
fn stored_mid_kick(group: &[(&str, &str)], is_animated: bool) -> ik_core::Model {
    let mut file = File::default();
    let group = file.node("Group", ROOT, group);
    let hips =
        file.node("Hips", group, &[("Lcl Translation", "0,70,0"), ("Lcl Rotation", "0,0,90")]);
    let knee = file.node("Knee", hips, &[("Lcl Translation", "0,-40,0")]);
    let body = file.node("Body", group, &[]);
    let geometry = file.square(body);
    let skin = file.object("Deformer", "", "Skin", geometry, "");
    file.cluster(skin, hips, Affine3A::from_translation(Vec3::Y * 100.0), &[(2, 1.0), (3, 1.0)]);
    file.cluster(skin, knee, Affine3A::from_translation(Vec3::Y * 60.0), &[(0, 1.0), (1, 1.0)]);
    if is_animated {
        let layer = file.take("Kick", [0.0, 1.0]);
        file.keys(layer, knee, "Lcl Rotation", 'X', &[(0.0, 0.0), (1.0, 30.0)]);
    }
    file.model()
}

#[test]
fn an_animated_file_rests_in_its_bind_pose_and_its_takes_play_as_stored() {
    let model = stored_mid_kick(&[], true);
    assert_near(position(&model, "Knee", None), [0.0, 0.6, 0.0]);
    assert_near(position(&model, "Knee", Some(0.5)), [0.4, 0.7, 0.0]);
}

#[test]
fn the_bind_pose_follows_a_character_that_was_moved_after_binding() {
    let model = stored_mid_kick(&[("Lcl Rotation", "90,0,0"), ("Lcl Scaling", "2,2,2")], true);
    let expected = Quat::from_rotation_x(FRAC_PI_2) * Vec3::Y * 1.2;
    assert_near(position(&model, "Knee", None), expected.into());
}

#[test]
fn a_file_without_animation_rests_as_it_was_posed() {
    assert_near(position(&stored_mid_kick(&[], false), "Knee", None), [0.4, 0.7, 0.0]);
}

#[test]
fn a_cycled_curve_repeats_to_the_end_of_its_take() {
    let (mut file, [hips, _]) = File::leg();
    let layer = file.take("Bob", [0.0, 4.0]);
    file.keys(layer, hips, "Lcl Translation", 'Y', &[(0.0, 100.0), (0.5, 120.0), (1.0, 100.0)]);
    let cycle = "Post-Extrapolation: {\nType: R\nRepetition: -1\n}\nKeyTime";
    let model = ik_fbx::from_slice(file.text().replace("KeyTime", cycle).as_bytes()).unwrap().model;
    assert_near(position(&model, "Hips", Some(3.25)), [0.0, 1.1, 0.0]);
}
