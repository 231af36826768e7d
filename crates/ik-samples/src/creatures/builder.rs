//! Collects a creature's joints and painted parts into a model.

use std::collections::BTreeMap;

use glam::{Affine3A, Vec3};
use ik_core::{Mesh, Model, ModelError, Node, Skeleton, Skin, Transform};

use crate::loft::{Anchor, Loft, smooth_normals};
use crate::side::Side;

/// Linear red, green and blue.
pub type Color = [f32; 3];

/// Builds a creature. Positions are in model space. Paired parts are given for the left side, and
/// mirrored.
#[derive(Default)]
pub struct ModelBuilder {
    nodes: Vec<Node>,
    rests: Vec<Vec3>,
    /// One mesh for each colour.
    meshes: Vec<Mesh>,
}

impl ModelBuilder {
    pub fn root(&mut self, name: &str, rest: Vec3) -> Anchor {
        Anchor { rest, indices: [self.node(name, None, rest); 2] }
    }

    pub fn joint(&mut self, name: &str, parent: Anchor, rest: Vec3) -> Anchor {
        Anchor { rest, indices: [self.node(name, Some(parent.indices[0]), rest); 2] }
    }

    /// Adds a left and a right leg, numbered `2 * pair` and `2 * pair + 1`.
    pub fn legs<const N: usize>(
        &mut self,
        pair: usize,
        body: Anchor,
        joints: [(&str, Vec3); N],
    ) -> [Anchor; N] {
        let [left, right] = Side::BOTH.map(|side| {
            let mut last = body.indices[0];
            joints.map(|(name, rest)| {
                let name = format!("{name}{}", 2 * pair + side as usize);
                last = self.node(&name, Some(last), side.point(rest));
                last
            })
        });
        std::array::from_fn(|at| {
            let (_, rest) = joints[at];
            Anchor { rest, indices: [left[at], right[at]] }
        })
    }

    fn node(&mut self, name: &str, parent: Option<usize>, rest: Vec3) -> usize {
        let offset = rest - parent.map_or(Vec3::ZERO, |parent| self.rests[parent]);
        self.nodes.push(Node::new(name, parent, Transform::at(offset)));
        self.rests.push(rest);
        self.nodes.len() - 1
    }

    pub fn add(&mut self, color: Color, part: Loft) {
        self.add_painted(&part, Side::Left, |_, _| color);
    }

    pub fn add_pair(&mut self, color: Color, part: Loft) {
        for side in Side::BOTH {
            self.add_painted(&part, side, |_, _| color);
        }
    }

    /// Adds a part. `paint` gives each face's colour, from the ring and corner that the face starts
    /// at.
    pub fn add_painted(&mut self, part: &Loft, side: Side, paint: impl Fn(usize, u32) -> Color) {
        let mut whole = Mesh::new(0, Vec::new(), Vec::new());
        part.add_to(&mut whole, side);
        let normals = smooth_normals(&whole);
        // Each vertex's index in the mesh of each colour.
        let mut copies = BTreeMap::new();
        for (triangle, (ring, corner)) in whole.triangles.iter().zip(part.faces()) {
            let mesh_index = self.mesh_of(paint(ring, corner));
            let mesh = &mut self.meshes[mesh_index];
            let triangle = triangle.map(|vertex| {
                *copies.entry((mesh_index, vertex)).or_insert_with(|| {
                    mesh.positions.push(whole.positions[vertex as usize]);
                    mesh.influences.push(whole.influences[vertex as usize]);
                    mesh.normals.push(normals[vertex as usize]);
                    mesh.positions.len() as u32 - 1
                })
            });
            mesh.triangles.push(triangle);
        }
    }

    fn mesh_of(&mut self, [red, green, blue]: Color) -> usize {
        let color = [red, green, blue, 1.0];
        self.meshes.iter().position(|mesh| mesh.color == color).unwrap_or_else(|| {
            let mut mesh = Mesh::new(0, Vec::new(), Vec::new());
            mesh.color = color;
            self.meshes.push(mesh);
            self.meshes.len() - 1
        })
    }

    pub fn finish(self) -> Model {
        self.build().expect("a creature is made of constants, and they are valid")
    }

    fn build(self) -> Result<Model, ModelError> {
        let mut model = Model::new(Skeleton::new(self.nodes)?);
        let binds = self.rests.iter().map(|&rest| Affine3A::from_translation(-rest));
        let skin = model.add_skin(Skin::new(binds.enumerate()))?;
        for mut mesh in self.meshes {
            mesh.skin = Some(skin);
            model.add_mesh(mesh)?;
        }
        Ok(model)
    }
}
