//! Limbs point as the clip's do, whatever the names, axes, units, rest pose and bone counts.

use std::f32::consts::FRAC_PI_2;

use glam::{Quat, Vec3, vec3};
use ik_core::{Model, Node, Skeleton, Transform};

use super::{ARMS, LEGS, Performer, clip_of, degrees, largest, lengthen};
use crate::init::rig::{Rig, sides};

/// The mannequin in a random style, and the rotation of its whole model.
fn restyled(seed: u64) -> (Rig, Quat) {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut rig = Rig::mannequin();
    for tag in ["Leg", "Foot", "ForeArm", "Hand"] {
        lengthen(&mut rig, tag, 0.9 + 0.25 * random.f32());
    }
    if random.bool() {
        rig.bridge("Spine1");
    }
    if random.bool() {
        ["Hand", "ForeArm", "Leg"].into_iter().for_each(|tag| rig.twist_above(tag));
    }
    let (drop, bend) = (random.f32() * 1.1, random.f32());
    for (side, sign) in [("Left", -1.0), ("Right", 1.0)] {
        rig.rotate(&format!("{side}ForeArm"), Quat::from_rotation_y(sign * bend));
        rig.rotate(&format!("{side}Arm"), Quat::from_rotation_z(sign * drop));
    }
    let turn = Quat::from_rotation_x(FRAC_PI_2 * f32::from(random.u8(..2)))
        * Quat::from_rotation_y(FRAC_PI_2 * f32::from(random.u8(..4)));
    let unit = [1.0, 100.0, 39.4][random.usize(..3)];
    rig.0.iter_mut().for_each(|joint| joint.at = turn * joint.at * unit);
    rig.scramble(&mut random);
    (rig, turn)
}

#[test]
fn limbs_point_alike_and_keep_their_lengths_in_any_style() {
    for seed in 0..24 {
        let source = Performer::mannequin(["Walk", "Run"][seed as usize % 2]);
        let (rig, turn) = restyled(seed);
        let target = source.onto(rig);
        let [arms, legs] = [ARMS, LEGS].map(|bones| source.worst_angle(&target, &bones, turn));
        assert!(arms < 0.5 && legs < 12.0, "seed {seed}: arms {arms}°, legs {legs}°");
        let stretch = |time: f32| {
            let rest = target.model.skeleton().nodes().iter().zip(target.local(time));
            let bones = rest.filter(|(node, _)| node.parent.is_some());
            largest(bones.map(|(node, now)| now.translation.distance(node.rest.translation)))
        };
        assert_eq!(largest(target.times().map(stretch)), 0.0, "seed {seed}");
    }
}

#[test]
fn a_clip_comes_back_from_any_style_as_it_left() {
    for seed in 100..112 {
        let walk = Performer::mannequin("Walk");
        let there = walk.onto(restyled(seed).0);
        let back = there.onto_model(ik_samples::mannequin(), Rig::mannequin());
        for tag in ["Head", "LeftHandMiddle4", "RightHandThumb4", "LeftFoot", "RightToeBase"] {
            let gap =
                largest(walk.times().map(|time| walk.at(tag, time).distance(back.at(tag, time))));
            assert!(gap < 0.04, "seed {seed}: {tag} is {gap} m off");
        }
    }
}

#[test]
fn palms_and_fingers_turn_alike_from_an_a_pose_with_the_palms_up() {
    let source = Performer::mannequin("Run");
    let mut rig = Rig::mannequin();
    for (side, sign) in [("Left", -1.0), ("Right", 1.0)] {
        rig.rotate(&format!("{side}Hand"), Quat::from_rotation_x(-2.0));
        rig.rotate(&format!("{side}Arm"), Quat::from_rotation_z(sign * 0.8));
    }
    rig.scramble(&mut fastrand::Rng::with_seed(5));
    let bones = [
        ["HandIndex1", "HandPinky1"],
        ["HandMiddle2", "HandMiddle3"],
        ["HandThumb2", "HandThumb3"],
    ];
    let worst = source.worst_angle(&source.onto(rig), &bones, Quat::IDENTITY);
    assert!(worst < 8.0, "{worst}°");
}

