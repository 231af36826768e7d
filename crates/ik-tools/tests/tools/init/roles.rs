//! Every role is found, with names or without, and feet and knees say which way a body faces.

use glam::{Quat, Vec3};
use ik_core::{Clip, HumanBone, Interpolation, Mesh, Model, Node, Skeleton, Track, Transform};
use ik_tools::recognise::Evidence;

use super::rig::{Rig, other_side, sides};

fn tag_of(rig: &Rig, role: HumanBone) -> Option<String> {
    rig.recognise().bone(role).map(|node| rig.0[node].tag.clone())
}

#[test]
fn a_nameless_body_gets_the_roles_of_a_named_one() {
    use HumanBone::*;
    let tags = |rig: &Rig| {
        Vec::from_iter(rig.recognise().roles().map(|(role, node)| (role, rig.0[node].tag.clone())))
    };
    let named = tags(&Rig::mannequin());
    // All but the eyes and the jaw.
    assert_eq!(named.len(), HumanBone::ALL.len() - 3);
    let some = [
        (Chest, "Spine1"),
        (RightShoulder, "RightShoulder"),
        (LeftToes, "LeftToeBase"),
        (RightRingDistal, "RightHandRing3"),
    ];
    assert!(some.iter().all(|&(role, tag)| named.contains(&(role, tag.into()))));
    for seed in 0..8 {
        let mut rig = Rig::mannequin();
        rig.scramble(&mut fastrand::Rng::with_seed(seed));
        assert_eq!(tags(&rig), named, "seed {seed}");
    }
}

#[test]
fn a_shoulder_is_the_upper_arm_where_a_collar_is_above_it() {
    let mut rig = Rig::mannequin();
    let renamed = [
        ("Shoulder", "Collar"),
        ("Arm", "Shoulder"),
        ("ForeArm", "Elbow"),
        ("UpLeg", "Hip"),
        ("Leg", "Knee"),
        ("Foot", "Ankle"),
        ("ToeBase", "Foot"),
    ];
    for (tag, name) in renamed {
        sides(tag).into_iter().zip(sides(name)).for_each(|(tag, name)| rig.joint(&tag).name = name);
    }
    let found = rig.recognise();
    rig.assert_matches_tags(&found);
    assert!(found.humanoid.unwrap().arms().all(|arm| arm.evidence != Evidence::Shape));
    assert_eq!(tag_of(&rig, HumanBone::LeftShoulder).unwrap(), "LeftShoulder");
}

#[test]
fn collars_on_the_neck_leave_it_a_neck() {
    let mut rig = Rig::mannequin();
    sides("Shoulder").into_iter().for_each(|tag| rig.joint(&tag).parent = Some("Neck".into()));
    assert_eq!(
        [HumanBone::UpperChest, HumanBone::Neck].map(|role| tag_of(&rig, role).unwrap()),
        ["Spine2", "Neck"]
    );
}

fn with_swapped_names(mut rig: Rig) -> Rig {
    for joint in &mut rig.0 {
        joint.name = other_side(&joint.name);
    }
    rig
}

#[test]
fn toes_outvote_sides_that_are_named_the_wrong_way_round() {
    let rig = with_swapped_names(Rig::mannequin());
    let found = rig.recognise();
    assert_eq!(found.facing.forward, Vec3::Z);
    rig.assert_matches_tags(&found);
}

#[test]
fn with_no_toes_a_clip_outvotes_them() {
    let mut rig = with_swapped_names(Rig::mannequin());
    sides("Foot").iter().for_each(|tag| rig.cut_below(tag));
    rig.0.iter_mut().for_each(|joint| joint.at.z = 0.0);
    let mut model = rig.model();
    assert_eq!(model.body().facing.forward, Vec3::NEG_Z);
    let kneel = sides("Leg").map(|tag| {
        Track::rotation(
            rig.index(&tag),
            Interpolation::Linear,
            vec![0.0, 1.0],
            &[Quat::IDENTITY, Quat::from_rotation_x(1.0)],
        )
    });
    model.add_clip(Clip::new("Kneel", &kneel).unwrap()).unwrap();
    assert_eq!(model.body().facing.forward, Vec3::Z);
}

#[test]
fn a_positive_turn_about_a_hinge_bends_the_limb_the_human_way() {
    let model = ik_samples::stocky();
    let rest = model.skeleton().model_pose(&[]);
    let body = model.body().humanoid.as_ref().unwrap();
    for (limb, way) in body.legs().map(|leg| (leg, -1.0)).chain(body.arms().map(|arm| (arm, 1.0))) {
        let lower = Vec3::from(rest[limb.end].translation - rest[limb.mid].translation).normalize();
        assert!((Quat::from_axis_angle(limb.hinge_axis, 1.2) * lower).z * way > 0.85);
    }
}

#[test]
fn a_side_may_be_run_together_with_its_name() {
    let mut rig = Rig::mannequin();
    rig.joint("LeftHand").name = "Lefthand".into();
    for (tag, name) in [("RightUpLeg", "rfemur"), ("RightLeg", "rtibia"), ("RightFoot", "rfoot")] {
        rig.joint(tag).name = name.into();
    }
    let body = rig.recognise().humanoid.unwrap();
    assert!(body.arms().chain(body.legs()).all(|limb| limb.evidence != Evidence::Shape));
}

#[test]
fn a_node_as_far_from_the_origin_as_the_hips_is_no_twin_of_them() {
    let mut rig = Rig::mannequin();
    rig.add("CameraTarget", None, Vec3::X);
    rig.scramble(&mut fastrand::Rng::with_seed(1));
    rig.assert_matches_tags(&rig.recognise());
}

#[test]
fn scenery_beside_a_body_is_no_part_of_its_size() {
    let mut nodes = Rig::mannequin().nodes();
    let tree = nodes.len();
    nodes.push(Node::new("Tree", None, Transform::IDENTITY));
    let (mannequin, mut model) =
        (ik_samples::mannequin(), Model::new(Skeleton::new(nodes).unwrap()));
    model.add_skin(mannequin.skins()[0].clone()).unwrap();
    let tree = Mesh::new(tree, vec![Vec3::NEG_Y, Vec3::Y * 12.0], Vec::new());
    mannequin
        .meshes()
        .iter()
        .cloned()
        .chain([tree])
        .for_each(|mesh| _ = model.add_mesh(mesh).unwrap());
    assert!(model.body().bottom.abs() < 0.01 && (model.body().height - 1.8).abs() < 0.01);
}
