//! Converts rapier's shapes to triangles.

use glam::Vec3;
use hecs::Entity;
use ik_physics_rapier::rapier3d::parry::shape::{HeightField, Shape, TypedShape};
use ik_physics_rapier::rapier3d::parry::transformation::try_convex_hull;
use ik_physics_rapier::rapier3d::prelude::Collider;

use crate::play::ColliderMesh;

/// Segments around a ball or a capsule.
const SIDES: u32 = 48;

type Triangles = (Vec<Vec3>, Vec<[u32; 3]>);

pub(super) fn mesh_of(entity: Entity, collider: &Collider) -> ColliderMesh {
    let shape = collider.shape();
    let (positions, triangles) = triangles(shape);
    let is_smooth = !matches!(
        shape.as_typed_shape(),
        TypedShape::Cuboid(_) | TypedShape::Compound(_) | TypedShape::TriMesh(_)
    );
    ColliderMesh { entity, positions, triangles, is_smooth, is_sensor: collider.is_sensor() }
}

fn triangles(shape: &dyn Shape) -> Triangles {
    match shape.as_typed_shape() {
        TypedShape::Cuboid(cuboid) => cuboid.to_trimesh(),
        TypedShape::Ball(ball) => ball.to_trimesh(SIDES, SIDES / 2),
        TypedShape::Capsule(capsule) => capsule.to_trimesh(SIDES, SIDES / 2),
        // The polyhedron's own triangles come from faces that rapier has merged, and cut through
        // it.
        TypedShape::ConvexPolyhedron(stretched) => {
            try_convex_hull(stretched.points()).unwrap_or_default()
        }
        TypedShape::TriMesh(mesh) => (mesh.vertices().to_vec(), mesh.indices().to_vec()),
        TypedShape::HeightField(field) => grid(field),
        TypedShape::Compound(compound) => {
            let mut positions = Vec::new();
            let mut indices = Vec::new();
            for (pose, part) in compound.shapes() {
                let first = positions.len() as u32;
                let (part_positions, part_indices) = triangles(&**part);
                positions.extend(part_positions.into_iter().map(|position| *pose * position));
                indices
                    .extend(part_indices.into_iter().map(|corners| corners.map(|at| first + at)));
            }
            (positions, indices)
        }
        _ => Triangles::default(),
    }
}

/// Triangulates with shared vertices. Rapier's own conversion repeats each six times, which rules
/// out smooth normals.
fn grid(field: &HeightField) -> Triangles {
    let heights = field.heights();
    let (rows, columns) = (heights.nrows(), heights.ncols());
    let positions = (0..rows * columns).map(|index| {
        let (row, column) = (index / columns, index % columns);
        Vec3::new(field.x_at(column), heights[(row, column)] * field.scale().y, field.z_at(row))
    });
    let cells = (0..(rows - 1) * columns).filter(|index| index % columns + 1 < columns);
    let triangles = cells.flat_map(|index| {
        let here = index as u32;
        let ahead = (index + columns) as u32;
        [[here, ahead, here + 1], [ahead, ahead + 1, here + 1]]
    });
    (positions.collect(), triangles.collect())
}
