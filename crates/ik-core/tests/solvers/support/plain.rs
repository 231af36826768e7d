//! Inputs for the plain solvers, and forward kinematics in glam to check their results.

use fastrand::Rng;
use ik_core::glam::{Affine3A, Quat, Vec3};
use ik_core::{Node, Skeleton, Transform};

use super::Draw;

/// Numbers that no solver may accept. The last is finite, but its square is not.
pub const NOT_FINITE: [f32; 4] = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, 3e30];

/// Local transforms with any rotation, and uniform scales.
pub fn random_joints<const N: usize>(rng: &mut Rng) -> [Transform; N] {
    [(); N].map(|()| {
        Transform::at(rng.direction() * rng.between(0.2, 0.5))
            .with_rotation(rng.rotation())
            .with_scale(Vec3::splat(rng.between(0.8, 1.25)))
    })
}

/// The joints as a chain `B0`, `B1` and so on, under a `Base` on the origin.
pub fn skeleton_of(joints: &[Transform]) -> Skeleton {
    let mut nodes = vec![Node::new("Base", None, Transform::IDENTITY)];
    for (index, &local) in joints.iter().enumerate() {
        nodes.push(Node::new(format!("B{index}"), Some(index), local));
    }
    Skeleton::new(nodes).unwrap()
}

/// Each joint's position in the space of the first joint's parent.
pub fn positions_of(joints: &[Transform]) -> Vec<Vec3> {
    let mut model = Affine3A::IDENTITY;
    let position = |&Transform { scale, rotation, translation }: &Transform| {
        model *= Affine3A::from_scale_rotation_translation(scale, rotation, translation);
        model.translation.into()
    };
    joints.iter().map(position).collect()
}

/// The last joint's orientation in the same space, for uniform scales.
pub fn end_orientation(joints: &[Transform]) -> Quat {
    joints.iter().map(|joint| joint.rotation).product()
}

#[track_caller]
pub fn assert_same_bits(got: Quat, want: Quat) {
    assert!(got.is_finite());
    let bits = |rotation: Quat| rotation.to_array().map(f32::to_bits);
    assert_eq!(bits(got), bits(want), "got {got}, want {want}");
}
