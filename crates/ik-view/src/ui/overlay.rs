//! What is drawn over the picture: gizmos, bones, handles and captions.

use egui::{Align2, Color32, FontId, Painter, Pos2, Stroke, vec2};
use glam::{Vec2, Vec3};
use ik_tools::render::drawables::{Camera, Gizmos};

use super::theme;
use crate::session::{Frame, Handle, Session};

const HANDLE_RADIUS: f32 = 6.5;
/// The length of the arrows of the selected handle, in points.
const ARROW_LENGTH: f32 = 64.0;

pub struct Layers {
    pub gizmos: bool,
    pub bones: bool,
}

/// One view on screen. Its camera's pixels are egui's points.
pub struct Overlay {
    pub painter: Painter,
    pub camera: Camera,
}

impl Overlay {
    pub fn to_screen(&self, point: Vec3) -> Option<Pos2> {
        self.line(point, point).map(|[at, _]| at)
    }

    pub fn line(&self, from: Vec3, to: Vec3) -> Option<[Pos2; 2]> {
        let ends = self
            .camera
            .project_line(from, to)
            .filter(|ends| ends.iter().all(|it| it.is_finite()))?;
        Some(ends.map(|end| self.painter.clip_rect().min + vec2(end.x, end.y)))
    }

    /// The origin and the direction of the ray under a point of the screen.
    pub fn ray(&self, at: Pos2) -> (Vec3, Vec3) {
        let offset = at - self.painter.clip_rect().min;
        (self.camera.eye, self.camera.lens.ray(Vec2::new(offset.x, offset.y)))
    }

    fn stroke(&self, from: Vec3, to: Vec3, width: f32, color: Color32) {
        if let Some(ends) = self.line(from, to) {
            self.painter.line_segment(ends, Stroke::new(width, color));
        }
    }

    fn dot(&self, point: Vec3, radius: f32, color: Color32) {
        if let Some(at) = self.to_screen(point) {
            self.painter.circle(at, radius, color, Stroke::new(1.0, theme::DARK));
        }
    }

    pub fn gizmos(&self, gizmos: &Gizmos) {
        for &(gizmo, from, to) in &gizmos.lines {
            self.stroke(from, to, 1.3, theme::color_of(gizmo).gamma_multiply(0.85));
        }
        gizmos.points.iter().for_each(|&(gizmo, at)| self.dot(at, 3.0, theme::color_of(gizmo)));
    }

    /// The skeleton of the character in focus.
    pub fn bones(&self, session: &Session, frame: &Frame) {
        let Some(focus) = session.focus() else { return };
        let Some(model) = &session.editor.items()[focus.item].model else { return };
        let bones = session.focused_bones();
        for (entry, node) in bones.clone().zip(model.skeleton().nodes()) {
            let parent = node.parent.and_then(|parent| frame.position(bones.start + parent));
            if let Some((from, to)) = parent.zip(frame.position(entry)) {
                self.stroke(from, to, 3.5, theme::DARK);
                self.stroke(from, to, 1.8, theme::BRIGHT);
            }
        }
        bones
            .filter_map(|entry| frame.position(entry))
            .for_each(|at| self.dot(at, 2.8, theme::BRIGHT));
    }

    /// A ring and a name at the selection.
    pub fn selection(&self, position: Vec3, name: &str) {
        let Some(at) = self.to_screen(position) else { return };
        self.painter.circle_stroke(at, 10.0, Stroke::new(3.5, theme::DARK));
        self.painter.circle_stroke(at, 10.0, Stroke::new(1.8, theme::ACCENT));
        self.caption(at + vec2(16.0, 12.0), Align2::LEFT_TOP, name, theme::BRIGHT);
    }

    pub fn handle(&self, handle: &Handle, is_hot: bool) {
        let color = theme::color_of(handle.gizmo);
        handle
            .anchor
            .into_iter()
            .for_each(|anchor| self.stroke(anchor, handle.position, 1.5, color));
        let Some(at) = self.to_screen(handle.position) else { return };
        let radius = HANDLE_RADIUS + if is_hot { 1.5 } else { 0.0 };
        self.painter.circle(at, radius, color, Stroke::new(1.5, theme::BRIGHT));
        if is_hot {
            self.caption(
                at + vec2(16.0, -12.0),
                Align2::LEFT_BOTTOM,
                &theme::shown_name(&handle.label),
                color,
            );
        }
    }

    /// The ends of the arrow along an axis. `None` if it points at the camera.
    pub fn arrow_ends(&self, position: Vec3, axis: Vec3) -> Option<[Pos2; 2]> {
        let length = ARROW_LENGTH * -self.camera.local(position).z / self.camera.lens.focal;
        let ends = self.line(position + axis * 0.22 * length, position + axis * length);
        ends.filter(|[from, to]| from.distance(*to) > 0.15 * ARROW_LENGTH)
    }

    pub fn arrow(&self, [from, to]: [Pos2; 2], color: Color32, is_hot: bool) {
        let color = if is_hot { theme::BRIGHT } else { color };
        let along = (to - from).normalized();
        let head = vec![to + along * 9.0, to + along.rot90() * 4.5, to - along.rot90() * 4.5];
        self.painter.line_segment([from, to], Stroke::new(2.5, color));
        self.painter.add(egui::Shape::convex_polygon(head, color, Stroke::NONE));
    }

    /// Text on a dark plate.
    pub fn caption(&self, at: Pos2, anchor: Align2, text: &str, color: Color32) {
        let width = self.painter.clip_rect().width() - 40.0;
        let text = self.painter.layout(text.into(), FontId::proportional(12.5), color, width);
        let area = anchor.anchor_size(at, text.size());
        self.painter.rect_filled(
            area.expand2(vec2(6.0, 3.0)),
            4.0,
            theme::DARK.gamma_multiply(0.8),
        );
        self.painter.galley(area.min, text, color);
    }
}
