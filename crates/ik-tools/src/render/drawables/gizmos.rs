//! A list of debug shapes.

use glam::Vec3;
use ik_core::{DebugDraw, Gizmo};

/// Collects debug shapes, in world space.
#[derive(Clone, Debug, Default)]
pub struct Gizmos {
    /// Each line, with its two ends.
    pub lines: Vec<(Gizmo, Vec3, Vec3)>,
    /// Each point. Draw it as a dot whose size is in pixels, to suit a rig of any scale.
    pub points: Vec<(Gizmo, Vec3)>,
}

impl DebugDraw for Gizmos {
    fn line(&mut self, gizmo: Gizmo, from: Vec3, to: Vec3) {
        self.lines.push((gizmo, from, to));
    }

    fn point(&mut self, gizmo: Gizmo, position: Vec3) {
        self.points.push((gizmo, position));
    }
}

impl Gizmos {
    /// Adds the edges of a box, given its [corners](super::Bounds::corners).
    pub(super) fn cuboid(&mut self, gizmo: Gizmo, corners: [Vec3; 8]) {
        for corner in 0..8 {
            for axis in [1, 2, 4].into_iter().filter(|axis| corner & axis == 0) {
                self.line(gizmo, corners[corner], corners[corner | axis]);
            }
        }
    }

    /// The distinct kinds of gizmo that have been added.
    pub(crate) fn kinds(&self) -> Vec<Gizmo> {
        let mut kinds = Vec::new();
        for gizmo in self
            .lines
            .iter()
            .map(|&(gizmo, ..)| gizmo)
            .chain(self.points.iter().map(|&(gizmo, _)| gizmo))
        {
            if !kinds.contains(&gizmo) {
                kinds.push(gizmo);
            }
        }
        kinds
    }
}
