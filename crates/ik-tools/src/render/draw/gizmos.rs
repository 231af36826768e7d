//! Debug shapes, drawn over a finished picture.

use glam::{Vec2, Vec3};
use ik_core::{DebugDraw, Gizmo};

use crate::render::Picture;
use crate::render::camera::Camera;

/// How much of a line shows where something stands before it.
const HIDDEN_OPACITY: f32 = 0.5;
const OUTLINE: [u8; 3] = [12, 16, 24];

#[derive(Default)]
pub struct Gizmos {
    lines: Vec<(Gizmo, Vec3, Vec3)>,
    points: Vec<(Gizmo, Vec3)>,
}

impl DebugDraw for Gizmos {
    fn line(&mut self, gizmo: Gizmo, from: Vec3, to: Vec3) {
        self.lines.push((gizmo, from, to));
    }

    /// A dot of a size in pixels, which suits a rig of any scale.
    fn point(&mut self, gizmo: Gizmo, at: Vec3) {
        self.points.push((gizmo, at));
    }
}

impl Gizmos {
    /// The edges between [corners](crate::render::bounds::Bounds::corners).
    pub fn cuboid(&mut self, gizmo: Gizmo, corners: [Vec3; 8]) {
        for corner in 0..8 {
            for axis in [1, 2, 4].into_iter().filter(|axis| corner & axis == 0) {
                self.line(gizmo, corners[corner], corners[corner | axis]);
            }
        }
    }

    /// The kinds that it holds, each once.
    pub fn kinds(&self) -> Vec<Gizmo> {
        let mut kinds = Vec::new();
        for gizmo in self.lines.iter().map(|line| line.0).chain(self.points.iter().map(|at| at.0)) {
            if !kinds.contains(&gizmo) {
                kinds.push(gizmo);
            }
        }
        kinds
    }

    /// `nearness` is 1 / depth for each pixel, and `unit` the size of a character.
    pub fn paint(&self, picture: &mut Picture, nearness: &[f32], camera: &Camera, unit: f32) {
        let pen = (camera.lens.size[1] as f32 / 600.0).max(0.7);
        // Thinner on a character that is far away, or a crowd would be nothing but gizmos.
        let radius = |at: Vec3| pen.min((unit * camera.lens.focal * at.z / 200.0).max(0.3));
        for &(gizmo, from, to) in &self.lines {
            let (from, to) = (camera.local(from), camera.local(to));
            let ends = match (camera.is_ahead(from), camera.is_ahead(to)) {
                (true, true) => [from, to],
                (true, false) => [from, camera.cut(from, to)],
                (false, true) => [camera.cut(to, from), to],
                (false, false) => continue,
            };
            let [from, to] = ends.map(|end| camera.project(end));
            stroke(picture, Some(nearness), [from, to], radius(from), gizmo.color());
        }
        for &(gizmo, at) in &self.points {
            if camera.is_ahead(camera.local(at)) {
                let at = camera.project(camera.local(at));
                stroke(picture, None, [at, at], 4.8 * radius(at), OUTLINE);
                stroke(picture, None, [at, at], 3.8 * radius(at), gizmo.color());
            }
        }
    }
}

/// Paints all within `radius` of a line between two projected points.
fn stroke(
    picture: &mut Picture,
    nearness: Option<&[f32]>,
    ends: [Vec3; 2],
    radius: f32,
    color: [u8; 3],
) {
    if !ends.iter().all(|end| end.is_finite()) {
        return;
    }
    let [from, to] = ends.map(Vec3::truncate);
    let (along, reach) = (to - from, radius + 1.0);
    let rows = (from.y.min(to.y) - reach) as usize..(from.y.max(to.y) + reach + 1.0) as usize;
    for row in rows.start..rows.end.min(picture.height) {
        // Only the stretch of the line that passes near this row.
        let y = row as f32 + 0.5;
        let [a, b] = if along.y.abs() < 1.0 {
            [from.x, to.x]
        } else {
            [y - reach, y + reach]
                .map(|y| from.x + along.x * ((y - from.y) / along.y).clamp(0.0, 1.0))
        };
        for column in
            (a.min(b) - reach) as usize..((a.max(b) + reach + 1.0) as usize).min(picture.width)
        {
            let off = Vec2::new(column as f32 + 0.5, y) - from;
            let share = (off.dot(along) / along.length_squared().max(1e-6)).clamp(0.0, 1.0);
            let cover = (radius + 0.5 - off.distance(along * share)).clamp(0.0, 1.0);
            // A little slack keeps a line that lies on a surface in front of it.
            let own = ends[0].lerp(ends[1], share).z * 1.003;
            let is_hidden = nearness.is_some_and(|it| it[row * picture.width + column] > own);
            picture.blend(column, row, color, cover * if is_hidden { HIDDEN_OPACITY } else { 1.0 });
        }
    }
}
