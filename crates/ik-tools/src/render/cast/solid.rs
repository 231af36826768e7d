//! Colliders.

use glam::{Affine3A, Vec3};
use ik_core::Mesh;
use ik_scene::{ColliderMesh, WorldPose};

use super::shapes::{pieces, smooth_normals};
use crate::render::bounds::Bounds;
use crate::render::camera::Camera;
use crate::render::draw::{Surface, colors};

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Ground,
    /// A sensor, or something that a character carries.
    Prop,
    /// A hitbox or a trigger, which would hide what is in it. Only gizmos show it.
    Volume,
}

pub struct Solid {
    pub member: usize,
    pub role: Role,
    pub bounds: Bounds,
    pieces: Vec<(Mesh, Bounds)>,
}

impl Solid {
    pub fn new(member: usize, collider: ColliderMesh) -> Self {
        let mut mesh = Mesh::new(0, collider.positions, collider.triangles);
        if collider.is_smooth {
            mesh.normals = smooth_normals(&mesh);
        }
        let around = |mesh: &Mesh| Bounds::around(mesh.positions.iter().copied());
        let pieces = pieces(&mesh).into_iter().map(|piece| {
            let bounds = around(&piece);
            (piece, bounds)
        });
        let role = if collider.is_sensor { Role::Prop } else { Role::Ground };
        Self { member, role, bounds: around(&mesh), pieces: pieces.collect() }
    }

    /// A collider's mesh has its scale built in.
    fn placement(&self, poses: &[Affine3A]) -> Affine3A {
        let WorldPose { position, rotation } = poses[self.member].into();
        Affine3A::from_rotation_translation(rotation, position)
    }

    pub fn corners(&self, poses: &[Affine3A]) -> [Vec3; 8] {
        self.bounds.corners(&self.placement(poses))
    }

    /// `unit` is the size of a character.
    pub fn surfaces(&self, poses: &[Affine3A], camera: &Camera, unit: f32) -> Vec<Surface<'_>> {
        let size = self.bounds.size();
        let color = match self.role {
            Role::Volume => return Vec::new(),
            Role::Prop => colors::TARGET,
            Role::Ground
                if size.x.min(size.z) > 2.5 * unit && size.y < size.x.min(size.z) / 8.0 =>
            {
                colors::FLOOR
            }
            Role::Ground => colors::OBSTACLE,
        };
        let placed = self.placement(poses);
        let pattern = (self.role == Role::Ground).then(|| placed.inverse());
        let seen = self.pieces.iter().filter(|(_, bounds)| {
            camera.sees(&Bounds::around(bounds.corners(&placed)), bounds.size().y)
        });
        seen.map(|(mesh, _)| Surface { pattern, ..Surface::rigid(mesh, &placed, color) }).collect()
    }
}
