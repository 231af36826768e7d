//! The baked mesh, as seen from the world.

use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering};

use glam::{Vec2, Vec3, Vec3Swizzles};
use ik_core::{DebugDraw, Gizmo, Mover};

use crate::BakeError;
use crate::bake::bake;
use crate::body::Body;
use crate::mesh::{Location, Mesh};
use crate::nearest::{ends, nearest};
use crate::raycast::raycast;
use crate::search::find_path;
use crate::space::Space;
use crate::tighten::tighten;

/// A path is drawn in pieces of this many cells, up to so many for each leg.
const DRAWN_PIECE: f32 = 2.0;
const MOST_PIECES: f32 = 256.0;

/// Where the centre of a body of one size can go. Any number of agents and threads may share it.
#[derive(Clone)]
pub struct NavMesh {
    mesh: Mesh,
    space: Space,
    /// Differs between bakes, so that a pilot notices when it is given another.
    pub(crate) id: u64,
    pub(crate) radius: f32,
    pub(crate) step_height: f32,
}

impl NavMesh {
    /// Bakes world-space triangles, of either winding, for the mover's `radius`, `height`,
    /// `step_height` and `max_slope`.
    ///
    /// With no `cell_size`, it is 0.1 m, but between an eighth and a third of the radius, however
    /// large the level. A given one is kept between a sixteenth of the radius and the whole. A
    /// level that is too large or too dense is refused before any of it is baked.
    pub fn bake(
        triangles: &[[Vec3; 3]],
        mover: &Mover,
        cell_size: Option<f32>,
    ) -> Result<Self, BakeError> {
        static BAKES: AtomicU64 = AtomicU64::new(0);
        let space = Space::new(triangles, mover, cell_size)?;
        let mesh = bake(triangles, &space, Body::new(mover, space.cell_size))?;
        let id = BAKES.fetch_add(1, Ordering::Relaxed);
        Ok(Self { mesh, space, id, radius: mover.radius, step_height: mover.step_height })
    }

    /// The corners of a near-shortest way on the map, with both ends. `None` if there is no route.
    ///
    /// It keeps the radius from walls, and from ledges unless that is a long way round. Heights only
    /// choose between floors. An end that is too close to a wall is moved to where the body fits.
    /// If `to` cannot be reached, a place `within` that far of it will do.
    pub fn path(&self, from: Vec3, to: Vec3, within: f32) -> Option<Vec<Vec3>> {
        let [from, to] = [from, to].map(|end| self.space.to_cells(end));
        let within = f64::from(within.max(0.0)) / self.space.cell_size;
        let [start, goal] = ends(&self.mesh, from, to, within)?;
        let corners = tighten(&self.mesh, find_path(&self.mesh, start, goal)?);
        Some(corners.into_iter().map(|corner| self.to_world(corner)).collect())
    }

    /// The side of its cells, which is about how exact its edges are.
    pub fn cell_size(&self) -> f32 {
        self.space.cell_size as f32
    }

    /// Where a straight walk from `from` to a place on the map ends, if it stays on the mesh.
    pub(crate) fn walk(&self, from: Vec3, to: Vec2) -> Option<Vec3> {
        let start = nearest(&self.mesh, self.space.to_cells(from), 1.0, |_, _| true)?;
        let point = self.space.to_cells(Vec3::new(to.x, 0.0, to.y)).xz();
        let (patch, _) = raycast(&self.mesh, start, point)?;
        Some(self.to_world(Location { patch, point }))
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
            let (start, piece) = (last.xz(), DRAWN_PIECE * self.cell_size());
            let pieces = (start.distance(corner.xz()) / piece).ceil().min(MOST_PIECES);
            for index in 1..pieces as u32 {
                let at = start.lerp(corner.xz(), index as f32 / pieces);
                let point = self.walk(last, at).unwrap_or(Vec3::new(at.x, last.y, at.y));
                draw.line(Gizmo::Path, std::mem::replace(&mut last, point), point);
            }
            draw.line(Gizmo::Path, std::mem::replace(&mut last, corner), corner);
            draw.point(Gizmo::Path, corner);
        }
    }

    fn to_world(&self, location: Location) -> Vec3 {
        self.space.to_world(self.mesh.position(location))
    }
}

impl fmt::Debug for NavMesh {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("NavMesh")
            .field("patches", &self.mesh.patches.len())
            .field("cell_size", &self.cell_size())
            .finish_non_exhaustive()
    }
}
