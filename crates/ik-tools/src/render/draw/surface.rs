//! A mesh in world space, posed for one frame.

use glam::{Affine3A, Vec3, Vec3A};
use ik_core::Mesh;

use crate::render::bounds::Bounds;

pub struct Surface<'a> {
    pub positions: Vec<Vec3>,
    /// Vertex normals, not normalized. If empty, each triangle is flat-shaded.
    pub normals: Vec<Vec3>,
    pub triangles: &'a [[u32; 3]],
    pub bounds: Bounds,
    pub color: Vec3,
    /// For ground, the transform from world space to the space of its checkerboard.
    pub pattern: Option<Affine3A>,
    /// Whether its triangles wind clockwise from the front.
    pub is_mirrored: bool,
    pub is_two_sided: bool,
}

impl<'a> Surface<'a> {
    pub fn rigid(mesh: &'a Mesh, transform: &Affine3A, color: Vec3) -> Self {
        let positions =
            mesh.positions.iter().map(|&position| transform.transform_point3(position)).collect();
        let [x, y, z] = [0, 1, 2].map(|axis| transform.matrix3.col(axis));
        // The cofactor matrix: the inverse transpose up to a factor, and defined for zero scale
        // too.
        let normal_matrix = glam::Mat3A::from_cols(y.cross(z), z.cross(x), x.cross(y));
        let is_mirrored = transform.matrix3.determinant() < 0.0;
        let normal_matrix = if is_mirrored { -normal_matrix } else { normal_matrix };
        let normals = mesh.normals.iter().map(|&normal| normal_matrix * normal).collect();
        Self::new(mesh, positions, normals, color, is_mirrored)
    }

    pub fn skinned(mesh: &'a Mesh, joints: &[Affine3A], color: Vec3) -> Self {
        let mut positions = Vec::with_capacity(mesh.positions.len());
        let mut normals = Vec::with_capacity(mesh.normals.len());
        for (vertex, influence) in mesh.influences.iter().enumerate() {
            let rest = Vec3A::from(mesh.positions[vertex]);
            let rest_normal = mesh.normals.get(vertex).map(|&normal| Vec3A::from(normal));
            let mut position = Vec3A::ZERO;
            let mut normal = Vec3A::ZERO;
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
        let bounds = Bounds::around(positions.iter().copied());
        let triangles = &mesh.triangles[..];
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
