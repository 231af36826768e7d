//! `VRMC_springBone` 1.0, which lists each joint with its own values.

use ik_core::SpringCollider;
use ik_core::glam::Vec3;
use serde::Deserialize;

use super::entry::Entry;
use super::rigging::{Bone, ChainContext, Group, Rigging};
use super::units::VrmParams;
use crate::error::Result;
use crate::{Cause, Loss, Warning};

pub(crate) const EXTENDED_COLLIDER: &str = "VRMC_springBone_extended_collider";

#[derive(Default, Deserialize)]
#[serde(default)]
struct Shape {
    radius: f32,
    offset: [f32; 3],
    tail: [f32; 3],
    inside: bool,
    normal: Option<[f32; 3]>,
}

pub(super) fn add_springs(rigging: &mut Rigging, extension: &Entry, warnings: &mut Vec<Warning>) {
    let loss = Loss::SpringCollider;
    let colliders = extension
        .member("colliders")
        .each(loss, warnings, |collider, _| add_collider(rigging, collider));
    let groups = extension.member("colliderGroups").each(loss, warnings, |group, warnings| {
        let members = group
            .member("colliders")
            .each(loss, warnings, |index, _| index.lookup("colliders", &colliders));
        Ok(members.into_iter().flatten().flatten().copied().collect::<Group>())
    });
    extension.member("springs").each(Loss::Spring, warnings, |spring, warnings| {
        let mut bones = Vec::new();
        for pair in spring.member("joints").items()?.windows(2) {
            bones.extend(bones_between(rigging, &pair[0], &pair[1])?);
        }
        let context = ChainContext::read(spring, &groups, warnings)?;
        rigging.add_chain(&bones, &context).map_err(|error| spring.locate(error))
    });
}

fn add_collider(rigging: &mut Rigging, collider: &Entry) -> Result<usize> {
    let node = collider.member("node").node()?;
    // Beside the extension, the plain shape is only a fallback for readers that lack it.
    let extended = collider.member("extensions").member(EXTENDED_COLLIDER).member("shape");
    let shape = if extended.is_present() { extended } else { collider.member("shape") };
    let Some(kind) =
        ["capsule", "sphere", "plane"].into_iter().find(|kind| shape.member(kind).is_present())
    else {
        return Err(shape.locate(Cause::Invalid("this is not a sphere, a capsule or a plane")));
    };
    let Shape { radius, offset, tail, inside, normal } = shape.member(kind).read()?;
    let settings = SpringCollider::new()
        .radius(radius)
        .offset(offset.into())
        .tail((kind == "capsule").then_some(Vec3::from(tail)))
        .inside(inside)
        .normal((kind == "plane").then(|| normal.map_or(Vec3::Z, Vec3::from)));
    rigging.add_collider(node, settings).map_err(|error| collider.locate(error))
}

/// The bones between two joints. A file may skip nodes between them, which then rotate as one. Here
/// the longest of those bones is the spring, and the others are rigid.
fn bones_between(rigging: &Rigging, upper: &Entry, lower: &Entry) -> Result<Vec<Bone>> {
    let head = upper.member("node").node()?;
    let tail = lower.member("node").node()?;
    let ancestors = || rigging.skeleton().ancestors(tail);
    let not_below = || lower.locate(Cause::unexpected("node", tail, "below the joint before it"));
    let skipped = ancestors().position(|node| node == head).ok_or_else(not_below)?;
    let mut nodes = Vec::from_iter([tail].into_iter().chain(ancestors().take(skipped + 1)));
    nodes.reverse();

    let params = upper.read::<VrmParams<[f32; 3]>>()?.params(rigging.distance(head, tail));
    let length = |pair: &[usize]| rigging.distance(pair[0], pair[1]);
    let longest = nodes.windows(2).max_by(|a, b| length(a).total_cmp(&length(b)));
    let bone = |pair: &[usize]| Bone {
        head: pair[0],
        tail: Some(pair[1]),
        params: if Some(pair) == longest { params } else { params.rigid() },
    };
    Ok(nodes.windows(2).map(bone).collect())
}
