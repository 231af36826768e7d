//! Bakes triangles into a [`Mesh`].
//!
//! A quadtree cuts the XZ plane into tiles. A tile with only smooth ground becomes one patch for
//! each floor, however large it is. In any other tile the capsule is tested at the centre of every
//! cell, and the cells are merged into patches. So the work grows with the walls and ledges, not
//! with the area.

mod column;
mod field;
mod graph;
mod merge;
mod smooth;
mod tiling;

use std::collections::HashSet;

use glam::Vec3;

use self::field::Field;
use self::tiling::PendingTile;
use crate::BakeError;
use crate::body::Body;
use crate::mesh::{Mesh, Patch, Portal, Tile};
use crate::rect::{SIDES, axis_along};
use crate::space::Space;
use crate::triangle::Triangle;

/// The sides on which a tile's neighbours are baked before it.
const EARLIER_SIDES: [usize; 2] = [0, 2];

pub(crate) fn bake(level: &[[Vec3; 3]], space: &Space, body: Body) -> Result<Mesh, BakeError> {
    let triangles = distinct_triangles(level, space);
    let (quadtree, pending_tiles) = tiling::cut(&triangles, &body, space.cells)
        .ok_or(BakeError::TooDense { cell_size: space.cell_size as f32 })?;

    let mut mesh = Mesh {
        body,
        triangles,
        quadtree,
        tiles: Vec::new(),
        patches: Vec::new(),
        portals: Vec::new(),
        nodes: Vec::new(),
    };
    pending_tiles.into_iter().for_each(|pending| add_tile(&mut mesh, pending));
    if mesh.patches.is_empty() {
        return Err(BakeError::NothingWalkable);
    }
    graph::connect(&mut mesh);
    Ok(mesh)
}

/// The level's triangles in cell units, without duplicates such as the back of a double-sided face.
fn distinct_triangles(level: &[[Vec3; 3]], space: &Space) -> Vec<Triangle> {
    let mut seen = HashSet::with_capacity(level.len());
    let distinct = level.iter().filter(|corners| {
        let mut bits = corners.map(|corner| corner.to_array().map(f32::to_bits));
        bits.sort_unstable();
        seen.insert(bits)
    });
    distinct
        .filter_map(|corners| Triangle::new(corners.map(|corner| space.to_cells(corner))))
        .collect()
}

fn add_tile(mesh: &mut Mesh, PendingTile { square, triangles, smooth_floors }: PendingTile) {
    let tile = mesh.tiles.len();
    let first = mesh.patches.len();
    if let Some(floors) = smooth_floors {
        let patches = floors.into_iter().map(|heights| Patch::new(square, heights, false, tile));
        mesh.patches.extend(patches);
        mesh.tiles.push(Tile { triangles, patches: first..mesh.patches.len() });
        (first..mesh.patches.len()).for_each(|patch| join_smooth(mesh, patch));
    } else {
        let near = triangles.iter().map(|&index| &mesh.triangles[index as usize]);
        let field = Field::sample(square, near, &mesh.body);
        merge::add_patches(mesh, &field, square, tile);
        mesh.tiles.push(Tile { triangles, patches: first..mesh.patches.len() });
    }
}

/// Adds the portals from a smooth patch to earlier tiles. The patch's floor is known to continue
/// beyond its edge.
fn join_smooth(mesh: &mut Mesh, from: usize) {
    let rect = mesh.patches[from].rect;
    for side in EARLIER_SIDES {
        let along = axis_along(side);
        let mut cell = rect.min + SIDES[side];
        while cell[along] < rect.max[along] {
            let start = cell[along];
            let beyond = mesh.patch_at(cell, mesh.height(from, cell));
            let end = beyond.map_or(start + 1, |to| mesh.patches[to].rect.max[along]);
            cell[along] = end.min(rect.max[along]);
            let cells = start..cell[along];
            mesh.portals.extend(beyond.map(|to| Portal { from, to, side, cells }));
        }
    }
}
