//! Sorts a frame's draws by mesh, and lays out their matrices and instances.

use std::collections::HashMap;
use std::ops::Range;
use std::ptr;

use glam::{Affine3A, Mat4};
use ik_tools::render::drawables::{Draw, MeshTransform};

use crate::session::Frame;

/// The three rows of an affine matrix.
type Rows = [[f32; 4]; 3];
/// The shader's `Instance`: the bits of a colour and an alpha cutoff, and two indices of matrices.
pub type Instance = [u32; 6];

/// The instances of one mesh.
pub struct Batch<'a> {
    /// The first of them.
    pub draw: Draw<'a>,
    pub instances: Range<u32>,
}

pub struct Batches<'a> {
    pub matrices: Vec<Rows>,
    pub instances: Vec<Instance>,
    pub batches: Vec<Batch<'a>>,
}

impl<'a> Batches<'a> {
    /// Draws whose matrices do not fit in `max_bytes` are left out.
    pub fn new(draws: &[Draw<'a>], frame: &Frame, max_bytes: u64) -> Self {
        let mut order = Vec::from_iter(draws);
        order.sort_by_key(|draw| ptr::from_ref(draw.mesh));
        // Matrix 0 stands for no checkerboard.
        let mut matrices = vec![rows(&Affine3A::IDENTITY)];
        let mut add = |more: &[Affine3A]| {
            let first = matrices.len();
            let fits = ((first + more.len()) * size_of::<Rows>()) as u64 <= max_bytes;
            fits.then(|| matrices.extend(more.iter().map(rows))).map(|()| first as u32)
        };
        let mut skins = HashMap::new();
        let mut instance_of = |draw: &Draw| {
            let first = match draw.mesh_transform {
                MeshTransform::Rigid(transform) => add(&[transform])?,
                // The meshes of one character share its matrices.
                MeshTransform::Skinned { model, skin } => {
                    (*skins
                        .entry((model, skin))
                        .or_insert_with(|| add(frame.skins.get(model)?.get(skin)?)))?
                }
            };
            let pattern = draw.pattern.map_or(Some(0), |pattern| add(&[pattern]))?;
            let cutoff = draw.mesh.texture.as_ref().map_or(0.0, |texture| texture.alpha_cutoff);
            let [red, green, blue, cutoff] = draw.color.extend(cutoff).to_array().map(f32::to_bits);
            Some([red, green, blue, cutoff, first, pattern])
        };
        let (mut instances, mut batches) = (Vec::new(), Vec::new());
        for alike in order.chunk_by(|a, b| ptr::eq(a.mesh, b.mesh)) {
            let start = instances.len() as u32;
            instances.extend(alike.iter().filter_map(|draw| instance_of(draw)));
            batches.push(Batch { draw: *alike[0], instances: start..instances.len() as u32 });
        }
        batches
            .retain(|batch| !batch.instances.is_empty() && !batch.draw.mesh.triangles.is_empty());
        Self { matrices, instances, batches }
    }
}

fn rows(matrix: &Affine3A) -> Rows {
    let [x, y, z, _] = Mat4::from(*matrix).transpose().to_cols_array_2d();
    [x, y, z]
}
