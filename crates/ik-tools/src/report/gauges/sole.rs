//! The points of a foot that meet the ground, found in the rest pose.

use glam::{Affine3A, Vec3};
use hecs::Entity;
use ik_core::Model;
use ik_scene::ik_world::{BoundCharacter, ModelInstance};

use crate::entities::lineage;
use crate::report::frame::Poses;

/// A higher ankle, as a share of the leg, shows a rest pose that does not stand on the floor.
const HIGHEST_ANKLE: f32 = 0.6;
/// Vertices within this share of the leg of a foot's lowest are its sole.
const SOLE_THICKNESS: f32 = 0.01;

/// A point that moves with a bone.
#[derive(Clone, Copy)]
pub(super) struct SolePoint {
    pub bone: Entity,
    local: Vec3,
}

impl SolePoint {
    pub fn at(self, poses: &Poses) -> Vec3 {
        poses.at(self.bone).transform_point3(self.local)
    }
}

/// The floor under the ankle and under each joint below it, and the mesh's heel and tip of the toe.
/// A rig that does not rest on its `floor` has only the joints themselves.
pub(super) fn sole_of(
    poses: &Poses,
    character: BoundCharacter,
    ankle: Entity,
    floor: f32,
    leg: f32,
) -> Vec<SolePoint> {
    let is_of_foot = |&joint: &Entity| lineage(poses.world, joint).any(|above| above == ankle);
    let bones: Vec<_> =
        character.joints().filter(is_of_foot).map(|bone| (bone, poses.at_rest(bone))).collect();
    let mut points: Vec<_> =
        bones.iter().map(|&(_, rest)| Vec3::from(rest.translation)).zip(0..).collect();

    let origin = Vec3::from(poses.at_rest(ankle).translation);
    if (0.0..leg * HIGHEST_ANKLE).contains(&(origin.y - floor)) {
        let forward = points.iter().map(|&(joint, _)| (joint - origin).with_y(0.0)).sum();
        points.extend(ends_of_sole(skin_of(poses, ankle, &bones), origin, forward, leg));
        points.iter_mut().for_each(|(point, _)| point.y = floor);
    }
    let attach = |(point, bone): (Vec3, usize)| {
        let (bone, rest) = bones[bone];
        let local = rest.inverse().transform_point3(point);
        local.is_finite().then_some(SolePoint { bone, local })
    };
    points.into_iter().filter_map(attach).collect()
}

/// The hindmost and foremost of the lowest vertices. With no toe joint, `forward` is zero, and the
/// vertex farthest from the ankle shows the way.
fn ends_of_sole(
    mut skin: Vec<(Vec3, usize)>,
    ankle: Vec3,
    forward: Vec3,
    leg: f32,
) -> impl Iterator<Item = (Vec3, usize)> {
    let lowest = skin.iter().map(|(vertex, _)| vertex.y).fold(f32::INFINITY, f32::min);
    skin.retain(|(vertex, _)| vertex.y <= lowest + leg * SOLE_THICKNESS);
    let most = |by: &dyn Fn(Vec3) -> f32| {
        skin.iter().copied().max_by(|a, b| by(a.0 - ankle).total_cmp(&by(b.0 - ankle)))
    };
    let farthest = || Some((most(&Vec3::length)?.0 - ankle).with_y(0.0));
    let forward = forward.try_normalize().or_else(farthest).unwrap_or_default();
    [-forward, forward].map(|way| most(&|offset| offset.dot(way))).into_iter().flatten()
}

/// Where the vertices are at rest that mainly follow one of `bones`, each with that bone's index.
fn skin_of(poses: &Poses, ankle: Entity, bones: &[(Entity, Affine3A)]) -> Vec<(Vec3, usize)> {
    let mut holders = lineage(poses.world, ankle);
    let Some(instance) = holders.find_map(|on| poses.world.get::<&ModelInstance>(on).ok()) else {
        return Vec::new();
    };
    let (model, mut vertices): (&Model, _) = (instance.model(), Vec::new());
    for mesh in model.meshes() {
        let Some(skin) = mesh.skin.and_then(|skin| model.skins().get(skin)) else { continue };
        let binding = |(&node, &unbind): (&usize, &Affine3A)| {
            let bone =
                bones.iter().position(|(bone, _)| Some(bone) == instance.nodes().get(node))?;
            Some((bones[bone].1 * unbind, bone))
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
