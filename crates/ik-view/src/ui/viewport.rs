//! The view of the scene, and the pointer in it.

use eframe::egui_wgpu::RenderState;
use egui::{Align2, CursorIcon, PointerButton, Pos2, Rect, Response, Sense, Ui, vec2};
use glam::{Vec2, Vec3};
use ik_core::{Mover, NavAgent, Ragdoll};

use super::overlay::{Layers, Overlay};
use super::picture::Pictures;
use super::theme;
use crate::session::{Drag, Handle, Mode, Session};

/// The pointer takes hold of what is within this many points.
const GRAB_RADIUS: f32 = 11.0;
const DEGREES_PER_POINT: f32 = 0.35;
/// The logarithm of the factor on the camera's distance, for each point that is scrolled.
const ZOOM_PER_POINT: f32 = 0.003;

pub struct Viewport {
    pub layers: Layers,
    pictures: Pictures,
    drag: Option<Drag>,
}

/// A handle by its index, and the axis of its arrow if it is that which is meant.
type Grab = (usize, Option<Vec3>);

impl Viewport {
    pub fn new(state: &RenderState) -> Option<Self> {
        let layers = Layers { gizmos: true, bones: false };
        Some(Self { layers, pictures: Pictures::new(state)?, drag: None })
    }

    pub fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        let mut area = ui.available_rect_before_wrap();
        let response = ui.allocate_rect(area, Sense::CLICK | Sense::DRAG);
        let mut left = None;
        if session.extras().compares {
            let (before, after) = area.split_left_right_at_fraction(0.5);
            (left, area) = (Some(before.with_max_x(before.max.x - 2.0)), after);
        }
        self.handle_pointer(ui, &response, &overlay(ui, area, session), session);

        let shown = &session.shown;
        let main = overlay(ui, area, session);
        if let Some((left, frame)) = left.zip(shown.unconstrained.as_ref()) {
            let mut view = overlay(ui, left, session);
            // Without its ragdoll, the character may have walked elsewhere.
            let shift = session.camera_shift_for(frame);
            (view.camera.eye, view.camera.focus) =
                (view.camera.eye + shift, view.camera.focus + shift);
            self.pictures.paint(&view.painter, 1, session, frame, &view.camera);
            if self.layers.bones {
                view.bones(session, frame);
            }
            view.caption(
                left.left_top() + vec2(14.0, 12.0),
                Align2::LEFT_TOP,
                "Animation only",
                theme::BRIGHT,
            );
        }
        self.pictures.paint(&main.painter, 0, session, &shown.frame, &main.camera);
        self.paint_overlay(&main, response.hover_pos(), session);
        paint_captions(&main, session);
    }

    fn handle_pointer(
        &mut self,
        ui: &Ui,
        response: &Response,
        view: &Overlay,
        session: &mut Session,
    ) {
        let (pressed_at, shift) =
            ui.input(|input| (input.pointer.press_origin(), input.modifiers.shift));
        if let Some(at) = pressed_at.filter(|_| response.drag_started_by(PointerButton::Primary)) {
            let mut handles = session.handles();
            let (origin, direction) = view.ray(at);
            self.drag = grab_at(at, view, &handles, session).map(|(index, axis)| {
                session.start_drag(handles.swap_remove(index), axis, origin, direction)
            });
        }
        self.drag.take_if(|_| !response.dragged());
        let moved = Vec2::new(response.drag_delta().x, response.drag_delta().y);
        if let Some((drag, at)) = self.drag.as_mut().zip(response.interact_pointer_pos()) {
            let (origin, direction) = view.ray(at);
            session.drag_to(drag, origin, direction);
            ui.ctx().set_cursor_icon(CursorIcon::Grabbing);
        } else if response.dragged_by(PointerButton::Middle)
            || response.dragged_by(PointerButton::Secondary)
        {
            session.camera.pan(moved / response.rect.height());
        } else {
            session.camera.turn(moved * DEGREES_PER_POINT);
        }
        if response.hovered() {
            session.camera.zoom(
                ui.input(|it| (-it.smooth_scroll_delta.y * ZOOM_PER_POINT).exp() / it.zoom_delta()),
            );
        }
        let is_in_view = |at: &Pos2| response.clicked() && view.painter.clip_rect().contains(*at);
        if let Some(at) = response.interact_pointer_pos().filter(is_in_view) {
            self.click(at, shift, view, session);
        }
    }

    fn click(&self, at: Pos2, is_hard: bool, view: &Overlay, session: &mut Session) {
        let handles = session.handles();
        let (origin, direction) = view.ray(at);
        if let Some((index, _)) = grab_at(at, view, &handles, session) {
            return session.select(Some(handles[index].owner));
        } else if session.click(origin, direction, is_hard) {
            return;
        }
        let frame = &session.shown.frame;
        let joints = if self.layers.bones { session.focused_bones() } else { 0..0 };
        let joint = nearest(
            joints.filter_map(|it| Some((it, view.to_screen(frame.position(it)?)?.distance(at)))),
        );
        let entry =
            joint.or_else(|| Some(session.drawables.pick(&frame.poses, origin, direction)?.1));
        session.select(entry.and_then(|entry| session.selection_at(entry)));
    }

    fn paint_overlay(&self, view: &Overlay, pointer: Option<Pos2>, session: &Session) {
        let frame = &session.shown.frame;
        if self.layers.gizmos {
            view.gizmos(&session.shown.gizmos);
        }
        if self.layers.bones {
            view.bones(session, frame);
        }
        if let Some(selection) = session.selection()
            && let Some(position) = session.entry(selection).and_then(|entry| frame.position(entry))
        {
            view.selection(
                position,
                &theme::shown_name(&session.editor.items()[selection.item].name),
            );
        }
        let (handles, hot) = match &self.drag {
            Some(drag) => (vec![drag.handle.clone()], Some((0, drag.axis))),
            None => {
                let handles = session.handles();
                let hot = pointer.and_then(|at| grab_at(at, view, &handles, session));
                (handles, hot)
            }
        };
        for (index, axis, ends) in arrows(view, &handles, session) {
            view.arrow(ends, theme::AXES[axis.max_position()], hot == Some((index, Some(axis))));
        }
        for (index, handle) in handles.iter().enumerate() {
            view.handle(handle, hot == Some((index, None)));
        }
    }
}

