//! Which vertices each node moves.

use glam::Vec3;

use super::BodySource;
use crate::math::Affine;
use crate::mesh::{Mesh, Skin};

/// Smaller weights are an exporter's rounding error, and do not make a joint a deforming one.
const MIN_WEIGHT: f32 = 0.01;

/// A model's vertices in the rest pose and in model space, and the nodes that they are weighted to.
pub(super) struct SkinWeights {
    pub vertices: Vec<Vec3>,
    /// For each vertex, the node that has half of its weight or more.
    owners: Vec<Option<usize>>,
    /// How many vertices are skinned. They come first.
    skinned_count: usize,
    /// For each node, the sum of its weights.
    total_weight: Vec<f32>,
    /// For each node, the sum of its vertices, each times its weight.
    weighted_sum: Vec<Vec3>,
}

#[derive(Clone, Copy)]
pub(super) struct OwnedVertex {
    pub owner: usize,
    pub position: Vec3,
    pub is_skinned: bool,
}

impl SkinWeights {
    /// A mesh with no skin is assigned to the node that `owner_of` returns for the mesh's node, or
    /// left out.
    pub fn new(
        model: BodySource,
        rest: &[Affine],
        owner_of: impl Fn(usize) -> Option<usize>,
    ) -> Self {
        let total_weight = vec![0.0; rest.len()];
        let weighted_sum = vec![Vec3::ZERO; rest.len()];
        let mut weights = Self {
            vertices: Vec::new(),
            owners: Vec::new(),
            skinned_count: 0,
            total_weight,
            weighted_sum,
        };
        for mesh in model.meshes {
            if let Some(skin) = mesh.skin {
                weights.add_skinned(mesh, &model.skins[skin], rest);
            }
        }
        weights.skinned_count = weights.vertices.len();
        for mesh in model.meshes.iter().filter(|mesh| mesh.skin.is_none()) {
            let Some(node) = owner_of(mesh.node) else { continue };
            for &position in &mesh.positions {
                weights.add(rest[mesh.node].transform_point(position.into()).into(), [(node, 1.0)]);
            }
        }
        weights
    }

    /// The sum of a node's weights: roughly how many vertices it moves. 0 for a control bone.
    pub fn total_weight(&self, node: usize) -> f32 {
        self.total_weight[node]
    }

    /// The weighted centroid of the vertices that a node moves.
    pub fn centre(&self, node: usize) -> Option<Vec3> {
        (self.total_weight[node] > 0.0).then(|| self.weighted_sum[node] / self.total_weight[node])
    }

    /// Each vertex that is mainly weighted to one node.
    pub fn owned_vertices(&self) -> impl Iterator<Item = OwnedVertex> {
        let vertices = self.owners.iter().zip(&self.vertices).enumerate();
        vertices.filter_map(|(index, (&owner, &position))| {
            Some(OwnedVertex { owner: owner?, position, is_skinned: index < self.skinned_count })
        })
    }

    /// The vertices that are mainly weighted to a node that `accepts` returns true for.
    pub fn vertices_of(&self, accepts: impl Fn(usize) -> bool) -> impl Iterator<Item = Vec3> {
        let chosen = Vec::from_iter((0..self.total_weight.len()).map(accepts));
        self.owned_vertices()
            .filter_map(move |vertex| chosen[vertex.owner].then_some(vertex.position))
    }

    fn add_skinned(&mut self, mesh: &Mesh, skin: &Skin, rest: &[Affine]) {
        let joints = skin.joints().iter().zip(skin.inverse_binds());
        let matrices =
            Vec::from_iter(joints.map(|(&node, bind)| rest[node].mul_affine(&bind.into())));
        for (&position, influence) in mesh.positions.iter().zip(&mesh.influences) {
            let weights = || influence.joints.map(usize::from).into_iter().zip(influence.weights);
            let weighted = weights().map(|(joint, weight)| {
                Vec3::from(matrices[joint].transform_point(position.into())) * weight
            });
            self.add(
                weighted.sum(),
                weights().map(|(joint, weight)| (skin.joints()[joint], weight)),
            );
        }
    }

    fn add(&mut self, vertex: Vec3, weights: impl IntoIterator<Item = (usize, f32)>) {
        if !vertex.is_finite() {
            return;
        }
        let mut owner = None;
        for (node, weight) in weights.into_iter().filter(|&(_, weight)| weight > MIN_WEIGHT) {
            self.total_weight[node] += weight;
            self.weighted_sum[node] += vertex * weight;
            owner = owner.or((weight >= 0.5).then_some(node));
        }
        self.vertices.push(vertex);
        self.owners.push(owner);
    }
}
