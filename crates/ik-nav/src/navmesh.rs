//! Recast's polygons as polyanya searches them.

use std::fmt;

use glam::{Vec2, Vec3, Vec3Swizzles};
use ik_core::{DebugDraw, Gizmo, Mover};
use polyanya::{Coords, Mesh, Polygon, Vertex};
use rerecast::{PolygonNavmesh, RegionId};

use crate::floors::{Floors, remoteness};
use crate::grid::Grid;
use crate::route::nearest_on_segment;
use crate::{BakeError, bake};

/// A cell's side in polyanya's units, whose tolerances are fixed: a power of two keeps corners exact.
const CELL: f32 = 0.125;

/// Where the centre of a body of one size can go. Any number of agents and threads may share it.
#[derive(Clone)]
pub struct NavMesh {
    mesh: Mesh,
    /// Of each polygon.
    regions: Vec<RegionId>,
    grid: Grid,
    pub(crate) floors: Floors,
    pub(crate) radius: f32,
}

/// The point of one polygon that is nearest to a place.
#[derive(Clone, Copy)]
struct Spot {
    polygon: u32,
    on_map: Vec2,
    point: Vec3,
}

impl NavMesh {
    /// Bakes world-space triangles, counter-clockwise from outside, for the mover's `radius`,
    /// `height`, `step_height` and `max_slope`.
    ///
    /// With no `cell_size`, it is about a third of the radius, and up to the whole radius in a large
    /// level. A level of more than four million cells is refused before any work is done.
    pub fn bake(
        triangles: &[[Vec3; 3]],
        mover: &Mover,
        cell_size: Option<f32>,
    ) -> Result<Self, BakeError> {
        let grid = Grid::new(triangles, mover, cell_size)?;
        let voxels = bake::walkable_voxels(triangles, mover, &grid)?;
        let polygons = bake::polygons(&voxels)?;
        let (mesh, floors) = (searchable(&polygons)?, Floors::new(grid, &voxels));
        Ok(Self { mesh, regions: polygons.regions, grid, floors, radius: mover.radius })
    }

    /// The corners of the shortest way on the map, with both ends. `None` if there is no route.
    ///
    /// Heights only choose between floors. An end that is too close to a wall or a ledge is moved
    /// to where the body fits. If `to` cannot be reached, a place `within` that far of it will do.
    pub fn path(&self, from: Vec3, to: Vec3, within: f32) -> Option<Vec<Vec3>> {
        // A corner of a room is √2 radii from where the body fits.
        let margin = 1.5 * self.radius + 3.0 * self.grid.cell_size;
        let start = *self.spots(from, margin).first()?;
        let ends = self.spots(to, margin + within.max(0.0));
        let is_at_goal = |end: &Spot| end.point.xz().distance(to.xz()) <= margin;
        let will_do = |&(rank, end): &(usize, &Spot)| {
            (rank == 0 && is_at_goal(end)) || end.point.distance(to) <= within
        };
        let from = self.coords(&start)?;
        let mut ends = ends.iter().enumerate().filter(will_do);
        let found = ends.find_map(|(_, end)| self.mesh.path(from, self.coords(end)?))?;

        let mut corners = vec![start.point];
        for corner in found.path {
            corners.extend(
                self.floors.trace(corners[corners.len() - 1], self.to_world(corner)).last(),
            );
        }
        Some(corners)
    }

    /// The side of its cells, which is about how exact its edges are.
    pub fn cell_size(&self) -> f32 {
        self.grid.cell_size
    }

    /// Shows a [path](Self::path), laid on the ground.
    pub(crate) fn draw_path(
        &self,
        corners: impl IntoIterator<Item = Vec3>,
        draw: &mut dyn DebugDraw,
    ) {
        let mut corners = corners.into_iter();
        let Some(mut last) = corners.next() else { return };
        for corner in corners {
            for point in self.floors.trace(last, corner.xz()) {
                draw.line(Gizmo::Path, std::mem::replace(&mut last, point), point);
            }
            draw.point(Gizmo::Path, last);
        }
    }

    /// Those within `reach` on the map, the nearest first.
    fn spots(&self, near: Vec3, reach: f32) -> Vec<Spot> {
        let (layer, scale) = (&self.mesh.layers[0], CELL / self.grid.cell_size);
        let wanted = (near - self.grid.min).xz() * scale;
        let spots = layer.polygons.iter().zip(0..).filter_map(|(shape, polygon)| {
            let corners =
                shape.vertices.iter().map(|&corner| layer.vertices[corner as usize].coords);
            let on_map = nearest_inside(corners, wanted);
            (near.is_finite() && on_map.distance(wanted) <= reach * scale).then_some(())?;
            let Vec2 { x, y: z } = self.to_world(on_map);
            let region = self.regions[polygon as usize];
            let y = self.floors.height(Vec3::new(x, near.y, z), Some(region))?;
            Some(Spot { polygon, on_map, point: Vec3::new(x, y, z) })
        });
        let mut spots: Vec<_> = spots.collect();
        let far =
            |spot: &Spot| remoteness(spot.point.xz().distance(near.xz()), spot.point.y - near.y);
        spots.sort_by(|a, b| far(a).total_cmp(&far(b)));
        spots
    }

    /// Names the polygon too, since floors may lie over one another.
    fn coords(&self, spot: &Spot) -> Option<Coords> {
        let mut over = self.mesh.get_closest_points(spot.on_map).into_iter();
        over.find(|coords| coords.polygon() == spot.polygon)
    }

    fn to_world(&self, on_map: Vec2) -> Vec2 {
        self.grid.min.xz() + on_map * (self.grid.cell_size / CELL)
    }
}

/// Polyanya's own import takes the detail mesh, in a time that grows with its square.
fn searchable(baked: &PolygonNavmesh) -> Result<Mesh, BakeError> {
    let corners = baked.vertices.iter().map(|corner| corner.as_vec3().xz() * CELL);
    let mut vertices: Vec<_> = corners.map(|corner| Vertex::new(corner, Vec::new())).collect();
    let mut polygons = Vec::new();
    for (corners, index) in baked.polygons().zip(0..) {
        let mut corners: Vec<_> = corners.map(u32::from).collect();
        corners.reverse();
        corners.iter().for_each(|&corner| vertices[corner as usize].polygons.push(index));
        polygons.push(Polygon::new(corners, false));
    }
    let mut mesh = Mesh::new(vertices, polygons).map_err(|_| BakeError::NothingWalkable)?;
    mesh.reorder_neighbors_ccw_and_fix_corners();
    // Its search around a point takes the platform's sines, and is not needed.
    mesh.set_search_steps(1);
    Ok(mesh)
}

/// The point of a convex, counter-clockwise polygon that is nearest to `point`, but off its edges.
fn nearest_inside(corners: impl ExactSizeIterator<Item = Vec2> + Clone, point: Vec2) -> Vec2 {
    let centre = corners.clone().sum::<Vec2>() / corners.len() as f32;
    let edges = corners.clone().zip(corners.cycle().skip(1));
    let facing = edges.filter(|&(a, b)| (b - a).perp_dot(point - a) < 0.0);
    let on_edges = facing.map(|(a, b)| nearest_on_segment(a, b, point));
    let nearest =
        on_edges.min_by(|a, b| a.distance_squared(point).total_cmp(&b.distance_squared(point)));
    nearest.unwrap_or(point).move_towards(centre, CELL / 32.0)
}

impl fmt::Debug for NavMesh {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("NavMesh")
            .field("polygons", &self.regions.len())
            .field("cell_size", &self.grid.cell_size)
            .finish_non_exhaustive()
    }
}
