//! The part of a skeleton that forms the body, without control bones and props.

use std::iter;
use std::ops::Range;

use glam::Vec3;

use super::BodySource;
use super::skin_weights::SkinWeights;
use crate::math::Affine;
use crate::query::Name;
use crate::skeleton::Skeleton;

/// A skin with at least this many joints is a body, and not a flag or a rope on one.
const MIN_BODY_JOINTS: usize = 10;

/// The nodes of a model that make up its body, in the rest pose and in model space.
pub(super) struct Anatomy<'a> {
    pub model: BodySource<'a>,
    pub skin: SkinWeights,
    /// The body's nodes, parents first.
    pub bones: Vec<usize>,
    /// The body's nodes that have no parent.
    pub roots: Vec<usize>,
    /// For each node, its children in the body.
    pub children: Vec<Vec<usize>>,
    pub rest: Vec<Affine>,
    /// For each node, the longest chain that starts at it.
    longest: Vec<Chain>,
    /// For each node, the places of its subtree in a depth-first order.
    subtrees: Vec<Range<usize>>,
}

#[derive(Clone, Copy, Default)]
struct Chain {
    length: f32,
    /// The chain's second node.
    next: Option<usize>,
}

impl<'a> Anatomy<'a> {
    pub fn new(model: BodySource<'a>) -> Self {
        let skeleton = model.skeleton;
        let nodes = skeleton.nodes();
        let rest = skeleton.affine_pose(&[]);
        let mut is_joint = vec![model.skins.is_empty(); nodes.len()];
        model.skins.iter().flat_map(|skin| skin.joints()).for_each(|&node| is_joint[node] = true);
        let is_skinned_body = model.skins.iter().any(|skin| skin.joints().len() >= MIN_BODY_JOINTS);
        let mut is_under_joint = vec![false; nodes.len()];
        for &node in skeleton.parent_first() {
            is_under_joint[node] =
                nodes[node].parent.is_some_and(|parent| is_joint[parent] || is_under_joint[parent]);
        }
        let owner_of = |node: usize| match is_joint[node] {
            true => Some(node),
            // Beside a skinned body, a mesh that hangs on no joint is scenery.
            false if is_skinned_body && !is_under_joint[node] => None,
            false => nodes[node].parent.or(Some(node)),
        };
        let skin = SkinWeights::new(model, &rest, owner_of);
        let in_body = in_body(model, &skin, &is_joint);
        let bones: Vec<_> =
            skeleton.parent_first().iter().copied().filter(|&node| in_body[node]).collect();

        let mut roots = Vec::new();
        let mut children = vec![Vec::new(); nodes.len()];
        for &bone in &bones {
            nodes[bone].parent.map_or(&mut roots, |parent| &mut children[parent]).push(bone);
        }
        let mut longest = vec![Chain::default(); nodes.len()];
        for &bone in bones.iter().rev() {
            let Some(parent) = nodes[bone].parent else { continue };
            let length =
                longest[bone].length + (rest[bone].position - rest[parent].position).length();
            if length >= longest[parent].length {
                longest[parent] = Chain { length, next: Some(bone) };
            }
        }
        Self { model, skin, bones, roots, children, rest, longest, subtrees: subtrees(skeleton) }
    }

