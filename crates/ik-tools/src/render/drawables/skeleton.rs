//! Draws skeletons as spheres and shafts, both for models and for rigs made of plain entities.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use glam::{Affine3A, Quat, Vec3};
use hecs::{Or, World};
use ik_core::{BoneCloth, CopyRotation, LookAt, Mesh, ReverseFk, RotationLimit, SpringBones};

use super::Bounds;
use super::Camera;
use super::hierarchy::Hierarchy;
use super::model::ModelDrawable;
use super::shapes::{shaft, sphere};
use super::{Draw, colors};

/// The radius of a model's bones, as a fraction of its skeleton's longest side.
const MODEL_THICKNESS: f32 = 0.017;
/// A bone's maximum radius, as a fraction of its length.
const MAX_RADIUS: f32 = 0.2;

/// A sphere and a shaft at each level of detail, from coarse to fine.
static SHAPES: LazyLock<[[Mesh; 2]; 3]> =
    LazyLock::new(|| [4, 10, 24].map(|sides| [sphere(sides), shaft(sides)]));

fn shapes(radius: f32, within: &Bounds, camera: &Camera) -> &'static [Mesh; 2] {
    match camera.pixels_across(radius, within) {
        ..1.5 => &SHAPES[0],
        ..6.0 => &SHAPES[1],
        _ => &SHAPES[2],
    }
}

pub fn sphere_at(center: Vec3, radius: f32, color: Vec3, camera: &Camera) -> Draw<'static> {
    let [sphere, _] = shapes(radius, &Bounds::around([center]), camera);
    let transform = Affine3A::from_translation(center) * Affine3A::from_scale(Vec3::splat(radius));
    Draw::rigid(sphere, transform, color)
}

/// A set of connected entries, drawn as a skeleton.
pub struct SkeletonDrawable {
    pub joints: Vec<usize>,
    /// Parent and child, as indices into `joints`.
    links: Vec<[usize; 2]>,
    /// The maximum radius of a bone. Short bones are thinner.
    pub thickness: f32,
    color: Vec3,
}

impl SkeletonDrawable {
    /// The skeleton of a model: the joints of its skins, or all its nodes if it has no skin.
    pub fn of_model(instance: &ModelDrawable, hierarchy: &Hierarchy, poses: &[Affine3A]) -> Self {
        let skins = instance.shared.model.skins();
        let skinned = skins.iter().flat_map(|skin| skin.joints()).map(|&node| instance.nodes[node]);
        let joints = if skins.is_empty() { instance.nodes.clone() } else { skinned.collect() };
        let mut skeleton = Self::new(joints, hierarchy, colors::BONE);
        skeleton.thickness = MODEL_THICKNESS * skeleton.bounds(poses).size().max_element();
        skeleton
    }

    /// Finds the trees of `unclaimed` entries that are rigs. A pivot or a group, which has only
    /// leaves under it and no constraint to rotate it, is not a rig.
    pub fn of_entities(
        unclaimed: &[bool],
        hierarchy: &Hierarchy,
        world: &World,
        poses: &[Affine3A],
    ) -> Vec<Self> {
        let mut trees = BTreeMap::<_, Vec<_>>::new();
        for entry in (0..unclaimed.len()).filter(|&entry| unclaimed[entry]) {
            let root = hierarchy
                .self_and_ancestors(entry)
                .take_while(|&ancestor| unclaimed[ancestor])
                .last();
            trees.entry(root.unwrap_or(entry)).or_default().push(entry);
        }
        trees.retain(|&root, entries| {
            let is_deep =
                |&entry: &usize| entry != root && hierarchy.entries[entry].parent != Some(root);
            let root = &hierarchy.entries[root];
            let is_bone = root.is_on_socket || has_rotation_constraint(world, root.entity);
            entries.iter().any(is_deep) || (is_bone && entries.len() > 1)
        });
        let rigs = trees.into_values().map(|entries| {
            let mut skeleton = Self::new(entries, hierarchy, colors::BARE_BONE);
            let lengths = skeleton.links.iter().map(|&link| skeleton.length(link, poses));
            let size = skeleton.bounds(poses).radius();
            let longest = lengths.fold(0.0, f32::max);
            // The more joints there are for the rig's size, the thinner each bone.
            let fraction = 0.3 / (skeleton.joints.len() as f32).powf(0.7);
            skeleton.thickness = (fraction * size).min(MAX_RADIUS * longest);
            skeleton
        });
        rigs.collect()
    }

    fn new(mut joints: Vec<usize>, hierarchy: &Hierarchy, color: Vec3) -> Self {
        joints.sort_unstable();
        joints.dedup();
        let links = joints.iter().enumerate().filter_map(|(child, &entry)| {
            let mut ancestor = hierarchy.self_and_ancestors(entry).skip(1);
            Some([ancestor.find_map(|ancestor| joints.binary_search(&ancestor).ok())?, child])
        });
        Self { links: links.collect(), joints, thickness: 0.0, color }
    }

    fn position(&self, joint: usize, poses: &[Affine3A]) -> Vec3 {
        poses[self.joints[joint]].translation.into()
    }

    fn length(&self, [parent, child]: [usize; 2], poses: &[Affine3A]) -> f32 {
        self.position(parent, poses).distance(self.position(child, poses))
    }

    pub fn bounds(&self, poses: &[Affine3A]) -> Bounds {
        Bounds::around((0..self.joints.len()).map(|joint| self.position(joint, poses)))
    }

    pub fn draws(&self, poses: &[Affine3A], camera: &Camera) -> Vec<Draw<'static>> {
        let bounds = self.bounds(poses);
        if !camera.sees(&bounds, 2.0 * bounds.radius()) {
            return Vec::new();
        }
        let [_, shaft] = shapes(self.thickness, &bounds, camera);
        let mut draws = Vec::new();
        let mut radii = vec![0.3 * self.thickness; self.joints.len()];
        for &link in &self.links {
            let [from, to] = link.map(|joint| self.position(joint, poses));
            let Some(along) = (to - from).try_normalize() else { continue };
            let length = from.distance(to);
            let radius = self.thickness.min(MAX_RADIUS * length);
            // The spheres at the parent and at the child, as fractions of the shaft's radius.
            for (joint, fraction) in link.into_iter().zip([0.85, 0.7]) {
                radii[joint] = radii[joint].max(radius * fraction);
            }
            let scale = Vec3::new(radius, radius, length);
            let rotation = Quat::from_rotation_arc(Vec3::Z, along);
            let transform = Affine3A::from_scale_rotation_translation(scale, rotation, from);
            draws.push(Draw::rigid(shaft, transform, self.color));
        }
        for (joint, radius) in radii.into_iter().enumerate() {
            draws.push(sphere_at(self.position(joint, poses), radius, colors::JOINT, camera));
        }
        draws
    }
}

/// Whether the entity has a constraint that rotates it.
pub fn has_rotation_constraint(world: &World, entity: hecs::Entity) -> bool {
    type Rotating<'a> =
        Or<Or<&'a LookAt, &'a CopyRotation>, Or<&'a RotationLimit, &'a SpringBones>>;
    world
        .entity(entity)
        .is_ok_and(|entity| entity.satisfies::<Or<Rotating, Or<&ReverseFk, &BoneCloth>>>())
}
