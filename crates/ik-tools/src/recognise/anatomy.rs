//! A skeleton without its controls and props.

use std::iter;

use glam::{Affine3A, Vec3};
use ik_core::{Model, Name};

use super::flesh::Flesh;

/// The nodes of a model that make up its body, at rest and in its own space.
pub(super) struct Anatomy<'a> {
    pub model: &'a Model,
    pub flesh: Flesh,
    /// The body's nodes, parents first.
    pub bones: Vec<usize>,
    /// Those of them that have no parent.
    pub roots: Vec<usize>,
    /// For each node, its children in the body.
    pub children: Vec<Vec<usize>>,
    rest: Vec<Affine3A>,
    /// For each node, the length of the longest way down from it, and the child on that way.
    longest: Vec<(f32, Option<usize>)>,
}

impl<'a> Anatomy<'a> {
    pub fn new(model: &'a Model) -> Self {
        let skeleton = model.skeleton();
        let (nodes, rest) = (skeleton.nodes(), skeleton.model_pose(&[]));
        let mut is_joint = vec![model.skins().is_empty(); nodes.len()];
        model.skins().iter().flat_map(|skin| skin.joints()).for_each(|&node| is_joint[node] = true);
        let carrier = |node: usize| match is_joint[node] {
            true => node,
            false => nodes[node].parent.unwrap_or(node),
        };
        let flesh = Flesh::new(model, &rest, carrier);
        let in_body = in_body(model, &flesh, &is_joint);
        let bones: Vec<_> =
            skeleton.parent_first().iter().copied().filter(|&node| in_body[node]).collect();

        let (mut roots, mut children) = (Vec::new(), vec![Vec::new(); nodes.len()]);
        for &bone in &bones {
            nodes[bone].parent.map_or(&mut roots, |parent| &mut children[parent]).push(bone);
        }
        let mut longest = vec![(0.0, None); nodes.len()];
        for &bone in bones.iter().rev() {
            let Some(parent) = nodes[bone].parent else { continue };
            let way = longest[bone].0 + rest[bone].translation.distance(rest[parent].translation);
            if way >= longest[parent].0 {
                longest[parent] = (way, Some(bone));
            }
        }
        Self { model, flesh, bones, roots, children, rest, longest }
    }

    pub fn name(&self, node: usize) -> &'a Name {
        &self.model.skeleton().nodes()[node].name
    }

    pub fn parent(&self, node: usize) -> Option<usize> {
        self.model.skeleton().nodes()[node].parent
    }

    /// A node, and then its ancestors.
    pub fn lineage(&self, node: usize) -> impl Iterator<Item = usize> {
        iter::once(node).chain(self.model.skeleton().ancestors(node))
    }

    /// Whether `low` is `high` or hangs somewhere under it.
    pub fn carries(&self, high: usize, low: usize) -> bool {
        self.lineage(low).any(|node| node == high)
    }

    /// The lowest node that carries all of these.
    pub fn fork(&self, nodes: &[usize]) -> Option<usize> {
        let (&first, others) = nodes.split_first()?;
        self.lineage(first).find(|&high| others.iter().all(|&low| self.carries(high, low)))
    }

    pub fn at(&self, node: usize) -> Vec3 {
        self.rest[node].translation.into()
    }

    pub fn distance(&self, from: usize, to: usize) -> f32 {
        self.at(from).distance(self.at(to))
    }

    /// The length of [`Self::way_down`].
    pub fn reach(&self, node: usize) -> f32 {
        self.longest[node].0
    }

    /// The longest chain that starts at a node. Twist bones beside it are shorter, and left out.
    pub fn way_down(&self, node: usize) -> impl Iterator<Item = usize> {
        iter::successors(Some(node), |&node| self.longest[node].1)
    }

    /// A direction of the model's space in that of a node, of unit length.
    pub fn to_local(&self, node: usize, direction: Vec3) -> Vec3 {
        let axes = self.rest[node].matrix3;
        (axes.as_dmat3().inverse() * direction.as_dvec3()).as_vec3().normalize_or(direction)
    }

    /// Where the meshes and bones start along a direction, and how far they go on.
    pub fn span(&self, direction: Vec3) -> (f32, f32) {
        // A root is often left at the origin, wherever the body is.
        let below_root = self.bones.iter().filter(|&&bone| self.parent(bone).is_some());
        let points =
            below_root.map(|&bone| self.at(bone)).chain(self.flesh.vertices.iter().copied());
        let along = points.map(|point| point.dot(direction)).filter(|along| along.is_finite());
        let ends = along.map(|along| (along, along)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        ends.map_or((0.0, 0.0), |(low, high)| (low, high - low))
    }
}

/// The nodes that move vertices, those above them, and those that mark where a last bone ends.
/// With no weights to go by, every joint is taken to move some.
fn in_body(model: &Model, flesh: &Flesh, is_joint: &[bool]) -> Vec<bool> {
    let (nodes, order) = (model.skeleton().nodes(), model.skeleton().parent_first());
    let is_weighted = model.meshes().iter().any(|mesh| mesh.skin.is_some());
    let moves = |node: usize| if is_weighted { flesh.bulk(node) > 0.0 } else { is_joint[node] };
    let mut inside: Vec<_> = (0..nodes.len()).map(moves).collect();
    let mut goes_on = vec![false; nodes.len()];
    for &node in order.iter().rev() {
        if let Some(parent) = nodes[node].parent.filter(|_| inside[node]) {
            (inside[parent], goes_on[parent]) = (true, true);
        }
    }
    let mut is_prop = vec![false; nodes.len()];
    model.meshes().iter().for_each(|mesh| is_prop[mesh.node] = true);
    let is_last = |node: usize| inside[node] && !goes_on[node];
    let is_tip = |node: usize| !is_prop[node] && nodes[node].parent.is_some_and(is_last);
    (0..nodes.len()).map(|node| inside[node] || is_tip(node)).collect()
}
