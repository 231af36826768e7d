//! Models: their bounds, culling and level of detail.

use std::sync::{Arc, OnceLock};

use glam::{Affine3A, Vec3};
use ik_core::{Mesh, Model};

use super::Bounds;
use super::Camera;
use super::shapes::decimate;
use super::{Bitmaps, Draw, MeshTransform, colors};

/// A model that covers fewer pixels than one of these is decimated to that many grid cells across.
const LOD_CELLS: [f32; 3] = [32.0, 64.0, 128.0];
/// A mesh with less opacity than this is not drawn.
const MIN_ALPHA: f32 = 0.25;

/// Data that all instances of one model share.
pub struct SharedModel {
    pub model: Arc<Model>,
    /// For each node, the local-space bounds of the vertices that are mainly weighted to it.
    node_bounds: Vec<Bounds>,
    /// The whole model's size, in the units of each mesh.
    sizes: Vec<f32>,
    lods: [OnceLock<Vec<Mesh>>; LOD_CELLS.len()],
}

impl SharedModel {
    pub fn new(model: &Arc<Model>) -> Self {
        let mut node_bounds = vec![Bounds::EMPTY; model.skeleton().nodes().len()];
        for mesh in model.meshes() {
            for (vertex, &position) in mesh.positions.iter().enumerate() {
                let (node, bind) = dominant_node(model, mesh, vertex);
                node_bounds[node] = node_bounds[node].with(bind.transform_point3(position));
            }
        }
        let rest = model.skeleton().model_pose(&model.skeleton().rest_pose());
        let whole = Bounds::around(
            node_bounds.iter().zip(&rest).flat_map(|(bounds, transform)| bounds.corners(transform)),
        );
        let size_in_mesh = |mesh: &Mesh| {
            let scale = mesh.positions.first().map_or(1.0, |_| {
                let (node, bind) = dominant_node(model, mesh, 0);
                (rest[node] * bind).matrix3.determinant().abs().cbrt()
            });
            whole.size().max_element() / scale
        };
        let sizes = model.meshes().iter().map(size_in_mesh).collect();
        Self { model: Arc::clone(model), node_bounds, sizes, lods: Default::default() }
    }

    /// False if the model has no mesh, or has a skin whose meshes could not be read.
    pub fn has_body_mesh(&self) -> bool {
        let is_unskinned = self.model.skins().is_empty();
        self.model.meshes().iter().any(|mesh| is_unskinned || mesh.skin.is_some())
    }

    fn meshes(&self, pixels: f32) -> &[Mesh] {
        let Some(level) = LOD_CELLS.iter().position(|&cells| pixels < cells) else {
            return self.model.meshes();
        };
        self.lods[level].get_or_init(|| {
            let meshes = self.model.meshes().iter().zip(&self.sizes);
            meshes
                .map(|(mesh, size_in_mesh)| decimate(mesh, size_in_mesh / LOD_CELLS[level]))
                .collect()
        })
    }
}

/// The node with the largest weight on a vertex, and the transform from mesh space to that node's.
fn dominant_node(model: &Model, mesh: &Mesh, vertex: usize) -> (usize, Affine3A) {
    let Some(skin) = mesh.skin.map(|skin| &model.skins()[skin]) else {
        return (mesh.node, Affine3A::IDENTITY);
    };
    let influence = mesh.influences[vertex];
    let joint = usize::from(influence.joints[glam::Vec4::from(influence.weights).max_position()]);
    (skin.joints()[joint], skin.inverse_binds()[joint])
}

pub struct ModelDrawable {
    pub shared: Arc<SharedModel>,
    /// The hierarchy index of the entity that has the model.
    pub owner: usize,
    /// The hierarchy index of each node.
    pub nodes: Vec<usize>,
    /// Whether its skeleton is drawn in place of its meshes.
    pub shows_skeleton: bool,
}

impl ModelDrawable {
    /// World-space corners of the mesh bounds of each node that `chosen` accepts.
    pub fn bounding_points(
        &self,
        poses: &[Affine3A],
        chosen: impl Fn(usize) -> bool,
    ) -> impl Iterator<Item = Vec3> {
        let node_bounds = self.nodes.iter().zip(&self.shared.node_bounds);
        node_bounds
            .filter(move |(node, bounds)| !bounds.is_empty() && chosen(**node))
            .flat_map(|(&node, bounds)| bounds.corners(&poses[node]))
    }

    /// The world transform of each joint of a skin, times its inverse bind matrix.
    pub fn skin_matrices(&self, skin: usize, poses: &[Affine3A]) -> Vec<Affine3A> {
        let skin = &self.shared.model.skins()[skin];
        let joints = skin.joints().iter().zip(skin.inverse_binds());
        joints.map(|(&node, &bind)| poses[self.nodes[node]] * bind).collect()
    }

    /// The distance along a ray to each node whose bounds it meets, with that node's entry.
    pub fn hits(
        &self,
        poses: &[Affine3A],
        origin: Vec3,
        direction: Vec3,
    ) -> impl Iterator<Item = (f32, usize)> {
        self.nodes.iter().zip(&self.shared.node_bounds).filter_map(move |(&node, bounds)| {
            let to_node = poses[node].inverse();
            let distance =
                bounds.hit(to_node.transform_point3(origin), to_node.transform_vector3(direction));
            Some((distance.filter(|&distance| distance > 0.0)?, node))
        })
    }

    /// `index` is its own, among the scene's models.
    pub fn draws<'a>(
        &'a self,
        index: usize,
        poses: &[Affine3A],
        camera: &Camera,
        bitmaps: &'a Bitmaps,
    ) -> Vec<Draw<'a>> {
        let bounds = Bounds::around(self.bounding_points(poses, |_| true));
        // Its shadow may fall into the picture from outside.
        if self.shows_skeleton || !camera.sees(&bounds, 2.0 * bounds.radius()) {
            return Vec::new();
        }
        let meshes = self.shared.meshes(camera.pixels_across(bounds.size().max_element(), &bounds));
        // Nothing is blended, so mostly transparent meshes are skipped.
        let opaque = meshes.iter().filter(|mesh| mesh.color[3] >= MIN_ALPHA);
        let draws = opaque.map(|mesh| {
            let bitmap =
                mesh.texture.as_ref().and_then(|it| bitmaps.get(&it.image)?.as_deref().ok());
            let color = Vec3::from_slice(&mesh.color);
            // Plain white would hide the shape.
            let color = if color == Vec3::ONE && bitmap.is_none() { colors::CLAY } else { color };
            let mesh_transform = match mesh.skin {
                Some(skin) => MeshTransform::Skinned { model: index, skin },
                None => MeshTransform::Rigid(poses[self.nodes[mesh.node]]),
            };
            Draw { mesh, mesh_transform, color, bitmap, pattern: None, is_two_sided: true }
        });
        draws.collect()
    }
}
