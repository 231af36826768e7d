//! Casts on triangle meshes, which may hold closed solids and open surfaces side by side.
//!
//! A front face can always be hit. A back face can too, unless it is the inside of a solid.

use ik_core::{Hit, glam::Vec3};
use rapier3d::parry::bounding_volume::BoundingVolume;
use rapier3d::parry::shape::{TriMesh, Triangle};

use super::triangle::TriangleCast;
use crate::nearest::nearest_leaf;
use crate::sweep::Sweep;

/// How far behind a triangle to test for a solid, in metres. A thinner solid counts as two open
/// surfaces.
const PROBE_DEPTH: f32 = 1e-3;

/// How far to move that test toward the triangle's centre, in metres, since the hit may be on the
/// solid's very edge.
const PROBE_INSET: f32 = 1e-2;

pub(super) fn cast(mesh: &TriMesh, sweep: &Sweep) -> Option<Hit> {
    let cast = prepare(mesh, sweep);
    let mut solid_until = 0.0;
    loop {
        let nearest = nearest_leaf(mesh.bvh(), sweep, |index| {
            let triangle = mesh.triangle(index);
            cast.on(&triangle).filter(|hit| faces(&triangle, sweep) || hit.distance > solid_until)
        });
        let mut hit = nearest.hit?;
        let triangle = mesh.triangle(nearest.index);
        hit.is_back_face = !faces(&triangle, sweep);
        if !hit.is_back_face
            || !is_enclosed(mesh, just_behind(&triangle, hit.point), sweep.direction)
        {
            return Some(hit);
        }
        solid_until = hit.distance;
    }
}

fn prepare<'a>(mesh: &TriMesh, sweep: &'a Sweep) -> TriangleCast<'a> {
    TriangleCast::new(sweep, || {
        let start = sweep.start_bounds();
        let near_start = mesh.bvh().leaves(move |node| node.aabb().intersects(&start));
        near_start.map(|index| mesh.triangle(index))
    })
}

fn faces(triangle: &Triangle, sweep: &Sweep) -> bool {
    triangle.scaled_normal().dot(sweep.direction) < 0.0
}

fn just_behind(triangle: &Triangle, point: Vec3) -> Vec3 {
    let normal = triangle.scaled_normal().normalize_or_zero();
    point.move_towards(triangle.center(), PROBE_INSET) - normal * PROBE_DEPTH
}

/// Whether a point with a back face `ahead` of it is inside a solid: there are back faces behind it
/// and on both sides too. The parity of one ray would do only if the mesh had no open surfaces.
fn is_enclosed(mesh: &TriMesh, point: Vec3, ahead: Vec3) -> bool {
    let look = |direction| Crossings::along(mesh, &Sweep::endless_ray(point, direction));
    let is_walled = |side: Vec3| look(side).leaves_a_solid() && look(-side).leaves_a_solid();
    let (right, up) = ahead.any_orthonormal_pair();
    look(-ahead).exits > 0 && (is_walled(right) || is_walled(up))
}

/// Counts the triangles that a ray crosses. A front face is an entry, and a back face an exit.
#[derive(Default)]
struct Crossings {
    entries: u32,
    exits: u32,
    exits_first: bool,
}

impl Crossings {
    fn along(mesh: &TriMesh, ray: &Sweep) -> Self {
        let cast = prepare(mesh, ray);
        let volume = ray.volume();
        let mut crossings = Self::default();
        let mut first = f32::INFINITY;
        for index in mesh.bvh().leaves(|node| volume.intersects(&node.aabb())) {
            let triangle = mesh.triangle(index);
            let Some(hit) = cast.on(&triangle) else { continue };
            let is_exit = !faces(&triangle, ray);
            crossings.exits += u32::from(is_exit);
            crossings.entries += u32::from(!is_exit);
            if hit.distance < first {
                first = hit.distance;
                crossings.exits_first = is_exit;
            }
        }
        crossings
    }

    /// Comparing counts handles solids that overlap. Testing the first crossing handles the
    /// one-sided walls of a room.
    fn leaves_a_solid(&self) -> bool {
        self.exits > self.entries || self.exits_first
    }
}
