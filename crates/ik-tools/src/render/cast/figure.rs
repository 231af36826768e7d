//! Models in a scene.

use std::sync::{Arc, OnceLock};

use glam::{Affine3A, Vec3};
use ik_core::{Mesh, Model};

use super::shapes::coarse;
use crate::render::bounds::Bounds;
use crate::render::camera::Camera;
use crate::render::draw::{Surface, colors};

/// A figure that covers fewer pixels than one of these is drawn with that many cells across.
const DETAILS: [f32; 3] = [32.0, 64.0, 128.0];

/// What the copies of one model share.
pub struct Body {
    pub model: Arc<Model>,
    /// For each node, a box in its space around the vertices that mostly follow it.
    hulls: Vec<Bounds>,
    /// The whole model's size, in the units of each mesh.
    spans: Vec<f32>,
    coarse: [OnceLock<Vec<Mesh>>; DETAILS.len()],
}

impl Body {
    pub fn new(model: &Arc<Model>) -> Self {
        let mut hulls = vec![Bounds::EMPTY; model.skeleton().nodes().len()];
        for mesh in model.meshes() {
            for (vertex, &position) in mesh.positions.iter().enumerate() {
                let (node, bind) = carrier(model, mesh, vertex);
                hulls[node] = hulls[node].with(bind.transform_point3(position));
            }
        }
        let rest = model.skeleton().model_pose(&model.skeleton().rest_pose());
        let whole = Bounds::around(hulls.iter().zip(&rest).flat_map(|(hull, at)| hull.corners(at)));
        let span = |mesh: &Mesh| {
            let scale = mesh.positions.first().map_or(1.0, |_| {
                let (node, bind) = carrier(model, mesh, 0);
                (rest[node] * bind).matrix3.determinant().abs().cbrt()
            });
            whole.size().max_element() / scale
        };
        let spans = model.meshes().iter().map(span).collect();
        Self { model: Arc::clone(model), hulls, spans, coarse: Default::default() }
    }

    /// False if it has no mesh, or a skin whose meshes could not be read.
    pub fn has_flesh(&self) -> bool {
        let is_boneless = self.model.skins().is_empty();
        self.model.meshes().iter().any(|mesh| is_boneless || mesh.skin.is_some())
    }

    fn meshes(&self, pixels: f32) -> &[Mesh] {
        let Some(level) = DETAILS.iter().position(|&cells| pixels < cells) else {
            return self.model.meshes();
        };
        self.coarse[level].get_or_init(|| {
            let meshes = self.model.meshes().iter().zip(&self.spans);
            meshes.map(|(mesh, span)| coarse(mesh, span / DETAILS[level])).collect()
        })
    }
}

/// The node that moves a vertex most, and the way from the mesh's space to that node's.
fn carrier(model: &Model, mesh: &Mesh, vertex: usize) -> (usize, Affine3A) {
    let Some(skin) = mesh.skin.map(|skin| &model.skins()[skin]) else {
        return (mesh.node, Affine3A::IDENTITY);
    };
    let influence = mesh.influences[vertex];
    let joint = usize::from(influence.joints[glam::Vec4::from(influence.weights).max_position()]);
    (skin.joints()[joint], skin.inverse_binds()[joint])
}

pub struct Figure {
    pub body: Arc<Body>,
    /// The member that has the model.
    pub owner: usize,
    /// The member of each node.
    pub nodes: Vec<usize>,
    /// Whether its skeleton is drawn in place of its meshes.
    pub is_bare: bool,
}

impl Figure {
    /// Points around the flesh on each node that `chosen` accepts.
    pub fn outline(
        &self,
        poses: &[Affine3A],
        chosen: impl Fn(usize) -> bool,
    ) -> impl Iterator<Item = Vec3> {
        let hulls = self.nodes.iter().zip(&self.body.hulls);
        hulls
            .filter(move |(node, hull)| !hull.is_empty() && chosen(**node))
            .flat_map(|(&node, hull)| hull.corners(&poses[node]))
    }

    pub fn surfaces(&self, poses: &[Affine3A], camera: &Camera) -> Vec<Surface<'_>> {
        let bounds = Bounds::around(self.outline(poses, |_| true));
        // Its shadow may fall into the picture from outside.
        if self.is_bare || !camera.sees(&bounds, 2.0 * bounds.radius()) {
            return Vec::new();
        }
        let skins = self.body.model.skins().iter().map(|skin| {
            let joints = skin.joints().iter().zip(skin.inverse_binds());
            joints.map(|(&node, &bind)| poses[self.nodes[node]] * bind).collect()
        });
        let skins: Vec<Vec<_>> = skins.collect();
        let meshes = self.body.meshes(camera.pixels_across(bounds.size().max_element(), &bounds));
        // Nothing is drawn see-through, so what is mostly clear is left out.
        let opaque = meshes.iter().filter(|mesh| mesh.color[3] >= 0.25);
        let surfaces = opaque.map(|mesh| {
            let color = Vec3::from_slice(&mesh.color);
            // White is what a textured material has here, and it would show no form.
            let color = if color == Vec3::ONE { colors::CLAY } else { color };
            match mesh.skin {
                Some(skin) => Surface::skinned(mesh, &skins[skin], color),
                None => Surface::rigid(mesh, &poses[self.nodes[mesh.node]], color),
            }
        });
        surfaces.map(|surface| Surface { is_two_sided: true, ..surface }).collect()
    }
}
