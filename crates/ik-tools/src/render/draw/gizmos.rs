//! Debug shapes, drawn over a finished picture.

use glam::{Vec2, Vec3};

use crate::render::Picture;
use crate::render::drawables::{Camera, Gizmos};

/// The opacity of a line where it is occluded.
const HIDDEN_OPACITY: f32 = 0.5;
const OUTLINE: [u8; 3] = [12, 16, 24];
/// The factor on a line's inverse depth before the depth test.
const DEPTH_BIAS: f32 = 1.003;

impl Gizmos {
    /// Draws the gizmos over a picture. `inverse_depth` is the picture's 1 / depth for each pixel.
    pub(crate) fn paint(
        &self,
        picture: &mut Picture,
        inverse_depth: &[f32],
        camera: &Camera,
        character_size: f32,
    ) {
        // A line's full radius, in pixels.
        let pen = (camera.lens.size[1] as f32 / 600.0).max(0.7);
        // Lines get thinner with distance, or gizmos would cover a crowd.
        let radius = |position: Vec3| {
            pen.min((character_size * camera.lens.focal * position.z / 200.0).max(0.3))
        };
        for &(gizmo, from, to) in &self.lines {
            let Some([from, to]) = camera.project_line(from, to) else { continue };
            stroke(picture, Some(inverse_depth), [from, to], radius(from), gizmo.color());
        }
        for &(gizmo, position) in &self.points {
            if camera.is_in_front(camera.local(position)) {
                let position = camera.project(camera.local(position));
                stroke(picture, None, [position, position], 4.8 * radius(position), OUTLINE);
                stroke(picture, None, [position, position], 3.8 * radius(position), gizmo.color());
            }
        }
    }
}

/// Paints every pixel within `radius` of a line between two projected points.
fn stroke(
    picture: &mut Picture,
    inverse_depth: Option<&[f32]>,
    ends: [Vec3; 2],
    radius: f32,
    color: [u8; 3],
) {
    if !ends.iter().all(|end| end.is_finite()) {
        return;
    }
    let [from, to] = ends.map(Vec3::truncate);
    let along = to - from;
    let reach = radius + 1.0;
    let rows = (from.y.min(to.y) - reach) as usize..(from.y.max(to.y) + reach + 1.0) as usize;
    for row in rows.start..rows.end.min(picture.height) {
        // Visit only the part of the line that passes near this row.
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
            let offset = Vec2::new(column as f32 + 0.5, y) - from;
            let t = (offset.dot(along) / along.length_squared().max(1e-6)).clamp(0.0, 1.0);
            let coverage = (radius + 0.5 - offset.distance(along * t)).clamp(0.0, 1.0);
            // A small depth bias keeps a line that lies on a surface in front of that surface.
            let biased = ends[0].lerp(ends[1], t).z * DEPTH_BIAS;
            let is_hidden =
                inverse_depth.is_some_and(|buffer| buffer[row * picture.width + column] > biased);
            picture.blend(
                column,
                row,
                color,
                coverage * if is_hidden { HIDDEN_OPACITY } else { 1.0 },
            );
        }
    }
}
