//! Draws colliders.

use glam::{Affine3A, Vec3};
use ik_core::Mesh;
use ik_scene::{ColliderMesh, WorldPose};

use super::Bounds;
use super::Camera;
use super::shapes::{chunks, smooth_normals};
use super::{Draw, colors};

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Ground,
    /// A sensor, or something that a character carries.
    Prop,
    /// A hitbox or a trigger, which would hide its contents. It is drawn only as a gizmo.
    Volume,
}

pub struct ColliderDrawable {
    pub entry: usize,
    pub role: Role,
    pub bounds: Bounds,
    chunks: Vec<(Mesh, Bounds)>,
}

impl ColliderDrawable {
    pub fn new(entry: usize, collider: ColliderMesh) -> Self {
        let mut mesh = Mesh::new(0, collider.positions, collider.triangles);
        if collider.is_smooth {
            mesh.normals = smooth_normals(&mesh);
        }
        let around = |mesh: &Mesh| Bounds::around(mesh.positions.iter().copied());
        let chunks = chunks(&mesh).into_iter().map(|chunk| {
            let bounds = around(&chunk);
            (chunk, bounds)
        });
        let role = if collider.is_sensor { Role::Prop } else { Role::Ground };
        Self { entry, role, bounds: around(&mesh), chunks: chunks.collect() }
    }

    /// The world transform without scale, since a collider's mesh is already scaled.
    fn world_transform(&self, poses: &[Affine3A]) -> Affine3A {
        let WorldPose { position, rotation } = poses[self.entry].into();
        Affine3A::from_rotation_translation(rotation, position)
    }

    pub fn corners(&self, poses: &[Affine3A]) -> [Vec3; 8] {
        self.bounds.corners(&self.world_transform(poses))
    }

    /// The distance along a ray to its nearest triangle, if it is drawn.
    pub fn hit(&self, poses: &[Affine3A], origin: Vec3, direction: Vec3) -> Option<f32> {
        let to_local = self.world_transform(poses).inverse();
        let (origin, direction) =
            (to_local.transform_point3(origin), to_local.transform_vector3(direction));
        let chunks = self.chunks.iter().filter(|_| self.role != Role::Volume);
        let near = chunks.filter(|(_, bounds)| bounds.hit(origin, direction).is_some());
        let triangles = near.flat_map(|(mesh, _)| {
            mesh.triangles.iter().map(|it| it.map(|corner| mesh.positions[corner as usize]))
        });
        triangles.filter_map(|triangle| hit_triangle(triangle, origin, direction)).reduce(f32::min)
    }

    pub fn draws(&self, poses: &[Affine3A], camera: &Camera, character_size: f32) -> Vec<Draw<'_>> {
        let size = self.bounds.size();
        let color = match self.role {
            Role::Volume => return Vec::new(),
            Role::Prop => colors::TARGET,
            // Ground that is wide and flat is a floor.
            Role::Ground
                if size.x.min(size.z) > 2.5 * character_size
                    && size.y < size.x.min(size.z) / 8.0 =>
            {
                colors::FLOOR
            }
            Role::Ground => colors::OBSTACLE,
        };
        let transform = self.world_transform(poses);
        let pattern = (self.role == Role::Ground).then(|| transform.inverse());
        let seen = self.chunks.iter().filter(|(_, bounds)| {
            camera.sees(&Bounds::around(bounds.corners(&transform)), bounds.size().y)
        });
        seen.map(|(mesh, _)| Draw { pattern, ..Draw::rigid(mesh, transform, color) }).collect()
    }
}

/// The distance along a ray to the front of a triangle, by Möller and Trumbore's method.
fn hit_triangle([a, b, c]: [Vec3; 3], origin: Vec3, direction: Vec3) -> Option<f32> {
    let normal = (b - a).cross(c - a);
    let facing = -normal.dot(direction);
    let across = (origin - a).cross(direction);
    let (u, v) = ((c - a).dot(across) / facing, -(b - a).dot(across) / facing);
    let distance = (origin - a).dot(normal) / facing;
    (facing > 0.0 && u >= 0.0 && v >= 0.0 && u + v <= 1.0 && distance > 0.0).then_some(distance)
}
