//! Creatures that name their bones alike share clips.

use std::f32::consts::{FRAC_PI_2, TAU};

use glam::{Quat, Vec3, vec3};
use ik_core::{Clip, Interpolation, Track};

use super::mirror::mirrored;
use super::{Performer, clip_of, degrees, largest};
use crate::init::rig::Rig;

/// A creature that stands still, but for `change`.
fn posing(rig: Rig, change: impl Fn(f32, &mut [ik_core::Transform])) -> Performer {
    let mut model = rig.model();
    let rest = model.skeleton().rest_pose();
    let clip = model.add_clip(clip_of(&[0.0, 1.0], &[rest.clone(), rest])).unwrap();
    Performer { rig, model, clip }.edited(change)
}

/// The mount walks off, shakes its head, and lifts one leg high.
fn prancing() -> Performer {
    let rig = Rig::of(&ik_samples::mount());
    let [body, head, hip] = ["Body", "Head", "Hip0"].map(|tag| rig.index(tag));
    posing(rig, |time, pose| {
        pose[body].translation.z += 2.0 * time;
        pose[head].rotation = Quat::from_rotation_y(0.6 * (TAU * time).sin());
        pose[hip].rotation = Quat::from_rotation_x(-1.2 - 0.2 * time);
    })
}

#[test]
fn other_axes_units_and_headings_give_the_same_motion() {
    let source = prancing();
    for seed in 0..4 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (mut rig, turn) = (source.rig.clone(), Quat::from_rotation_y(FRAC_PI_2 * seed as f32));
        rig.scramble(&mut random);
        for joint in &mut rig.0 {
            (joint.name, joint.at) = (joint.tag.clone(), turn * joint.at * 100.0);
        }
        let target = source.onto(rig);
        for tag in source.rig.0.iter().map(|joint| &joint.tag) {
            let gap = |time| (turn * source.at(tag, time)).distance(target.at(tag, time) / 100.0);
            let gap = largest(source.times().step_by(6).map(gap));
            assert!(gap < 1e-3, "seed {seed}: {tag} is {gap} m off");
        }
    }
}

#[test]
fn short_legs_keep_their_feet_down_and_travel_less() {
    let source = prancing();
    let mut rig = source.rig.clone();
    let hip_height = rig.joint("Hip1").at.y;
    let lowered = |y: f32| y - 0.5 * y.min(hip_height);
    rig.0.iter_mut().for_each(|joint| joint.at.y = lowered(joint.at.y));
    let target = source.onto(rig);
    for foot in ["Foot1", "Foot2", "Foot3"] {
        assert!(
            largest(target.times().map(|time| target.at(foot, time).y - target.at_rest(foot).y))
                < 2e-3,
            "{foot}"
        );
    }
    let bone = ["Hip0", "Foot0"].map(String::from);
    assert!(degrees(source.direction(&bone, 0.5), target.direction(&bone, 0.5)) < 3.0);
    let travel = target.at("Body", 1.0).z - target.at("Body", 0.0).z;
    // The bones slant, so they shrink by less than half.
    assert!((1.0..1.3).contains(&travel), "{travel} m");
}

#[test]
fn a_mirror_swaps_legs_that_are_only_numbered() {
    let source = prancing();
    let target = mirrored(&source, source.model.clone(), source.rig.clone());
    let image = |point: Vec3| point * vec3(-1.0, 1.0, 1.0);
    for tag in source.rig.0.iter().map(|joint| &joint.tag) {
        let mut joints = source.rig.0.iter();
        let twin =
            joints.find(|other| other.at.distance(image(source.at_rest(tag))) < 1e-4).unwrap();
        assert!(image(source.at(tag, 0.3)).distance(target.at(&twin.tag, 0.3)) < 1e-4, "{tag}");
    }
}

#[test]
fn a_scale_follows_its_direction_onto_other_axes() {
    let mut source = posing(Rig::of(&ik_samples::snake()), |_, _| {});
    let (tag, last) = (source.rig.0.last().unwrap().tag.clone(), source.rig.0.len() - 1);
    let swell = Track::scale(
        last,
        Interpolation::Linear,
        vec![0.0, 1.0],
        &[Vec3::ONE, vec3(1.0, 3.0, 1.0)],
    );
    source.clip = source.model.add_clip(Clip::new("Swell", &[swell]).unwrap()).unwrap();
    let mut rig = source.rig.clone();
    rig.0.iter_mut().for_each(|joint| {
        (joint.at, joint.axes) = (joint.at * 2.0, Quat::from_rotation_z(FRAC_PI_2))
    });
    let scale = source.onto(rig).transform(&tag, 1.0).to_scale_rotation_translation().0;
    assert!(scale.abs_diff_eq(vec3(3.0, 1.0, 1.0), 1e-4), "{scale}");
}
