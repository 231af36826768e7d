//! Fits a capsule to the mesh around each main bone of a body.

use std::collections::BTreeMap;

use glam::Vec3;

use super::anatomy::Anatomy;
use super::skin_weights::OwnedVertex;
use super::{BodySource, Recognition};
use crate::skeleton::HumanBone;

/// A bone with fewer vertices gets no capsule.
const MIN_VERTICES: usize = 8;
/// This share of the vertices is left out at each side, so that a buckle or a nose does not count.
const OUTLIERS: f32 = 0.03;

/// A capsule along a node's axes, without their scale, in the model's units.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct FittedCapsule {
    pub node: usize,
    pub ends: [Vec3; 2],
    pub radius: f32,
}

impl FittedCapsule {
    /// `ends` are relative to the node, in the model's axes.
    pub(super) fn new(anatomy: &Anatomy, node: usize, ends: [Vec3; 2], radius: f32) -> Self {
        let axes = anatomy.rest[node].axes.unscaled();
        Self {
            node,
            ends: ends.map(|end| axes.inverse_transform_vector(end.into()).into()),
            radius,
        }
    }
}

/// How a capsule lies in the vertices of a bone.
#[derive(Clone, Copy)]
pub(super) enum Shape {
    /// A bone of an arm or a leg, which ends at this joint.
    Limb(usize),
    /// A piece of an upright trunk. Its depth matters most, since hair and capes lie on the back.
    Torso,
    /// Along this unit direction, for as far as the vertices go: a hand or a foot.
    Along(Vec3),
    Other,
}

pub(crate) fn fit_capsules(model: BodySource, body: &Recognition) -> Vec<FittedCapsule> {
    let anatomy = Anatomy::new(model);
    let parts = main_bones(&anatomy, body);
    // Twist bones count for the bone that they are a piece of. Hair, tails and skirts count for none.
    let mut part_of = BTreeMap::from_iter(parts.keys().map(|&bone| (bone, bone)));
    for (&bone, &part) in &parts {
        if let Shape::Limb(end) = part {
            part_of.extend(
                anatomy.path(bone, end).into_iter().filter(|&it| it != end).map(|it| (it, bone)),
            );
        }
    }
    // Some rigs weight the skull to a tip above the head.
    if let Some(head) = body.bone(HumanBone::Head) {
        let tips = anatomy.children[head].iter().filter(|&&tip| anatomy.children[tip].is_empty());
        part_of.extend(tips.map(|&tip| (tip, head)));
    }
    fit_each(&anatomy, body, &parts, &part_of)
}

/// Fits a capsule for each of `parts` that has enough vertices. `part_of` gives the part that a
/// node's vertices count for.
pub(super) fn fit_each(
    anatomy: &Anatomy,
    body: &Recognition,
    parts: &BTreeMap<usize, Shape>,
    part_of: &BTreeMap<usize, usize>,
) -> Vec<FittedCapsule> {
    let mut owned = BTreeMap::<usize, Vec<_>>::new();
    for vertex in anatomy.skin.owned_vertices() {
        if let Some(&bone) = part_of.get(&vertex.owner) {
            owned.entry(bone).or_default().push(vertex);
        }
    }
    let fit = |(node, vertices): (usize, Vec<OwnedVertex>)| {
        // A rigid mesh on a skinned body is a cape or a shield. A helmet is part of the head.
        let only_skinned =
            Some(node) != body.bone(HumanBone::Head) && vertices.iter().any(|it| it.is_skinned);
        let kept = vertices.iter().filter(|vertex| vertex.is_skinned || !only_skinned);
        let points = Vec::from_iter(kept.map(|vertex| vertex.position - anatomy.position(node)));
        (points.len() >= MIN_VERTICES).then(|| fit_one(anatomy, body, node, parts[&node], &points))
    };
    owned.into_iter().filter_map(fit).filter(|capsule| capsule.radius > 0.0).collect()
}

fn main_bones(anatomy: &Anatomy, body: &Recognition) -> BTreeMap<usize, Shape> {
    let mut parts = BTreeMap::new();
    if let Some(humanoid) = &body.humanoid {
        let trunk = humanoid.hips.iter().chain(&humanoid.spine);
        parts.extend(trunk.map(|&bone| (bone, Shape::Torso)));
        for limb in humanoid.legs().chain(humanoid.arms()) {
            parts.extend([(limb.upper, Shape::Limb(limb.mid)), (limb.mid, Shape::Limb(limb.end))]);
        }
    } else if let Some(creature) = body.creature() {
        for leg in &creature.legs {
            let trunk = anatomy.path(creature.body, leg.root);
            parts.extend(trunk.into_iter().map(|bone| (bone, Shape::Other)));
            let joints = anatomy.path(leg.root, leg.foot);
            parts.extend(joints.windows(2).map(|bone| (bone[0], Shape::Limb(bone[1]))));
        }
    }
    parts.extend(body.bone(HumanBone::Head).map(|head| (head, Shape::Other)));
    parts
}

/// `points` are relative to the node, in the model's axes.
fn fit_one(
    anatomy: &Anatomy,
    body: &Recognition,
    node: usize,
    part: Shape,
    points: &[Vec3],
) -> FittedCapsule {
    let facing = body.facing;
    let (ends, radius) = match part {
        Shape::Limb(end) => {
            let bone = anatomy.position(end) - anatomy.position(node);
            let along = bone.normalize_or(facing.up);
            let side = along.cross(facing.forward).try_normalize().unwrap_or(facing.left());
            let [(a, width), (b, depth)] =
                [side, along.cross(side)].map(|axis| range(points, axis));
            let radius = (width + depth) * 0.5;
            // It stops a little short of each joint, where its round end takes over.
            let inset = along * (radius * 0.25).min(bone.length() * 0.5);
            ([a + b + inset, a + b + bone - inset], radius)
        }
        Shape::Along(along) => {
            let side = along.cross(facing.up).try_normalize().unwrap_or(facing.left());
            let [(a, width), (b, depth), (c, length)] =
                [side, along.cross(side), along].map(|axis| range(points, axis));
            let radius = (width + depth) * 0.5;
            let half = along * (length - radius).max(0.0);
            ([a + b + c - half, a + b + c + half], radius)
        }
        Shape::Torso | Shape::Other => {
            let mut sides =
                [facing.forward, facing.left(), facing.up].map(|axis| (axis, range(points, axis)));
            let center: Vec3 = sides.iter().map(|&(_, (middle, _))| middle).sum();
            let (_, (_, depth)) = sides[0];
            sides.sort_by(|(_, (_, a)), (_, (_, b))| a.total_cmp(b));
            let [_, (_, (_, second)), (axis, (_, longest))] = sides;
            let radius = if matches!(part, Shape::Torso) { depth } else { second };
            let half = axis * (longest - radius);
            ([center - half, center + half], radius)
        }
    };
    FittedCapsule::new(anatomy, node, ends, radius)
}

/// The middle of the points' extent along a unit axis, and half of that extent.
fn range(points: &[Vec3], axis: Vec3) -> (Vec3, f32) {
    let mut along = Vec::from_iter(points.iter().map(|point| point.dot(axis)));
    along.sort_unstable_by(f32::total_cmp);
    let skipped = (along.len() as f32 * OUTLIERS) as usize;
    let (low, high) = (along[skipped], along[along.len() - 1 - skipped]);
    (axis * (low + high) * 0.5, (high - low) * 0.5)
}
