//! A mesh as it stands in the world in one moment.

use glam::{Affine3A, Vec3, Vec3A};
use ik_core::Mesh;

use crate::render::bounds::Bounds;

pub struct Surface<'a> {
    pub positions: Vec<Vec3>,
    /// Of any length. With none, each triangle is flat.
    pub normals: Vec<Vec3>,
    pub triangles: &'a [[u32; 3]],
    pub bounds: Bounds,
    pub color: Vec3,
    /// Ground has a pattern, which is fixed in the space that this leads to from the world.
    pub pattern: Option<Affine3A>,
    /// Whether its triangles wind clockwise from the front.
    pub is_mirrored: bool,
    pub is_two_sided: bool,
}

impl<'a> Surface<'a> {
    pub fn rigid(mesh: &'a Mesh, placed: &Affine3A, color: Vec3) -> Self {
        let positions = mesh.positions.iter().map(|&at| placed.transform_point3(at)).collect();
        let [x, y, z] = [0, 1, 2].map(|axis| placed.matrix3.col(axis));
        // The inverse transpose but for a factor, which is defined for a flattened mesh too.
        let turn = glam::Mat3A::from_cols(y.cross(z), z.cross(x), x.cross(y));
        let is_mirrored = placed.matrix3.determinant() < 0.0;
        let turn = if is_mirrored { -turn } else { turn };
        let normals = mesh.normals.iter().map(|&normal| turn * normal).collect();
        Self::new(mesh, positions, normals, color, is_mirrored)
    }

    pub fn skinned(mesh: &'a Mesh, joints: &[Affine3A], color: Vec3) -> Self {
        let mut positions = Vec::with_capacity(mesh.positions.len());
        let mut normals = Vec::with_capacity(mesh.normals.len());
        for (vertex, influence) in mesh.influences.iter().enumerate() {
            let rest = Vec3A::from(mesh.positions[vertex]);
            let rest_normal = mesh.normals.get(vertex).map(|&normal| Vec3A::from(normal));
            let (mut position, mut normal) = (Vec3A::ZERO, Vec3A::ZERO);
            for (&joint, &weight) in influence.joints.iter().zip(&influence.weights) {
                if weight > 0.0 {
                    let joint = &joints[usize::from(joint)];
                    position += joint.transform_point3a(rest) * weight;
                    normal += joint.matrix3 * rest_normal.unwrap_or_default() * weight;
                }
            }
            positions.push(position.into());
            normals.extend(rest_normal.map(|_| Vec3::from(normal)));
        }
        let is_mirrored = joints.first().is_some_and(|joint| joint.matrix3.determinant() < 0.0);
        Self::new(mesh, positions, normals, color, is_mirrored)
    }

    fn new(
        mesh: &'a Mesh,
        positions: Vec<Vec3>,
        normals: Vec<Vec3>,
        color: Vec3,
        is_mirrored: bool,
    ) -> Self {
        let (bounds, triangles) = (Bounds::around(positions.iter().copied()), &mesh.triangles[..]);
        Self {
            positions,
            normals,
            triangles,
            bounds,
            color,
            pattern: None,
            is_mirrored,
            is_two_sided: false,
        }
    }

    pub fn is_ground(&self) -> bool {
        self.pattern.is_some()
    }
}

/// The values at a triangle's corners.
#[inline]
pub fn at_corners(values: &[Vec3], &[a, b, c]: &[u32; 3]) -> [Vec3; 3] {
    [values[a as usize], values[b as usize], values[c as usize]]
}
