//! Feet keep their contacts, travel scales with the legs, and the body stays out of the floor.

use std::f32::consts::FRAC_PI_2;

use glam::{Quat, Vec3};
use ik_core::{AnimationPlayer, Model, Skeleton};
use ik_samples::{WALK_SPEED, lanky, stocky};

use super::{Performer, largest, lengthen};
use crate::init::rig::Rig;

fn travelling_walk() -> Performer {
    Performer::mannequin("Walk").edited(|time, pose| pose[0].translation.z += WALK_SPEED * time)
}

/// The lowest vertex of the skinned meshes.
fn lowest_vertex(body: &Performer, time: f32) -> f32 {
    let pose = body.model.skeleton().model_pose(&body.local(time));
    let binds = body.model.skins()[0].inverse_binds();
    let vertices =
        body.model.meshes().iter().flat_map(|mesh| mesh.positions.iter().zip(&mesh.influences));
    let heights = vertices.map(|(&position, influence)| {
        let weights = influence.joints.map(usize::from).into_iter().zip(influence.weights);
        weights
            .map(|(joint, weight)| {
                (pose[joint] * binds[joint]).transform_point3(position).y * weight
            })
            .sum()
    });
    heights.fold(f32::MAX, f32::min)
}

#[test]
fn a_planted_foot_stays_planted_and_travel_scales_with_the_legs() {
    let walk = travelling_walk();
    for model in [stocky(), lanky()] {
        let target = walk.onto_model(model, Rig::mannequin());
        let is_planted =
            |&time: &f32| walk.at("LeftToeBase", time).distance(walk.at("LeftToeBase", 0.3)) < 2e-3;
        let planted = Vec::from_iter(walk.times().filter(is_planted));
        assert!(planted.len() > 15);
        let slide =
            largest(planted.iter().map(|&time| {
                target.at("LeftToeBase", time).distance(target.at("LeftToeBase", 0.3))
            }));
        assert!(slide < 0.012 * target.leg_length(), "{slide} m");
        let gap = largest(walk.times().map(|time| lowest_vertex(&target, time)));
        assert!(gap < 0.02, "{gap} m from the floor");

        let travel = AnimationPlayer::new().clip("Taken").travel(&target.model, 2.0).translation;
        let expected = Vec3::Z * 2.0 * WALK_SPEED * target.leg_length() / walk.leg_length();
        assert!(travel.distance(expected) < 0.01, "{travel} {expected}");
    }
}

#[test]
fn the_hips_do_not_jolt_as_feet_of_another_size_land() {
    let jolt = |body: &Performer| {
        let heights =
            Vec::from_iter((0..34).map(|frame| body.at("Hips", frame as f32 % 30.0 / 30.0).y));
        largest(heights.windows(3).map(|h| h[0] - 2.0 * h[1] + h[2])) / body.leg_length()
    };
    let walk = Performer::mannequin("Walk");
    let stocky = walk.onto_model(stocky(), Rig::mannequin());
    assert!(jolt(&stocky) < 2.0 * jolt(&walk), "{} {}", jolt(&stocky), jolt(&walk));
}

#[test]
fn long_feet_clear_the_floor_in_the_air() {
    let run = Performer::mannequin("Run").onto_model(stocky(), Rig::mannequin());
    assert!(run.times().all(|time| lowest_vertex(&run, time) > -0.015));
}

#[test]
fn a_root_bone_takes_the_travel_and_the_hips_keep_their_sway() {
    let rooted = |leg: f32| {
        let mut rig = Rig::mannequin();
        lengthen(&mut rig, "Foot", leg);
        rig.add("Root", None, Vec3::ZERO).deforms = false;
        rig.joint("Hips").parent = Some("Root".into());
        rig
    };
    let root = rooted(1.0).index("Root");
    let source = Performer::mannequin("Walk")
        .onto(rooted(1.0))
        .edited(|time, pose| pose[root].translation.z = time);
    let target = source.onto(rooted(0.7));
    let scale = target.leg_length() / source.leg_length();
    assert!(
        largest(
            target.times().map(|time| target.at("Root", time).distance(Vec3::Z * time * scale))
        ) < 1e-4
    );
    assert!(largest(target.times().map(|time| target.at("Hips", time).x)) > 0.01);
}

#[test]
fn feet_that_hang_on_the_root_stay_on_their_shins() {
    let mut rig = Rig::mannequin();
    rig.add("Root", None, Vec3::ZERO).deforms = false;
    rig.joint("Hips").parent = Some("Root".into());
    for side in ["Left", "Right"] {
        let foot = rig.joint(&format!("{side}Foot"));
        let (shin, at) = (foot.parent.replace("Root".into()), foot.at);
        rig.add(&format!("{side}Leg_end"), shin.as_deref(), at).deforms = false;
    }
    let walk = travelling_walk();
    let target = walk.onto(rig);
    let gap = |time| target.at("LeftFoot", time).distance(target.at("LeftLeg_end", time));
    assert!(largest(target.times().map(gap)) < 2e-3);
    assert!(walk.worst_angle(&target, &[["Foot", "ToeBase"]], Quat::IDENTITY) < 0.5);
}

