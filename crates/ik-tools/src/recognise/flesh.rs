//! Which vertices each node moves.

use glam::{Affine3A, Vec3};
use ik_core::{Mesh, Model};

/// Lighter weights are an exporter's rounding, and do not make a joint a deforming one.
const FAINT: f32 = 0.01;

/// A model's meshes at rest, in its own space.
pub(super) struct Flesh {
    pub vertices: Vec<Vec3>,
    /// For each vertex, the node that has half of its weight or more.
    owners: Vec<Option<usize>>,
    /// For each node, the sum of its weights.
    bulk: Vec<f32>,
    /// For each node, the sum of its vertices, each times its weight.
    moment: Vec<Vec3>,
}

impl Flesh {
    /// A mesh with no skin is moved by the node that `carrier` gives for its own.
    pub fn new(model: &Model, rest: &[Affine3A], carrier: impl Fn(usize) -> usize) -> Self {
        let (bulk, moment) = (vec![0.0; rest.len()], vec![Vec3::ZERO; rest.len()]);
        let mut flesh = Self { vertices: Vec::new(), owners: Vec::new(), bulk, moment };
        for mesh in model.meshes() {
            match mesh.skin {
                Some(skin) => flesh.add_skinned(mesh, &model.skins()[skin], rest),
                None => {
                    let node = carrier(mesh.node);
                    for &position in &mesh.positions {
                        flesh.add(rest[mesh.node].transform_point3(position), [(node, 1.0)]);
                    }
                }
            }
        }
        flesh
    }

    /// About how many vertices a node moves by itself; 0 for a control.
    pub fn bulk(&self, node: usize) -> f32 {
        self.bulk[node]
    }

    /// The middle of those vertices.
    pub fn centre(&self, node: usize) -> Option<Vec3> {
        (self.bulk[node] > 0.0).then(|| self.moment[node] / self.bulk[node])
    }

    /// The vertices that mainly follow one of these nodes.
    pub fn of(&self, is_one: impl Fn(usize) -> bool) -> impl Iterator<Item = Vec3> {
        let chosen = Vec::from_iter((0..self.bulk.len()).map(is_one));
        let owned = self.vertices.iter().zip(&self.owners);
        owned.filter_map(move |(&vertex, &owner)| chosen[owner?].then_some(vertex))
    }

    fn add_skinned(&mut self, mesh: &Mesh, skin: &ik_core::Skin, rest: &[Affine3A]) {
        for (&position, influence) in mesh.positions.iter().zip(&mesh.influences) {
            let pulls = || influence.joints.map(usize::from).into_iter().zip(influence.weights);
            let placed = pulls().map(|(joint, weight)| {
                let bound = skin.inverse_binds()[joint].transform_point3(position);
                rest[skin.joints()[joint]].transform_point3(bound) * weight
            });
            self.add(placed.sum(), pulls().map(|(joint, weight)| (skin.joints()[joint], weight)));
        }
    }

    fn add(&mut self, vertex: Vec3, weights: impl IntoIterator<Item = (usize, f32)>) {
        if !vertex.is_finite() {
            return;
        }
        let mut owner = None;
        for (node, weight) in weights.into_iter().filter(|&(_, weight)| weight > FAINT) {
            self.bulk[node] += weight;
            self.moment[node] += vertex * weight;
            owner = owner.or((weight >= 0.5).then_some(node));
        }
        self.vertices.push(vertex);
        self.owners.push(owner);
    }
}
