//! Skeletons as balls and shafts: those of models, and those made of bare entities.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use glam::{Affine3A, Quat, Vec3};
use hecs::{Or, World};
use ik_core::{CopyRotation, LookAt, Mesh, ReverseFk, RotationLimit, SpringBones};

use super::family::Family;
use super::figure::Figure;
use super::shapes::{ball, shaft};
use crate::render::bounds::Bounds;
use crate::render::camera::Camera;
use crate::render::draw::{Surface, colors};

/// A ball and a shaft, from coarse to fine.
static SHAPES: LazyLock<[[Mesh; 2]; 3]> =
    LazyLock::new(|| [4, 10, 24].map(|sides| [ball(sides), shaft(sides)]));

fn shapes(radius: f32, within: &Bounds, camera: &Camera) -> &'static [Mesh; 2] {
    match camera.pixels_across(radius, within) {
        ..1.5 => &SHAPES[0],
        ..6.0 => &SHAPES[1],
        _ => &SHAPES[2],
    }
}

pub fn ball_at(center: Vec3, radius: f32, color: Vec3, camera: &Camera) -> Surface<'static> {
    let [ball, _] = shapes(radius, &Bounds::around([center]), camera);
    let placed = Affine3A::from_translation(center) * Affine3A::from_scale(Vec3::splat(radius));
    Surface::rigid(ball, &placed, color)
}

/// Joined members of the family.
pub struct Sticks {
    pub joints: Vec<usize>,
    /// Parent and child, as indices into `joints`.
    links: Vec<[usize; 2]>,
    /// The radius of a bone that is long enough.
    pub thickness: f32,
    color: Vec3,
}

impl Sticks {
    /// The joints of its skins, or with no skin all of its nodes.
    pub fn of_figure(figure: &Figure, family: &Family, poses: &[Affine3A]) -> Self {
        let skins = figure.body.model.skins();
        let skinned = skins.iter().flat_map(|skin| skin.joints()).map(|&node| figure.nodes[node]);
        let joints = if skins.is_empty() { figure.nodes.clone() } else { skinned.collect() };
        let mut sticks = Self::new(joints, family, colors::BONE);
        sticks.thickness = 0.017 * sticks.bounds(poses).size().max_element();
        sticks
    }

    /// The trees of `bare` members that are rigs. A pivot or a group, with only leaves under it
    /// and nothing to turn it, is none.
    pub fn of_entities(
        bare: &[bool],
        family: &Family,
        world: &World,
        poses: &[Affine3A],
    ) -> Vec<Self> {
        let mut trees = BTreeMap::<_, Vec<_>>::new();
        for member in (0..bare.len()).filter(|&member| bare[member]) {
            let top = family.upward_from(member).take_while(|&above| bare[above]).last();
            trees.entry(top.unwrap_or(member)).or_default().push(member);
        }
        trees.retain(|&top, members| {
            let is_deep =
                |&member: &usize| member != top && family.members[member].parent != Some(top);
            let top = &family.members[top];
            let is_bone = top.is_mounted || is_turned(world, top.entity);
            members.iter().any(is_deep) || (is_bone && members.len() > 1)
        });
        let rigs = trees.into_values().map(|members| {
            let mut sticks = Self::new(members, family, colors::BARE_BONE);
            let lengths = sticks.links.iter().map(|&link| sticks.length(link, poses));
            let (size, longest) = (sticks.bounds(poses).radius(), lengths.fold(0.0, f32::max));
            // The more joints share the room, the thinner each bone.
            let share = 0.3 / (sticks.joints.len() as f32).powf(0.7);
            sticks.thickness = (share * size).min(0.2 * longest);
            sticks
        });
        rigs.collect()
    }

    fn new(mut joints: Vec<usize>, family: &Family, color: Vec3) -> Self {
        joints.sort_unstable();
        joints.dedup();
        let links = joints.iter().enumerate().filter_map(|(child, &member)| {
            let mut above = family.upward_from(member).skip(1);
            Some([above.find_map(|above| joints.binary_search(&above).ok())?, child])
        });
        Self { links: links.collect(), joints, thickness: 0.0, color }
    }

    fn place(&self, joint: usize, poses: &[Affine3A]) -> Vec3 {
        poses[self.joints[joint]].translation.into()
    }

    fn length(&self, [parent, child]: [usize; 2], poses: &[Affine3A]) -> f32 {
        self.place(parent, poses).distance(self.place(child, poses))
    }

    pub fn bounds(&self, poses: &[Affine3A]) -> Bounds {
        Bounds::around((0..self.joints.len()).map(|joint| self.place(joint, poses)))
    }

    pub fn surfaces(&self, poses: &[Affine3A], camera: &Camera) -> Vec<Surface<'static>> {
        let bounds = self.bounds(poses);
        if !camera.sees(&bounds, 2.0 * bounds.radius()) {
            return Vec::new();
        }
        let [_, shaft] = shapes(self.thickness, &bounds, camera);
        let (mut surfaces, mut radii) = (Vec::new(), vec![0.3 * self.thickness; self.joints.len()]);
        for &link in &self.links {
            let [from, to] = link.map(|joint| self.place(joint, poses));
            let Some(along) = (to - from).try_normalize() else { continue };
            let length = from.distance(to);
            let radius = self.thickness.min(0.2 * length);
            for (joint, share) in link.into_iter().zip([0.85, 0.7]) {
                radii[joint] = radii[joint].max(radius * share);
            }
            let (scale, turn) =
                (Vec3::new(radius, radius, length), Quat::from_rotation_arc(Vec3::Z, along));
            let placed = Affine3A::from_scale_rotation_translation(scale, turn, from);
            surfaces.push(Surface::rigid(shaft, &placed, self.color));
        }
        for (joint, radius) in radii.into_iter().enumerate() {
            surfaces.push(ball_at(self.place(joint, poses), radius, colors::JOINT, camera));
        }
        surfaces
    }
}

/// Whether a constraint on the entity turns it.
pub fn is_turned(world: &World, entity: hecs::Entity) -> bool {
    type Turners<'a> = Or<Or<&'a LookAt, &'a CopyRotation>, Or<&'a RotationLimit, &'a SpringBones>>;
    world.entity(entity).is_ok_and(|entity| entity.satisfies::<Or<Turners, &ReverseFk>>())
}
