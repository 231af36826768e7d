//! The points of a foot that meet the ground, found in the rest pose.

use std::sync::Arc;

use glam::{Affine3A, Vec3};
use hecs::Entity;
use ik_core::Model;
use ik_scene::ik_world::{BoneRef, BoundCharacter, ModelInstance, PackedModel};

use crate::entities::bone_and_ancestors;
use crate::report::frame::Poses;

/// The maximum height of an ankle, as a fraction of the leg's length. Above it, the rest pose is
/// taken not to stand on the floor.
const MAX_ANKLE_HEIGHT: f32 = 0.6;
/// Vertices this close to a foot's lowest vertex form its sole, as a fraction of the leg's length.
const SOLE_THICKNESS: f32 = 0.01;

/// A point that moves with a bone.
#[derive(Clone, Copy)]
pub(super) struct SolePoint {
    pub bone: BoneRef,
    local: Vec3,
}

impl SolePoint {
    pub fn position(self, poses: &Poses) -> Vec3 {
        poses.world_transform(self.bone).transform_point3(self.local)
    }
}

/// Returns the sole's points: the ankle, each joint below it, the arch, and the mesh's heel and toe tip,
/// all projected onto the floor. If the rest pose does not stand on `floor`, returns the joints
/// themselves.
pub(super) fn sole_of(
    poses: &Poses,
    character: BoundCharacter,
    ankle: BoneRef,
    floor: f32,
    leg_length: f32,
) -> Vec<SolePoint> {
    let is_in_foot =
        |&joint: &BoneRef| bone_and_ancestors(poses.world, joint).any(|ancestor| ancestor == ankle);
    let bones: Vec<_> = character
        .joints()
        .filter(is_in_foot)
        .map(|bone| (bone, poses.rest_transform(bone)))
        .collect();
    let mut points: Vec<_> =
        bones.iter().map(|&(_, rest)| Vec3::from(rest.translation)).zip(0..).collect();

    let origin = Vec3::from(poses.rest_transform(ankle).translation);
    if (0.0..leg_length * MAX_ANKLE_HEIGHT).contains(&(origin.y - floor)) {
        let forward = points.iter().map(|&(joint, _)| (joint - origin).with_y(0.0)).sum();
        points.extend(ends_of_sole(
            skinned_vertices(poses, ankle, &bones),
            origin,
            forward,
            leg_length,
        ));
        // A stair's edge may bear the arch, or poke through it.
        let arch = points
            .get(1)
            .filter(|_| bones.len() > 1)
            .map(|&(ball, _)| [1.0, 2.0].map(|third| origin.lerp(ball, third / 3.0)));
        points.extend(arch.into_iter().flatten().map(|point| (point, 0)));
        points.iter_mut().for_each(|(point, _)| point.y = floor);
    }
    let attach = |(point, bone): (Vec3, usize)| {
        let (bone, rest) = bones[bone];
        let local = rest.inverse().transform_point3(point);
        local.is_finite().then_some(SolePoint { bone, local })
    };
    points.into_iter().filter_map(attach).collect()
}

/// The rearmost and foremost of the lowest vertices. With no toe joint `forward` is zero, and the
/// direction of the vertex farthest from the ankle is used.
fn ends_of_sole(
    mut skin: Vec<(Vec3, usize)>,
    ankle: Vec3,
    forward: Vec3,
    leg_length: f32,
) -> impl Iterator<Item = (Vec3, usize)> {
    let lowest = skin.iter().map(|(vertex, _)| vertex.y).fold(f32::INFINITY, f32::min);
    skin.retain(|(vertex, _)| vertex.y <= lowest + leg_length * SOLE_THICKNESS);
    let max_by = |by: &dyn Fn(Vec3) -> f32| {
        skin.iter().copied().max_by(|&(a, _), &(b, _)| by(a - ankle).total_cmp(&by(b - ankle)))
    };
    let farthest = || max_by(&Vec3::length).map(|(vertex, _)| (vertex - ankle).with_y(0.0));
    let forward = forward.try_normalize().or_else(farthest).unwrap_or_default();
    [-forward, forward]
        .map(|direction| max_by(&|offset| offset.dot(direction)))
        .into_iter()
        .flatten()
}

/// The rest positions of the vertices that are mainly weighted to one of `bones`, each with that
/// bone's index.
fn skinned_vertices(
    poses: &Poses,
    ankle: BoneRef,
    bones: &[(BoneRef, Affine3A)],
) -> Vec<(Vec3, usize)> {
    let mut ancestors = bone_and_ancestors(poses.world, ankle);
    let Some((model, nodes)) = ancestors.find_map(|ancestor| model_on(poses, ancestor.entity))
    else {
        return Vec::new();
    };
    let mut vertices = Vec::new();
    for mesh in model.meshes() {
        let Some(skin) = mesh.skin.and_then(|skin| model.skins().get(skin)) else { continue };
        let binding = |(&node, &inverse_bind): (&usize, &Affine3A)| {
            let bone = bones.iter().position(|(bone, _)| Some(bone) == nodes.get(node))?;
            let (_, rest) = bones[bone];
            Some((rest * inverse_bind, bone))
        };
        let bindings: Vec<_> =
            skin.joints().iter().zip(skin.inverse_binds()).map(binding).collect();
        for (&position, influence) in mesh.positions.iter().zip(&mesh.influences) {
            let main = influence.weights.iter().position(|&weight| weight >= 0.5);
            let bound = main.and_then(|main| bindings[usize::from(influence.joints[main])]);
            vertices.extend(bound.map(|(rest, bone)| (rest.transform_point3(position), bone)));
        }
    }
    vertices
}

/// An entity's model, and the bone of each of its nodes.
fn model_on(poses: &Poses, entity: Entity) -> Option<(Arc<Model>, Vec<BoneRef>)> {
    if let Ok(packed) = poses.world.get::<&PackedModel>(entity) {
        let nodes = 0..packed.model().skeleton().nodes().len();
        let bones = nodes.map(|node| BoneRef { entity, node: Some(node) });
        return Some((packed.model().clone(), bones.collect()));
    }
    let instance = poses.world.get::<&ModelInstance>(entity).ok()?;
    Some((instance.model().clone(), instance.nodes().iter().map(|&node| node.into()).collect()))
}
