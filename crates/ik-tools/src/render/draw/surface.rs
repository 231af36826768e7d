//! A mesh in world space, posed for one frame.

use glam::{Affine3A, Mat3A, Vec2, Vec3A};
use ik_core::{Mesh, Texture};

use crate::render::drawables::{Bitmap, Bounds, Draw, Drawables, MeshTransform};

pub struct Surface<'a> {
    pub draw: Draw<'a>,
    pub positions: Vec<Vec3A>,
    /// Vertex normals, not normalized. If empty, each triangle is flat-shaded.
    pub normals: Vec<Vec3A>,
    pub bounds: Bounds,
    /// Whether its triangles wind clockwise from the front.
    pub is_mirrored: bool,
}

/// A point of a triangle.
#[derive(Clone, Copy, Default)]
pub struct SurfacePoint {
    /// The unit normal of the triangle's winding.
    pub face: Vec3A,
    /// Twice the triangle's area.
    pub area: f32,
    /// The barycentric coordinates, up to a factor.
    pub weights: Vec3A,
}

impl<'a> Surface<'a> {
    pub fn new(draw: &Draw<'a>, drawables: &Drawables, poses: &[Affine3A]) -> Self {
        let (positions, normals, is_mirrored) = match draw.mesh_transform {
            MeshTransform::Rigid(transform) => rigid(draw.mesh, &transform),
            MeshTransform::Skinned { model, skin } => {
                skinned(draw.mesh, &drawables.skin_matrices(model, skin, poses))
            }
        };
        let bounds = Bounds::around(positions.iter().map(|&it| it.into()));
        Self { draw: *draw, positions, normals, bounds, is_mirrored }
    }

    #[inline]
    pub fn triangles(&self) -> &'a [[u32; 3]] {
        &self.draw.mesh.triangles
    }

    #[inline]
    pub fn is_ground(&self) -> bool {
        self.draw.pattern.is_some()
    }

    #[inline]
    pub fn texture(&self) -> Option<(&'a Texture, &'a Bitmap)> {
        self.draw.mesh.texture.as_ref().zip(self.draw.bitmap)
    }

    /// Locates a point in a triangle. One just outside is taken to its edge. A surface with nothing
    /// to interpolate gets no weights.
    #[inline]
    pub fn locate(&self, triangle: usize, point: Vec3A) -> SurfacePoint {
        let [a, b, c] = at_corners(&self.positions, &self.triangles()[triangle]);
        let (a, b, c) = (a - point, b - point, c - point);
        let normal = (b - a).cross(c - a);
        let area = normal.length();
        let face = if area > 0.0 { normal / area } else { Vec3A::Y };
        if self.normals.is_empty() && self.draw.bitmap.is_none() {
            return SurfacePoint { face, area, weights: Vec3A::ONE };
        }
        let areas = Mat3A::from_cols(b.cross(c), c.cross(a), a.cross(b)).transpose() * face;
        let weights = (areas / area).max(Vec3A::splat(f32::EPSILON));
        SurfacePoint { face, area, weights }
    }

    /// The texture coordinates at a point, and the area that they cover in a square metre there.
    #[inline]
    pub fn uv(&self, triangle: usize, at: &SurfacePoint) -> (Vec2, f32) {
        let [a, b, c] = at_corners(&self.draw.mesh.uvs, &self.triangles()[triangle]);
        let uv =
            (a * at.weights.x + b * at.weights.y + c * at.weights.z) / at.weights.element_sum();
        (uv, (b - a).perp_dot(c - a).abs() / at.area)
    }
}

/// The positions and the normals in world space, and whether the winding is reversed.
type Posed = (Vec<Vec3A>, Vec<Vec3A>, bool);

fn rigid(mesh: &Mesh, transform: &Affine3A) -> Posed {
    let positions = mesh
        .positions
        .iter()
        .map(|&position| transform.transform_point3a(position.into()))
        .collect();
    let [x, y, z] = [0, 1, 2].map(|axis| transform.matrix3.col(axis));
    // The cofactor matrix: the inverse transpose up to a factor, and defined for zero scale
    // too.
    let normal_matrix = Mat3A::from_cols(y.cross(z), z.cross(x), x.cross(y));
    let is_mirrored = transform.matrix3.determinant() < 0.0;
    let normal_matrix = if is_mirrored { -normal_matrix } else { normal_matrix };
    let normals = mesh.normals.iter().map(|&normal| normal_matrix * Vec3A::from(normal)).collect();
    (positions, normals, is_mirrored)
}

fn skinned(mesh: &Mesh, joints: &[Affine3A]) -> Posed {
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
        positions.push(position);
        normals.extend(rest_normal.map(|_| normal));
    }
    let is_mirrored = joints.first().is_some_and(|joint| joint.matrix3.determinant() < 0.0);
    (positions, normals, is_mirrored)
}

/// The values at a triangle's corners.
#[inline]
pub fn at_corners<T: Copy>(values: &[T], &[a, b, c]: &[u32; 3]) -> [T; 3] {
    [values[a as usize], values[b as usize], values[c as usize]]
}