#[test]
fn a_spine_of_any_count_bends_as_far_and_as_evenly() {
    let bow = Performer::mannequin("Idle").edited(|_, pose| {
        (1..=3).for_each(|joint| pose[joint].rotation = Quat::from_rotation_x(0.4));
    });
    let mut long = Rig::mannequin();
    for tag in ["Spine", "Spine1", "Spine2"] {
        let parent = long.joint(tag).parent.clone().unwrap();
        let at = long.joint(tag).at.midpoint(long.joint(&parent).at);
        long.add(&format!("Below{tag}"), Some(&parent), at);
        long.joint(tag).parent = Some(format!("Below{tag}"));
    }
    let mut short = Rig::mannequin();
    short.bridge("Spine1");
    for (rig, max_joint_bend) in [(long, 0.33), (short, 0.8)] {
        let target = bow.onto(rig);
        let [a, b] = [&bow, &target].map(|body| body.at("Head", 0.0) - body.at("Hips", 0.0));
        assert!(degrees(a, b) < 3.0, "{a} {b}");
        let chest = |body: &Performer| body.transform("Spine2", 0.0).transform_vector3(Vec3::Y);
        assert!(degrees(chest(&bow), chest(&target)) < 0.1);
        let spine = target
            .rig
            .0
            .iter()
            .zip(target.local(0.0))
            .filter(|(joint, _)| joint.tag.contains("Spine"));
        let sharpest = largest(spine.map(|(_, local)| local.rotation.to_scaled_axis().length()));
        assert!(sharpest < max_joint_bend, "{sharpest}");
    }
}

#[test]
fn a_forearms_twist_bone_takes_its_share_of_the_roll() {
    let hand = Rig::mannequin().index("LeftHand");
    let source = Performer::mannequin("Idle")
        .edited(|_, pose| pose[hand].rotation = Quat::from_rotation_x(1.2));
    let mut rig = Rig::mannequin();
    rig.twist_above("Hand");
    let target = source.onto(rig);
    let roll = target.local(0.0)[target.rig.index("LeftForeArmTwist")].rotation.to_scaled_axis();
    assert!(roll.abs_diff_eq(Vec3::X * 0.6, 0.07), "{roll}");
}

#[test]
fn a_tail_of_the_same_name_goes_along() {
    let tailed = |leg: f32| {
        let mut rig = Rig::mannequin();
        lengthen(&mut rig, "Leg", leg);
        rig.chain("Tail", "Hips", vec3(0.0, 0.95, -0.1), Vec3::NEG_Z * 0.1, 3);
        rig
    };
    let tail = tailed(1.0).index("Tail0");
    let source = Performer::mannequin("Walk")
        .onto(tailed(1.0))
        .edited(|time, pose| pose[tail].rotation = Quat::from_rotation_y(time));
    let target = source.onto(tailed(0.8));
    let bone = ["Tail0", "Tail2"].map(String::from);
    assert!(degrees(source.direction(&bone, 0.9), Vec3::NEG_Z) > 40.0);
    assert!(degrees(source.direction(&bone, 0.9), target.direction(&bone, 0.9)) < 0.1);
}

/// A file of the performer's clip alone: no mesh, and a frame of the clip for its nodes.
fn saved_in_mid_motion(performer: &Performer, time: f32) -> Performer {
    let nodes = performer.model.skeleton().nodes().iter().zip(performer.local(time));
    let nodes = nodes.map(|(node, local)| Node::new(node.name.clone(), node.parent, local));
    let mut model = Model::new(Skeleton::new(nodes.collect()).unwrap());
    let clip = model.add_clip(performer.model.clips()[performer.clip].clone()).unwrap();
    Performer { rig: performer.rig.clone(), model, clip }
}

#[test]
fn a_clip_of_the_same_skeleton_is_unchanged_whatever_pose_its_file_stores() {
    let run = Performer::mannequin("Run");
    for time in [0.0, 0.15, 0.3] {
        let target =
            saved_in_mid_motion(&run, time).onto_model(ik_samples::mannequin(), Rig::mannequin());
        assert!(run.times().all(|time| run.local(time) == target.local(time)), "saved at {time} s");
    }
}

