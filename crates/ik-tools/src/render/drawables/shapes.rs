//! Generates, splits and decimates meshes.

use std::collections::HashMap;
use std::f32::consts::{PI, TAU};

use glam::Vec3;
use ik_core::Mesh;

use super::Bounds;

/// A sphere of radius 1.
pub fn sphere(sides: u32) -> Mesh {
    let rings = (0..=sides / 2).map(|ring| (PI * ring as f32 / (sides / 2) as f32).sin_cos());
    let mut sphere = lathe(rings.map(|(sin, cos)| (sin, -cos)), sides);
    sphere.normals = sphere.positions.clone();
    sphere
}

/// A bone from the origin to +Z, of radius 1 at its thickest. It tapers to show its direction.
pub fn shaft(sides: u32) -> Mesh {
    let mut shaft = lathe([(0.55, 0.0), (1.0, 0.2), (0.5, 1.0)].into_iter(), sides);
    shaft.normals = shaft.positions.iter().map(|position| position.with_z(0.0)).collect();
    shaft
}

/// Revolves a profile of (radius, height) pairs about Z.
fn lathe(profile: impl Iterator<Item = (f32, f32)>, sides: u32) -> Mesh {
    let ring = |(radius, z): (f32, f32)| {
        let angles = (0..sides).map(move |side| (TAU * side as f32 / sides as f32).sin_cos());
        angles.map(move |(sin, cos)| Vec3::new(cos * radius, sin * radius, z))
    };
    let positions: Vec<_> = profile.flat_map(ring).collect();
    let quads = (0..positions.len() as u32 - sides).flat_map(|here| {
        let next = here - here % sides + (here + 1) % sides;
        [[here, next, next + sides], [here, next + sides, here + sides]]
    });
    Mesh::new(0, positions, quads.collect())
}

pub fn smooth_normals(mesh: &Mesh) -> Vec<Vec3> {
    let mut sums = vec![Vec3::ZERO; mesh.positions.len()];
    for corners in &mesh.triangles {
        let [a, b, c] = corners.map(|corner| mesh.positions[corner as usize]);
        let face = (b - a).cross(c - a);
        corners.iter().for_each(|&corner| sums[corner as usize] += face);
    }
    sums.into_iter().map(Vec3::normalize_or_zero).collect()
}

/// Splits a mesh into compact chunks, so that chunks out of view can be culled.
pub fn chunks(mesh: &Mesh) -> Vec<Mesh> {
    const MAX_TRIANGLES: usize = 4096;
    let position = |corners: &[u32; 3]| mesh.positions[corners[0] as usize];
    let mut triangles = mesh.triangles.clone();
    let mut pending = vec![&mut triangles[..]];
    let mut chunks = Vec::new();
    while let Some(part) = pending.pop() {
        if part.len() <= MAX_TRIANGLES {
            chunks.push(weld(mesh, part, |vertex| vertex));
            continue;
        }
        let axis = Bounds::around(part.iter().map(position)).size().max_position();
        let half = part.len() / 2;
        part.select_nth_unstable_by(half, |a, b| position(a)[axis].total_cmp(&position(b)[axis]));
        pending.extend(<[_; 2]>::from(part.split_at_mut(half)));
    }
    chunks
}

/// Decimates a mesh by vertex clustering: one vertex per grid cell. Meant for cells of about a
/// pixel.
pub fn decimate(mesh: &Mesh, cell: f32) -> Mesh {
    /// Vertices across a seam of the texture stay apart, if they are in other cells of this grid.
    const UV_CELLS: f32 = 8.0;
    let cell_of = |vertex: u32| (mesh.positions[vertex as usize] / cell).floor().as_ivec3();
    let mut decimated = weld(mesh, &mesh.triangles, |vertex| {
        (
            cell_of(vertex),
            mesh.uvs.get(vertex as usize).map(|uv| (uv * UV_CELLS).floor().as_ivec2()),
        )
    });
    // Both sides of a seam take one position, so that no crack opens.
    let mut firsts = HashMap::new();
    for position in &mut decimated.positions {
        *position = *firsts.entry((*position / cell).floor().as_ivec3()).or_insert(*position);
    }
    decimated
}

/// Builds a mesh of only these triangles. Vertices with the same key are merged into the first.
fn weld<K: Eq + std::hash::Hash>(
    mesh: &Mesh,
    triangles: &[[u32; 3]],
    key: impl Fn(u32) -> K,
) -> Mesh {
    let mut new = Mesh::new(mesh.node, Vec::new(), Vec::new());
    new.skin = mesh.skin;
    new.color = mesh.color;
    new.texture = mesh.texture.clone();
    let mut kept = HashMap::new();
    for corners in triangles {
        let [a, b, c] = corners.map(|vertex| {
            *kept.entry(key(vertex)).or_insert_with(|| {
                new.positions.push(mesh.positions[vertex as usize]);
                new.normals.extend(mesh.normals.get(vertex as usize));
                new.uvs.extend(mesh.uvs.get(vertex as usize));
                new.influences.extend(mesh.influences.get(vertex as usize));
                new.positions.len() as u32 - 1
            })
        });
        if a != b && b != c && c != a {
            new.triangles.push([a, b, c]);
        }
    }
    new
}