    pub fn name(&self, node: usize) -> &'a Name {
        &self.model.skeleton.nodes()[node].name
    }

    pub fn parent(&self, node: usize) -> Option<usize> {
        self.model.skeleton.nodes()[node].parent
    }

    /// A node, and then its ancestors.
    pub fn self_and_ancestors(&self, node: usize) -> impl Iterator<Item = usize> {
        iter::once(node).chain(self.model.skeleton.ancestors(node))
    }

    /// Whether `node` is `root` or one of its descendants.
    pub fn subtree_contains(&self, root: usize, node: usize) -> bool {
        self.subtrees[root].contains(&self.subtrees[node].start)
    }

    /// The deepest node whose subtree contains all of `nodes`.
    pub fn common_ancestor(&self, nodes: &[usize]) -> Option<usize> {
        let (&first, others) = nodes.split_first()?;
        self.self_and_ancestors(first)
            .find(|&root| others.iter().all(|&node| self.subtree_contains(root, node)))
    }

    /// The joints below `top`, down to and including `bottom`. Empty unless `top` is above it.
    pub fn path(&self, top: usize, bottom: usize) -> Vec<usize> {
        self.model.skeleton.path(top, bottom)
    }

    /// The up direction of anything that does not show its own.
    pub fn default_up(&self) -> Vec3 {
        self.model.corrected.up.unwrap_or(Vec3::Y)
    }

    pub fn position(&self, node: usize) -> Vec3 {
        self.rest[node].position.into()
    }

    pub fn distance(&self, from: usize, to: usize) -> f32 {
        self.position(from).distance(self.position(to))
    }

    /// Whether three or more chains start at a node, as fingers do at a hand.
    pub fn has_digits(&self, node: usize) -> bool {
        self.children[node].iter().filter(|&&child| !self.children[child].is_empty()).count() > 2
    }

    /// The length of [`Self::longest_chain`].
    pub fn chain_length(&self, node: usize) -> f32 {
        self.longest[node].length
    }

    /// The longest chain that starts at a node. Twist bones beside it are shorter, and left out.
    pub fn longest_chain(&self, node: usize) -> impl Iterator<Item = usize> {
        iter::successors(Some(node), |&node| self.longest[node].next)
    }

    /// Converts a model-space direction to a unit direction in a node's local space.
    pub fn to_local(&self, node: usize, direction: Vec3) -> Vec3 {
        let axes = self.rest[node].axes.unscaled();
        Vec3::from(axes.inverse_transform_vector(direction.into())).normalize_or(direction)
    }

    /// The minimum coordinate of the meshes and bones along a direction, and their length along it.
    pub fn extent(&self, direction: Vec3) -> (f32, f32) {
        // A root is often left at the origin, wherever the body is.
        let below_root = self.bones.iter().filter(|&&bone| self.parent(bone).is_some());
        let points =
            below_root.map(|&bone| self.position(bone)).chain(self.skin.vertices.iter().copied());
        let along = points.map(|point| point.dot(direction)).filter(|along| along.is_finite());
        let ends = along
            .map(|along| (along, along))
            .reduce(|(low, high), (along, _)| (low.min(along), high.max(along)));
        ends.map_or((0.0, 0.0), |(low, high)| (low, high - low))
    }

    /// The length of the meshes and bones along a direction.
    pub fn size_along(&self, direction: Vec3) -> f32 {
        let (_, length) = self.extent(direction);
        length
    }
}

fn subtrees(skeleton: &Skeleton) -> Vec<Range<usize>> {
    let nodes = skeleton.nodes();
    let mut sizes = vec![1; nodes.len()];
    for &node in skeleton.parent_first().iter().rev() {
        if let Some(parent) = nodes[node].parent {
            sizes[parent] += sizes[node];
        }
    }
    // Each range grows as the node's children are placed in it.
    let (mut subtrees, mut all) = (vec![0..0; nodes.len()], 0..0);
    for &node in skeleton.parent_first() {
        let outer = nodes[node].parent.map_or(&mut all, |parent| &mut subtrees[parent]);
        let start = outer.end;
        outer.end += sizes[node];
        subtrees[node] = start..start + 1;
    }
    subtrees
}

/// Marks the nodes that move vertices or are given a role, their ancestors, and the end markers of
/// leaf bones. With no skin weights, every joint is assumed to move vertices.
fn in_body(model: BodySource, skin: &SkinWeights, is_joint: &[bool]) -> Vec<bool> {
    let nodes = model.skeleton.nodes();
    let order = model.skeleton.parent_first();
    let is_weighted = model.meshes.iter().any(|mesh| mesh.skin.is_some());
    let moves =
        |node: usize| if is_weighted { skin.total_weight(node) > 0.0 } else { is_joint[node] };
    let mut inside: Vec<_> = (0..nodes.len()).map(moves).collect();
    model.corrected.roles.values().flatten().for_each(|&node| inside[node] = true);
    let mut has_body_child = vec![false; nodes.len()];
    for &node in order.iter().rev() {
        if let Some(parent) = nodes[node].parent.filter(|_| inside[node]) {
            inside[parent] = true;
            has_body_child[parent] = true;
        }
    }
    let mut is_prop = vec![false; nodes.len()];
    model.meshes.iter().for_each(|mesh| is_prop[mesh.node] = true);
    let is_leaf = |node: usize| inside[node] && !has_body_child[node];
    let is_tip = |node: usize| !is_prop[node] && nodes[node].parent.is_some_and(is_leaf);
    (0..nodes.len()).map(|node| inside[node] || is_tip(node)).collect()
}
