//! Finds the pose that the skins were bound in.
//!
//! An FBX stores its nodes as they stood when it was exported, which in an animated file is some
//! frame of a take. The pose that the mesh was modelled in is kept apart: in the skins, and in
//! an optional bind pose.

use std::cmp::Reverse;

use glam::{DAffine3, DVec3};
use ik_core::Transform;
use ufbx::Scene;

use crate::convert::affine;

/// A bone this close to its bind pose keeps the file's transform. It is a share of each axis, and of
/// the bone's offset from its parent.
const SAME_POSE: f64 = 1e-4;
/// A bind matrix that changes a bone's size by more than this share is in another space than the
/// node: the skeleton was scaled after it was bound.
const SAME_SIZE: f64 = 0.01;

/// For each of the model's nodes, its local transform in the bind pose if that differs from the
/// file's. A file with no animation stands as its author posed it.
pub(crate) fn local_transforms(scene: &Scene) -> Vec<Option<Transform>> {
    if scene.anim_curves.is_empty() {
        return vec![None; scene.nodes.len() - 1];
    }
    let binds = world_transforms(scene);
    // ufbx lists parents first, starting with its own root.
    let mut worlds = vec![DAffine3::IDENTITY];
    let mut locals = Vec::new();
    for (node, bind) in scene.nodes.iter().zip(&binds).skip(1) {
        let parent = node.parent.as_ref().map_or(0, |parent| parent.element.typed_id as usize);
        let stored = affine(&node.node_to_parent);
        // Between two bound bones, the offset holds even if the parent was not put in its place.
        let bound = bind.map(|bind| binds[parent].unwrap_or(worlds[parent]).inverse() * bind);
        let bound = bound.filter(|bound| should_replace(&stored, bound));
        worlds.push(worlds[parent] * bound.unwrap_or(stored));
        locals.push(bound.map(|bound| {
            let (scale, rotation, translation) = bound.to_scale_rotation_translation();
            Transform {
                translation: translation.as_vec3(),
                rotation: rotation.normalize().as_quat(),
                scale: scale.as_vec3(),
            }
        }));
    }
    locals
}

/// Each of ufbx's nodes in the bind pose, if the file has it. Where skins disagree, the one with the
/// most bones is taken.
fn world_transforms(scene: &Scene) -> Vec<Option<DAffine3>> {
    let skins = scene.nodes.iter().filter_map(|node| {
        let skin = node.mesh.as_ref()?.skin_deformers.first()?;
        Some((node, skin))
    });
    let mut skins = Vec::from_iter(skins);
    skins.sort_by_key(|(_, skin)| (Reverse(skin.clusters.len()), skin.element.typed_id));
    skins.dedup_by_key(|(_, skin)| skin.element.typed_id);
    // The character may have been moved since it was bound. Its mesh shows where to.
    let moved = skins.first().and_then(|(node, skin)| {
        let cluster = skin.clusters.first()?;
        let mesh_when_bound = affine(&cluster.bind_to_world) * affine(&cluster.geometry_to_bone);
        Some(affine(&node.geometry_to_world) * mesh_when_bound.inverse())
    });

    let clusters = skins.iter().flat_map(|(_, skin)| skin.clusters.iter());
    let of_skins =
        clusters.filter_map(|cluster| Some((cluster.bone_node.as_ref()?, &cluster.bind_to_world)));
    let poses = scene.poses.iter().filter(|pose| pose.is_bind_pose);
    let of_poses = poses.flat_map(|pose| pose.bone_poses.iter());
    let of_poses = of_poses.map(|pose| (&pose.bone_node, &pose.bone_to_world));
    let mut binds = vec![None; scene.nodes.len()];
    for (bone, bind) in of_skins.chain(of_poses.filter(|(node, _)| node.bone.is_some())) {
        binds[bone.element.typed_id as usize]
            .get_or_insert(moved.unwrap_or_default() * affine(bind));
    }
    binds
}

fn should_replace(stored: &DAffine3, bound: &DAffine3) -> bool {
    let change = stored.matrix3.inverse() * bound.matrix3;
    let axes = change.to_cols_array_2d().map(DVec3::from);
    let keeps_size = axes.iter().all(|axis| (axis.length() - 1.0).abs() < SAME_SIZE);
    let shift = stored.translation.distance(bound.translation);
    let is_same = change.abs_diff_eq(Default::default(), SAME_POSE)
        && shift <= SAME_POSE * stored.translation.length();
    bound.as_affine3a().is_finite() && keeps_size && change.determinant() > 0.0 && !is_same
}
