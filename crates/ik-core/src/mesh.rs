//! Meshes, skins and textures.

use std::sync::Arc;

use glam::{Affine3A, Vec2, Vec3};

use crate::skeleton::ModelError;

/// The joints that deform a mesh.
#[derive(Clone, Debug, PartialEq)]
pub struct Skin {
    joints: Vec<usize>,
    inverse_binds: Vec<Affine3A>,
}

impl Skin {
    /// Takes each joint's node, and the matrix from the mesh's space to that joint's at bind time.
    pub fn new(joints: impl IntoIterator<Item = (usize, Affine3A)>) -> Self {
        let (joints, inverse_binds) = joints.into_iter().unzip();
        Self { joints, inverse_binds }
    }

    /// Each joint's node.
    pub fn joints(&self) -> &[usize] {
        &self.joints
    }

    /// Each joint's inverse bind matrix.
    pub fn inverse_binds(&self) -> &[Affine3A] {
        &self.inverse_binds
    }
}

/// The joints that move one vertex.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Influence {
    /// Indices into the skin's joints.
    pub joints: [u16; 4],
    /// The weight of each joint. They add up to 1.
    pub weights: [f32; 4],
}

/// What lies past the edge of a texture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Wrap {
    /// The image again.
    #[default]
    Repeat,
    /// Its mirror image.
    Mirror,
    /// The colour at its edge.
    Clamp,
}

/// An image that multiplies a mesh's colour.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Texture {
    /// The bytes of an image file, such as a PNG. Meshes with the same image share them.
    pub image: Arc<[u8]>,
    /// Along U and along V.
    pub wrap: [Wrap; 2],
    /// The surface has holes where the image's alpha is below this. At 0 it has none.
    pub alpha_cutoff: f32,
}

impl Texture {
    /// An opaque texture that repeats.
    pub fn new(image: Arc<[u8]>) -> Self {
        Self { image, wrap: [Wrap::Repeat; 2], alpha_cutoff: 0.0 }
    }
}

/// A triangle mesh of one material. The solver never reads it: it is for colliders and rendering.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Mesh {
    /// The node that carries it. A skinned mesh follows its skin instead.
    pub node: usize,
    /// Vertex positions, in the node's space or the skin's bind space.
    pub positions: Vec<Vec3>,
    /// A normal for each position, or empty.
    pub normals: Vec<Vec3>,
    /// Vertex indices, counter-clockwise as seen from the front.
    pub triangles: Vec<[u32; 3]>,
    /// An index into the model's skins.
    pub skin: Option<usize>,
    /// An entry for each position if there is a skin, else empty.
    pub influences: Vec<Influence>,
    /// Linear red, green, blue and alpha.
    pub color: [f32; 4],
    /// The texture of its base colour.
    pub texture: Option<Texture>,
    /// Texture coordinates for each position if there is a texture, else empty. (0, 0) is the
    /// image's top left corner.
    pub uvs: Vec<Vec2>,
}

impl Mesh {
    /// A white mesh with no normals and no skin.
    pub fn new(node: usize, positions: Vec<Vec3>, triangles: Vec<[u32; 3]>) -> Self {
        Self {
            node,
            positions,
            normals: Vec::new(),
            triangles,
            skin: None,
            influences: Vec::new(),
            color: [1.0; 4],
            texture: None,
            uvs: Vec::new(),
        }
    }

    pub(crate) fn check(&self, skins: &[Skin]) -> Result<(), ModelError> {
        let count = self.positions.len();
        let influences = if self.skin.is_some() { count } else { 0 };
        let uvs = if self.texture.is_some() { count } else { 0 };
        if ![0, count].contains(&self.normals.len())
            || self.influences.len() != influences
            || self.uvs.len() != uvs
        {
            return Err(ModelError::UnevenAttributes);
        }
        let mut vertices = self.triangles.iter().flatten().map(|&vertex| vertex as usize);
        if let Some(vertex) = vertices.find(|&vertex| vertex >= count) {
            return Err(ModelError::NoSuchVertex(vertex));
        }
        let Some(skin) = self.skin else { return Ok(()) };
        let skin = skins.get(skin).ok_or(ModelError::NoSuchSkin(skin))?;
        let joints = self.influences.iter().flat_map(|influence| influence.joints);
        match joints.map(usize::from).find(|&joint| joint >= skin.joints.len()) {
            Some(joint) => Err(ModelError::NoSuchSkinJoint(joint)),
            None => Ok(()),
        }
    }
}