#[test]
fn fingers_of_another_length_keep_it_and_change_nothing_else() {
    let run = Performer::mannequin("Run").edited(|_, _| {});
    let mut rig = Rig::mannequin();
    lengthen(&mut rig, "HandIndex2", 2.0);
    let target = run.onto(rig);
    assert!(run.at("LeftHand", 0.3).distance(target.at("LeftHand", 0.3)) < 1e-5);
    let length =
        |body: &Performer| body.at("LeftHandIndex1", 0.3).distance(body.at("LeftHandIndex2", 0.3));
    assert!((length(&target) / length(&run) - 2.0).abs() < 1e-3);
}

#[test]
fn a_file_saved_in_mid_stride_still_drives_another_body() {
    let run = Performer::mannequin("Run");
    let good = run.onto_model(ik_samples::lanky(), Rig::mannequin());
    for saved_at in [0.05, 0.2, 0.35, 0.5] {
        let target =
            saved_in_mid_motion(&run, saved_at).onto_model(ik_samples::lanky(), Rig::mannequin());
        let arms = good.worst_angle(&target, &ARMS, Quat::IDENTITY);
        let feet = good.worst_angle(&target, &[["Foot", "ToeBase"]], Quat::IDENTITY);
        let lowest =
            target.times().map(|time| target.at("LeftFoot", time).y).fold(f32::MAX, f32::min);
        let miss = lowest - target.at_rest("LeftFoot").y;
        let head = largest(
            good.times()
                .map(|time| good.at("HeadTop_End", time).distance(target.at("HeadTop_End", time))),
        );
        assert!(
            arms < 0.5 && feet < 12.0 && miss.abs() < 0.03 && head < 0.15,
            "saved at {saved_at} s: {arms}°, {feet}°, {miss} m, {head} m"
        );
    }
}

#[test]
fn bones_that_are_only_rolled_are_not_the_same_skeleton() {
    let mut rig = Rig::mannequin();
    for (tag, next) in sides("ForeArm").into_iter().zip(sides("Hand")) {
        rig.cut_below(&next);
        let along = (rig.joint(&next).at - rig.joint(&tag).at).normalize();
        rig.joint(&tag).axes = Quat::from_axis_angle(along, FRAC_PI_2);
    }
    let run = Performer::mannequin("Run");
    let target = run.onto(rig);
    let skin = |body: &Performer| {
        let rest = body.model.skeleton().model_pose(&[])[body.rig.index("LeftForeArm")];
        (body.transform("LeftForeArm", 0.2) * rest.inverse()).transform_vector3(Vec3::Y)
    };
    assert!(degrees(skin(&run), skin(&target)) < 5.0);
}

#[test]
fn a_mirrored_and_scaled_root_node_is_undone() {
    // The left arm's nodes end up on the right.
    let mut nodes = Rig::mannequin().nodes();
    nodes[0].parent = Some(nodes.len());
    nodes.push(Node::new("Armature", None, Transform::IDENTITY.with_scale(vec3(-0.5, 0.5, 0.5))));
    let run = Performer::mannequin("Run");
    let target = run.onto_model(Model::new(Skeleton::new(nodes).unwrap()), Rig::mannequin());
    let gap = |time| (run.at("LeftHand", time) * 0.5).distance(target.at("RightHand", time));
    assert!(largest(run.times().map(gap)) < 0.02);
}

#[test]
fn a_jump_between_two_keys_stays_a_jump() {
    let mut source = Performer::mannequin("Idle");
    let rest = source.model.skeleton().rest_pose();
    let mut raised = rest.clone();
    raised[source.rig.index("LeftArm")].rotation = Quat::from_rotation_z(1.0);
    let clip = clip_of(&[0.0, 0.5, 0.5, 1.0], &[rest.clone(), rest, raised.clone(), raised]);
    source.clip = source.model.add_clip(clip).unwrap();
    let target = source.onto_model(ik_samples::stocky(), Rig::mannequin());
    let bone = ["LeftArm", "LeftForeArm"].map(String::from);
    for time in [0.499, 0.5] {
        assert!(
            degrees(source.direction(&bone, time), target.direction(&bone, time)) < 0.1,
            "at {time} s"
        );
    }
}