/// The mannequin on its back, at some height.
fn lying(height: f32) -> Performer {
    let rest = ik_samples::mannequin().skeleton().rest_pose();
    Performer::mannequin("Idle").edited(|_, pose| {
        pose.copy_from_slice(&rest);
        (pose[0].rotation, pose[0].translation.y) = (Quat::from_rotation_x(-FRAC_PI_2), height);
    })
}

#[test]
fn a_body_of_any_girth_lies_on_the_floor() {
    let source = lying(-lowest_vertex(&lying(0.0), 0.0));
    let thick = source.onto_model(stocky(), Rig::mannequin());
    let thin = thick.onto_model(lanky(), Rig::mannequin());
    for body in [thick, thin] {
        let lowest = lowest_vertex(&body, 0.0);
        assert!(lowest.abs() < 0.02, "{lowest} m");
    }
}

#[test]
fn a_huge_head_props_up_the_shoulders_and_leaves_the_hips_down() {
    let mannequin = ik_samples::mannequin();
    let mut rig = Rig::mannequin();
    // Another skeleton, with its feet still on the floor.
    lengthen(&mut rig, "Hand", 0.9);
    let mut model = Model::new(Skeleton::new(rig.nodes()).unwrap());
    model.add_skin(mannequin.skins()[0].clone()).unwrap();
    let head = rig.index("Head");
    for mut mesh in mannequin.meshes().iter().cloned() {
        let vertices = mesh.positions.iter_mut().zip(&mesh.influences);
        vertices
            .filter(|(_, influence)| usize::from(influence.joints[0]) == head)
            .for_each(|(vertex, _)| vertex.z *= 4.0);
        model.add_mesh(mesh).unwrap();
    }
    let source = lying(-lowest_vertex(&lying(0.0), 0.0));
    let target = source.onto_model(model, rig);
    assert!(lowest_vertex(&target, 0.0).abs() < 0.02, "{}", lowest_vertex(&target, 0.0));
    assert!(
        target.at("Head", 0.0).y > 0.3
            && target.at("Hips", 0.0).y < source.at("Hips", 0.0).y + 0.06
    );
}

#[test]
fn a_clip_that_swims_below_its_floor_stays_below() {
    let target = lying(-1.0).onto_model(lanky(), Rig::mannequin());
    assert!(target.at("Hips", 0.0).y < -1.0);
}

#[test]
fn motion_capture_that_rests_around_the_origin_with_its_legs_spread_finds_the_floor() {
    let mut rig = Rig::mannequin();
    rig.rotate("LeftUpLeg", Quat::from_rotation_z(0.35));
    rig.rotate("RightUpLeg", Quat::from_rotation_z(-0.35));
    // Its joints' axes are the world's, so its keys undo the spread.
    let spread = Vec::from_iter(rig.0.iter_mut().map(|joint| std::mem::take(&mut joint.axes)));
    rig.0.iter_mut().for_each(|joint| joint.at = (joint.at - Vec3::Y * 0.99) * 17.0);
    let nodes = rig.nodes();
    let walk = Performer::mannequin("Walk");
    let times = Vec::from_iter(walk.times());
    let pose_at = |&time: &f32| {
        let mut pose = walk.local(time);
        for (joint, local) in pose.iter_mut().enumerate() {
            let above = nodes[joint].parent.map_or(Quat::IDENTITY, |parent| spread[parent]);
            local.rotation = above * local.rotation * spread[joint].inverse();
            local.translation = if joint == 0 {
                (local.translation + Vec3::Y * 0.1) * 17.0
            } else {
                nodes[joint].rest.translation
            };
        }
        pose
    };
    let clip = super::clip_of(&times, &Vec::from_iter(times.iter().map(pose_at)));
    let mut model = Model::new(Skeleton::new(nodes).unwrap());
    let clip = model.add_clip(clip).unwrap();

    let target =
        Performer { rig, model, clip }.onto_model(ik_samples::mannequin(), Rig::mannequin());
    for tag in ["LeftFoot", "RightToeBase", "Head"] {
        let gap =
            largest(walk.times().map(|time| walk.at(tag, time).distance(target.at(tag, time))));
        assert!(gap < 0.025, "{tag} is {gap} m off");
    }
    let sole = |body: &Performer| body.transform("LeftFoot", 0.25).transform_vector3(Vec3::Y);
    assert!(super::degrees(sole(&walk), sole(&target)) < 3.0);
}

#[test]
fn knees_that_bend_backward_keep_doing_so() {
    let mut rig = Rig::mannequin();
    ["LeftLeg", "RightLeg"].into_iter().for_each(|knee| rig.joint(knee).at.z = -0.2);
    let target = Performer::mannequin("Walk").onto(rig);
    for time in target.times() {
        let [hip, knee, ankle] =
            ["LeftUpLeg", "LeftLeg", "LeftFoot"].map(|tag| target.at(tag, time));
        assert!((knee - hip).cross(ankle - knee).x <= 1e-4, "at {time} s");
        assert!(
            target.transform("LeftUpLeg", time).transform_vector3(Vec3::X).x > 0.9,
            "at {time} s"
        );
    }
}
