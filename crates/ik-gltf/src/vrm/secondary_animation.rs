//! VRM 0.x's `secondaryAnimation`, which lists root bones. They and all their descendants are
//! springs.

use std::collections::BTreeSet;

use ik_core::SpringCollider;
use ik_core::glam::Vec3;
use serde::Deserialize;

use super::entry::{Entry, OrWarn};
use super::rigging::{Bone, ChainContext, Group, Rigging, VIRTUAL_END_LENGTH};
use super::units::VrmParams;
use crate::document::Document;
use crate::error::Result;
use crate::{Loss, Warning};

/// A vector that exporters left in Unity's axes, whose Z is opposite to that of the file's nodes.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default)]
struct UnityVector {
    x: f32,
    y: f32,
    z: f32,
}

impl From<UnityVector> for Vec3 {
    fn from(UnityVector { x, y, z }: UnityVector) -> Self {
        // Unlike `-z`, this keeps a zero positive.
        Self::new(x, y, 0.0 - z)
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Sphere {
    radius: f32,
    offset: UnityVector,
}

struct BoneGroup<'a> {
    roots: Vec<(usize, Entry<'a>)>,
    vrm_params: VrmParams<UnityVector>,
    context: ChainContext,
}

pub(super) fn add_springs(rigging: &mut Rigging, extension: &Entry, warnings: &mut Vec<Warning>) {
    let colliders = extension.member("colliderGroups").each(
        Loss::SpringCollider,
        warnings,
        |group, warnings| add_colliders(rigging, group, warnings),
    );
    let groups = extension.member("boneGroups").each(Loss::Spring, warnings, |group, warnings| {
        BoneGroup::read(group, &colliders, warnings)
    });
    let roots = groups.iter().flatten().flat_map(|group| &group.roots);
    let roots: BTreeSet<_> = roots.map(|&(root, _)| root).collect();
    for group in groups.iter().flatten() {
        for (root, entry) in &group.roots {
            let added = group.add_tree(rigging, entry.document, *root, &roots);
            added.map_err(|error| entry.locate(error)).or_warn(Loss::Spring, warnings);
        }
    }
}

fn add_colliders(
    rigging: &mut Rigging,
    group: &Entry,
    warnings: &mut Vec<Warning>,
) -> Result<Group> {
    let node = group.member("node").node()?;
    let added = group.member("colliders").each(Loss::SpringCollider, warnings, |sphere, _| {
        let Sphere { radius, offset } = sphere.read()?;
        rigging
            .add_collider(node, SpringCollider::new().radius(radius).offset(offset.into()))
            .map_err(|error| sphere.locate(error))
    });
    Ok(added.into_iter().flatten().collect())
}

impl<'a> BoneGroup<'a> {
    fn read(
        group: &Entry<'a>,
        colliders: &[Option<Group>],
        warnings: &mut Vec<Warning>,
    ) -> Result<Self> {
        let vrm_params = group.read()?;
        let context = ChainContext::read(group, colliders, warnings)?;
        let roots = group.member("bones").items()?.into_iter().filter_map(|root| {
            Some((root.optional_node().or_warn(Loss::Spring, warnings)??, root))
        });
        Ok(Self { roots: roots.collect(), vrm_params, context })
    }

    /// Adds the chains under `root`. A bone points at its first child, and each other child starts
    /// a chain of its own. Subtrees under another of the file's `roots` are skipped.
    fn add_tree(
        &self,
        rigging: &mut Rigging,
        document: &Document,
        root: usize,
        roots: &BTreeSet<usize>,
    ) -> Result<()> {
        let is_in_tree = |node: &usize| !roots.contains(node);
        let mut starts = vec![root];
        while let Some(start) = starts.pop() {
            let mut bones = Vec::new();
            let mut next = Some(start);
            while let Some(head) = next {
                let children = document.nodes.read(head, |node| Ok(&node.children))?;
                let tail = children.first().copied();
                let branches = children.iter().copied().filter(|&child| Some(child) != tail);
                starts.extend(BTreeSet::from_iter(branches.filter(is_in_tree)).into_iter().rev());
                let length = tail.map_or(VIRTUAL_END_LENGTH, |tail| rigging.distance(head, tail));
                bones.push(Bone { head, tail, params: self.vrm_params.params(length) });
                next = tail.filter(is_in_tree);
            }
            rigging.add_chain(&bones, &self.context)?;
        }
        Ok(())
    }
}
