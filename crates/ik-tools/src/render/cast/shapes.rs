//! Making and reworking meshes.

use std::collections::HashMap;
use std::f32::consts::{PI, TAU};

use glam::Vec3;
use ik_core::Mesh;

use crate::render::bounds::Bounds;

/// A ball of radius 1.
pub fn ball(sides: u32) -> Mesh {
    let rings = (0..=sides / 2).map(|ring| (PI * ring as f32 / (sides / 2) as f32).sin_cos());
    let mut ball = lathe(rings.map(|(sin, cos)| (sin, -cos)), sides);
    ball.normals = ball.positions.clone();
    ball
}

/// A bone from the origin to +Z, of radius 1 at its thickest. It tapers, to show which way it runs.
pub fn shaft(sides: u32) -> Mesh {
    let mut shaft = lathe([(0.55, 0.0), (1.0, 0.2), (0.5, 1.0)].into_iter(), sides);
    shaft.normals = shaft.positions.iter().map(|position| position.with_z(0.0)).collect();
    shaft
}

/// Turns an outline of radii and heights about Z.
fn lathe(outline: impl Iterator<Item = (f32, f32)>, sides: u32) -> Mesh {
    let ring = |(radius, z): (f32, f32)| {
        let turns = (0..sides).map(move |side| (TAU * side as f32 / sides as f32).sin_cos());
        turns.map(move |(sin, cos)| Vec3::new(cos * radius, sin * radius, z))
    };
    let positions: Vec<_> = outline.flat_map(ring).collect();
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

/// Cuts a mesh into compact pieces, so that those out of sight cost nothing.
pub fn pieces(mesh: &Mesh) -> Vec<Mesh> {
    const MOST_TRIANGLES: usize = 4096;
    let place = |corners: &[u32; 3]| mesh.positions[corners[0] as usize];
    let mut triangles = mesh.triangles.clone();
    let (mut waiting, mut pieces) = (vec![&mut triangles[..]], Vec::new());
    while let Some(part) = waiting.pop() {
        if part.len() <= MOST_TRIANGLES {
            pieces.push(rebuilt(mesh, part, |vertex| vertex));
            continue;
        }
        let (axis, half) =
            (Bounds::around(part.iter().map(place)).size().max_position(), part.len() / 2);
        part.select_nth_unstable_by(half, |a, b| place(a)[axis].total_cmp(&place(b)[axis]));
        waiting.extend(<[_; 2]>::from(part.split_at_mut(half)));
    }
    pieces
}

/// The mesh with one vertex to a cell of a grid, for when a cell covers about a pixel.
pub fn coarse(mesh: &Mesh, cell: f32) -> Mesh {
    rebuilt(mesh, &mesh.triangles, |vertex| {
        (mesh.positions[vertex as usize] / cell).floor().as_ivec3()
    })
}

/// A mesh of these triangles alone, in which the first vertex with a key stands for the others.
fn rebuilt<K: Eq + std::hash::Hash>(
    mesh: &Mesh,
    triangles: &[[u32; 3]],
    key: impl Fn(u32) -> K,
) -> Mesh {
    let mut new = Mesh::new(mesh.node, Vec::new(), Vec::new());
    (new.skin, new.color) = (mesh.skin, mesh.color);
    let mut kept = HashMap::new();
    for corners in triangles {
        let [a, b, c] = corners.map(|vertex| {
            *kept.entry(key(vertex)).or_insert_with(|| {
                new.positions.push(mesh.positions[vertex as usize]);
                new.normals.extend(mesh.normals.get(vertex as usize));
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
