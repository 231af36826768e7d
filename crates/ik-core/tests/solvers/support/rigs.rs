//! Small skeletons whose numbers are easy to check.

use fastrand::Rng;
use ik_core::glam::{Quat, Vec3, vec3};
use ik_core::{Node, Skeleton, Transform};

use super::Draw;

/// Each row is a name, its parent's name or "", and its translation.
pub fn skeleton(rows: &[(&str, &str, Vec3)]) -> Skeleton {
    let node = |&(name, parent, at): &(&str, &str, Vec3)| {
        Node::new(name, rows.iter().position(|row| row.0 == parent), Transform::at(at))
    };
    Skeleton::new(rows.iter().map(node).collect()).unwrap()
}

/// An arm whose shoulder is on the world's origin.
pub fn arm(upper: Vec3, lower: Vec3) -> Skeleton {
    skeleton(&[
        ("Chest", "", Vec3::ZERO),
        ("Shoulder", "Chest", Vec3::ZERO),
        ("Elbow", "Shoulder", upper),
        ("Hand", "Elbow", lower),
    ])
}

/// Two bones of 0.5 m, with the hand 0.8 m along +X and the elbow toward −Z.
pub fn bent_arm() -> Skeleton {
    arm(vec3(0.4, 0.0, -0.3), vec3(0.4, 0.0, 0.3))
}

pub fn straight_arm(upper: f32, lower: f32) -> Skeleton {
    arm(Vec3::X * upper, Vec3::X * lower)
}

pub const ANKLE_HEIGHT: f32 = 0.08;
pub const MODES: [ik_core::FootMode; 2] = [ik_core::FootMode::Planted, ik_core::FootMode::Simple];

/// A person who faces +Z, with the knees this far forward.
pub fn biped_with_knees(forward: f32) -> Skeleton {
    skeleton(&[
        ("Root", "", Vec3::ZERO),
        ("Hips", "Root", vec3(0.0, 0.98, 0.0)),
        ("LeftThigh", "Hips", vec3(0.1, -0.05, 0.0)),
        ("LeftKnee", "LeftThigh", vec3(0.0, -0.45, forward)),
        ("LeftFoot", "LeftKnee", vec3(0.0, -0.4, -forward)),
        ("RightThigh", "Hips", vec3(-0.1, -0.05, 0.0)),
        ("RightKnee", "RightThigh", vec3(0.0, -0.45, forward)),
        ("RightFoot", "RightKnee", vec3(0.0, -0.4, -forward)),
        ("Spine", "Hips", vec3(0.0, 0.2, 0.0)),
        ("Neck", "Spine", vec3(0.0, 0.3, 0.0)),
        ("Head", "Neck", vec3(0.0, 0.1, 0.0)),
        ("LeftArm", "Spine", vec3(0.18, 0.25, 0.0)),
        ("LeftElbow", "LeftArm", vec3(0.28, 0.0, -0.05)),
        ("LeftHand", "LeftElbow", vec3(0.25, 0.0, 0.05)),
        ("RightArm", "Spine", vec3(-0.18, 0.25, 0.0)),
        ("RightElbow", "RightArm", vec3(-0.28, 0.0, -0.05)),
        ("RightHand", "RightElbow", vec3(-0.25, 0.0, 0.05)),
        ("Grip", "RightHand", vec3(0.1, 0.0, 0.1)),
    ])
}

pub fn biped() -> Skeleton {
    biped_with_knees(0.06)
}

/// A head on the world's origin.
pub fn head() -> Skeleton {
    skeleton(&[("Neck", "", Vec3::ZERO), ("Head", "Neck", Vec3::ZERO)])
}

pub fn edited(skeleton: &Skeleton, mut edit: impl FnMut(&str, &mut Transform)) -> Skeleton {
    let mut nodes = skeleton.nodes().to_vec();
    nodes.iter_mut().for_each(|node| edit(node.name.as_str(), &mut node.rest));
    Skeleton::new(nodes).unwrap()
}

/// An unrotated skeleton with the same joint positions, but random local axes for each joint.
pub fn with_random_axes(skeleton: &Skeleton, rng: &mut Rng) -> Skeleton {
    let mut nodes = skeleton.nodes().to_vec();
    let axes: Vec<Quat> = nodes.iter().map(|_| rng.rotation()).collect();
    for (node, &own) in nodes.iter_mut().zip(&axes) {
        let to_parent = node.parent.map_or(Quat::IDENTITY, |parent| axes[parent].inverse());
        node.rest = Transform::at(to_parent * node.rest.translation).with_rotation(to_parent * own);
    }
    Skeleton::new(nodes).unwrap()
}
