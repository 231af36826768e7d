use glam::{Quat, Vec3};

use crate::playback::{MODEL, Posed, SIDES, mirrored};

#[test]
fn has_65_skin_joints_with_parents_first() {
    let nodes = MODEL.skeleton().nodes();
    assert_eq!(nodes.len(), 65);
    assert_eq!((&*nodes[0].name, nodes[0].parent), ("Hips", None));
    for (index, node) in nodes.iter().enumerate() {
        assert!(MODEL.is_skin_joint(index), "{}", node.name);
        assert!(index == 0 || node.parent.is_some_and(|parent| parent < index), "{}", node.name);
    }
}

#[test]
fn has_the_mixamo_layout() {
    let mut chains = vec!["Hips Spine Spine1 Spine2 Neck Head HeadTop_End".to_owned()];
    for side in SIDES {
        chains.push(format!("Spine2 {side}Shoulder {side}Arm {side}ForeArm {side}Hand"));
        chains.push(format!("Hips {side}UpLeg {side}Leg {side}Foot {side}ToeBase {side}Toe_End"));
        for finger in ["Thumb", "Index", "Middle", "Ring", "Pinky"] {
            let finger = format!("{side}Hand{finger}");
            chains.push(format!("{side}Hand {finger}1 {finger}2 {finger}3 {finger}4"));
        }
    }
    let nodes = MODEL.skeleton().nodes();
    let find = |name: &str| nodes.iter().position(|node| node.name == *name).expect(name);
    for chain in &chains {
        for (parent, child) in chain.split(' ').zip(chain.split(' ').skip(1)) {
            assert_eq!(nodes[find(child)].parent, Some(find(parent)), "{child}");
        }
    }
}

#[test]
fn every_bone_rests_in_the_models_axes() {
    for node in MODEL.skeleton().nodes() {
        assert_eq!((node.rest.rotation, node.rest.scale), (Quat::IDENTITY, Vec3::ONE));
    }
}

#[test]
fn the_left_is_at_positive_x_and_the_right_mirrors_it() {
    let rest = Posed::rest();
    for node in MODEL.skeleton().nodes() {
        let position = rest.position(&node.name);
        assert_eq!(position.x > 0.0, node.name.starts_with("Left"), "{}", node.name);
        if position.x >= 0.0 {
            assert_eq!(rest.position(&node.name.replace("Left", "Right")), mirrored(position));
        }
    }
}

#[test]
fn knees_and_elbows_rest_bent_the_way_they_bend() {
    let rest = Posed::rest();
    assert!((5.0..15.0).contains(&rest.knee_bend("Left")));
    let [shoulder, elbow, wrist] =
        ["LeftArm", "LeftForeArm", "LeftHand"].map(|joint| rest.position(joint).z);
    assert!(elbow < shoulder.min(wrist) - 0.01);
}