fn overlay(ui: &Ui, area: Rect, session: &Session) -> Overlay {
    let size = [area.width(), area.height()].map(|side| (side.round() as usize).max(1));
    let camera = session.camera.camera(size, session.drawables.character_size());
    Overlay { painter: ui.painter_at(area), camera }
}

/// The arrows of the selection's handles, each with its handle's index and its axis. A pole has none.
fn arrows(view: &Overlay, handles: &[Handle], session: &Session) -> Vec<(usize, Vec3, [Pos2; 2])> {
    let has_arrows =
        |handle: &Handle| Some(handle.owner) == session.selection() && handle.anchor.is_none();
    let selected = handles.iter().enumerate().filter(|(_, handle)| has_arrows(handle));
    let arrows = selected.flat_map(|(index, handle)| {
        Vec3::AXES
            .into_iter()
            .filter_map(move |axis| Some((index, axis, view.arrow_ends(handle.position, axis)?)))
    });
    arrows.collect()
}

fn grab_at(at: Pos2, view: &Overlay, handles: &[Handle], session: &Session) -> Option<Grab> {
    let dots = handles.iter().enumerate();
    let dots = dots
        .filter_map(|(index, it)| Some(((index, None), view.to_screen(it.position)?.distance(at))));
    let arrows = arrows(view, handles, session).into_iter().map(|(index, axis, [from, to])| {
        let along = ((at - from).dot(to - from) / from.distance_sq(to)).clamp(0.0, 1.0);
        ((index, Some(axis)), from.lerp(to, along).distance(at))
    });
    nearest(dots).or_else(|| nearest(arrows))
}

/// The candidate with the smallest distance, if that is within reach of the pointer.
fn nearest<T>(candidates: impl Iterator<Item = (T, f32)>) -> Option<T> {
    let near = candidates.filter(|(_, distance)| *distance < GRAB_RADIUS);
    near.min_by(|(_, a), (_, b)| a.total_cmp(b)).map(|(candidate, _)| candidate)
}

/// The mode, what the user can do in it, and the first error.
fn paint_captions(view: &Overlay, session: &Session) {
    let area = view.painter.clip_rect().shrink2(vec2(14.0, 12.0));
    let mode = match session.mode() {
        _ if session.is_seeking() => {
            format!("Replaying: frame {} of {}", session.playback.scene.frame(), session.cursor())
        }
        Mode::Editing => "Editing".into(),
        Mode::Playing => "Playing".into(),
        Mode::Paused => "Paused".into(),
    };
    view.caption(area.left_top(), Align2::LEFT_TOP, &mode, theme::BRIGHT);
    if let Some(error) = session.errors().next() {
        view.caption(
            area.left_top() + vec2(0.0, 28.0),
            Align2::LEFT_TOP,
            &error.to_string(),
            theme::ERROR,
        );
    }
    let is_playing = session.mode() == Mode::Playing;
    let hints = [
        (!is_playing, "Drag to orbit, right-drag to pan, scroll to zoom"),
        (is_playing && session.has::<Mover>(), "WASD to walk, Shift to run, Space to jump"),
        (is_playing && session.has::<NavAgent>(), "Click the ground to send the agent there"),
        (
            is_playing && session.has::<Ragdoll>(),
            "Click to shove, Shift-click to knock down, G to get up",
        ),
    ];
    let hints =
        Vec::from_iter(hints.into_iter().filter_map(|(applies, hint)| applies.then_some(hint)));
    if !hints.is_empty() {
        view.caption(
            area.left_bottom(),
            Align2::LEFT_BOTTOM,
            &hints.join("\n"),
            theme::BRIGHT.gamma_multiply(0.8),
        );
    }
}
