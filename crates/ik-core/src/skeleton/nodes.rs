//! A skeleton: named nodes, their parents and their rest pose.

use std::sync::OnceLock;

use glam::Affine3A;

use super::ModelError;
use crate::math::{Affine, Placement, Transform};
use crate::query::{Name, NameMatch};

/// One node of a skeleton.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Node {
    /// The node's name, which need not be unique.
    pub name: Name,
    /// The parent's index in the same skeleton, or `None` for a root.
    pub parent: Option<usize>,
    /// The local transform when no clip drives it.
    pub rest: Transform,
}

impl Node {
    /// A node under `parent`, or a root.
    pub fn new(name: impl Into<Name>, parent: Option<usize>, rest: Transform) -> Self {
        Self { name: name.into(), parent, rest }
    }
}

/// A forest of named nodes. They keep the order they were given in, so children may come first.
#[derive(Clone, Debug)]
pub struct Skeleton {
    nodes: Vec<Node>,
    parent_first: Vec<usize>,
    /// The match key of each node's name with its index, sorted. It is made for the first lookup.
    by_name: OnceLock<Vec<(u64, usize)>>,
}

impl PartialEq for Skeleton {
    fn eq(&self, other: &Self) -> bool {
        self.nodes == other.nodes
    }
}

impl Skeleton {
    /// Fails on a parent that does not exist, a cycle, or a rest transform that is not finite.
    pub fn new(nodes: Vec<Node>) -> Result<Self, ModelError> {
        let finite = |t: &Transform| {
            t.translation.is_finite() && t.rotation.is_finite() && t.scale.is_finite()
        };
        if let Some(node) = nodes.iter().position(|node| !finite(&node.rest)) {
            return Err(ModelError::RestNotFinite(node));
        }
        let parent_first = parent_first(&nodes)?;
        Ok(Self { nodes, parent_first, by_name: OnceLock::new() })
    }

    /// The nodes, in the order they were given.
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// Every node's index, each after its parent's.
    pub fn parent_first(&self) -> &[usize] {
        &self.parent_first
    }

    /// A node's ancestors, from its parent up to its root.
    pub fn ancestors(&self, node: usize) -> impl Iterator<Item = usize> {
        let parent = |node: usize| self.nodes.get(node)?.parent;
        std::iter::successors(parent(node), move |&node| parent(node))
    }

    /// A node, and then its ancestors.
    pub(crate) fn self_and_ancestors(&self, node: usize) -> impl Iterator<Item = usize> {
        [node].into_iter().chain(self.ancestors(node))
    }

    /// The node of that name, else one that differs only by letter case or an exporter's prefix.
    /// Failing those, `#12` is the node of that index.
    pub fn find(&self, name: &str) -> Option<usize> {
        self.named(name).min().map(|(_, index)| index).or_else(|| self.numbered(name))
    }

    /// The nodes that answer to a name, in order, each with how well it does.
    pub(super) fn named(&self, name: &str) -> impl Iterator<Item = (NameMatch, usize)> + Clone {
        let by_name = self.by_name.get_or_init(|| {
            let keys = self.nodes.iter().map(|node| Name::match_key(&node.name));
            let mut by_name = Vec::from_iter(keys.zip(0..));
            by_name.sort_unstable();
            by_name
        });
        let key = Name::match_key(name);
        let from_first = &by_name[by_name.partition_point(|&(other, _)| other < key)..];
        let candidates = from_first.iter().take_while(move |&&(other, _)| other == key);
        candidates
            .filter_map(move |&(_, node)| Some((self.nodes[node].name.answers_to(name)?, node)))
    }

    /// The node that a name such as `#12` refers to.
    pub(super) fn numbered(&self, name: &str) -> Option<usize> {
        name.strip_prefix('#')?.parse().ok().filter(|&node| node < self.nodes.len())
    }

    /// A local transform for each node, at rest.
    pub fn rest_pose(&self) -> Vec<Transform> {
        self.nodes.iter().map(|node| node.rest).collect()
    }

    /// Each node's transform in the model's space. Nodes past the end of `local` are at rest.
    pub fn model_pose(&self, local: &[Transform]) -> Vec<Affine3A> {
        let mut pose = vec![Placement::default(); self.nodes.len()];
        for &index in &self.parent_first {
            let node = &self.nodes[index];
            let parent = node.parent.map(|parent| pose[parent]).unwrap_or_default();
            pose[index] = parent.child(local.get(index).unwrap_or(&node.rest));
        }
        pose.iter().map(Placement::world).collect()
    }

    /// As [`model_pose`](Self::model_pose), for arithmetic that gives the same bits everywhere.
    pub(crate) fn affine_pose(&self, local: &[Transform]) -> Vec<Affine> {
        self.model_pose(local).iter().map(Affine::from).collect()
    }

    /// The nodes below `top`, down to and including `bottom`. Empty unless `top` is above it.
    pub(crate) fn path(&self, top: usize, bottom: usize) -> Vec<usize> {
        let upward = Vec::from_iter(std::iter::once(bottom).chain(self.ancestors(bottom)));
        upward.into_iter().rev().skip_while(|&node| node != top).skip(1).collect()
    }

    pub(crate) fn check(&self, node: usize) -> Result<(), ModelError> {
        if node < self.nodes.len() { Ok(()) } else { Err(ModelError::NoSuchNode(node)) }
    }
}

fn parent_first(nodes: &[Node]) -> Result<Vec<usize>, ModelError> {
    let mut order = Vec::with_capacity(nodes.len());
    // For each node, the start of the first walk toward the root that visited it.
    let mut visited_from = vec![None; nodes.len()];
    for start in 0..nodes.len() {
        let first = order.len();
        let mut next = Some(start);
        while let Some(node) = next {
            match visited_from.get(node).ok_or(ModelError::NoSuchNode(node))? {
                Some(from) if *from == start => return Err(ModelError::ParentCycle(node)),
                Some(_) => break,
                None => visited_from[node] = Some(start),
            }
            order.push(node);
            next = nodes[node].parent;
        }
        order[first..].reverse();
    }
    Ok(order)
}
